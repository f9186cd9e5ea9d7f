"""The rules of a task."""

from collections import Counter
from functools import cached_property
from importlib.util import find_spec
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from neuromod_controller.genome import Literal
from neuromod_core.agent import Agent
from neuromod_core.beams import Beams
from neuromod_core.errors import RuleError
from neuromod_core.lanes import Value, cos, state, trace
from neuromod_core.lanes.native import Native
from neuromod_core.lanes.plain import Plain
from neuromod_core.model import Model
from neuromod_core.virtual import Pose
from neuromod_evolution.engine import Outcomes
from neuromod_evolution.engines.planar import Planar, PlanarSettings
from neuromod_evolution.episodes import play
from neuromod_evolution.problem import Problem
from sim_world.bullet import ABILITIES, BulletBody
from sim_world.scene import overlaps
from sim_world.simulation import Simulation

SEEDS, STARTS = range(4), range(64)
LONGEST_EPISODE, RECORDED_STEPS, PLAIN_STEPS, PYBULLET_STEPS = 1_000_000, 1000, 5, 30


class Wander(Model):
    """Outputs that drift at random, for a task with no scripted policy and to reach odd states."""

    def declare(self) -> None:
        self.phases = state(self.outputs)

    def step(self, x: Value) -> Value:
        self.phases += self.clock.uniform("wandering", -0.5, 0.5, self.phases.shape)
        return cos(self.phases)

    def declare_pixels(self) -> None:
        """It has no genes."""

    def aim(self) -> Value:
        return self.clock.uniform("aim", -0.7, 0.7, self.gaze.shape)


class Episode(NamedTuple):
    inputs: NDArray[np.float32]  # [step, input], of its beginning
    outcomes: Outcomes


class Subject:
    """A task, played by its scripted policy and at random."""

    def __init__(self, problem: Problem) -> None:
        self.task, self.wandering = problem.task(), problem.played_by(Wander)
        self.problem = problem.scripted() if self.task.baselines else self.wandering
        self.interface = problem.blueprint.interface
        self.beams = Beams.of(self.interface, sparse=True)

    @cached_property
    def simulation(self) -> Simulation:
        return Simulation(self.task, self.beams)

    @cached_property
    def agent(self) -> Agent:
        return Agent(self.problem.blueprint.build(), {}, self.beams, Native)

    @cached_property
    def episodes(self) -> list[Episode]:
        return [self.episode(self.simulation, self.agent, seed) for seed in SEEDS]

    @cached_property
    def random_episodes(self) -> list[Episode]:
        agent = Agent(self.wandering.blueprint.build(), {}, self.beams, Native)
        return [self.episode(self.simulation, agent, seed, RECORDED_STEPS) for seed in SEEDS]

    @staticmethod
    def episode(world: Simulation, agent: Agent, seed: int, most: int | None = None) -> Episode:
        """Play to the end, or else `most` steps."""
        inputs, recorded = agent.memory[agent.chain.inputs], list[Any]()
        for _ in islice(play(world, agent, seed), most or LONGEST_EPISODE + 1):
            if len(recorded) < RECORDED_STEPS:
                recorded.append(inputs.copy())
        if most is None and not world.over:
            raise RuleError(
                f"an episode is not over after {LONGEST_EPISODE:,} steps; "
                "have advance() return self.out_of_time(N)"
            )
        return Episode(np.array(recorded), world.outcomes())


def names_its_inputs(subject: Subject) -> None:
    """Its inputs have different names."""
    for name, count in Counter(subject.interface.input_names).items():
        if count > 1:
            raise RuleError(f"two inputs are called '{name}'; rename one")


def can_be_traced(subject: Subject) -> None:
    """Its methods can be traced, and its outcomes include one fitness and one success."""
    for method in (subject.task.scene, subject.task.loose_things, subject.task.markers):
        if not isinstance(trace(method).result, list):
            raise RuleError(f"{method.__name__}() must return a list, even of one thing or none")
    outcomes = subject.simulation.outcomes()
    for name in ("fitness", "success", "shaped"):
        if name in outcomes and outcomes[name].shape:
            raise RuleError(f"{name} has shape {outcomes[name].shape}; sum() or mean() it")


def ends(subject: Subject) -> None:
    """Its episodes end."""
    _ = subject.episodes  # playing them finds out


def has_a_baseline(subject: Subject) -> None:
    """It has a scripted policy to compare controllers with."""
    if not subject.task.baselines:
        raise RuleError('it has none; set baselines = {"name": a Model without genes}')


