"""The evolution node: a run on the ROS engine, followed and steered over topics and services."""

import json
import math
import signal
import threading
from collections.abc import Callable, Sequence
from typing import Any

from pydantic import Field
from rclpy.context import Context
from rclpy.duration import Duration
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from std_msgs.msg import String
from std_srvs.srv import Trigger

from neuromod_core.plugins import load_plugin
from neuromod_core.ros import qos
from neuromod_core.ros.lockstep import to_message
from neuromod_core.ros.parameters import declare
from neuromod_core.ros.running import as_program, ros_context
from neuromod_core.settings import Settings
from neuromod_evolution.evolution import Evolution
from neuromod_evolution.experiment import load_experiment, parse_overrides
from neuromod_evolution.progress import Champion
from neuromod_evolution.runs import Run, resume_run, start_run


class EvolutionSettings(Settings):
    experiment: str = "avoid-turtlebot3"
    """A file, or the name of a shipped one. Its engine becomes ros."""
    overrides: tuple[str, ...] = ()
    """Changes to it, each as KEY=VALUE."""
    robots: tuple[str, ...] = ()
    """Namespaces of running robots, relative to this node's own, which is a dot."""
    start: str = ""
    """A run folder or a controller, whose genomes the search begins with."""
    out: str = ""
    """The run's folder; by default a new one under runs/."""
    resume: bool = False
    """Carry on with the run in `out`."""
    plugins: tuple[str, ...] = ()
    """Python files that hold models or tasks of your own."""
    workers: int = Field(0, ge=0, le=1024)
    """How many robots to start if none is named; 0 for one per core."""


class EvolutionNode(Node):
    """`carry_out` is for the main thread, while another one spins."""

    def __init__(self, context: Context) -> None:
        super().__init__("evolution", context=context)
        self.settings = declare(self, EvolutionSettings)
        self._progress = self.create_publisher(String, "~/progress", qos.LATEST)
        self._champions = self.create_publisher(String, "~/champion", qos.LATEST)
        self._champion: Champion | None = None
        self._figures: dict[str, Any] = {"generation": 0}
        self._may_run = threading.Event()
        self._may_run.set()
        self._offer("pause", self._may_run.clear)
        self._offer("resume", self._may_run.set)
        self._offer(
            "stop", lambda: signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)
        )

    def _offer(self, name: str, act: Callable[[], None]) -> None:
        def serve(request: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
            act()
            return Trigger.Response(success=True)

        self.create_service(Trigger, f"~/{name}", serve)

    def carry_out(self) -> None:
        state = "failed"
        try:
            self._announce("running")
            run = self._run()
            self._champions.publish(String(data=json.dumps(run.controller.to_data())))
            self.get_logger().info(f"champion: {run.champion}, test success {run.test.success:.0%}")
            state = "finished"
        except KeyboardInterrupt as interrupt:
            state = "stopped"
            self.get_logger().info("; ".join([state, *getattr(interrupt, "__notes__", ())]))
        finally:
            self._announce(state)
            for publisher in (self._progress, self._champions):
                publisher.wait_for_all_acked(Duration(seconds=1))

    def _run(self) -> Run:
        settings, workers = self.settings, self.settings.workers or None
        for file in settings.plugins:
            load_plugin(file)
        if settings.resume:
            return resume_run(settings.out, workers, self._watch)
        changes: dict[str, Any] = {"engine": "ros", **dict(parse_overrides(settings.overrides))}
        if settings.robots:
            changes["engine.robots"] = list(map(self._resolved, settings.robots))
        if settings.start:
            changes["start"] = settings.start
        experiment = load_experiment(settings.experiment, changes)
        return start_run(experiment, settings.out or None, workers, self._watch)

    def _resolved(self, namespace: str) -> str:
        own: str = self.get_namespace()
        if namespace == ".":
            return own
        return namespace if namespace.startswith("/") else f"{own.rstrip('/')}/{namespace}"

    def _watch(self, evolution: Evolution) -> None:
        progress = evolution.progress
        if progress.champion and progress.champion is not self._champion:
            self._champion = progress.champion
            self._champions.publish(String(data=json.dumps(evolution.champion().to_data())))
        if progress.generations != self._figures["generation"]:
            row = progress.history[-1]
            self._figures = {k: v if math.isfinite(v) else None for k, v in row._asdict().items()}
            self._announce("running")
            self.get_logger().info(
                f"generation {row.generation}: best {row.best:.4g}, mean {row.mean:.4g}"
            )
        if not self._may_run.is_set():
            self._announce("paused")
            with evolution.engine.setting_up():  # so that it is not counted as search time
                self._may_run.wait()
            self._announce("running")

    def _announce(self, state: str) -> None:
        self._progress.publish(String(data=to_message(state=state, **self._figures)))


def run(arguments: Sequence[str] | None = None) -> None:
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    with ros_context(arguments) as context:
        node, executor = EvolutionNode(context), SingleThreadedExecutor(context=context)
        executor.add_node(node)
        spinner = threading.Thread(target=executor.spin, daemon=True)
        spinner.start()
        try:
            node.carry_out()
        finally:
            executor.shutdown()
            spinner.join()
            node.destroy_node()


def main() -> None:
    as_program(run)


if __name__ == "__main__":
    main()
