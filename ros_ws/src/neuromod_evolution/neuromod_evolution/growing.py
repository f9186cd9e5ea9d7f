"""Evolve the rules by which neurites grow: in stages, each with more genes than the last."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from neuromod_core.errors import InputError, suggest
from neuromod_core.settings import validate
from neuromod_development.neurites.genomes import RuleSpace, Stage, Values
from neuromod_development.neurites.retina import retina_stage
from neuromod_development.neurites.trees import TARGETS, TREE_GENES, Train, tree_of
from neuromod_evolution.searches import SEARCHES


class Evolved(NamedTuple):
    """The champion of one stage."""

    genes: Values
    curve: list[float]  # the best fitness so far, after each generation


def evolve_rules(
    stages: Sequence[Stage],
    seed: int = 0,
    algorithm: str = "genesis",
    population: int = 30,
    start: Values | None = None,
) -> list[Evolved]:
    """Each stage begins from the champion before it, with its new genes at their neutral values."""
    kind, rng = SEARCHES.find(algorithm), np.random.default_rng(seed)
    champions: list[Evolved] = []
    for stage in stages:
        asked = {"population": population, "generations": stage.generations}
        settings = validate(kind.settings_type(), asked, algorithm)
        space = RuleSpace(stage.genes, champions[-1].genes if champions else start)
        kind.check(settings, space)
        search, best, curve = kind(settings, space, space.origin), (-np.inf, Values()), []
        fitness = cache(lambda genes, stage=stage: stage.fitness(dict(genes)))
        for _ in range(stage.generations):
            genomes = search.ask(rng)
            values = [space.values(genome) for genome in genomes]
            scores = np.array([fitness(tuple(own.items())) for own in values], float)
            scores[np.isnan(scores)] = -np.inf
            column = scores[:, None].astype(np.float32)
            outcomes = {"fitness": column, "success": column, "steps": np.ones_like(column)}
            search.tell(genomes, scores, outcomes, rng)
            if scores.max() >= best[0]:
                best = float(scores.max()), values[scores.argmax()]
            curve.append(best[0])
        champions.append(Evolved(best[1], curve))
    return champions


def evolve_retina(
    measure: str = "structure", stages: Sequence[int] = (1, 2, 3), seed: int = 0
) -> list[Evolved]:
    """Return each stage's champion, whose genes `RetinaRules.of` takes."""
    return evolve_rules([retina_stage(stage, measure, seed) for stage in stages], seed)


def evolve_tree(target: str | Train, seed: int = 0, generations: int = 20) -> Evolved:
    """Return the champion for a train of spikes, whose genes `tree_of` takes."""
    train = TARGETS.get(target) if isinstance(target, str) else target
    if train is None:
        raise InputError(f"unknown target '{target}'; {suggest(str(target), TARGETS)}")
    if len(train.times_ms) < 2 or not (np.diff(train.times_ms) > 0).all():
        raise InputError("times_ms: give two or more, in rising order")
    stage = Stage(TREE_GENES, lambda genes: tree_of(genes).fitness(train), generations)
    return evolve_rules([stage], seed)[0]
