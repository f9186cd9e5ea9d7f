"""The controller's side of lockstep; `neuromod_core.ros.lockstep` describes the protocol."""

import time
from typing import Any

from std_msgs.msg import String

from neuromod_controller.feed import NoInput
from neuromod_controller.ros.loop import Loop
from neuromod_controller.ros.telemetry import ERROR, OK, Status
from neuromod_core.ros import qos
from neuromod_core.ros.endpoints import Endpoints, Waiter, message_type
from neuromod_core.ros.lockstep import ANSWER_TOPIC, TICK_TOPIC, Answer, Tick
from neuromod_core.ros.stamps import nanoseconds_of, stamp_of

_RANGES_PATIENCE_S = 0.05  # after that, the world sends the step again
_NEXT_TICK_PATIENCE_S, _LONGEST_BURST_S = 0.003, 0.05


class Lockstep(Loop):
    """Answers each tick with one command."""

    def start(self, endpoints: Endpoints) -> None:
        pilot = self._pilot
        self._status = Status(OK, "in lockstep")
        feeds = pilot.inputs.ranger.feeds if pilot.inputs.ranger else []
        self._ranges = {
            feed: endpoints.subscribe(message_type(feed.kind), feed.topic, None, qos.SENSOR)
            for feed in feeds
        }
        self._ticks = endpoints.subscribe(String, TICK_TOPIC, self._serve, qos.RELIABLE)
        self._answers = endpoints.publisher(String, ANSWER_TOPIC, qos.RELIABLE)
        self._waiter = Waiter(endpoints.node)
        self._last: Tick | None = None
        self._command: list[float] = []

    def status(self) -> Status:
        return self._status

    def _serve(self, message: Any) -> None:
        """Answer ticks for a short while: a turn of rclpy's executor costs more than a step."""
        end_s = time.monotonic() + _LONGEST_BURST_S
        while message is not None:
            try:
                self._answer(Tick.from_json(message.data))
            except (ValueError, NoInput) as problem:
                self._status = Status(ERROR, f"cannot answer a tick: {problem}")
            if time.monotonic() > end_s:
                return
            message = self._waiter.next(self._ticks, _NEXT_TICK_PATIENCE_S)

    def _answer(self, tick: Tick) -> None:
        last, agent = self._last, self._pilot.agent
        if not self._may_move():
            return
        if last is None or tick.stamp_ns != last.stamp_ns:
            follows = last is not None and (tick.seed, tick.step) == (last.seed, last.step + 1)
            if not ((tick.step == 0 or follows) and self._has_ranges(tick.stamp_ns)):
                return
            if len(tick.signals) != agent.ports.signals.size:
                raise ValueError("its signals are not the controller's; give both the same task")
            if tick.step == 0:
                self._pilot.reset(tick.seed)
            self._command = agent.step(
                self._pilot.inputs.ranges(), tick.signals, tick.event
            ).tolist()
            self._last, self._status = tick, Status(OK, "in lockstep")
            self._telemetry.publish_state(self._pilot)
        if len(self._command) > 2:
            self._answers.publish(String(data=Answer(tick.stamp_ns, self._command).to_json()))
        self._wheels.send(self._command[0], self._command[1], stamp_of(tick.stamp_ns))

    def _has_ranges(self, stamp_ns: int) -> bool:
        for feed, subscription in self._ranges.items():
            while feed.message is None or nanoseconds_of(feed.message.header.stamp) != stamp_ns:
                if (message := self._waiter.next(subscription, _RANGES_PATIENCE_S)) is None:
                    return False
                feed.message = message
                if (
                    nanoseconds_of(message.header.stamp) > stamp_ns
                ):  # the world has gone on without this tick
                    return False
        return True
