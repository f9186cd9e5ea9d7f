"""The controller node: its lifecycle, parameters and arming. The same node drives any robot."""

import time
from collections.abc import Mapping, Sequence
from typing import Any

from rclpy.impl.implementation_singleton import rclpy_implementation
from rclpy.lifecycle import LifecycleNode, LifecycleState, TransitionCallbackReturn
from rclpy.parameter import Parameter
from std_msgs.msg import Bool, Empty
from std_srvs.srv import SetBool, Trigger

from neuromod_controller.interlock import Interlock
from neuromod_controller.parameters import (
    ControllerParameters,
    controller_name,
    load_pilot,
    parse_genes,
)
from neuromod_controller.pilot import Pilot
from neuromod_controller.ros.driving import Driving
from neuromod_controller.ros.lockstep import Lockstep
from neuromod_controller.ros.loop import Loop
from neuromod_controller.ros.telemetry import OK, WARN, Status, Telemetry
from neuromod_controller.ros.wheels import Wheels
from neuromod_core.plugins import load_plugin
from neuromod_core.ros import qos
from neuromod_core.ros.endpoints import STEADY, Endpoints, check_topic
from neuromod_core.ros.parameters import declare
from neuromod_core.ros.running import as_program, run_node

NAME = "controller"
_RELOADING = {"controller", "robot", "arena", "max_speed_mps"}
_DISARMING = _RELOADING | {"genes"}
_CHANGEABLE = _DISARMING | {"armed", "supervised", "seed"}
_REPORT_PERIOD_S = 1.0
_SUCCESS, _FAILURE = TransitionCallbackReturn.SUCCESS, TransitionCallbackReturn.FAILURE


