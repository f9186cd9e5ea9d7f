"""The evolution node's side of one robot: its controller node and its world.

Methods that wait are generators. They yield whenever they have nothing to do, so that one thread
serves any number of robots.
"""

import sys
import time
import uuid
from collections.abc import Callable, Generator, Mapping, Sequence
from typing import Any, NamedTuple

from rcl_interfaces.srv import GetParameters, SetParametersAtomically
from rclpy.client import Client
from rclpy.node import Node
from rclpy.parameter import Parameter
from rclpy.task import Future
from std_msgs.msg import Empty, String

from neuromod_controller.genome import Genes
from neuromod_core.errors import InputError
from neuromod_core.ros import qos
from neuromod_core.ros.lockstep import to_message
from neuromod_evolution.engine import Outcomes
from neuromod_evolution.ros.own_nodes import OwnNode
from sim_world.ros import episodes
from sim_world.ros.episodes import Report, Request

type Waiting[T] = Generator[None, None, T]
_START_S = 120  # for a node of our own, whose death would show at once
_REPEAT_S = 0.2  # between heartbeats, and between copies of an unanswered request
_ASK_AGAIN_S = 1.0  # a reply can be lost while two nodes are still finding each other
_VOUCH_S = 2.0  # heartbeats go on for this long after the episode last made progress
_AT_REST = {"armed": False, "supervised": False}


class Lost(Exception):
    """An episode does not count. The message says why."""


class Terms(NamedTuple):
    """What all the episodes of an engine have in common."""

    controller: dict[str, Any]  # parameters that give the controller node its blueprint
    request: Request
    timeout_s: float


