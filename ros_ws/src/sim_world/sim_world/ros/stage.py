"""One task and one robot on a node's topics, an episode at a time."""

import math
from collections.abc import Callable

from rclpy.node import Node

from neuromod_core.beams import Beams
from neuromod_core.errors import InputError
from neuromod_core.ros.endpoints import Endpoints
from neuromod_core.ros.stamps import stamp_of
from sim_world.bullet import BulletBody
from sim_world.ros.commands import Answers, LatestCommand
from sim_world.ros.display import Display
from sim_world.ros.drivers import RobotDriver, TaskDriver, static_broadcaster
from sim_world.ros.episodes import OVER, RUNNING, WAITING
from sim_world.ros.messages import ODOMETRY_FRAME, Quirks, transform
from sim_world.ros.outside import OutsideBody
from sim_world.ros.settings import WorldSettings
from sim_world.simulation import Body, Simulation
from sim_world.task import Task

ARENA_FRAME = "arena"  # the task's, under an outside robot


class Stage:
    """`begin`, then `step` while the `state` is running. An outside robot first needs a `go`.

    `advance_clock` moves the world's time on by a period, and returns it in nanoseconds.
    """

    def __init__(
        self,
        node: Node,
        settings: WorldSettings,
        task: Task,
        advance_clock: Callable[[float], int],
        on_answer: Callable[[], None],
    ) -> None:
        if "wheels" not in task.body_needs:
            raise InputError(f"task: {task.name} has no robot to put on topics; choose another")
        self.task, self._settings, self._advance_clock = task, settings, advance_clock
        self.state, self.seed, self.steps = OVER, 0, 0
        self._episodes = self._time_ns = self._guided = 0
        self.endpoints = Endpoints(node)
        try:
            self._connect(self.endpoints, on_answer)
        except InputError:
            self.endpoints.close()
            raise

    def _connect(self, endpoints: Endpoints, on_answer: Callable[[], None]) -> None:
        settings, beams = self._settings, Beams.of(self.task.interface())
        body = self._body(endpoints, beams)
        self.simulation = simulation = Simulation(self.task, beams, body)
        self.outside = body if isinstance(body, OutsideBody) else None
        self._robot: RobotDriver | None = None
        if self.outside:
            self._broadcast = static_broadcaster(endpoints)
        else:
            quirks = Quirks(settings.no_return, settings.beam_jitter)
            self._robot = RobotDriver(endpoints, simulation, quirks)
        self._teller = TaskDriver(endpoints, simulation)
        self._commands = (
            Answers(endpoints, simulation, on_answer)
            if settings.lockstep
            else LatestCommand(endpoints, simulation, settings.command_timeout_s)
        )
        frame = ARENA_FRAME if self.outside else ODOMETRY_FRAME
        self._display = Display(endpoints, simulation, frame)

    def _body(self, endpoints: Endpoints, beams: Beams) -> Body | None:
        if self._settings.body == "outside":
            return OutsideBody(endpoints, self.task, beams)  # type: ignore[return-value]  # no pegs
        if self._settings.body == "planar":
            return None
        body = BulletBody(self.task, beams, self._settings.physics_hz)
        endpoints.on_close(body.close)
        return body

    def begin(self, seed: int) -> None:
        self.seed, self.steps, self._guided = seed, 0, 0
        self._episodes += 1
        self._observation = self.simulation.reset(seed)
        self._arrive(placed=True)

    def step(self, timeout_s: float = 0) -> bool:
        """Run one period and return True, unless its command or odometry has not come."""
        if self.state != RUNNING or (self.outside and not self.outside.is_heard):
            return False
        if (command := self._commands.next(timeout_s)) is None:
            return False
        self._observation = self.simulation.step(command)
        self.steps += 1
        if self.simulation.over:
            self.state = OVER
        else:
            self._arrive(placed=self._observation.event > 0)
        return True

    def _arrive(self, *, placed: bool) -> None:
        self.state = WAITING if placed and self.outside else RUNNING
        if placed:
            self._commands.clear()
        if self._robot:
            self._robot.messages.follow(placed=placed)
        self._publish(with_tick=placed and not self.outside)

    def go(self) -> None:
        """Take an outside robot to stand where the task wants it, and carry on."""
        if not self.outside or self.state != WAITING:
            raise InputError("the world is not waiting for a go")
        if not self.outside.is_heard:
            raise InputError(f"nothing is arriving on {self.outside.topic}; start the robot")
        self.outside.anchor()
        arena = transform(self.outside.frame, ARENA_FRAME, self.outside.origin, stamp_of(0))
        self._broadcast([arena])
        self.state, self._guided = RUNNING, 0
        self._publish(with_tick=True)

    def instruction(self) -> str:
        """Return what an operator must do before a `go`."""
        x, y, heading = self.simulation.pose.tolist()
        return f"put the robot at x {x:.2f} m, y {y:.2f} m, heading {math.degrees(heading):.0f}°"

    def idle(self) -> None:
        """Let a period pass in which the robot's sensors go on, but nothing moves."""
        if self._robot:
            self._robot.messages.follow(placed=True)
        self._publish(with_tick=False)

    def _publish(self, *, with_tick: bool) -> None:
        self._time_ns = self._advance_clock(self.task.period_s)
        if isinstance(self._commands, Answers):
            self._commands.stamp_ns = self._time_ns
        self.repeat(with_tick=with_tick or self._settings.lockstep)

    def repeat(self, *, with_tick: bool = True) -> None:
        """Publish the present step."""
        if self._robot:
            self._robot.publish(self._observation, stamp_of(self._time_ns), every_scan=with_tick)
        self._teller.publish_signals(self._observation)
        if with_tick:
            self._teller.publish_tick(self._observation, self._time_ns, self.seed, self.steps)

    def attend(self) -> None:
        """Look for a rival, and publish the markers, and the goal to anyone who has not had it."""
        if self._robot:
            self._robot.check_is_alone()
        self._display.refresh(self._episodes)
        if self.state == RUNNING:
            guided, self._guided = self._guided, self._teller.course_listeners
            if self._guided > guided:
                self._publish_course()

    def _publish_course(self) -> None:
        points_m, frame = self.task.route(self.seed), ODOMETRY_FRAME
        if self.outside:
            points_m, frame = self.outside.in_odometry(points_m), self.outside.frame
        self._teller.publish_course(points_m, frame, stamp_of(self._time_ns))
