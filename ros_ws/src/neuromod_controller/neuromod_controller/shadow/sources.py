"""Where in a bag each of a pilot's inputs comes from."""

import contextlib
import math
from collections import deque
from collections.abc import Callable, Iterator
from functools import partial
from types import SimpleNamespace
from typing import Any

from neuromod_controller.bag import TRANSFORMS, Bag, Recorded
from neuromod_controller.frames import matrix_of, on_floor
from neuromod_controller.inputs import Inputs
from neuromod_controller.route import Route
from neuromod_controller.senses import FLOAT, ODOMETRY, RANGE, SCAN
from neuromod_core.errors import InputError
from neuromod_core.topics import GOAL_TOPIC, PATH_TOPIC

Handler = Callable[[Any, float], None]  # takes a message and its time
_GOAL, _PATH = "geometry_msgs/msg/PoseStamped", "nav_msgs/msg/Path"
_STRIDE_M, _STRIDES_AHEAD = 0.25, 10


class Sources:
    """Passes a bag's messages to `inputs` as the node's subscriptions would."""

    def __init__(self, bag: Bag, inputs: Inputs, scan_topic: str | None) -> None:
        self.bag, self.inputs, self.notes = bag, inputs, list[str]()
        self.scan_topic, self.scans = "", 0
        self._handlers: dict[str, Handler] = dict.fromkeys(bag.topics(TRANSFORMS), self._transforms)
        self._zeros: list[str] = []
        self._recorded: dict[str, str] = {}  # the bag's topic for each of the inputs' own
        self._track: _Track | None = None
        for own, kind in inputs.topics.items():
            self._connect(own, kind, scan_topic)
        if self._zeros:
            self.notes.append(f"the bag lacks {', '.join(self._zeros)}, taken as 0")
        if inputs.route:
            self._connect_route(inputs.route)

    def _connect(self, own: str, kind: str, scan_topic: str | None) -> None:
        bag = self.bag
        if kind == SCAN:
            self.scan_topic = bag.choose(scan_topic, own, "--scan-topic", SCAN)
        topic = self.scan_topic if kind == SCAN else bag.find(own, kind, beside=self.scan_topic)
        if topic is None and kind not in (FLOAT, RANGE) and len(bag.topics(kind)) == 1:
            (topic,) = bag.topics(kind)
        if topic is not None:
            self._handlers[topic], self._recorded[own] = partial(self.inputs.receive, own), topic
        elif kind == FLOAT:
            self._zeros.append(own)
        else:
            has_lidar = kind == RANGE and bag.topics(SCAN)
            remedy = "give the recorded robot as --robot" if has_lidar else "record it too"
            noun = kind.rpartition("/")[2]
            raise InputError(f"{bag.path}: holds no {noun} on {own}, which is an input; {remedy}")

    def _connect_route(self, route: Route) -> None:
        orders = ((GOAL_TOPIC, _GOAL, route.go_to), (PATH_TOPIC, _PATH, route.follow))
        found = {
            self.bag.find(own, kind, beside=self.scan_topic): take for own, kind, take in orders
        }
        handlers = {topic: partial(_ordered, take) for topic, take in found.items() if topic}
        self._handlers |= handlers
        if not handlers:
            odometry = self._recorded[self.inputs.locator.feed.topic]
            self._track = _Track(self.bag.read([odometry], ODOMETRY))
            self.notes.append("the bag has no goal or path, so the way is the one that was driven")

    def _transforms(self, message: Any, _: float) -> None:
        for stamped in message.transforms:
            self.inputs.frames.add(stamped)

    def messages(self) -> Iterator[Recorded]:
        kinds = (*self.inputs.topics.values(), TRANSFORMS, _GOAL, _PATH)
        return self.bag.read(self._handlers, *kinds)

    def deliver(self, recorded: Recorded) -> None:
        self.scans += recorded.topic == self.scan_topic
        self._handlers[recorded.topic](recorded.message, recorded.time_s)

    def stand_in(self, now_s: float) -> None:
        """Supply what the bag lacks, for the step at this time."""
        for own in self._zeros:
            self.inputs.receive(own, SimpleNamespace(data=0.0), now_s)
        if self._track and self.inputs.route and (path := self._track.renewed(now_s)):
            self.inputs.route.follow(path)


def _ordered(take: Callable[[Any], None], message: Any, _: float) -> None:
    with contextlib.suppress(InputError):  # an empty path stops the robot, as on the node
        take(message)


class _Track:
    """The way that the recorded robot went, and straight on from where it ended."""

    def __init__(self, odometry: Iterator[Recorded]) -> None:
        self._ahead: deque[tuple[float, complex]] = deque()  # when it was at which point
        place, yaw = 0j, 0.0
        for _, time_s, message in odometry:
            pose = on_floor(matrix_of(message.pose.pose.position, message.pose.pose.orientation))
            if math.isfinite(sum(pose)):
                place, yaw = complex(*pose[:2]), pose[2]
                if not self._ahead or abs(place - self._ahead[-1][1]) >= _STRIDE_M:
                    self._ahead.append((time_s, place))
        stride = _STRIDE_M * complex(math.cos(yaw), math.sin(yaw))
        self._ahead += [(math.inf, place + stride * n) for n in range(1, _STRIDES_AHEAD + 1)]

    def renewed(self, now_s: float) -> Any:
        """Return the stretch ahead as a Path, if the robot has passed another of its points."""
        passed = []
        while self._ahead[0][0] <= now_s:
            passed = [self._ahead.popleft()]
        if not passed:
            return None
        header = SimpleNamespace(frame_id="")  # that of the odometry
        points = [passed[0][1], *(self._ahead[n][1] for n in range(_STRIDES_AHEAD))]
        places = (SimpleNamespace(position=SimpleNamespace(x=p.real, y=p.imag)) for p in points)
        poses = [SimpleNamespace(header=header, pose=place) for place in places]
        return SimpleNamespace(header=header, poses=poses)
