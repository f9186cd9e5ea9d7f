"""Publishers and subscriptions that cost the executor little, and that go away together."""

from collections.abc import Callable
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from rclpy.callback_groups import MutuallyExclusiveCallbackGroup
from rclpy.clock import Clock, ClockType
from rclpy.event_handler import PublisherEventCallbacks, SubscriptionEventCallbacks
from rclpy.exceptions import InvalidTopicNameException
from rclpy.impl.implementation_singleton import rclpy_implementation
from rclpy.node import Node
from rclpy.publisher import Publisher
from rclpy.qos import QoSProfile
from rclpy.subscription import Subscription
from rclpy.timer import Timer
from rclpy.validate_topic_name import validate_topic_name

from neuromod_core.errors import InputError

STEADY = Clock(clock_type=ClockType.STEADY_TIME)


def message_type(name: str) -> Any:
    """Return the class of a name such as sensor_msgs/msg/LaserScan."""
    module, _, kind = name.replace("/", ".").rpartition(".")
    return getattr(import_module(module), kind)


def tf_type() -> Any:
    """Return TFMessage, or None: tf2_msgs comes with every ROS install, but not with the wheels."""
    return message_type("tf2_msgs/msg/TFMessage") if find_spec("tf2_msgs") else None


def check_topic(topic: str) -> str:
    try:
        validate_topic_name(topic)
    except InvalidTopicNameException:
        raise InputError(f"topic: {topic!r} is no ROS name; use letters, digits, _ and /") from None
    return topic


class _Unwatched(MutuallyExclusiveCallbackGroup):
    def can_execute(self, entity: object) -> bool:
        return False


class Endpoints:
    """rclpy rebuilds its wait set for every message, so these leave out its event handlers."""

    def __init__(self, node: Node) -> None:
        self.node = node
        self._closers: list[Callable[[], object]] = []

    def publisher(self, kind: Any, topic: str, qos: QoSProfile) -> Publisher:
        events = PublisherEventCallbacks(use_default_callbacks=False)
        made = self.node.create_publisher(kind, check_topic(topic), qos, event_callbacks=events)
        self._closers.append(lambda: self.node.destroy_publisher(made))
        return made

    def subscribe(
        self, kind: Any, topic: str, callback: Callable[[Any], None] | None, qos: QoSProfile
    ) -> Subscription:
        """Without a callback, the executor ignores the subscription: use `take` on it."""
        made = self.node.create_subscription(
            kind,
            check_topic(topic),
            callback or (lambda message: None),
            qos,
            callback_group=None if callback else _Unwatched(),
            event_callbacks=SubscriptionEventCallbacks(use_default_callbacks=False),
        )
        self._closers.append(lambda: self.node.destroy_subscription(made))
        return made

    def timer(self, period_s: float, callback: Callable[[], object], clock: Clock) -> Timer:
        made = self.node.create_timer(period_s, callback, clock=clock)
        self._closers.append(lambda: self.node.destroy_timer(made))
        return made

    def on_close(self, closer: Callable[[], object]) -> None:
        self._closers.append(closer)

    def close(self) -> None:
        while self._closers:
            self._closers.pop()()


def take(subscription: Subscription) -> Any:
    """Return a waiting message, or None."""
    taken = subscription.handle.take_message(subscription.msg_type, False)
    return taken and taken[0]


class Waiter:
    """Waits on one subscription. A turn of rclpy's executor costs more than a control step."""

    def __init__(self, node: Node) -> None:
        self._wait_set = rclpy_implementation.WaitSet(1, 0, 0, 0, 0, 0, node.context.handle)

    def next(self, subscription: Subscription, patience_s: float) -> Any:
        """Return the next message, or None if none comes in time."""
        if (message := take(subscription)) is None:
            self._wait_set.clear_entities()
            self._wait_set.add_subscription(subscription.handle)
            self._wait_set.wait(int(patience_s * 1e9))
            message = take(subscription)
        return message
