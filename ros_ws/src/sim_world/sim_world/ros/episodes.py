"""The two messages with which the evolution node asks a world for episodes.

A request is repeated until a report with its `id` arrives. From then on the world reports at least
once a second, until the next request.
"""

from typing import Any, NamedTuple

import numpy as np

from neuromod_core.ros.lockstep import reading, to_message

REQUEST_TOPIC, REPORT_TOPIC = "episode/request", "episode/report"  # std_msgs/String, reliable
WAITING, RUNNING, OVER, REFUSED = STATES = "waiting", "running", "over", "refused"


class Request(NamedTuple):
    id: str
    seed: int
    lockstep: bool
    task: dict[str, Any]  # these two as in an experiment file
    robot: dict[str, Any]

    def to_json(self) -> str:
        return to_message(**self._asdict())

    @classmethod
    def from_json(cls, text: str) -> "Request":
        with reading(text) as data:
            seed, lockstep = int(data["seed"]) % 2**32, bool(data["lockstep"])
            return cls(str(data["id"]), seed, lockstep, dict(data["task"]), dict(data["robot"]))


class Report(NamedTuple):
    id: str
    state: str
    steps: int  # so far
    message: str  # what the world is waiting for, or why it refuses
    outcomes: dict[str, Any]  # when over: by name, a number or one per trial

    def to_json(self) -> str:
        outcomes = {name: np.asarray(item, float).tolist() for name, item in self.outcomes.items()}
        return to_message(**self._asdict() | {"outcomes": outcomes})

    @classmethod
    def from_json(cls, text: str) -> "Report":
        with reading(text) as data:
            state, steps = data["state"], int(data["steps"])
            if state not in STATES:
                raise ValueError(f"state should be one of {', '.join(STATES)}")
            given = data["outcomes"] | {"steps": steps} if state == OVER else {}
            outcomes = {name: np.array(item, np.float32) for name, item in given.items()}
            if outcomes and np.ndim(outcomes["fitness"]) + np.ndim(outcomes["success"]):
                raise ValueError("fitness and success should be one number each")
            return cls(str(data["id"]), state, steps, str(data.get("message", "")), outcomes)
