"""Put claims to the test, each once: a folder keeps the findings, and the runs behind them."""

import inspect
import json
import time
from collections.abc import Callable, Sequence
from functools import cache
from hashlib import sha256
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from neuromod_analysis.charts import Series, columns, curves
from neuromod_analysis.claim import Bench, Claim, Finding, Plot, Verdict
from neuromod_analysis.claims import CLAIMS
from neuromod_analysis.page import check_page_path, write_page
from neuromod_analysis.picture import Figure
from neuromod_core.errors import InputError
from neuromod_core.files import read_json, write_atomically
from neuromod_evolution.run_folder import holding

PAGE, VERSION = "claims.html", 1
_DECIDING_PACKAGES = (
    "neuromod_analysis",
    "neuromod_controller",
    "neuromod_core",
    "neuromod_development",
    "neuromod_evolution",
    "sim_world",
)


class Trial(NamedTuple):
    """A claim and what became of it."""

    claim: type[Claim]
    finding: Finding
    seconds: float

    def as_data(self) -> dict[str, Any]:
        claim = self.claim
        return {
            "name": claim.name,
            "verdict": str(self.finding.verdict),
            "statement": claim.summary(),
            "source": claim.source,
            "published": claim.published,
            "criterion": claim.criterion,
            "ours": self.finding.ours,
            "seconds": self.seconds,
        }

    @property
    def method(self) -> str:
        return inspect.cleandoc(self.claim.__doc__ or "").partition("\n")[2].strip()

    def figure(self) -> Figure:
        y_label, series, x_label, x = self.finding.plot
        if x is None:
            picture = columns(series, y_label)
        else:
            picture = curves([Series(name, x, y) for name, y in series.items()], x_label, y_label)
        return Figure(self.claim.name, self.claim.name, picture)


def chosen_claims(names: Sequence[str], *, quick: bool) -> list[type[Claim]]:
    """Return the claims named, or else all of them (or all quick ones), the quick ones first."""
    if names:
        return list(dict.fromkeys(map(CLAIMS.find, names)))
    claims = [claim for claim in map(CLAIMS.find, CLAIMS.names()) if claim.quick or not quick]
    return sorted(claims, key=lambda claim: (not claim.quick, claim.__module__))


def reproduce_claims(
    claims: Sequence[type[Claim]], bench: Bench, watcher: Callable[[type[Claim]], None] | None
) -> list[Trial]:
    """Measure the claims that the folder lacks. Its page grows with each finding."""
    trials, page = [], bench.folder / PAGE
    with holding(bench.folder / "findings"):
        check_page_path(page)
        for claim in claims:
            path = bench.folder / "findings" / f"{claim.name}.json"
            if watcher:
                watcher(claim)
            trials.append(_kept(claim, path) or _measured(claim, path, bench))
            if not claim.quick or claim is claims[-1]:
                write_page(page, "claims.html", trials=trials)
    return trials


@cache
def _code_digest() -> str:
    """A finding holds only for the code that made it."""
    digest = sha256()
    for spec in filter(None, map(find_spec, _DECIDING_PACKAGES)):
        for path in sorted(Path(str(spec.origin)).parent.rglob("*")):
            if path.suffix in (".py", ".yaml"):
                digest.update(path.read_bytes())
    return digest.hexdigest()


def _kept(claim: type[Claim], path: Path) -> Trial | None:
    try:
        data = read_json(path)
        if (data["version"], data["code"]) != (VERSION, _code_digest()):
            return None
        finding = Finding(Verdict(data["verdict"]), data["ours"], Plot(*data["plot"]))
        return Trial(claim, finding, float(data["seconds"]))
    except (InputError, KeyError, TypeError, ValueError):  # it can be measured again
        return None


def _measured(claim: type[Claim], path: Path, bench: Bench) -> Trial:
    begin = time.perf_counter()
    finding = claim().measure(bench)
    trial = Trial(claim, finding, time.perf_counter() - begin)
    data = {"version": VERSION, "code": _code_digest(), **trial.as_data(), "plot": finding.plot}
    if finding.plot.series:  # or else a package was missing, and the next run may have it
        text = json.dumps(data, default=lambda numbers: np.asarray(numbers).tolist())
        write_atomically(path, text)
    return trial
