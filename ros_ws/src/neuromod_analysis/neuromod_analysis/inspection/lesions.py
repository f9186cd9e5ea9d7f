"""Take out one part at a time, and score all the damaged controllers as one batch on lanes.

A neuron is held at its mean. That removes what it signals, and not the steady push that the rest
of the network has evolved to expect. A sensor is held at its median, which for a rare signal such
as a cue is its resting level. A link is cut, and modulation is frozen as it was at birth.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, ClassVar, NamedTuple

import numpy as np

from neuromod_analysis.dynamics.system import Array
from neuromod_analysis.inspection.anatomy import Anatomy
from neuromod_analysis.inspection.survey import Survey, varies
from neuromod_controller.controller import Controller
from neuromod_controller.genome import Literal
from neuromod_core.lanes import Role, Value, gene, where
from neuromod_core.lanes.parts import read, write
from neuromod_core.model import Model
from neuromod_evolution.engine import Outcomes
from neuromod_evolution.experiment import Experiment
from neuromod_evolution.pairing import problem_for
from neuromod_evolution.seeds import Seeds

INPUTS = "the inputs"  # stands where the name of a field would
NOTICEABLE = 0.05  # of the fitness, or of all episodes' success
MODULATION_OFF, MODULATION_STEADY = "off", "held at its mean"
_MOST_NUMBERS = 30_000_000  # in the genomes of one batch
Held = Mapping[str, tuple[Any, Any]]
Operation = Callable[[Sequence[Held], Seeds], Outcomes]


class Lesion(NamedTuple):
    """`held` gives, per field, flat positions and their fixed values. NaN keeps that of birth."""

    kind: str  # modulation, modulator, neuron, sensor or link
    label: str
    held: Held


class Change(NamedTuple):
    """A score with a lesion. The 95% interval is from its difference to the intact controller's."""

    mean: float
    low: float
    high: float


class Damage(NamedTuple):
    kind: str
    label: str
    verdict: str  # matters, spare or unclear
    fitness: Change
    success: Change


class Lesionable(Model):
    """Put in front of a model's class, this adds genes that hold any element of some fields."""

    targets: ClassVar[Sequence[str]]

    def declare(self) -> None:
        super().declare()
        self._guards = {}
        for name in self.targets:
            axes = (self.inputs,) if name == INPUTS else self.fields[name].axes
            self._guards[name] = gene(*axes, span=(0, 1)), gene(*axes, span=(0, 0))
            setattr(self, f"held {name}", self._guards[name][0])
            setattr(self, f"level of {name}", self._guards[name][1])

    def _impose(self, role: Role) -> None:
        for name, field in self.fields_of(role).items():
            if name in self._guards:
                level = getattr(self, f"level of {name}")
                write(field, where(level == level, level, read(field)))

    def decode(self) -> None:
        self._impose(Role.GENE)
        super().decode()
        self._impose(Role.DERIVED)

    def reset(self) -> None:
        guards, vars(self)["_guards"] = self._guards, {}  # birth sets even what is held
        super().reset()
        vars(self)["_guards"] = guards
        self._impose(Role.STATE)

    def step(self, x: Value) -> Value:
        held, level = self._guards[INPUTS]
        return super().step(where(held > 0, level, x))

    def __setattr__(self, name: str, value: Any) -> None:
        if name in vars(self).get("_guards", ()) and self.fields[name].role is Role.STATE:
            value = where(self._guards[name][0] > 0, read(self.fields[name]), value)
        super().__setattr__(name, value)


def candidates(anatomy: Anatomy, survey: Survey) -> Iterator[Lesion]:
    """Yield a lesion of each part that is active, the most informative first."""
    inputs, states = survey.lived.inputs, survey.lived.state
    means = states.mean(0, dtype=float)
    moves = varies(np.vstack([states, anatomy.born]))

    def lesion(kind: str, label: str, cells: Array, levels: Array | float = math.nan) -> Lesion:
        levels = np.broadcast_to(levels, means.shape)
        own = {n: np.flatnonzero(np.isin(c, cells)) for n, c in anatomy.cells.items()}
        held = {n: (at, levels[anatomy.cells[n][at]]) for n, at in own.items() if at.size}
        return Lesion(kind, label, held)

    if active := [site for site in anatomy.modulatory if moves[site.cells].any()]:
        cells = np.concatenate([site.cells for site in anatomy.modulatory])
        yield lesion("modulation", MODULATION_OFF, cells)
        yield lesion("modulation", MODULATION_STEADY, cells, means)
    changes = varies(states)
    for site in anatomy.neurons:
        if changes[site.cells].any():
            yield lesion("neuron", site.label, site.cells, means)
    for number in np.flatnonzero(varies(inputs)).tolist():
        name = anatomy.model.interface.input_names[number]
        yield Lesion("sensor", name, {INPUTS: (number, np.median(inputs[:, number]))})
    gases = [gas for gas in anatomy.gases() if moves[gas.cells].any()]
    for sites in (gases, active):
        if len(sites) > 1:  # or else it is the same as all modulation
            yield from (lesion("modulator", site.label, site.cells) for site in sites)
    for link in sorted(anatomy.links(means), key=lambda link: -abs(link.weight)):
        yield Lesion("link", link.label, {name: (at, 0) for name, at in link.elements.items()})


