"""Shares episodes among robots, and repeats those that are lost."""

import os
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from rclpy.context import Context
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node

from neuromod_controller.genome import Genes
from neuromod_core.errors import InputError
from neuromod_core.ros.running import ros_context
from neuromod_evolution.engine import Outcomes
from neuromod_evolution.engines.ros import RosSettings
from neuromod_evolution.problem import Problem
from neuromod_evolution.ros.domain import isolated_here, reserved_domain
from neuromod_evolution.ros.link import Link, Lost, Terms, Waiting
from neuromod_evolution.ros.own_nodes import OwnNode, Recruiter, task_data
from sim_world.ros.episodes import Request

MOST_LOSSES = 3  # in a row, after which a robot gets no more episodes
_POLL_S, _FAREWELL_S = 0.05, 1.0


class Fleet:
    """`recruit` returns the namespace of one more robot, and any nodes that it started for it."""

    def __init__(
        self, context: Context, terms: Terms, recruit: Callable[[], tuple[str, list[OwnNode]]]
    ) -> None:
        self._node = Node(
            f"episodes_{os.getpid()}",
            context=context,
            enable_rosout=False,
            start_parameter_services=False,
        )
        self._executor = SingleThreadedExecutor(context=context)
        self._executor.add_node(self._node)
        self._terms, self._recruit = terms, recruit
        self._losses: dict[Link, int] = {}

    def muster(self, count: int) -> None:
        """Have at least this many robots ready."""
        new = []
        while len(self._losses) < count:
            namespace, own = self._recruit()
            new.append(Link(self._node, namespace, self._terms, own))
            self._losses[new[-1]] = 0
        try:
            self._run([link.prepare() for link in new])
        except Lost as lost:
            if new[0].own:
                raise ConnectionError(f"ROS: {lost}") from None
            raise InputError(
                f"engine.robots: {lost}; start it in this ROS_DOMAIN_ID, or correct the namespace"
            ) from None

    def play(self, episodes: Iterable[tuple[Genes, int]]) -> list[Outcomes]:
        """Return the outcomes of these genes on these seeds."""
        pending = deque(enumerate(episodes))
        outcomes: dict[int, Outcomes] = {}
        count, in_service = len(pending), [k for k, n in self._losses.items() if n < MOST_LOSSES]
        workers = [self._work(link, pending, outcomes) for link in in_service]
        self._run(workers, lambda: len(outcomes) == count)
        return [outcomes[number] for number in range(count)]

    def _work(self, link: Link, pending: deque[Any], done: dict[int, Outcomes]) -> Waiting[None]:
        while self._losses[link] < MOST_LOSSES:
            job = None
            try:
                if not link.is_ready:
                    yield from link.prepare()
                while not pending:
                    yield
                number, episode = job = pending.popleft()
                done[number], self._losses[link] = (yield from link.play(*episode)), 0
            except Lost as lost:
                pending.extendleft([job] if job else [])
                self._recover(link, lost)

    def _recover(self, link: Link, lost: Lost) -> None:
        link.disarm()
        self._losses[link] += 1
        if min(self._losses.values()) == MOST_LOSSES:
            raise ConnectionError(f"{link.namespace}: {lost}; gave up after {MOST_LOSSES} tries")
        is_retired = self._losses[link] == MOST_LOSSES
        remedy = "going on without this robot" if is_retired else "trying again"
        print(f"{link.namespace}: {lost}; {remedy}", file=sys.stderr, flush=True)
        for node in () if is_retired else link.own:
            node.restart()

    def _run(self, workers: list[Waiting[None]], is_done: Callable[[], bool] = bool) -> None:
        """Take turns until all have ended, or until `is_done`."""
        while (workers := [w for w in workers if next(w, True) is None]) and not is_done():
            self._executor.spin_once(_POLL_S)

    def close(self) -> None:
        for farewell in [link.disarm() for link in self._losses if not link.own]:
            if farewell:
                self._executor.spin_until_future_complete(farewell, _FAREWELL_S)
        self._node.destroy_node()


@contextmanager
def open_fleet(settings: RosSettings, problem: Problem, controller: str) -> Iterator[Fleet]:
    """`controller` is the text of a controller file with the problem's blueprint."""
    request = Request("", 0, settings.lockstep, task_data(problem), problem.robot.as_data())
    terms = Terms({"controller": controller}, request, settings.timeout_s)
    arguments = ["--ros-args", "--disable-external-lib-logs"]
    with ExitStack() as stack:
        if settings.robots:
            namespaces = iter(settings.robots)
            context = stack.enter_context(ros_context(arguments))
            fleet = Fleet(context, terms, lambda: (next(namespaces), []))
        else:
            domain = stack.enter_context(reserved_domain())
            recruiter = stack.enter_context(Recruiter(settings, problem, domain))
            with isolated_here(domain):
                fleet = Fleet(stack.enter_context(ros_context(arguments)), terms, recruiter)
        stack.callback(fleet.close)
        yield fleet
