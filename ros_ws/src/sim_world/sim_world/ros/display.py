"""Publishes markers, and does no work while nobody looks."""

from functools import partial

import numpy as np
from numpy.typing import NDArray
from std_msgs.msg import Float32MultiArray
from visualization_msgs.msg import MarkerArray

from neuromod_core.model import Portrait
from neuromod_core.ros import qos
from neuromod_core.ros.endpoints import Endpoints
from sim_world.ros import markers
from sim_world.simulation import Simulation


class Display:
    def __init__(self, endpoints: Endpoints, simulation: Simulation, frame: str) -> None:
        self._simulation, self._frame = simulation, frame
        self._scene, self._task, self._network = (
            endpoints.publisher(MarkerArray, f"markers/{name}", qos.RELIABLE)
            for name in ("scene", "task", "network")
        )
        self._shown = (0, 0)  # the episode, and how many looked
        self._listening = Endpoints(endpoints.node)
        endpoints.on_close(self._listening.close)
        self._portrait: dict[str, NDArray[np.float32]] | None = None

    def refresh(self, episode: int) -> None:
        """`episode` is any number that changes when the scene may have."""
        shown, self._shown = self._shown, (episode, self._scene.get_subscription_count())
        if self._shown[1] and shown != self._shown:
            self._scene.publish(markers.scene_markers(self._simulation, self._frame))
        if self._task.get_subscription_count():
            self._task.publish(markers.task_markers(self._simulation, self._frame))
        if self._network.get_subscription_count():
            self._refresh_network()
        else:
            self._listening.close()
            self._portrait = None

    def _refresh_network(self) -> None:
        if self._portrait is None:
            self._portrait = {}
            for name in Portrait._fields:
                topic, take = f"controller/state/{name}", partial(self._take, name)
                self._listening.subscribe(Float32MultiArray, topic, take, qos.SENSOR)
        if "activity" in self._portrait:
            # After a swap of controllers, some parts may still be those of the last network.
            count = len(self._portrait["activity"])
            parts = {k: part for k, part in self._portrait.items() if part.shape[-1:] == (count,)}
            robot = self._simulation.task.robot
            self._network.publish(markers.network_markers(Portrait(**parts), robot))  # type: ignore[arg-type]

    def _take(self, name: str, message: Float32MultiArray) -> None:
        shape = [dimension.size for dimension in message.layout.dim] or [len(message.data)]
        if self._portrait is not None and np.prod(shape) == len(message.data):
            self._portrait[name] = np.nan_to_num(np.reshape(message.data, shape))
