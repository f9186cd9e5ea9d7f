"""The control loop of a real robot: step by the clock, and stop whenever in doubt."""

import math
import time

from std_msgs.msg import Float32, String

from neuromod_controller.feed import NoInput, Rhythm
from neuromod_controller.ros.goals import Goals
from neuromod_controller.ros.listening import listen_to_inputs
from neuromod_controller.ros.loop import Loop
from neuromod_controller.ros.telemetry import ERROR, OK, WARN, Status
from neuromod_controller.ros.wheels import STOP_REPEATS
from neuromod_core.chain import Event
from neuromod_core.ros import qos
from neuromod_core.ros.endpoints import STEADY, Endpoints
from neuromod_core.ros.lockstep import TICK_TOPIC, Tick

_READY = Status(OK, "armed")
LONGEST_OUTAGE_S = 20.0  # a robot that was switched off must not drive off when it starts again


class Driving(Loop):
    """Steps the pilot once per control period, whatever the sensors' rates."""

    def start(self, endpoints: Endpoints) -> None:
        pilot = self._pilot
        self._stops_due, self._stepped = 0, _READY
        self._sound_at_s = math.inf  # the latest step with sound input, since arming
        node, period_s = endpoints.node, pilot.interface.period_s
        # A board without a battery clock sets its date while it runs, so real time is steady time.
        self._is_simulated = node.get_parameter("use_sim_time").value
        self._clock = node.get_clock() if self._is_simulated else STEADY
        self._ticks = Rhythm(period_s)  # in real time, which a simulator may lag far behind
        listen_to_inputs(endpoints, pilot.inputs, self._now_s)
        endpoints.subscribe(String, TICK_TOPIC, self._hear_world, qos.RELIABLE)
        route = pilot.inputs.route
        self._goals = Goals(endpoints, route, self._now_s) if route else None
        self._others = [
            endpoints.publisher(Float32, name, qos.COMMAND) for name in pilot.interface.outputs[2:]
        ]
        endpoints.timer(period_s, self._tick, self._clock)
        self._guard = endpoints.timer(period_s, self._check_between_ticks, STEADY)
        self._guard.cancel()

    def _now_s(self) -> float:
        return self._clock.now().nanoseconds / 1e9 if self._is_simulated else time.monotonic()

    def status(self) -> Status:
        try:
            if self._now_s() == 0:
                raise NoInput("use_sim_time is set, but nothing has arrived on /clock")
            self._pilot.inputs.check(self._now_s())
        except NoInput as problem:
            return Status(ERROR, f"stopped: {problem}; neuromod doctor may tell why")
        if not self._wheels.is_heard:
            return Status(WARN, f"nothing listens on {self._wheels.topic}; start the base's driver")
        return self._stepped

    def halt(self) -> None:
        """Send zero now and at the next few ticks. Unless it may move, silence follows."""
        self._stops_due, self._stepped = STOP_REPEATS, _READY
        self._sound_at_s = math.inf
        self._stop()
        if self._goals:
            self._goals.abandon()

    def _stop(self) -> None:
        self._guard.cancel()
        self._pilot.notify(Event.PLACED)
        self._send([0.0] * (2 + len(self._others)))

    def _send(self, command: list[float]) -> None:
        self._wheels.send(command[0], command[1])
        for publisher, value in zip(self._others, command[2:], strict=False):
            publisher.publish(Float32(data=value))

    def _tick(self) -> None:
        if self._is_simulated:
            self._ticks.note(time.monotonic())
        if not self._may_move():
            self._fall_silent()
            if self._goals:
                self._goals.abandon()
            return
        now_s = self._now_s()
        decision = self._pilot.step(now_s)
        if decision.idle:  # others, such as Nav2's recoveries, may have the wheels meanwhile
            self._stepped = Status(OK, str(decision.problem))
            self._fall_silent()
        elif decision.problem:
            self._stepped = Status(ERROR, f"stopped: {decision.problem}")
            self._stop()
        else:
            self._send(decision.command.tolist())
            self._stepped, self._stops_due = Status(OK, "driving"), STOP_REPEATS
            self._set_guard()
            self._telemetry.publish_state(self._pilot)
        if self._goals:
            self._goals.review(decision)
        if decision.idle or not decision.problem:
            self._sound_at_s = now_s
        elif now_s - self._sound_at_s > LONGEST_OUTAGE_S:
            self._disarm(f"it had to stand still for {LONGEST_OUTAGE_S:g} s")

    def _fall_silent(self) -> None:
        if self._stops_due:
            self._stops_due -= 1
            self._stop()

    def _patience_s(self) -> float:
        """Return the real time left until an input, or the simulated clock, is overdue."""
        awaited = self._ticks if self._is_simulated else self._pilot.inputs
        return awaited.deadline_s - time.monotonic()

    def _set_guard(self) -> None:
        """A stop must not wait for the next tick, which may be far off or never come."""
        if math.isfinite(wait_s := self._patience_s()):
            self._guard.timer_period_ns = max(int(wait_s * 1e9), 10**6)
            self._guard.reset()

    def _check_between_ticks(self) -> None:
        if self._patience_s() > 0:
            self._set_guard()
            return
        if self._is_simulated:
            self._stepped = Status(WARN, "stopped: /clock stands still")
        self._stop()

    def _hear_world(self, message: String) -> None:
        """A world node says when an episode begins, and when it has moved the robot."""
        try:
            tick = Tick.from_json(message.data)
            event = Event(tick.event)
        except ValueError:
            return  # another program's topic of the same name
        if tick.step == 0:
            self._pilot.reset(tick.seed)
        self._pilot.notify(event)
