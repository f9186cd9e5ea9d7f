"""Put a saved controller back in a world: its own, or one with changed settings."""

from dataclasses import replace
from typing import Any

from neuromod_controller.controller import Controller, checked_genes
from neuromod_core.errors import InputError, blaming
from neuromod_core.interface import Interface, Rule
from neuromod_evolution.experiment import Experiment, Overrides, parse_experiment
from neuromod_evolution.problem import Problem

_NOISES = {"noise", "noise_m", "bias_m", "dropout"}


def experiment_of(
    controller: Controller, source: object, overrides: Overrides = (), engine: str | None = None
) -> Experiment:
    """Return the experiment that made the controller, changed, on planar or the engine named."""
    data: dict[str, Any] = controller.experiment | {"start": None, "stages": []}  # for searches
    own = data.get("engine")
    if not (isinstance(own, dict) and own.get("name") == (engine or "planar") == "planar"):
        data["engine"] = engine or "planar"
    experiment = parse_experiment(data, source, overrides)
    with blaming(source):
        problem_for(controller, experiment)
    return experiment


def problem_for(controller: Controller, experiment: Experiment) -> Problem:
    """Return the experiment's problem, with a blueprint that takes the controller's genes.

    If only the robot's dynamics or noise differ, the controller is not told. On another body it
    gets the sectors and speeds that the task proposes for that body.
    """
    problem, own = experiment.problem(), controller.interface
    proposed = problem.blueprint.interface
    if (proposed.input_names, proposed.outputs) != (own.input_names, own.outputs):
        raise InputError(
            f"task: {problem.task_type.name} on {problem.robot.name} has other inputs or outputs "
            "than this controller; evolve one for it"
        )
    if _rules(proposed) != _rules(own):  # grown ones always have the same names
        raise InputError(
            "front_end: its rules are not this controller's; give the file that it was evolved "
            "with, or use its run's experiment.yaml"
        )
    if problem.blueprint.model is not controller.blueprint.model:
        raise InputError("controller.model: a saved controller keeps its model; evolve a new one")
    if _body(proposed) == _body(own):
        proposed = own.model_copy(update={"brake": proposed.brake, "guidance": proposed.guidance})
    settings = problem.blueprint.settings
    cut = settings.model_copy(update={"cut": settings.cut or controller.blueprint.settings.cut})
    blueprint = replace(problem.blueprint, settings=cut, interface=proposed)
    try:
        checked_genes(blueprint.build(controller.size), controller.genes)
    except InputError:
        raise InputError("controller: these settings need other genes; evolve a new one") from None
    return replace(problem, blueprint=blueprint)


def _rules(interface: Interface) -> list[Rule]:
    return [item for item in interface.inputs if isinstance(item, Rule)]


def _body(interface: Interface) -> tuple[Any, ...]:
    robot = interface.robot
    sensors = [robot.lidar] if robot.lidar else robot.range_sensors
    layout = [sensor.model_dump(exclude=_NOISES) for sensor in sensors]
    return interface.period_s, interface.inputs, interface.raw, robot.radius_m, layout
