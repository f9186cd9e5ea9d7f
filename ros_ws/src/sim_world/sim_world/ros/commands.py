"""How commands reach the simulated robot: the latest one in real time, or in answer to a tick."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from geometry_msgs.msg import Twist, TwistStamped
from numpy.typing import NDArray
from std_msgs.msg import Float32, String

from neuromod_core.ros import qos
from neuromod_core.ros.endpoints import Endpoints, Waiter
from neuromod_core.ros.lockstep import ANSWER_TOPIC, Answer
from neuromod_core.ros.stamps import nanoseconds_of
from sim_world.simulation import Simulation


class LatestCommand:
    """A base that keeps to its wheels' top speed, and to its last command for `timeout_s`."""

    def __init__(self, endpoints: Endpoints, simulation: Simulation, timeout_s: float) -> None:
        self._robot, self._command = simulation.task.robot, np.zeros(simulation.ports.command.size)
        self._period_s, self._timeout_s, self._age_s = simulation.task.period_s, timeout_s, 0.0
        kind = Twist if self._robot.command_type == "twist" else TwistStamped
        endpoints.subscribe(kind, self._robot.command_topic, self._take_twist, qos.RELIABLE)
        for place, name in enumerate(simulation.task.outputs[2:], 2):
            endpoints.subscribe(Float32, name, partial(self._take_output, place), qos.SENSOR)

    def _take_twist(self, message: Any) -> None:
        twist, robot = getattr(message, "twist", message), self._robot
        speed, turn = twist.linear.x, twist.angular.z
        excess = (abs(speed) + abs(turn) * robot.turning_track_m / 2) / robot.max_speed_mps
        self._command[:2] = np.array([speed, turn]) / max(excess, 1) if excess < np.inf else 0
        self._age_s = 0

    def _take_output(self, place: int, message: Float32) -> None:
        self._command[place] = np.nan_to_num(message.data)

    def clear(self) -> None:
        self._command[:] = 0

    def next(self, timeout_s: float = 0) -> NDArray[np.float64]:
        """Return the command for the coming period."""
        if 0 < self._timeout_s <= self._age_s:
            self.clear()
        self._age_s += self._period_s
        return self._command


class Answers:
    """Only a command that carries `stamp_ns` counts. `on_answer` is called when one has come."""

    def __init__(
        self, endpoints: Endpoints, simulation: Simulation, on_answer: Callable[[], None]
    ) -> None:
        self.stamp_ns, self._size = 0, simulation.ports.command.size
        self._answer: list[float] | None = None
        kind, topic = TwistStamped, simulation.task.robot.command_topic
        if self._size > 2:
            kind, topic = String, ANSWER_TOPIC

        def take(message: Any) -> None:
            self._take(message)
            if self._answer:
                on_answer()

        self._subscription = endpoints.subscribe(kind, topic, take, qos.RELIABLE)
        self._waiter = Waiter(endpoints.node)

    def _take(self, message: Any) -> None:
        if isinstance(message, TwistStamped):
            stamp_ns, twist = nanoseconds_of(message.header.stamp), message.twist
            command = [twist.linear.x, twist.angular.z]
        else:
            try:
                stamp_ns, command = Answer.from_json(message.data)
            except ValueError:
                return
        if stamp_ns == self.stamp_ns and len(command) == self._size:
            self._answer = command

    def clear(self) -> None:
        self._answer = None

    def next(self, timeout_s: float = 0) -> list[float] | None:
        """Return the answer, once, or None if it does not come in time."""
        while self._answer is None:
            if (message := self._waiter.next(self._subscription, timeout_s)) is None:
                return None
            self._take(message)
        answer, self._answer = self._answer, None
        return answer
