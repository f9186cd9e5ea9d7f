"""The study file: an experiment, arms that change it, sweeps, and seeds that all arms share."""

import itertools
import math
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field, field_validator

from neuromod_core.errors import InputError, blaming, suggest
from neuromod_core.files import Shelf, read_yaml
from neuromod_core.plugins import load_mentioned
from neuromod_core.settings import Settings, check_version, merged, plain_key, validate
from neuromod_evolution.experiment import (
    EXPERIMENTS,
    Experiment,
    Overrides,
    overridden,
    parse_experiment,
    parse_overrides,
)
from neuromod_evolution.search import MOST_GENERATIONS

STUDIES = Shelf("study", Path(__file__).parent / "studies", ".yaml")
VERSION = 1
MOST_ARMS, MOST_RUNS = 500, 50_000
TIME = "time"  # the measure that is no outcome of the task
Changes = dict[str, Any]


class StudySettings(Settings):
    version: Literal[1] = 1
    experiment: Any = None
    """What the arms change: a shipped experiment, a file, or its sections written out."""
    set: Changes = Field({})
    """Changes for all arms, as `--set` takes them."""
    arms: dict[Any, Changes | None] = Field({})
    """What to compare: a name, and its changes. Without arms, the last sweep is compared."""
    sweep: dict[str, Any] = Field({})
    """Per setting, a list of values; or per topic, named changes. Arms meet in each mix."""
    seeds: list[Annotated[int, Field(ge=0, lt=2**63)]] = Field(20, min_length=1)  # type: ignore[arg-type]
    """How many runs each arm gets, or a list of their seeds. All arms use the same ones."""
    steps: int | None = Field(None, ge=1)
    """The budget of each run in robot steps, in place of the experiment's generations."""
    measure: str = "fitness"
    """What is tested: fitness, success or another outcome; or time, the steps to the target."""
    better: Literal["higher", "lower"] = "higher"
    """Which way an outcome is better. Less time always is."""
    baseline: str | None = None
    """Compare each arm with this one only, and not with every other."""
    test_episodes: int | None = Field(None, ge=1, le=1_000_000)
    """Unseen episodes for each champion; null means 1,024 on planar and 128 in PyBullet."""
    level: float = Field(0.05, gt=0, lt=1)
    """The chance of any false positive among all of the study's comparisons."""

    @field_validator("seeds", mode="before")
    @classmethod
    def _counted(cls, seeds: Any) -> Any:
        seeds = int(seeds) if isinstance(seeds, str) and seeds.isdecimal() else seeds
        if isinstance(seeds, int) and not 1 <= seeds <= MOST_RUNS:
            raise ValueError(f"should be from 1 to {MOST_RUNS:,}")
        return list(range(seeds)) if isinstance(seeds, int) else seeds

    @field_validator("seeds")
    @classmethod
    def _distinct(cls, seeds: list[int]) -> list[int]:
        if len({*seeds}) < len(seeds):
            raise ValueError("a repeated seed repeats a run; give each once")
        return seeds

    @field_validator("baseline", mode="before")
    @classmethod
    def _as_text(cls, name: Any) -> Any:
        return str(name) if isinstance(name, int | float) else name  # as the names of arms are

    @field_validator("measure")
    @classmethod
    def _in_any_case(cls, measure: str) -> str:
        return measure.strip().lower()

    @field_validator("set", "arms", "sweep", mode="before")
    @classmethod
    def _may_be_empty(cls, section: Any) -> Any:
        return {} if section is None else section


@dataclass(frozen=True)
class Arm:
    """One experiment of a study. It is compared with the others of its `condition`."""

    name: str
    condition: str  # its place in the sweeps; empty if there are none
    experiment: Experiment

    @property
    def label(self) -> str:
        return f"{self.condition} / {self.name}" if self.condition else self.name


@dataclass(frozen=True)
class Study:
    name: str
    settings: StudySettings
    arms: tuple[Arm, ...]

    def experiments(self) -> list[Experiment]:
        """Return every run, seed by seed, so that a stopped study has as many of each arm."""
        seeds = self.settings.seeds
        return [replace(arm.experiment, seed=seed) for seed in seeds for arm in self.arms]


def load_study(name: str | Path, overrides: Overrides = ()) -> Study:
    """Load a file or a shipped study. Overrides name its own keys, or else its experiment's."""
    path = STUDIES.find(name)
    source = name if path.parent == STUDIES.folder else path
    return parse_study(read_yaml(path), source, overrides, path.parent)


def parse_study(
    data: dict[str, Any], source: object = "study", overrides: Overrides = (), beside: Path = Path()
) -> Study:
    """Check the data of a study, and every experiment in it."""
    with blaming(source):
        data = load_mentioned(data, beside)
        changes = load_mentioned(dict(parse_overrides(overrides)))
    own = {key: changes.pop(key) for key in StudySettings.model_fields if key in changes}
    data = merged({}, data) | own
    check_version(data, VERSION, source)
    if "task" in data:
        raise InputError(
            f"{source}: an experiment, not a study; name it under 'experiment:' in one"
        )
    settings = validate(StudySettings, data, source)
    if own.get("steps"):  # like all that is typed, it comes after the arms' own changes
        changes = {"search.steps": settings.steps} | changes
    with blaming(source):
        arms = _arms(settings, changes, beside)
    return Study(Path(str(source)).stem, settings, arms)