class Link:
    def __init__(self, node: Node, namespace: str, terms: Terms, own: Sequence[OwnNode]) -> None:
        self.namespace, self.own, self._terms = namespace, own, terms
        self.is_ready = self._may_be_armed = self._needs_go = False
        self._vouched_until, self._beat_is_due = 0.0, _Pace(_REPEAT_S)
        self._report: Report | None = None
        self._request, self._fault = terms.request, ""
        prefix = namespace.rstrip("/")
        self._controller = name = f"{prefix}/controller"
        self._set = node.create_client(SetParametersAtomically, f"{name}/set_parameters_atomically")
        self._get = node.create_client(GetParameters, f"{name}/get_parameters")
        self._heartbeats = node.create_publisher(Empty, f"{name}/heartbeat", qos.RELIABLE)
        requests, reports = (
            f"{prefix}/{t}" for t in (episodes.REQUEST_TOPIC, episodes.REPORT_TOPIC)
        )
        self._requests = node.create_publisher(String, requests, qos.RELIABLE)
        self._reports = node.create_subscription(String, reports, self._take_report, qos.RELIABLE)

    def _take_report(self, message: String) -> None:
        try:
            report = Report.from_json(message.data)
        except ValueError as error:
            self._fault = f"{self._reports.topic_name}: {error}; correct the world's reports"
            return
        if report.id == self._request.id:
            self._report = report

    def _until(
        self, condition: Callable[[], object], silence: str, timeout_s: float | None = None
    ) -> Waiting[None]:
        deadline = time.monotonic() + (timeout_s or self._terms.timeout_s)
        while not condition():
            if self._fault:
                raise InputError(self._fault)
            if failure := next(filter(None, (node.failure() for node in self.own)), None):
                raise Lost(failure)
            if time.monotonic() > deadline:
                raise Lost(silence)
            if time.monotonic() < self._vouched_until and self._beat_is_due():
                self._heartbeats.publish(Empty())
            yield

    def _call(self, client: Client, request: Any, *, repeatable: bool = False) -> Waiting[Any]:
        futures, is_due = [client.call_async(request)], _Pace(_ASK_AGAIN_S)

        def is_answered() -> bool:
            if repeatable and is_due():
                futures.append(client.call_async(request))
            return any(future.done() for future in futures)

        try:
            yield from self._until(is_answered, f"{self._controller} does not answer")
        finally:
            for future in futures:
                client.remove_pending_request(future)
        return next(future.result() for future in futures if future.done())

    def _ask(self, name: str) -> Waiting[bool]:
        request = GetParameters.Request(names=[name])
        response = yield from self._call(self._get, request, repeatable=True)
        return any(value.bool_value for value in response.values)

    def _tell(self, parameters: Mapping[str, Any], *, repeatable: bool = False) -> Waiting[str]:
        """Set the controller's parameters. Return the reason if it refuses."""
        self._may_be_armed |= parameters.get("armed", False)
        response = yield from self._call(self._set, _setting(parameters), repeatable=repeatable)
        return "" if response.result.successful else f"{self._controller}: {response.result.reason}"

    def prepare(self) -> Waiting[None]:
        """Find the nodes, and give the controller its blueprint."""
        patience_s = _START_S if self.own else None
        for is_there, what in (
            (
                lambda: self._set.service_is_ready() and self._get.service_is_ready(),
                self._controller,
            ),
            (self._requests.get_subscription_count, f"a world on {self._requests.topic_name}"),
        ):
            yield from self._until(is_there, f"{what} is not running", patience_s)
        if (lockstep := (yield from self._ask("lockstep"))) != self._request.lockstep:
            raise InputError(
                f"engine.lockstep: {self._controller} runs with lockstep:={str(lockstep).lower()}; "
                "make the two the same"
            )
        yield from self._tell(_AT_REST, repeatable=True)
        if refusal := (yield from self._tell(self._terms.controller)):
            raise InputError(refusal)
        self.is_ready = True

    def play(self, genes: Genes, seed: int) -> Waiting[Outcomes]:
        """Run one episode, or raise Lost."""
        lockstep = self._request.lockstep
        text = to_message(genes={name: numbers.tolist() for name, numbers in genes.items()})
        yield from self._insist({"genes": text, "seed": seed, "armed": lockstep})
        self._request, self._report = self._request._replace(id=uuid.uuid4().hex, seed=seed), None
        report = yield from self._requested()
        while report.state != episodes.OVER:
            if report.state == episodes.REFUSED:
                raise InputError(f"the world in {self.namespace}: {report.message}")
            if report.state == episodes.WAITING:
                report = yield from self._wait_for_go(report)
            elif lockstep:
                report = yield from self._next(report, differing=True)
            else:
                report = yield from self._drive(report)
        return report.outcomes

    def _insist(self, parameters: Mapping[str, Any]) -> Waiting[None]:
        if refusal := (yield from self._tell(parameters)):
            raise Lost(refusal)

    def _requested(self) -> Waiting[Report]:
        message, is_due = String(data=self._request.to_json()), _Pace(_REPEAT_S)
        self._requests.publish(message)

        def is_answered() -> bool:
            if not self._report and is_due():
                self._requests.publish(message)
            return self._report is not None

        yield from self._until(is_answered, "the world does not answer")
        assert self._report
        return self._report

    def _next(self, last: Report, *, differing: bool) -> Waiting[Report]:
        """Return the next report, or if `differing`, the next that shows progress."""

        def has_come() -> bool:
            new = self._report or last
            return (
                (new.state, new.steps) != (last.state, last.steps) if differing else new is not last
            )

        yield from self._until(has_come, "the episode is making no progress")
        return self._report or last

    def _wait_for_go(self, report: Report) -> Waiting[Report]:
        """Wait for as long as the world keeps saying that it is waiting."""
        if report.message:
            print(f"{self.namespace}: {report.message}", file=sys.stderr, flush=True)
            self._needs_go = False
        while report.state == episodes.WAITING:
            report = yield from self._next(report, differing=False)
        return report

    def _drive(self, report: Report) -> Waiting[Report]:
        """Keep the controller armed while the episode runs, and no longer."""
        if self._needs_go:
            raise Lost("the controller was disarmed, and only an operator's go may arm it again")
        yield from self._insist({"supervised": True, "armed": True})
        is_due = _Pace(_ASK_AGAIN_S)
        while report.state == episodes.RUNNING:
            self._vouched_until = time.monotonic() + _VOUCH_S
            report = yield from self._next(report, differing=True)
            if (is_due() or report.state != episodes.RUNNING) and not (
                yield from self._ask("armed")
            ):
                self._needs_go = yield from self._ask("supervised")  # false after a restart
                raise Lost("the controller was disarmed or restarted on the way")
        yield from self._insist(_AT_REST)
        return report

    def disarm(self) -> Future | None:
        """Ask for it without waiting."""
        self.is_ready, self._vouched_until = False, 0.0
        return self._set.call_async(_setting(_AT_REST)) if self._may_be_armed else None


class _Pace:
    """Says yes once a period."""

    def __init__(self, period_s: float) -> None:
        self._period_s, self._last = period_s, time.monotonic()

    def __call__(self) -> bool:
        if is_due := time.monotonic() - self._last >= self._period_s:
            self._last = time.monotonic()
        return is_due


def _setting(parameters: Mapping[str, Any]) -> Any:
    values = [Parameter(name, value=value).to_parameter_msg() for name, value in parameters.items()]
    return SetParametersAtomically.Request(parameters=values)
