"""The subscriptions that fill a controller's `Inputs`."""

from collections.abc import Callable
from functools import partial
from typing import Any

from rclpy.qos import QoSProfile, ReliabilityPolicy

from neuromod_controller.frames import Frames
from neuromod_controller.inputs import Inputs
from neuromod_core.ros import qos
from neuromod_core.ros.endpoints import Endpoints, message_type, tf_type

_MOVING_FRAMES = QoSProfile(depth=100, reliability=ReliabilityPolicy.BEST_EFFORT)


def listen_to_frames(endpoints: Endpoints, frames: Frames, *, moving: bool) -> None:
    """Follow tf_static, and tf too if `moving`. As in Nav2, each namespace has its own tree."""
    if (kind := tf_type()) is None:
        return

    def add(message: Any) -> None:
        for transform in message.transforms:
            frames.add(transform)

    endpoints.subscribe(kind, "tf_static", add, qos.LATCHED)
    if moving:
        endpoints.subscribe(kind, "tf", add, _MOVING_FRAMES)


def listen_to_inputs(endpoints: Endpoints, inputs: Inputs, now_s: Callable[[], float]) -> None:
    def receive(topic: str, message: Any) -> None:
        inputs.receive(topic, message, now_s())

    for topic, kind in inputs.topics.items():
        endpoints.subscribe(message_type(kind), topic, partial(receive, topic), qos.SENSOR)
    listen_to_frames(endpoints, inputs.frames, moving=inputs.locator.feed.topic in inputs.feeds)