def run_lesions(
    experiment: Experiment,
    controller: Controller,
    lesions: Sequence[Lesion],
    seeds: Seeds,
    workers: int | None = None,
) -> Outcomes:
    """Return the outcomes of the intact controller, and then of each lesion, on the same seeds."""
    every = [one.held for one in lesions]
    with operating(experiment, controller, set().union(*every), workers) as run:
        return run([{}, *every], seeds)


@contextmanager
def operating(
    experiment: Experiment, controller: Controller, fields: Iterable[str], workers: int | None
) -> Iterator[Operation]:
    """Give a function that runs copies of the controller, each with parts of these fields held."""
    problem = problem_for(controller, experiment)
    base, targets = problem.blueprint.model, sorted({INPUTS, *fields})
    kind = type(base.__name__, (Lesionable, base), {"targets": targets})
    problem = replace(problem, blueprint=replace(problem.blueprint, model=kind))
    model = problem.blueprint.build(controller.size)
    encoding = Literal(model)

    def row(held: Held) -> Array:
        genes: dict[str, Any] = dict(controller.genes)
        for name in targets:
            size = model.fields[f"held {name}"].size
            mask, levels = np.zeros(size), np.full(size, math.nan)
            at, level = held.get(name, ([], []))
            mask[at], levels[at] = 1, level
            genes |= {f"held {name}": mask, f"level of {name}": levels}
        return encoding.row(genes)

    def run(every: Sequence[Held], seeds: Seeds) -> Outcomes:
        size = max(_MOST_NUMBERS // encoding.length, 1)
        parts = [
            engine.evaluate(np.array([row(held) for held in every[first : first + size]]), seeds)
            for first in range(0, len(every), size)
        ]
        return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}

    # Other engines' workers are processes, to which a class made here cannot travel.
    workers = workers if experiment.engine.kind.name == "planar" else 1
    with experiment.open_engine(problem, encoding, workers) as engine:
        yield run


def judged(lesions: Sequence[Lesion], outcomes: Outcomes) -> list[Damage]:
    """Compare each lesion with the intact controller, and return the most damaging first.

    A part matters if it costs at least 5% of the fitness or of the episodes, and the loss is
    significant after Bonferroni's correction within its kind. It is spare if the intervals rule
    out a loss of 10%.
    """
    fitness, success = (np.nan_to_num(outcomes[k]).astype(float) for k in ("fitness", "success"))
    means = fitness.mean(1)
    scales = np.array([max(abs(means[0]), means[0] - means.min(), 1e-12), 1])
    tests, damages = Counter(one.kind for one in lesions), []
    unseen = 1 - 0.05 ** (1 / success.shape[1])  # a share of episodes that so many can all miss
    for number, (kind, label, _) in enumerate(lesions, 1):
        losses = np.array([fitness[0] - fitness[number], success[0] - success[number]])
        loss, margins = losses.mean(1), np.maximum(margin(losses), [0, unseen])
        if ((loss >= NOTICEABLE * scales) & (loss > margin(losses, 2 * tests[kind]))).any():
            verdict = "matters"
        else:
            verdict = "spare" if (loss + margins < 2 * NOTICEABLE * scales).all() else "unclear"
        around = np.array([0, -1, 1])
        scores = Change(*(means[number] + margins[0] * around).tolist())
        shares = Change(*np.clip(success[number].mean() + margins[1] * around, 0, 1).tolist())
        damages.append(Damage(kind, label, verdict, scores, shares))
    return sorted(damages, key=lambda damage: damage.fitness.mean)


def margin(differences: Array, tests: int = 1) -> Array:
    """Return half the width of Student's 95% interval of each row's mean, widened for `tests`."""
    from scipy.special import stdtrit

    count = differences.shape[-1]
    return stdtrit(count - 1, 1 - 0.025 / tests) * differences.std(-1, ddof=1) / math.sqrt(count)