class ControllerNode(LifecycleNode):
    """Configured, it listens to the robot. Active and armed, it drives."""

    def __init__(self, given: Mapping[str, Any] | None = None, **options: Any) -> None:
        """`given` holds parameters that override the command line's."""
        super().__init__(NAME, **options)
        self._is_active, self._why_disarmed = False, ""
        self._settings = settings = declare(
            self, ControllerParameters, _CHANGEABLE, self._apply, given, _implied
        )
        for plugin in settings.plugins:
            load_plugin(plugin)
        self._pilot = self._load(settings) if settings.controller else None
        self._loop: Loop | None = None
        self._wheels: Wheels | None = None
        self._telemetry, self._loop_endpoints = Telemetry(self), Endpoints(self)
        self._offer_controls(settings)
        if settings.autostart and self._pilot:
            self._start()

    def _offer_controls(self, settings: ControllerParameters) -> None:
        endpoints = Endpoints(self)
        self._interlock = Interlock(settings.deadman_timeout_s if settings.deadman_topic else None)
        self._set_interlock(settings)
        if settings.deadman_topic:
            endpoints.subscribe(Bool, settings.deadman_topic, self._hear_deadman, qos.SENSOR)
        endpoints.subscribe(
            Empty, "~/heartbeat", lambda _: self._interlock.beat(time.monotonic()), qos.SENSOR
        )
        self.create_service(SetBool, "~/arm", self._serve_arm)
        self.create_service(Trigger, "~/reset", self._serve_reset)
        endpoints.timer(_REPORT_PERIOD_S, self._report, STEADY)
        change_state = self._service_change_state.callback

        def change_state_if_possible(request: Any, response: Any) -> Any:
            try:
                return change_state(request, response)
            except rclpy_implementation.RCLError:  # rclpy would let this end the node
                return response

        self._service_change_state.callback = change_state_if_possible

    def _load(self, settings: ControllerParameters) -> Pilot:
        pilot = load_pilot(settings)
        pilot.reset(settings.seed)
        interface = pilot.interface
        for topic in (*pilot.inputs.topics, interface.robot.command_topic, *interface.outputs[2:]):
            check_topic(topic)
        return pilot

    def _start(self) -> None:
        if self.trigger_configure() == _SUCCESS:
            self.trigger_activate()

    # The lifecycle

    def on_configure(self, state: LifecycleState) -> TransitionCallbackReturn:
        try:
            self._pilot = self._pilot or self._load(self._settings)
            self._connect(self._pilot)
        except Exception as error:  # rclpy would swallow it without a word
            self.get_logger().error(f"cannot configure: {error}")
            self._loop = None
            self._disconnect()
            return _FAILURE
        return super().on_configure(state)

    def on_activate(self, state: LifecycleState) -> TransitionCallbackReturn:
        self._is_active = True
        return super().on_activate(state)

    def on_deactivate(self, state: LifecycleState) -> TransitionCallbackReturn:
        self._bid_farewell()  # a cleanup or a shutdown may follow at once
        self._disarm("the node was deactivated")
        self._is_active = False
        return super().on_deactivate(state)

    def on_cleanup(self, state: LifecycleState) -> TransitionCallbackReturn:
        self._disconnect()
        self._pilot = None  # so that configuring reads the files again
        return super().on_cleanup(state)

    def on_shutdown(self, state: LifecycleState) -> TransitionCallbackReturn:
        self.on_deactivate(state)
        return self.on_cleanup(state)

    on_error = on_shutdown

    def destroy_node(self) -> None:
        self._disconnect()
        super().destroy_node()

    def _connect(self, pilot: Pilot) -> None:
        settings, robot = self._settings, pilot.interface.robot
        wanted = "twist-stamped" if settings.lockstep else settings.command_type
        kind = robot.command_type if wanted == "auto" else wanted
        self._wheels = wheels = Wheels(self, robot.command_topic, kind, robot.base_frame)
        if wanted == "auto":
            wheels.follow_subscribers(self._loop_endpoints, robot.command_type)
        loop = Lockstep if settings.lockstep else Driving
        self._loop = loop(pilot, wheels, self._telemetry, self._may_move, self._disarm)
        self._loop.start(self._loop_endpoints)
        topics = ", ".join(map(self.resolve_topic_name, pilot.inputs.topics)) or "no topic"
        name = controller_name(settings)
        self.get_logger().info(f"{name} on {robot.name}: reads {topics}; commands {wheels.topic}")
        if not (pilot.interface.brake and pilot.inputs.ranger):
            self.get_logger().warning("the brake is off: only the network avoids collisions")

    def _bid_farewell(self) -> None:
        self._halt()
        if self._wheels and self._is_active and not self._settings.lockstep:
            self._wheels.bid_farewell()

    def _disconnect(self) -> None:
        self._bid_farewell()
        if self._wheels:
            self._wheels.close()
        self._loop_endpoints.close()
        self._loop = self._wheels = None

    # Arming

    def _may_move(self) -> bool:
        if lapse := self._interlock.lapse(time.monotonic()):
            self._disarm(lapse)
        return self._is_active and self._interlock.armed and not self._interlock.awaits_deadman

    def _halt(self) -> None:
        if self._loop and self._is_active:
            self._loop.halt()

    def _disarm(self, why: str) -> None:
        if self._interlock.armed:
            self.set_parameters([Parameter("armed", value=False)])
            self._why_disarmed = f" because {why}"

    def _set_interlock(self, settings: ControllerParameters) -> None:
        supervised = settings.supervised and not settings.lockstep
        self._interlock.set(time.monotonic(), armed=settings.armed, supervised=supervised)

    def _hear_deadman(self, message: Bool) -> None:
        self._may_move()  # a lapse counts even if the deadman is back before the next step
        self._interlock.hold(time.monotonic(), held=message.data)
        self._may_move()

    def _serve_arm(self, request: Any, response: Any) -> Any:
        if request.data and not self._is_active:
            response.message = "the node is not active; give it a controller, and activate it"
            return response
        (result,) = self.set_parameters([Parameter("armed", value=request.data)])
        response.success, response.message = result.successful, result.reason or self._status().text
        return response

    def _serve_reset(self, request: Any, response: Any) -> Any:
        response.success = self._pilot is not None
        if self._pilot:
            self._pilot.reset(self._settings.seed)
        else:
            response.message = "there is no controller to reset"
        return response

    def _apply(self, settings: ControllerParameters, names: set[str]) -> None:
        """Carry out a change of parameters, or raise InputError and keep the old ones."""
        was_armed, was_empty = self._interlock.armed, not self._settings.controller
        if was_armed and (names & _DISARMING or not settings.armed):
            self._halt()  # loading takes a while, and the robot must not run on meanwhile
        reloads = names & _RELOADING or ("genes" in names and not settings.genes)
        if reloads and (settings.controller or self._pilot):
            self._pilot = self._load(settings)
        elif self._pilot and "genes" in names:
            self._pilot.load(parse_genes(settings.genes, self._pilot.controller))
        self._settings = settings
        if self._pilot and names & {"genes", "seed"}:
            self._pilot.reset(settings.seed)
        if self._pilot and self._loop and reloads:
            self._disconnect()
            self._connect(self._pilot)
        elif self._pilot and was_empty and settings.autostart:
            self._start()
        self._set_interlock(settings)
        if "armed" in names:
            self._why_disarmed = ""

    # Reporting

    def _status(self) -> Status:
        if self._loop is None or not self._is_active:
            return Status(WARN, "not active" if self._pilot else "waiting for a controller")
        status = self._loop.status()
        if not self._interlock.armed:
            arm = self.resolve_service_name("~/arm")
            remedy = f"to arm: ros2 service call {arm} std_srvs/srv/SetBool '{{data: true}}'"
            next_step = remedy if status.level == OK else status.text.removeprefix("stopped: ")
            level = OK if status.level == OK and not self._why_disarmed else WARN
            return Status(level, f"disarmed{self._why_disarmed}; {next_step}")
        if self._interlock.awaits_deadman:
            return Status(WARN, f"armed, and waiting for true on {self._settings.deadman_topic}")
        return status

    def _report(self) -> None:
        figures = {"armed": str(self._interlock.armed).lower()}
        if self._pilot:
            figures |= {"controller": controller_name(self._settings), **self._pilot.figures()}
        if self._wheels:
            figures["command type"] = self._wheels.kind
        self._telemetry.report(self._status(), figures)


def _implied(names: set[str]) -> dict[str, Any]:
    """Another controller starts disarmed and with its own genes, unless the call says otherwise."""
    disarmed = {"armed": False} if names & _DISARMING else {}
    return disarmed | ({"genes": ""} if "controller" in names else {})


def run(
    arguments: Sequence[str] | None = None,
    given: Mapping[str, Any] | None = None,
) -> None:
    run_node(lambda context: ControllerNode(given, context=context), arguments)


def main(arguments: Sequence[str] | None = None) -> None:
    as_program(lambda: run(arguments))


if __name__ == "__main__":
    main()
