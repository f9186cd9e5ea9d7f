"""Pieces of scripted policies that several tasks share."""

from neuromod_core.lanes import Like, Value, maximum, sqrt, where
from neuromod_core.model import Model, steer


def closeness(policy: Model, x: Value, side: Like, bearing: float) -> Value:
    """Return 1 - gap / reach for the sector on the left (side +1) or on the right (side -1)."""
    left, right = policy.named_inputs(x, f"near_left_{bearing:g}", f"near_right_{bearing:g}")
    return sqrt(where(side > 0, left, right))  # type: ignore[operator]


def follow_wall(ahead: Value, beside: Value, side: Like, seek: Like) -> Value:
    """Return wheel outputs that keep a wall on the left (side +1) or on the right (side -1).

    `ahead` and `beside` are closenesses; `seek` is how hard to turn towards a wall that is lost.
    """
    away = 1.6 * maximum(beside - 0.3, 0) + 3 * maximum(ahead - 0.35, 0)
    towards = where(beside < 0.3, seek, 0) - away
    return steer(1 - abs(towards), towards * side)
