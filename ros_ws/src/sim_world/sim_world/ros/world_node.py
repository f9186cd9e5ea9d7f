"""The world node: runs a task in real time or in lockstep, for whoever asks."""

import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from importlib.util import find_spec
from typing import Any

from rclpy.context import Context
from rclpy.node import Node
from std_msgs.msg import String
from std_srvs.srv import SetBool, Trigger

from neuromod_core.errors import InputError, blaming
from neuromod_core.files import parse_yaml
from neuromod_core.lanes import Clock
from neuromod_core.plugins import load_mentioned, load_plugin
from neuromod_core.robot import load_robot
from neuromod_core.ros import qos
from neuromod_core.ros.endpoints import STEADY, Endpoints
from neuromod_core.ros.parameters import declare
from neuromod_core.ros.running import as_program, run_node
from neuromod_core.settings import merged, validate
from sim_world.ros.episodes import (
    OVER,
    REFUSED,
    REPORT_TOPIC,
    REQUEST_TOPIC,
    RUNNING,
    WAITING,
    Report,
    Request,
)
from sim_world.ros.settings import WorldSettings
from sim_world.ros.stage import Stage
from sim_world.task import Task
from sim_world.tasks import TASKS

CHORES_PERIOD_S = 0.1  # reports, markers, and repeating a step that got no answer
_SPRINT_S = 0.05  # lockstep runs this long at a time without the executor
_STEP_PATIENCE_S = 1.0  # for the answer to a single step


