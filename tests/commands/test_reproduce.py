from pathlib import Path

import pytest

from neuromod_analysis import reproduction
from neuromod_analysis.claims import CLAIMS

NAME = "gasnet-update"


def test_a_claim_gets_a_verdict_and_a_page(cli):
    (row,) = cli("reproduce", NAME, "--json").json["claims"]
    assert (row["name"], row["verdict"]) == (NAME, "reproduced")
    page = Path("studies/claims/claims.html").read_text()
    assert f"neuromod reproduce {NAME}" in page
    assert "<svg" in page


def test_a_finding_is_kept_until_it_is_damaged_or_the_code_changes(cli, monkeypatch):
    def seconds():
        return cli("reproduce", NAME, "--json").json["claims"][0]["seconds"]

    first = seconds()
    assert seconds() == first
    Path(f"studies/claims/findings/{NAME}.json").write_text("{")
    second = seconds()
    assert second != first
    monkeypatch.setattr(reproduction, "_code_digest", lambda: "other")
    assert seconds() != second


def test_quick_leaves_out_the_slow_claims():
    quick, every = (reproduction.chosen_claims((), quick=flag) for flag in (True, False))
    assert quick == [claim for claim in every if claim.quick]
    assert 0 < len(quick) < len(every)


def test_an_unknown_claim_is_refused(cli):
    cli("reproduce", "gasnet-updat").refused(f"did you mean '{NAME}'")


@pytest.mark.parametrize("name", CLAIMS.names())
def test_every_claim_names_its_source_figure_and_criterion(name):
    claim = CLAIMS.find(name)
    assert all([claim.summary(), claim.source, claim.published, claim.criterion])


def test_every_claim_has_a_row_in_the_manual(root):
    page = (root / "docs/reference/claims.md").read_text()
    missing = [name for name in CLAIMS.names() if f"| `{name}`" not in page]
    assert not missing, "run: python docs/tabulate_claims.py studies/claims"