def stays_finite(subject: Subject) -> None:
    """Inputs and outcomes are finite, and success is 0 or 1."""
    for inputs, outcomes in [*subject.episodes, *subject.random_episodes]:
        named = dict(zip(subject.interface.input_names, inputs.T, strict=True)) | outcomes
        for name, numbers in named.items():
            if not np.isfinite(numbers).all():
                raise RuleError(f"{name} is not finite; guard division and sqrt() with maximum()")
        if outcomes["success"] not in (0, 1):
            raise RuleError(f"success is {outcomes['success']:g}; make it a comparison")


def has_no_dead_input(subject: Subject) -> None:
    """Every input but `bias` varies."""
    inputs = np.concatenate([e.inputs for e in (*subject.episodes, *subject.random_episodes)])
    for name, numbers in zip(subject.interface.input_names, inputs.T, strict=True):
        if name != "bias" and numbers.min() == numbers.max():
            raise RuleError(f"{name} is always {numbers[0]:g}; correct sense(), or drop the input")


def rewards_behaviour(subject: Subject) -> None:
    """Fitness depends on what the controller does."""
    episodes = (*subject.episodes, *subject.random_episodes)
    if len({float(episode.outcomes["fitness"]) for episode in episodes}) == 1:
        raise RuleError("every policy earns the same; score the steps in advance()")


def repeats_itself(subject: Subject) -> None:
    """Equal seeds give equal episodes."""
    afresh = Simulation(subject.problem.task(), subject.beams)
    if not _agree(subject.episode(afresh, subject.agent, SEEDS[-1]), subject.episodes[-1]):
        raise RuleError("they differ; take random numbers from self.clock alone")


def varies_its_start(subject: Subject) -> None:
    """A robot's start varies with the seed, and is clear of everything solid."""
    task, simulation, starts = subject.task, subject.simulation, set()
    if "wheels" not in task.body_needs:
        return
    pose = Pose(*simulation.world.pose / [task.unit_m, task.unit_m, 1])
    stuck, machine = trace(lambda: overlaps(task.scene(), pose, task.robot, task.unit_m)), Plain()
    for seed in STARTS:
        simulation.reset(seed)
        starts.add((*simulation.pose, *simulation.memory[simulation.world.distances_m]))
        if simulation.probe(stuck, machine):
            raise RuleError(f"with seed {seed} it starts inside something; place() it elsewhere")
    if len(starts) == 1:
        raise RuleError("it never varies; place() the robot with self.clock.uniform() in reset()")


def compiles_faithfully(subject: Subject) -> None:
    """Plain Python, compiled code and lanes agree."""
    plain = Simulation(subject.task, subject.beams, machine=Plain)
    begun = subject.episode(plain, subject.agent, SEEDS[0], PLAIN_STEPS).inputs
    encoding = Literal(subject.problem.blueprint.build())
    with Planar(PlanarSettings(), subject.problem, encoding, 1) as engine:
        lanes = engine.evaluate(encoding.row({})[None], np.array(SEEDS, np.uint32))
    alone = [[episode.outcomes[name] for episode in subject.episodes] for name in lanes]
    expected = [subject.episodes[0].inputs[:PLAIN_STEPS], *alone]
    if not _equal([begun, *(rows[0] for rows in lanes.values())], expected):
        raise RuleError("they differ; look for a NaN, or for random numbers not from self.clock")


def runs_in_pybullet(subject: Subject) -> None:
    """A wheeled task runs in PyBullet, the same in a used client as in a fresh one."""
    needs = subject.task.body_needs
    if "wheels" not in needs or needs - ABILITIES or not find_spec("pybullet"):
        return
    body = BulletBody(subject.task, subject.beams, physics_hz=40)
    try:
        world = Simulation(subject.task, subject.beams, body)
        fresh, _, used = (
            subject.episode(world, subject.agent, seed, PYBULLET_STEPS) for seed in (0, 1, 0)
        )
    finally:
        body.close()
    if not np.isfinite(fresh.inputs).all() or not _agree(fresh, used):
        raise RuleError("it does not repeat there; keep scene() the same for a whole episode")


def _agree(first: Episode, second: Episode) -> bool:
    return _equal(*([episode.inputs, *episode.outcomes.values()] for episode in (first, second)))


def _equal(first: list[Any], second: list[Any]) -> bool:
    return all(np.array_equal(a, b, equal_nan=True) for a, b in zip(first, second, strict=True))


FIRST = (names_its_inputs, can_be_traced, ends, stays_finite)
OTHERS = (
    has_a_baseline,
    has_no_dead_input,
    rewards_behaviour,
    repeats_itself,
    varies_its_start,
    compiles_faithfully,
    runs_in_pybullet,
)
