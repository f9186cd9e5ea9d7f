"""Fit a controller to other sensors, without any more evolution."""

from dataclasses import replace

import numpy as np

from neuromod_controller.controller import Controller
from neuromod_core.errors import InputError, blaming
from neuromod_core.interface import Sector
from neuromod_development.encoding import Embryo
from neuromod_development.front_ends.camera import GrownRetina
from neuromod_evolution.evolution import controller_of
from neuromod_evolution.experiment import Experiment, Overrides, parse_experiment
from neuromod_evolution.pairing import problem_for


def regrown(controller: Controller, source: object, overrides: Overrides) -> Controller:
    """Grow its network or its retina again, in its experiment with these changes."""
    own, changed = _experiments(controller, source, overrides)
    origin, space = {"regrown_from": str(source)}, own.space()
    if not isinstance(space, Embryo):
        if own.front_end.kind is not GrownRetina:
            raise InputError(f"{source}: was not grown; evolve one with --set encoding=growth")
        with blaming(source):
            blueprint = problem_for(controller, changed).blueprint
        return Controller(blueprint, controller.genes, changed.as_data(), origin)
    genome = space.genome_in(controller.origin)
    if genome is None:
        raise InputError(f"{source}: origin.genome: missing or damaged; use the run's champion")
    uncut = changed.controller.settings.model_copy(update={"cut": ()})  # cuts name the old sensors
    changed = replace(changed, controller=replace(changed.controller, settings=uncut))
    loci = [
        {name: at.tolist() for name, at in e.space().loci.items() if at.size}
        for e in (own, changed)
    ]
    if own.controller.kind is not changed.controller.kind or loci[0] != loci[1]:
        raise InputError(f"{source}: its genome does not fit these settings; change only sensors")
    return controller_of(changed, genome, origin)


def interpolated(controller: Controller, source: object, overrides: Overrides) -> Controller:
    """The plain alternative: spread the weights from a ring of sectors over a new ring."""
    _, changed = _experiments(controller, source, overrides)
    blueprint = changed.problem().blueprint
    old, new = (
        [item.bearing_deg for item in own.inputs if isinstance(item, Sector)]
        for own in (controller.interface, blueprint.interface)
    )
    weights = controller.genes.get("w_in")
    if (
        weights is None
        or weights.shape[1:] != (len(old),)
        or len(new) < len(blueprint.interface.inputs)
    ):
        raise InputError(f"{source}: has no weights from sectors alone; evolve a new one")
    spread = np.array([np.interp(new, old, row, period=360) for row in weights])
    genes = controller.genes | {"w_in": (spread * len(old) / len(new)).astype(np.float32)}
    return Controller(blueprint, genes, changed.as_data(), {"interpolated_from": str(source)})


def _experiments(
    controller: Controller, source: object, overrides: Overrides
) -> tuple[Experiment, Experiment]:
    data = controller.experiment | {"start": None}  # which would have the old sensors
    return parse_experiment(data, source), parse_experiment(data, source, overrides)
