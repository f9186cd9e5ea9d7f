"""The contract of a task. A task lays out episodes and scores them, and never knows its engine."""

from collections.abc import Mapping
from typing import Any, ClassVar, NamedTuple

from numpy.typing import ArrayLike

from neuromod_core.chain import Event
from neuromod_core.errors import RuleError
from neuromod_core.interface import Drive, Input, Interface, Sector, sector_pair
from neuromod_core.lanes import Clock, Like, Part, Value, as_value, stack, state
from neuromod_core.model import Model
from neuromod_core.registry import Named
from neuromod_core.robot import Robot
from neuromod_core.settings import Settings, validate
from neuromod_core.virtual import Pose
from sim_world.scene import Box, Marker, Shape

STANDARD_RADIUS_CM = 2.75
STANDARD_PERIOD_S = 0.1
PEG_STANCE = 0.8  # a peg stands on a ring at this share of its radius


class TaskSettings(Settings):
    pass


class Step(NamedTuple):
    """What one control period brought. Poses are in the task's units."""

    command: Value  # (m/s, rad/s) after limits and brake; without a body, the outputs
    before: Pose
    pose: Pose
    touching: Value  # a mask: the robot is against something solid


class Task(Part, Named):
    """A task without a body: the controller's outputs are its actions.

    Methods other than `declare` and `inputs` are traced; see docs/lanes.md. Random numbers come
    from `self.clock`, whose `step` counts the periods that have ended before this one.
    """

    settings: TaskSettings
    enough_episodes: ClassVar[int | None] = None  # for a default test, where lives are very long
    outputs: ClassVar[tuple[str, ...]] = ("left", "right")
    baselines: ClassVar[Mapping[str, type[Model]]] = {}  # scripted policies, the usual one first
    body_needs: frozenset[str] = frozenset()
    needs_contact: ClassVar[bool] = False  # the robot must touch things, so it has no brake
    remembered: ClassVar[str] = ""  # the state that holds a cue which the controller must keep
    usual_experiment: ClassVar[str] = ""  # a shipped one, with the default robot, model and search

    def __init__(self, settings: TaskSettings, robot: Robot, clock: Clock) -> None:
        self.settings, self.robot, self.clock = settings, robot, clock
        self.event = state()  # an `Event` for the controller; cleared before each `advance`
        self.placement = state(3)  # where the robot goes on an event: x, y, heading
        self.declare()

    def declare(self) -> None:
        """Assign state to attributes."""

    def inputs(self) -> list[Input]:
        raise RuleError(f"{type(self).__name__} has no inputs(); return its sectors and signals")

    def prepare(self, seeds: ArrayLike) -> None:
        """Fill whatever tables the episodes of these seeds will read. It is not traced."""

    def reset(self) -> None:
        """Lay out an episode. State is zero beforehand."""

    def sense(self, pose: Pose) -> Like:
        """Return the inputs that are `Signal`s, in their order, except for pixels."""
        return []

    def see(self, pose: Pose, gaze: Value) -> Value:
        """Return how bright the world is, from 0 to 1, along each of a camera's gazes [2, ...]."""
        raise NotImplementedError(f"{type(self).__name__} has pixels but no see()")

    def advance(self, step: Step) -> Value:
        """Score the step and move the world on. Return a mask: the episode is over."""
        raise NotImplementedError(f"{type(self).__name__} has no advance()")

    def outcomes(self) -> dict[str, Value]:
        """Return `fitness`, `success` (0 or 1) and any others, each a scalar or one per trial.

        If there is a `shaped`, searches maximise it in place of `fitness`.
        """
        raise NotImplementedError(f"{type(self).__name__} has no outcomes()")

    def scene(self) -> list[Shape]:
        """Return what is solid. It may not change during an episode."""
        return []

    def loose_things(self) -> list[Shape]:
        """Return what distance sensors see besides. It may move, and never stops the robot."""
        return []

    def markers(self) -> list[Marker]:
        return []

    def route(self, seed: int) -> Any:
        """If the interface has guidance, return rows of x and y in metres, with the goal last."""
        raise NotImplementedError(f"{type(self).__name__} has no route()")

    def out_of_time(self, steps: Like) -> Value:
        return self.clock.step + 1 >= steps

    def interface(self, *, brake: bool = True) -> Interface:
        inputs = self.inputs()
        if not isinstance(inputs, list | tuple) or not all(isinstance(i, Settings) for i in inputs):
            raise RuleError(
                f'{type(self).__name__}: inputs() must return a list, such as [Signal(name="food")]'
            )
        proposal = {
            "period_s": self.period_s,
            "inputs": inputs,
            "outputs": self.outputs,
            "drive": self.drive(),
            "brake": brake and not self.needs_contact,
            "robot": self.robot,
        }
        return validate(Interface, proposal, type(self).__name__)

    @property
    def period_s(self) -> float:
        return STANDARD_PERIOD_S

    @property
    def unit_m(self) -> float:
        """The length of the task's unit."""
        return 1.0

    def drive(self) -> Drive | None:
        return None