def _arms(settings: StudySettings, changes: Changes, beside: Path) -> tuple[Arm, ...]:
    axes = [_swept(key, values) for key, values in settings.sweep.items()]
    if settings.arms or not axes:
        axes.append({str(name): own or {} for name, own in settings.arms.items()})
    if not axes[-1]:
        raise InputError(
            "arms: missing; name what to compare, as in {big: {controller.neurons: 16}}"
        )
    count = math.prod(map(len, axes))
    if count > MOST_ARMS or count * len(settings.seeds) > MOST_RUNS:
        raise InputError(f"sweep: over {MOST_ARMS} arms or {MOST_RUNS:,} runs; split the study")
    if settings.baseline is not None and settings.baseline not in axes[-1]:
        raise InputError(f"baseline: no such arm; {suggest(settings.baseline, axes[-1])}")
    arms, budgets = [], {}  # type: ignore[var-annotated]
    for choice in itertools.product(*(axis.items() for axis in axes)):
        *places, name = (label for label, _ in choice)
        layers = [settings.set, *(own for _, own in choice)]
        arm = _arm(name, ", ".join(places), settings, layers, changes, beside)
        budget = _budget(arm.experiment)
        if not _limits(layers[-1:]) and budgets.setdefault(arm.condition, budget) != budget:
            remedy = "leave out search.generations" if settings.steps else "add the key 'steps'"
            raise InputError(f"'{arm.label}' has another budget than the first arm; {remedy}")
        arms.append(arm)
    return tuple(arms)


def _swept(key: str, values: Any) -> dict[str, Changes]:
    if isinstance(values, list) and values:
        choices = {f"{key}={str(value).lower()}": {key: value} for value in values}
        if len(choices) == len(values):
            return choices
    if values and isinstance(values, dict):
        choices = {str(name): own or {} for name, own in values.items()}
        if all(isinstance(own, dict) for own in choices.values()):
            return choices
    raise InputError(f"sweep.{key}: give a list of different values, or names with their changes")


def _arm(
    name: str,
    condition: str,
    settings: StudySettings,
    layers: list[Changes],
    typed: Changes,
    beside: Path,
) -> Arm:
    """Apply the layers of changes in turn, and last those typed on the command line."""
    source = " / ".join(filter(None, (condition, name)))
    layers = [{plain_key(key): value for key, value in layer.items()} for layer in layers]
    named = [settings.experiment, *(layer.pop("experiment", None) for layer in layers)]
    with blaming(source):
        if any("seed" in layer for layer in (*layers, typed)):
            raise InputError("seed: all arms use the study's seeds; did you mean 'seeds'?")
        data, home = _base(next(filter(None, named[::-1]), None), beside)
        if settings.steps:
            data = overridden(data, {"search.steps": settings.steps})
        for layer in layers:
            data = overridden(data, layer, beside)
        data, limits = overridden(data, typed), _limits([*layers, typed])
    if (settings.steps or "steps" in limits) and "generations" not in limits:
        data = overridden(data, {"search.generations": MOST_GENERATIONS})
    data = overridden(data, {"search.stop_at_target": settings.measure == TIME})
    experiment = parse_experiment(data, source, beside=home)
    with blaming(source):
        _check_measure(settings.measure, experiment)
        _check_stages_end(experiment)
    return Arm(name, condition, experiment)


def _base(named: Any, beside: Path) -> tuple[dict[str, Any], Path]:
    """Return the data of an experiment, and the folder from which the files in it are named."""
    if isinstance(named, dict):
        return merged({}, named), beside
    if not isinstance(named, str | Path):
        raise InputError("experiment: give a shipped experiment, a file, or its sections")
    with blaming("experiment"):
        path = EXPERIMENTS.find(named, beside)
    return merged({}, load_mentioned(read_yaml(path), path.parent)), path.parent


def _limits(layers: list[Changes]) -> frozenset[str]:
    """Return which of a run's limits the changes set on purpose."""
    searches = (overridden({}, _of_search(layer)).get("search", {}) for layer in layers)
    return frozenset({"steps", "generations"}) & {key for search in searches for key in search}


def _of_search(changes: Changes) -> Changes:
    return {key: value for key, value in parse_overrides(changes) if key.startswith("search")}


def _budget(experiment: Experiment) -> tuple[Any, ...]:
    """Return the limits of a whole run: its steps, and the training episodes of all its stages."""
    searches = [stage.search.settings for stage in experiment.course]
    episodes = sum(own.generations * own.population * own.episodes for own in searches)
    return searches[-1].steps, None if searches[-1].generations == MOST_GENERATIONS else episodes


def _check_stages_end(experiment: Experiment) -> None:
    """With a budget in steps, a stage inherits endless generations."""
    for number, stage in enumerate(experiment.stages, 1):
        own = stage.search.settings
        has_own_steps = own.steps != experiment.search.settings.steps
        if own.generations == MOST_GENERATIONS and not (own.has_target or has_own_steps):
            raise InputError(
                f"stage {number}: would use up all the steps; give it search.generations"
            )


def _check_measure(measure: str, experiment: Experiment) -> None:
    if measure == TIME:
        if not experiment.search.settings.has_target:
            raise InputError("measure: time needs search.target_success or target_fitness; set one")
    elif measure not in (known := [*experiment.outcome_shapes(), TIME]):
        raise InputError(f"measure: no outcome '{measure}'; {suggest(measure, known)}")
