"""Episode seeds. Training, validation and test seeds never overlap, whatever the run's seed."""

from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from neuromod_core.lanes.random import BALANCE

Seeds = NDArray[np.uint32]


class Purpose(IntEnum):
    """The top two bits of an episode's seed."""

    TRAINING = 0
    VALIDATION = 1
    TEST = 2


def episode_seeds(purpose: Purpose, count: int, seed: int, generation: int = 0) -> Seeds:
    """Return consecutive seeds, so that hidden conditions come in turn."""
    first = int(np.random.SeedSequence([seed, purpose, generation]).generate_state(1)[0])
    first += generation * count % BALANCE - first % BALANCE  # few episodes balance over generations
    return ((first + np.arange(count)) % 2**30 + (purpose << 30)).astype(np.uint32)
