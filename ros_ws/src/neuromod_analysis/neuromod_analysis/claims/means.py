"""How claims write a mean."""

import numpy as np
from numpy.typing import ArrayLike

from neuromod_evolution.intervals import mean_interval


def mean_text(sample: ArrayLike, form: str = ".2f") -> str:
    """Return the mean with its 95% interval."""
    values = np.asarray(sample, float)
    low, high = mean_interval(values) or (np.nan, np.nan)
    return f"{values.mean():{form}} ({low:{form}} to {high:{form}})"
