"""The claims of Buckley (2008) that take a second or two. `neuromod reproduce` runs the others."""

import pytest

from neuromod_analysis.claim import Bench, Verdict
from neuromod_analysis.claims import CLAIMS

NAMES = [
    "additive-input-spares",
    "centre-crossing-oscillates",
    "hopf-example",
    "may-wigner",
    "plasticity-desaturates",
    "slow-nodes-filter",
    "small-worlds",
    "space-raises-complexity",
    "three-modulations-burst",
    "timescales-barely-matter",
    "transition-sharpens",
]


@pytest.mark.parametrize("name", NAMES)
def test_the_claim_is_reproduced(name, tmp_path):
    finding = CLAIMS.find(name)().measure(Bench(tmp_path))
    assert finding.verdict == Verdict.REPRODUCED, finding.ours