class WorldNode(Node):
    """`given` overrides parameters."""

    def __init__(
        self, context: Context | None = None, given: Mapping[str, Any] | None = None, **options: Any
    ) -> None:
        super().__init__("world", context=context, **options)
        self.settings = settings = declare(self, WorldSettings, {"seed"}, self._reseed, given)
        self._keeps_time = settings.lockstep or self.get_parameter("use_sim_time").value
        self._check_settings()
        self.paused, self._time_ns = settings.paused, 0
        self._request: Request | None = None
        self._refusal, self._chores_at_ns = "", 0
        endpoints = Endpoints(self)
        self._reports = endpoints.publisher(String, REPORT_TOPIC, qos.RELIABLE)
        for file in settings.plugins:
            load_plugin(file)
        task = load_mentioned(parse_yaml(settings.task, "task"))
        robot = parse_yaml(settings.robot, "robot")

        self._staged = task, robot  # the data of the present stage
        self._put_on(_task_of(task, robot))
        self.begin(settings.seed)
        endpoints.subscribe(String, REQUEST_TOPIC, self._take_request, qos.RELIABLE)
        endpoints.timer(CHORES_PERIOD_S, self._do_chores, STEADY)
        self._offer_services()
        task = self.stage.task
        self.get_logger().info(f"{task.reference()} on {task.robot.name}: ready for commands")

    def _check_settings(self) -> None:
        settings = self.settings
        if settings.body == "outside" and (settings.lockstep or settings.speed != 1):
            raise InputError("body: an outside robot keeps its own time; unset lockstep and speed")
        if settings.speed != 1 and not self._keeps_time:
            raise InputError("speed: set use_sim_time too, here and on the controller")

    def _put_on(self, task: Task) -> None:
        settings = self.settings
        self.stage = stage = Stage(self, settings, task, self._advance_clock, self._sprint)
        if not settings.lockstep:
            clock = self.get_clock() if stage.outside else STEADY
            stage.endpoints.timer(task.period_s / settings.speed, self._tick, clock)

    def _change_to(self, task: Task) -> None:
        old = self.stage
        old.endpoints.close()  # first, since a node cannot have a topic with two types
        try:
            self._put_on(task)
        except InputError:
            self._put_on(old.task)
            self.stage.begin(old.seed)
            raise

    def _advance_clock(self, period_s: float) -> int:
        if self._keeps_time and self.settings.body != "outside":
            self._time_ns += round(period_s * 1e9)
        else:
            self._time_ns = self.get_clock().now().nanoseconds
        return self._time_ns

    def _offer_services(self) -> None:
        def offer(kind: Any, name: str, act: Callable[[Any], None]) -> None:
            def serve(request: Any, response: Any) -> Any:
                try:
                    act(request)
                    response.success = True
                except InputError as error:
                    response.message = str(error)
                return response

            self.create_service(kind, f"~/{name}", serve)

        offer(Trigger, "reset", lambda _: self.reset())
        offer(Trigger, "step", lambda _: self.step())
        offer(SetBool, "pause", lambda request: self.pause(request.data))
        if self.stage.outside:
            offer(Trigger, "go", lambda _: self.go())
        elif find_spec("simulation_interfaces"):
            from sim_world.ros.standard_services import offer_standard_services

            offer_standard_services(self)

    def begin(self, seed: int) -> None:
        self.stage.begin(seed)
        self._report_change()

    def reset(self) -> None:
        """Start the present episode again."""
        self.begin(self.stage.seed)

    def _reseed(self, settings: WorldSettings, names: set[str]) -> None:
        if self._request and self.stage.state != OVER:
            raise InputError("seed: an evolution node's episode is under way; wait for its end")
        self._request = None
        self.begin(settings.seed)

    def pause(self, paused: bool) -> None:
        if self.stage.outside:
            raise InputError("an outside robot cannot be paused from here; disarm its controller")
        self.paused = paused

    def step(self) -> None:
        """Run one control period of a paused world."""
        if not self.paused:
            raise InputError("the world is not paused; pause it first")
        if self.stage.state != RUNNING:
            raise InputError("the episode is over; reset the world")
        if not self._step(_STEP_PATIENCE_S):
            raise InputError("the controller has not answered; arm it, with lockstep set")

    def go(self) -> None:
        self.stage.go()
        self._report_change()

    def _step(self, timeout_s: float = 0) -> bool:
        stage = self.stage
        has_stepped = stage.step(timeout_s)
        if has_stepped and stage.state != RUNNING:
            self._report_change()
            if stage.state == OVER and self.settings.loop and not self._request:
                self.begin((stage.seed + 1) % 2**32)
        return has_stepped

    def _tick(self) -> None:
        if not self.paused and not self._step():
            self.stage.idle()

    def _sprint(self) -> None:
        end = time.monotonic() + _SPRINT_S
        while not self.paused and self._step(_SPRINT_S) and time.monotonic() < end:
            pass

    def _do_chores(self) -> None:
        stage = self.stage
        if self.settings.lockstep and stage.state == RUNNING:
            if self._time_ns == self._chores_at_ns:
                stage.repeat()
            self._chores_at_ns = self._time_ns
        if stage.state == WAITING and not self.settings.wait_for_go:
            with suppress(InputError):  # until odometry comes
                self.go()
        stage.attend()
        self._report()

    def _take_request(self, message: String) -> None:
        try:
            request = Request.from_json(message.data)
        except ValueError as error:
            self.get_logger().warning(f"{REQUEST_TOPIC}: {error}", throttle_duration_sec=5)
            return
        if self._request and request.id == self._request.id:
            return
        self._request, self._refusal = request, ""
        try:
            if request.lockstep != self.settings.lockstep:
                value = str(self.settings.lockstep).lower()
                raise InputError(f"it runs with lockstep:={value}; set engine.lockstep to match")
            if (request.task, request.robot) != self._staged:
                self._change_to(_task_of(request.task, request.robot))
                self._staged = request.task, request.robot
            self.begin(request.seed)
        except InputError as error:
            self._refusal = str(error)
            self._report()

    def _report_change(self) -> None:
        report = self._report()
        if report.state == OVER and not self._request:
            fitness, success = (float(report.outcomes[name]) for name in ("fitness", "success"))
            self.get_logger().info(
                f"seed {self.stage.seed}: {'success' if success else 'failure'} "
                f"after {report.steps} steps, fitness {fitness:.4g}"
            )
        elif self.stage.state == WAITING and self.settings.wait_for_go:
            self.get_logger().info(report.message)

    def _report(self) -> Report:
        stage, state, message = self.stage, self.stage.state, ""
        if self._refusal:
            state, message = REFUSED, self._refusal
        elif state == WAITING and self.settings.wait_for_go:
            go = self.resolve_service_name("~/go")
            message = f"{stage.instruction()}, then: ros2 service call {go} std_srvs/srv/Trigger"
        elif state == RUNNING and self.paused:
            state, message = WAITING, "the world is paused"
        outcomes = stage.simulation.outcomes() if state == OVER else {}
        name = self._request.id if self._request else ""
        report = Report(name, state, stage.steps, message, outcomes)
        self._reports.publish(String(data=report.to_json()))
        return report

    def destroy_node(self) -> None:
        self.stage.endpoints.close()
        super().destroy_node()


def _task_of(task_data: Any, robot_data: Any) -> Task:
    data = merged({}, task_data) if isinstance(task_data, dict) else {"name": task_data}
    with blaming("task"):
        kind = TASKS.find(str(data.pop("name", "")))
    settings = validate(kind.settings_type(), data, "world parameters", "task")
    return kind(settings, load_robot(robot_data, "world parameters"), Clock())


def run(arguments: Sequence[str] | None = None, given: Mapping[str, Any] | None = None) -> None:
    run_node(lambda context: WorldNode(context, given), arguments)


def main() -> None:
    as_program(run)


if __name__ == "__main__":
    main()
