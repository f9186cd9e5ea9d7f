"""What a few seconds of listening to a ROS graph showed, as plain data."""

import statistics
from collections import defaultdict, deque
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from neuromod_controller.frames import Frames

COMMAND_TYPES = {
    "twist": "geometry_msgs/msg/Twist",
    "twist-stamped": "geometry_msgs/msg/TwistStamped",
}
_KEPT_MESSAGES = 10  # images are large


class Endpoint(NamedTuple):
    """A publisher or a subscriber, other than the surveyor's own."""

    node: str
    topic_type: str
    reliable: bool = True
    latched: bool = False
    deadline_s: float = float("inf")

    def mismatch(self, subscriber: "Endpoint") -> str | None:
        """Return what the subscriber demands that this publisher does not offer."""
        if subscriber.reliable and not self.reliable:
            return "reliable delivery"
        if subscriber.latched and not self.latched:
            return "transient-local durability"
        if subscriber.deadline_s < self.deadline_s:
            return f"a deadline of {subscriber.deadline_s:g} s"
        return None


@dataclass
class Topic:
    publishers: list[Endpoint] = field(default_factory=list)
    subscribers: list[Endpoint] = field(default_factory=list)
    messages: deque[Any] = field(default_factory=lambda: deque(maxlen=_KEPT_MESSAGES))
    arrivals_s: list[float] = field(default_factory=list)
    skews_s: list[float] = field(default_factory=list)  # how far stamps are ahead of our clock

    @property
    def rate_hz(self) -> float | None:
        """None unless two messages came."""
        times = self.arrivals_s
        return (len(times) - 1) / (times[-1] - times[0]) if len(set(times)) > 1 else None

    @property
    def skew_s(self) -> float:
        return statistics.median(self.skews_s or [0])


@dataclass
class Survey:
    seconds: float
    namespace: str = "/"
    has_tf: bool = True
    topics: dict[str, Topic] = field(default_factory=lambda: defaultdict(Topic))  # by full name
    frames: Frames = field(default_factory=Frames)
    full_names: dict[str, str] = field(default_factory=dict)  # of the topics that were remapped

    def full_name(self, topic: str) -> str:
        usual = topic if topic.startswith("/") else f"{self.namespace.rstrip('/')}/{topic}"
        return self.full_names.get(topic, usual)

    def short_name(self, full_name: str) -> str:
        return full_name.removeprefix(f"{self.namespace.rstrip('/')}/")

    def topic(self, name: str) -> Topic:
        return self.topics.get(self.full_name(name), Topic())

    def published(self, kind: str) -> list[str]:
        """Return the topics on which this type is published."""
        return sorted(
            n for n, t in self.topics.items() if any(e.topic_type == kind for e in t.publishers)
        )

    def commanded(self) -> list[str]:
        """Return the topics on which something waits for commands."""
        kinds = COMMAND_TYPES.values()
        topics = self.topics.items()
        return sorted(
            n for n, t in topics if any(e.topic_type in kinds for e in bases(t.subscribers))
        )


def is_named(endpoint: Endpoint, name: str) -> bool:
    return endpoint.node.rpartition("/")[2] == name


def bases(subscribers: list[Endpoint]) -> list[Endpoint]:
    """Return the subscribers to commands that may have wheels."""
    return [item for item in subscribers if not is_named(item, "watchdog")]


def command_types(endpoints: list[Any]) -> list[str]:
    """Return the command types that these endpoints, ours or rclpy's, use."""
    used = {endpoint.topic_type for endpoint in endpoints}
    return [word for word, kind in COMMAND_TYPES.items() if kind in used]