class WheeledTask(Task):
    """A task for a wheeled robot, which `reset` must `place`.

    Lengths are in units of which the robot's radius is `robot_radius`, so the task scales with the
    robot. A robot too slow for `top_speed` gets a longer control period instead.
    """

    body_needs = frozenset({"wheels", "placing"})
    robot_radius: ClassVar[float] = STANDARD_RADIUS_CM
    top_speed: ClassVar[float] = 0.8  # units per step
    wheel_offset: ClassVar[float] = 0  # each episode adds up to ± this share of it to each wheel
    intensity_error: ClassVar[float] = 0  # and scales each infrared sensor by up to 1 ± this
    torus: ClassVar[bool] = False  # whether pictures wrap the robot's path round the `view`

    @property
    def unit_m(self) -> float:
        return self.robot.radius_m / self.robot_radius

    @property
    def period_s(self) -> float:
        needed_s = self.top_speed * self.unit_m / self.robot.max_speed_mps
        return max(STANDARD_PERIOD_S, round(needed_s, 9))

    @property
    def speed_mps(self) -> float:
        return self.top_speed * self.unit_m / self.period_s

    def drive(self) -> Drive:
        return Drive(
            speed_mps=self.speed_mps, turn_radps=2 * self.speed_mps / self.robot.turning_track_m
        )

    def view(self) -> Box | None:
        """Return the part of the plane to draw, if not the scene's room."""
        return None

    def disturbed(self, wheels_mps: Value) -> Value:
        """Return the wheels' true speeds, given those that the robot itself would have."""
        return wheels_mps

    def place(self, x: Like, y: Like, heading: Like, event: Event = Event.PLACED) -> None:
        """Put the robot here, at rest and with no command on its way. Use it within `when`."""
        self.placement, self.event = stack([x, y, heading]), as_value(int(event))

    def touches(self, pose: Pose, places: Value, radius: float) -> Value:
        """Return a mask of the discs, whose x and y are `places`, that a round robot touches."""
        offsets = places - stack(pose[:2])[:, None]
        return (offsets * offsets).sum(0) < (self.robot_radius + radius) ** 2

    def sectors(self, bearing_deg: float, width_deg: float, reach: float) -> list[Sector]:
        """Return a left and a right sector that see `reach` units, or as far as the robot can."""
        sensors = [self.robot.lidar] if self.robot.lidar else self.robot.range_sensors
        reach_m = min([reach * self.unit_m, *(sensor.max_range_m for sensor in sensors)])
        return sector_pair(bearing_deg, width_deg, round(reach_m, 9))

    def standard_sectors(self) -> list[Sector]:
        """Return the standard robot's eight proximity sensors, or this robot's nearest to them."""
        return [sector for bearing in (10, 45, 90, 170) for sector in self.sectors(bearing, 20, 5)]


class PushingTask(WheeledTask):
    """A task with one round peg, which the robot can push. `declare` sets these attributes."""

    body_needs = WheeledTask.body_needs | {"pushing"}
    needs_contact = True
    peg: Value  # a state, x and y, which a physical body overwrites
    peg_radius: float
    peg_friction: float  # against the floor
    peg_grip: float = 0  # the friction against the robot

    def push(self, before: Pose, pose: Pose) -> None:
        """Move the peg out of the way of a robot that has made this move, without physics."""
        raise NotImplementedError(f"{type(self).__name__} has no push()")
