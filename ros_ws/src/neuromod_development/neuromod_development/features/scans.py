"""Grow rules from a lidar's scans, recorded or simulated."""

from collections.abc import Iterable, Iterator
from itertools import batched, count, islice
from pathlib import Path
from typing import Any

import numpy as np

from neuromod_core.agent import Agent
from neuromod_core.beams import Beams
from neuromod_core.chain import sector_gaps_m
from neuromod_core.errors import InputError
from neuromod_core.interface import Interface, Rule, Sector
from neuromod_core.lanes import Clock, as_value
from neuromod_core.model import ModelSettings
from neuromod_development.arrays import Array
from neuromod_development.features.growth import Mechanism, grow_features
from neuromod_development.front_ends.lidar import FeaturesSettings, sight_m
from sim_world.task import Task

TOLERANCE, STEPS_APART, FEWEST_SCANS = 0.02, 5, 10
_SCANS_AT_ONCE = 1000
_latest: dict[str, Any] = {}  # of the simulated scans


def simulated_scans(task: Task, seed: int) -> Iterator[Array]:
    """Yield what the task's scripted policy sees in training episodes, without end."""
    from neuromod_core.lanes.native import Native
    from sim_world.simulation import Simulation

    if not task.baselines:
        raise InputError(f"bag: {task.name} has no scripted policy to take scans from; give a bag")
    policy = next(iter(task.baselines.values()))(ModelSettings(), task.interface(), Clock())
    agent = Agent(policy, {}, machine=Native)
    simulation = Simulation(task, agent.beams)
    for episode in count(int(np.random.default_rng(seed).integers(2**29))):
        observation = simulation.reset(episode)
        agent.reset(episode)
        while not simulation.over:
            yield observation.ranges
            observation = simulation.step(agent.step(*observation))


def recorded_scans(
    path: Path, topic: str | None, interface: Interface, most: int
) -> Iterator[Array]:
    """Yield up to `most` scans from all through a bag, on the beams of the robot's lidar."""
    from neuromod_controller.bag import TRANSFORMS, Bag
    from neuromod_controller.frames import Frames
    from neuromod_controller.scans import has_layout
    from neuromod_controller.senses import SCAN, Scanner

    robot, frames, taken = interface.robot, Frames(), 0
    assert robot.lidar
    scanner = Scanner(robot, robot.lidar, Beams.of(interface), frames)
    with Bag(path) as bag:
        topic = bag.choose(topic, robot.lidar.topic, "--set front_end.scan_topic", SCAN)
        for own, time_s, message in bag.read([topic, *bag.topics(TRANSFORMS)], SCAN, TRANSFORMS):
            if own != topic:
                for stamped in message.transforms:
                    frames.add(stamped)
            elif has_layout(message) and taken < most and time_s * most >= taken * bag.duration_s:
                scanner.feeds[0].message, taken = message, taken + 1
                yield scanner.read()


def grown_rules(settings: FeaturesSettings, task: Task, sectors: list[Sector]) -> tuple[Rule, ...]:
    interface, sectors = task.interface(), sorted(sectors, key=lambda own: own.bearing_deg)
    if settings.bag:
        scans = recorded_scans(Path(settings.bag), settings.scan_topic, interface, settings.scans)
        gaps_m = _gaps_m(scans, interface, sectors)
    else:
        gaps_m = _simulated_gaps_m(task, sectors, settings.scans, settings.seed)
    if len(gaps_m) < FEWEST_SCANS:
        raise InputError(f"{settings.bag}: only {len(gaps_m)} usable scans; record for longer")
    # Where nothing is in sight, a threshold would ask whether a beam came back at all.
    robot = interface.robot
    assert robot.lidar
    seen_m = gaps_m[gaps_m < min(sight_m(interface), robot.lidar.max_range_m - 2 * robot.radius_m)]
    farthest_m = np.quantile(seen_m, 0.95) if seen_m.size else 0
    usual_m = np.quantile(np.minimum(gaps_m, farthest_m), [0.3, 0.5, 0.7]).round(3)
    return rules_from(gaps_m, np.unique(settings.gaps_m or usual_m), sectors, settings)


def _simulated_gaps_m(task: Task, sectors: list[Sector], scans: int, seed: int) -> Array:
    """The arms of a study ask for the same ones in turn. A task's files may change in between."""
    key = type(task), task.settings, task.robot, sectors, scans, seed
    has_files = hasattr(task.settings, "files") and task.settings.files()
    if has_files or _latest.get("key") != key:
        taken = islice(simulated_scans(task, seed), 0, scans * STEPS_APART, STEPS_APART)
        _latest.update(key=key, gaps_m=_gaps_m(taken, task.interface(), sectors))
    return np.asarray(_latest["gaps_m"])


def _gaps_m(scans: Iterable[Array], interface: Interface, sectors: list[Sector]) -> Array:
    beams, parts = Beams.of(interface), [np.zeros((0, len(sectors)))]
    for batch in batched(scans, _SCANS_AT_ONCE):
        ranges = as_value(np.array(batch))
        parts.append(sector_gaps_m(ranges, beams, sectors, interface.robot).numpy())
    return np.vstack(parts)


def rules_from(
    gaps_m: Array, levels_m: Array, sectors: list[Sector], settings: FeaturesSettings
) -> tuple[Rule, ...]:
    """Grow on gaps [scan, sector] and their mirror images, and give left-hand rules twins.

    The sectors run from right to left.
    """
    bits = gaps_m[:, None] < levels_m[:, None]
    changing = abs(bits.mean(axis=0) - 0.5) < 0.45
    if changing.sum() <= 0.1 * changing.size:
        remedy = "set other gaps_m" if settings.gaps_m else "record the robot moving among things"
        raise InputError(f"{settings.bag or 'scans'}: too few sectors ever change; {remedy}")
    how = Mechanism(
        variant="typecast" if settings.method == "typecast" else "grid",
        epochs=0 if settings.method == "ungrown" else 3600,
        tolerance=TOLERANCE,
        wraps=sectors[0].width_deg * len(sectors) > 359,
    )
    (layer,) = grow_features(np.vstack([bits, bits[..., ::-1]]), how, settings.seed).layers
    column = layer.places % len(sectors)
    left = [node for node in np.argsort(column, kind="stable") if column[node] >= len(sectors) / 2]
    if not left:
        raise InputError("gaps_m: no sector is that near in 25% to 75% of the scans; set others")
    pairs, rules = min(settings.count // 2, len(left)), list[Rule]()
    rng = np.random.default_rng(settings.seed)
    for number in range(pairs):
        node = left[int((number + 0.5) * len(left) / pairs)]
        weights = layer.weights[node]
        weights = rng.permutation(weights) if settings.method == "random" else weights
        terms = [
            (sectors[j % len(sectors)], "<" if weights[j] > 0 else ">", levels_m[j // len(sectors)])
            for j in np.flatnonzero(weights)
        ]
        needs = "all" if layer.beta[node] > 0 else "any"
        names = f"rule_left_{number}", f"rule_right_{number}"
        for key, name, twin in (("name", *names), ("twin", *names[::-1])):
            own = [(getattr(sector, key), sign, gap_m) for sector, sign, gap_m in terms]
            data = {"name": name, "twin": twin, "needs": needs, "terms": own}
            rules.append(Rule.model_validate(data))
    return tuple(rules)
