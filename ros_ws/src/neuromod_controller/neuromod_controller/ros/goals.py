"""Goals from RViz, paths from a planner, and Nav2's FollowPath action."""

import math
from collections.abc import Callable
from importlib.util import find_spec
from typing import Any

from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import Path
from rclpy.action import ActionServer, CancelResponse
from rclpy.task import Future

from neuromod_controller.pilot import Decision
from neuromod_controller.route import Route
from neuromod_core.errors import InputError
from neuromod_core.ros import qos
from neuromod_core.ros.endpoints import Endpoints, message_type
from neuromod_core.topics import GOAL_TOPIC, PATH_TOPIC

ACTION = "follow_path"
STUCK_AFTER_S = 10.0  # as for Nav2's own progress checker


class Goals:
    """Gives the route the latest goal or path, from whichever source."""

    def __init__(self, endpoints: Endpoints, route: Route, now_s: Callable[[], float]) -> None:
        self._node, self._route, self._now_s = endpoints.node, route, now_s
        endpoints.subscribe(PoseStamped, GOAL_TOPIC, self._hearing(route.go_to), qos.RELIABLE)
        endpoints.subscribe(Path, PATH_TOPIC, self._hearing(route.follow), qos.RELIABLE)
        self._handle: Any = None  # of the action under way
        self._ended = Future()
        self._progress_s, self._progress_place = 0.0, route.place
        if find_spec("nav2_msgs"):
            self._action = message_type("nav2_msgs/action/FollowPath")
            server = ActionServer(
                self._node,
                self._action,
                ACTION,
                self._execute,
                cancel_callback=lambda _: CancelResponse.ACCEPT,
                result_timeout=int(STUCK_AFTER_S),
            )
            endpoints.on_close(server.destroy)

    def _hearing(self, take: Callable[[Any], None]) -> Callable[[Any], None]:
        def hear(message: Any) -> None:
            # Nav2 uses both topics too, for goals that it may refuse and plans that it only shows.
            status_topic = self._node.resolve_topic_name(f"{ACTION}/_action/status")
            if self._handle or self._node.count_subscribers(status_topic):
                self._node.get_logger().info(f"a {ACTION} client gives the goals", once=True)
                return
            try:
                take(message)
            except InputError as error:
                self._node.get_logger().warning(f"stopping: {error}")

        return hear

    async def _execute(self, handle: Any) -> Any:
        if self._handle:  # Nav2 replans every second, which is no progress
            self._end("UNKNOWN", "replaced by a newer path")
        else:
            self._progress_s = self._now_s()
        self._handle, self._ended = handle, Future(executor=self._node.executor)
        ended = self._ended
        try:
            self._route.follow(handle.request.path)
        except InputError as error:
            self._end("INVALID_PATH", str(error))
        return await ended

    def review(self, decision: Decision) -> None:
        """After each step, give the action's feedback or end it."""
        if self._handle is None:
            return
        speed_mps, now_s = float(decision.command[0]), self._now_s()
        if math.dist(self._route.place, self._progress_place) > self._route.guidance.tolerance_m:
            self._progress_s, self._progress_place = now_s, self._route.place
        if self._handle.is_cancel_requested or self._route.arrived:
            self._end("NONE")
        elif now_s - self._progress_s > STUCK_AFTER_S:
            self._end("FAILED_TO_MAKE_PROGRESS", decision.problem or "the robot is stuck")
        else:
            feedback = self._action.Feedback(
                distance_to_goal=self._route.remaining_m, speed=abs(speed_mps)
            )
            self._handle.publish_feedback(feedback)

    def abandon(self) -> None:
        if self._handle:
            self._end("NO_VALID_CONTROL", "the controller is disarmed")

    def _end(self, code: str, reason: str = "") -> None:
        handle, self._handle, result = self._handle, None, self._action.Result
        if handle.is_cancel_requested:
            handle.canceled()
        elif code == "NONE":
            handle.succeed()
        else:
            handle.abort()
        if not self._route.arrived:
            self._route.clear()
        self._ended.set_result(result(error_code=getattr(result, code), error_msg=reason))
        if self._node.executor:
            self._node.executor.wake()
