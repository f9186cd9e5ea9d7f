"""Whether the robot may move: the arming switch, and the lifelines that must be kept alive."""

import math

HEARTBEAT_TIMEOUT_S = 1.0


class Interlock:
    """Times are steady seconds, whatever clock the node runs on."""

    def __init__(self, deadman_timeout_s: float | None) -> None:
        """Without a timeout, there is no deadman."""
        self._deadman_timeout_s = deadman_timeout_s
        self.armed = self._supervised = False
        self._held_until_s: float | None = None  # None until the deadman is first held
        self._heartbeat_due_s = math.inf

    def set(self, now_s: float, *, armed: bool, supervised: bool) -> None:
        if (armed, supervised) != (self.armed, self._supervised):
            self._supervised = supervised
            self.beat(now_s)
        if armed and not self.armed and now_s >= (self._held_until_s or 0):
            self._held_until_s = None
        self.armed = armed

    def hold(self, now_s: float, *, held: bool) -> None:
        """Take a message from the deadman switch."""
        if held:
            self._held_until_s = now_s + (self._deadman_timeout_s or 0)
        elif self._held_until_s is not None:
            self._held_until_s = now_s

    def beat(self, now_s: float) -> None:
        self._heartbeat_due_s = now_s + HEARTBEAT_TIMEOUT_S if self._supervised else math.inf

    @property
    def deadline_s(self) -> float:
        """When the first lifeline lapses."""
        held_s = math.inf if self._held_until_s is None else self._held_until_s
        return min(held_s, self._heartbeat_due_s)

    def lapse(self, now_s: float) -> str | None:
        """Return why an armed robot must now be disarmed, if it must."""
        if not self.armed or now_s < self.deadline_s:
            return None
        if now_s >= self._heartbeat_due_s:
            return "the supervisor's heartbeat stopped"
        return "the deadman was released"

    @property
    def awaits_deadman(self) -> bool:
        return self._deadman_timeout_s is not None and self._held_until_s is None
