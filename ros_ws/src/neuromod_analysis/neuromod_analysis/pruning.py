"""Cut the connections that a controller can do without."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np

from neuromod_analysis.dynamics.system import Array
from neuromod_analysis.inspection.anatomy import Anatomy, Link
from neuromod_analysis.inspection.bank import Bank
from neuromod_analysis.inspection.lesions import Held, Operation, margin, operating
from neuromod_analysis.inspection.survey import QUICK, survey
from neuromod_controller.controller import Controller
from neuromod_core.errors import InputError, suggest
from neuromod_development.synapses.ranking import RANKINGS, Synapses, fates
from neuromod_evolution.evaluation import Evaluation, evaluate_in
from neuromod_evolution.experiment import MOST_EPISODES, Experiment
from neuromod_evolution.seeds import Purpose, Seeds, episode_seeds

Cut = tuple[Link, ...]  # a link, with its twin if the network is mirrored
MORE_EPISODES = (1, 4, 16)
MOST_TRIALS = 250


class Wiring:
    """A controller's connections, and how much each one's source has to say."""

    def __init__(self, experiment: Experiment, controller: Controller) -> None:
        if experiment.engine.kind.name != "planar":
            raise InputError("engine: pruning runs on the planar engine only")
        self.experiment, self.controller, anatomy = experiment, controller, Anatomy(controller)
        with closing(Bank(experiment, controller)) as bank:
            lived = survey(bank, QUICK, purpose=Purpose.TRAINING).lived
        self._fields, model = anatomy.model.fields, anatomy.model
        self.links = anatomy.links(lived.state.mean(axis=0))
        if not self.links:
            raise InputError(f"this {model.name} has no connections that could be cut")
        spread = np.hstack([lived.activity, lived.inputs]).std(axis=0, dtype=float)
        columns = np.array([(link.source, link.target, link.weight) for link in self.links]).T
        source, target = columns[:2].astype(int)
        self._synapses = Synapses(source, target, columns[2], spread[source])
        self._with_twins: dict[tuple[str, int], Cut] = {}
        for link in self.links:
            self._with_twins[self._key(link)] = (*self._with_twins.get(self._key(link), ()), link)

    def _key(self, link: Link) -> tuple[str, int]:
        """Return what a link shares with its mirror image, and with no other."""
        name, position = next(iter(link.elements.items()))
        field = self._fields[name]
        if not self.controller.blueprint.settings.mirrored:
            return name, position
        index = np.unravel_index(position, field.shape)
        image = [a.twins[i] if a.twins else i for a, i in zip(field.axes, index, strict=True)]
        return name, min(position, int(np.ravel_multi_index(image, field.shape)))

    def ranked(self, method: str, seed: int = 0) -> list[Cut]:
        """Return the cuts, the most dispensable first. Twins go when the second of them does."""
        order = RANKINGS[method](self._synapses, np.random.default_rng(seed))
        keys = dict.fromkeys(self._key(self.links[number]) for number in order[::-1])
        return [self._with_twins[key] for key in reversed(keys)]

    def losers(self, seed: int = 0) -> list[Cut]:
        """Return the cuts that competition makes if it is left to run to its end."""
        lasted, _ = fates(self._synapses, np.random.default_rng(seed))
        kept = {self._key(self.links[number]) for number in np.flatnonzero(np.isinf(lasted))}
        return [cut for key, cut in self._with_twins.items() if key not in kept]

    def without(self, cuts: Iterable[Cut]) -> Controller:
        """Return the controller with these connections at zero, for life."""
        controller, blueprint = self.controller, self.controller.blueprint
        genes, places = dict(controller.genes), list(blueprint.settings.cut)
        for name, (positions, _) in held_at_zero(cuts).items():
            index = np.unravel_index(positions, self._fields[name].shape)
            places += [(name, tuple(own)) for own in np.transpose(index).tolist()]
            if name in genes:
                genes[name] = genes[name].copy()
                genes[name][index] = 0
        settings = blueprint.settings.model_copy(update={"cut": tuple(sorted(places))})
        section = controller.experiment["controller"] | settings.as_data()
        experiment = controller.experiment | {"controller": section}
        return Controller(replace(blueprint, settings=settings), genes, experiment)


def held_at_zero(cuts: Iterable[Cut]) -> Held:
    positions: dict[str, list[int]] = {}
    for link in (link for cut in cuts for link in cut):
        for name, position in link.elements.items():
            positions.setdefault(name, []).append(position)
    return {name: (own, 0) for name, own in positions.items()}


@dataclass(frozen=True)
class Pruning:
    """`before` and `after` are on test episodes, which played no part in choosing the cuts."""

    controller: Controller
    method: str
    connections_before: int
    connections_after: int
    before: Evaluation
    after: Evaluation

    def as_data(self) -> dict[str, Any]:
        return {
            "method": self.method,
            "connections_before": self.connections_before,
            "connections_after": self.connections_after,
            "fitness_before": self.before.fitness,
            "fitness_after": self.after.fitness,
            "success_before": self.before.success,
            "success_after": self.after.success,
            "episodes": self.after.episodes,
        }


def prune_in(
    experiment: Experiment,
    controller: Controller,
    method: str,
    keep: float = 0.95,
    episodes: int | None = None,
    seed: int = 0,
    workers: int | None = None,
) -> Pruning:
    """Cut in the method's order, passing over whatever costs too much fitness or success.

    The whole 95% interval of the loss must be within 1 - `keep` of the fitness, and of all
    episodes for success. Cuts are chosen on training episodes, and then undone from the last until
    they also hold on validation episodes.
    """
    if (method := method.strip().lower()) not in RANKINGS:
        raise InputError(f"--method {method}: {suggest(method, RANKINGS)}")
    if not 0 < keep <= 1:
        raise InputError(f"--keep {keep:g}: give a share of the fitness, such as 0.95")
    episodes = (experiment.task.kind.enough_episodes or 256) if episodes is None else episodes
    most = MOST_EPISODES // MORE_EPISODES[-1]
    if not 2 <= episodes <= most:
        raise InputError(f"--episodes: should be from 2 to {most:,}, got {episodes}")
    before = evaluate_in(experiment, controller, None, seed, workers, baseline=False)
    wiring = Wiring(experiment, controller)
    ranked = wiring.ranked(method, seed)
    with operating(experiment, controller, held_at_zero(ranked), workers) as run:
        cuts = _affordable(ranked, _Judge(run, keep, Purpose.TRAINING, episodes, seed))
        cuts = _longest_start(cuts, _Judge(run, keep, Purpose.VALIDATION, episodes, seed))
    pruned = wiring.without(cuts)
    after = evaluate_in(experiment, pruned, None, seed, workers, baseline=False)
    count = len(wiring.links)
    result = Pruning(pruned, method, count, count - sum(map(len, cuts)), before, after)
    test_scores = {"episodes": after.episodes, "fitness": after.fitness, "success": after.success}
    origin = {"pruned": result.as_data(), "test": test_scores}
    return replace(result, controller=replace(pruned, origin=origin))


class _Judge:
    """Says whether cuts keep enough, and runs more episodes where that looks likely but unsure."""

    def __init__(
        self, run: Operation, keep: float, purpose: Purpose, count: int, seed: int
    ) -> None:
        self._run, self._spare = run, 1 - keep
        counts = [count * more for more in MORE_EPISODES[purpose is Purpose.VALIDATION :]]
        self._seeds = [episode_seeds(purpose, own, seed) for own in counts]
        self._intact = cache(lambda level: self._scores([], self._seeds[level]))

    def _scores(self, cuts: Sequence[Cut], seeds: Seeds) -> Array:
        outcomes = self._run([held_at_zero(cuts)], seeds)
        return np.vstack([outcomes["fitness"], outcomes["success"]], dtype=float)

    def __call__(self, cuts: Sequence[Cut]) -> bool:
        for level, seeds in enumerate(self._seeds):
            losses = self._intact(level) - self._scores(cuts, seeds)
            allowed = self._spare * np.array([abs(self._intact(level)[0].mean()), 1])
            loss, doubt = losses.mean(axis=1), margin(losses)
            if (loss + doubt <= allowed).all():
                return True
            if not (loss - doubt / 2 <= allowed / 2).all():
                break
        return False


def _affordable(ranked: list[Cut], holds: Callable[[Sequence[Cut]], bool]) -> list[Cut]:
    """Try ever more cuts at once while they hold, and ever fewer while they do not."""
    made, left, stride = list[Cut](), ranked, max(len(ranked) // 4, 1)
    for _ in range(MOST_TRIALS):
        if not left:
            break
        if holds(made + left[:stride]):
            made, left, stride = made + left[:stride], left[stride:], stride * 2
        elif min(stride, len(left)) > 1:
            stride = min(stride, len(left)) // 2
        else:
            left = left[1:]
    return made


def _longest_start(cuts: list[Cut], holds: Callable[[Sequence[Cut]], bool]) -> list[Cut]:
    count, stride = len(cuts), 1
    while count and not holds(cuts[:count]):
        count, stride = max(count - stride, 0), stride + 1
    return cuts[:count]
