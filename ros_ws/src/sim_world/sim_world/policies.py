"""Pieces of scripted policies that several tasks share."""

from neuromod_core.lanes import Like, Value, clip, floor, maximum, sign, sqrt, state, where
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


class Roaming(Model):
    """A policy that turns away from what is in front of it, by a random angle."""

    def declare(self) -> None:
        self.turning = state()  # steps left; negative for a turn to the right

    def in_the_way(self, x: Value) -> tuple[Value, Value]:
        """Return the closeness of the nearest thing in front, on the left and on the right."""
        left, right = (
            maximum(closeness(self, x, side, 10), closeness(self, x, side, 45)) for side in (1, -1)
        )
        return left, right

    def roam(self, shies: Value, way: Like, towards_left: Like, least_steps: int = 3) -> Value:
        """Start to turn this way (+1 for left) if it `shies`. Otherwise drive on, and steer."""
        steps = floor(self.clock.uniform("turn", least_steps, least_steps + 5))
        fresh = where(shies, steps * way, 0)
        self.turning = where(abs(self.turning) <= 1, fresh, self.turning - sign(self.turning))
        turn = where(self.turning == 0, clip(towards_left, -1, 1), sign(self.turning))
        return steer(1 - abs(turn), turn)

    def roam_clear(self, x: Value, towards_left: Like) -> Value:
        """Roam, and shy from whatever the distance sensors see."""
        left, right = self.in_the_way(x)
        return self.roam(maximum(left, right) > 0.5, where(left > right, -1, 1), towards_left)
