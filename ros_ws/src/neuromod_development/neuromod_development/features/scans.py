"""Grow rules from a lidar's scans, recorded or simulated."""

from collections.abc import Iterator
from itertools import count, islice
from pathlib import Path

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
from neuromod_development.front_end import ring
from neuromod_development.front_ends.lidar import FeaturesSettings
from sim_world.task import Task

TOLERANCE, STEPS_APART = 0.02, 5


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


def recorded_scans(path: Path, topic: str | None, interface: Interface, most: int) -> list[Array]:
    """Return up to `most` scans from all through a bag, on the beams of the robot's lidar."""
    from neuromod_controller.bag import TRANSFORMS, Bag
    from neuromod_controller.frames import Frames
    from neuromod_controller.scans import has_layout
    from neuromod_controller.senses import SCAN, Scanner

    robot, frames, scans = interface.robot, Frames(), list[Array]()
    assert robot.lidar
    scanner = Scanner(robot, robot.lidar, Beams.of(interface), frames)
    with Bag(path) as bag:
        topic = bag.choose(topic, robot.lidar.topic, "scan_topic", SCAN)
        for own, time_s, message in bag.read([topic, *bag.topics(TRANSFORMS)], SCAN, TRANSFORMS):
            if own != topic:
                for stamped in message.transforms:
                    frames.add(stamped)
            elif has_layout(message) and time_s * most >= len(scans) * bag.duration_s:
                scanner.feeds[0].message = message
                scans.append(scanner.read())
    return scans[:most]


def grown_rules(settings: FeaturesSettings, task: Task) -> tuple[Rule, ...]:
    interface = task.interface()
    sectors = sorted(ring(interface, settings.sectors, None), key=lambda own: own.bearing_deg)
    if settings.bag:
        scans = recorded_scans(Path(settings.bag), settings.scan_topic, interface, settings.scans)
    else:
        every = simulated_scans(task, settings.seed)
        scans = list(islice(every, 0, settings.scans * STEPS_APART, STEPS_APART))
    if len(scans) < 10:
        raise InputError(f"{settings.bag}: only {len(scans)} usable scans; record for longer")
    ranges = as_value(np.array(scans))
    gaps_m = sector_gaps_m(ranges, Beams.of(interface), sectors, interface.robot).numpy()
    lidar = interface.robot.lidar
    assert lidar
    return rules_from(np.minimum(gaps_m, lidar.max_range_m), sectors, settings)


def rules_from(
    gaps_m: Array, sectors: list[Sector], settings: FeaturesSettings
) -> tuple[Rule, ...]:
    """Grow on gaps [scan, sector] and their mirror images, and give left-hand rules twins."""
    usual = np.quantile(gaps_m.astype(float), [0.3, 0.5, 0.7]).round(3)
    levels, rng = np.unique(settings.gaps_m or usual), np.random.default_rng(settings.seed)
    bits = np.vstack([gaps_m, gaps_m[:, ::-1]])[:, None] < levels[:, None]
    how = Mechanism(
        variant="typecast" if settings.method == "typecast" else "grid",
        epochs=0 if settings.method == "ungrown" else 3600,
        tolerance=TOLERANCE,
        wraps=sectors[0].width_deg * len(sectors) > 359,
    )
    (layer,) = grow_features(bits, how, settings.seed).layers
    column = layer.places % len(sectors)
    left = [node for node in np.argsort(column, kind="stable") if column[node] >= len(sectors) / 2]
    if not left:
        raise InputError("no sector is near in 25% to 75% of the scans; record the robot moving")
    pairs, rules = min(settings.count // 2, len(left)), list[Rule]()
    for number in range(pairs):
        node = left[int((number + 0.5) * len(left) / pairs)]
        weights = layer.weights[node]
        if settings.method == "random":
            weights = rng.permutation(weights)
        terms = [
            (sectors[j % len(sectors)], "<" if weights[j] > 0 else ">", levels[j // len(sectors)])
            for j in np.flatnonzero(weights)
        ]
        names, needs = (
            [f"rule_{side}_{number}" for side in ("left", "right")],
            "all" if layer.beta[node] > 0 else "any",
        )
        for key, name, twin in (("name", *names), ("twin", *names[::-1])):
            own = [(getattr(sector, key), sign, gap_m) for sector, sign, gap_m in terms]
            rules.append(
                Rule.model_validate({"name": name, "twin": twin, "needs": needs, "terms": own})
            )
    return tuple(rules)
