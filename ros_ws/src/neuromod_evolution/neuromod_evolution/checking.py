"""Hold a model or a task to its rules."""

from contextlib import suppress
from typing import NamedTuple

from neuromod_controller.models import MODELS
from neuromod_core.errors import InputError, RuleError, suggest
from neuromod_core.model import Model
from neuromod_core.plugins import load_plugin, parse_reference, plugin_of
from neuromod_evolution.experiment import Experiment, Overrides, parse_experiment
from neuromod_evolution.rules import Ruling, for_models, for_tasks, rulings
from sim_world.task import Task
from sim_world.tasks import TASKS

USUAL_TASK = "tmaze-light"


class Check(NamedTuple):
    """How a model did behind a task's inputs and outputs, or how a task itself did."""

    name: str
    kind: str  # "model" or "task"
    task: str
    rulings: list[Ruling]

    @property
    def problems(self) -> list[str]:
        return [ruling.problem for ruling in self.rulings if ruling.problem]


def check(name: str, overrides: Overrides = ()) -> Check:
    """Check a model or task. `overrides` change the experiment in which it is tried."""
    kind = _find(name)
    if issubclass(kind, Task):
        experiment = parse_experiment({"task": kind.reference()}, name, overrides)
        found = rulings(for_tasks.Subject(experiment.problem()), for_tasks.FIRST, for_tasks.OTHERS)
        return Check(name, "task", kind.name, found)
    experiment = _experiment_for(kind, name, overrides)
    subject = for_models.Subject(experiment.problem().blueprint)
    found = rulings(subject, for_models.FIRST, for_models.OTHERS)
    return Check(name, "model", experiment.task.kind.name, found)


def rehearse(experiment: Experiment) -> None:
    """Try a user's own model or task once, so that a slip costs a line and not a run."""
    problem = experiment.problem()
    for kind, rules, subject in (
        (problem.blueprint.model, for_models.FIRST, lambda: for_models.Subject(problem.blueprint)),
        (problem.task_type, for_tasks.FIRST, lambda: for_tasks.Subject(problem)),
    ):
        if plugin_of(kind) and (broken := rulings(subject(), rules, ())[-1].problem):
            raise InputError(f"{kind.__name__}: {broken}")


def _find(name: str) -> type[Model] | type[Task]:
    file, class_name = parse_reference(name)
    if file or name.lower().endswith(".py"):
        classes = {
            key: item
            for key, item in vars(load_plugin(name)).items()
            if isinstance(item, type) and issubclass(item, Model | Task) and plugin_of(item)
        }
        if class_name in classes:
            return classes[class_name]
        remedy = suggest(class_name, classes) if classes else "derive a class from Model or Task"
        raise InputError(f"{name}: give FILE.py:Name, naming a model or task in it; {remedy}")
    for registry in (TASKS, MODELS):
        with suppress(InputError):
            return registry.find(name)
    known = (*TASKS.names(), *MODELS.names())
    raise InputError(f"unknown model or task '{name}'; {suggest(name, known)}")


def _experiment_for(model: type[Model], source: str, overrides: Overrides) -> Experiment:
    """Return an experiment on the first task that the model accepts."""
    refusals = []
    for task in (USUAL_TASK, *TASKS.names()):
        try:
            return parse_experiment(
                {"task": task, "controller": model.reference()}, source, overrides
            )
        except RuleError:
            raise
        except InputError as refusal:
            refusals.append(refusal)
    raise refusals[0]
