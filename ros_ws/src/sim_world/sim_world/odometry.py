"""Where a robot believes it is."""

from neuromod_core.lanes import Clock, Part, Value, cos, hypot, sin, stack, state, where, wrap
from neuromod_core.virtual import Pose

FIX_ERROR = (0.02, 0.02, 0.02)  # metres, metres and radians: a localiser is up to this far out


class Odometry(Part):
    """Dead reckoning that drifts, put right every `fix_every` steps (if not 0) by a localiser.

    Each episode draws three errors within ± `drift`: a share of the distance, a share of each
    turn, and radians per metre.
    """

    def __init__(self, clock: Clock, drift: float, fix_every: int) -> None:
        self.clock, self.drift, self.fix_every = clock, drift, fix_every
        self.rates, self.error = state(3), state(3)

    def reset(self) -> None:
        self.clear()
        self.rates = self.clock.uniform("odometry drift", -self.drift, self.drift, (3,))

    def believed(self, pose: Pose) -> Pose:
        return Pose(*(stack(pose) + self.error)) if self.drift else pose

    def advance(self, before: Pose, pose: Pose) -> None:
        if not self.drift:
            return
        dx, dy, (stretch, slip, veer) = pose.x - before.x, pose.y - before.y, self.rates
        c, s = (1 + stretch) * cos(self.error[2]) - 1, (1 + stretch) * sin(self.error[2])
        turned = slip * wrap(pose.heading - before.heading) + veer * hypot(dx, dy)
        self.error += stack([c * dx - s * dy, s * dx + c * dy, turned])
        if self.fix_every:
            self.error = where((self.clock.step + 1) % self.fix_every == 0, self._fix(), self.error)

    def _fix(self) -> Value:
        return self.clock.uniform("fix", shape=(3,)) * FIX_ERROR
