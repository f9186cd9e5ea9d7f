"""Fit a controller to other sensors, without any more evolution."""

from dataclasses import replace

import numpy as np

from neuromod_controller.controller import Controller, checked_genes
from neuromod_core.errors import InputError, blaming
from neuromod_core.interface import Interface, Sector
from neuromod_core.lanes import Role
from neuromod_development.encoding import Embryo
from neuromod_development.front_ends.camera import GrownRetina
from neuromod_evolution.evolution import controller_of
from neuromod_evolution.experiment import Experiment, Overrides, overridden, parse_experiment
from neuromod_evolution.experiment.sections import choose
from neuromod_evolution.pairing import problem_for


def regrown(controller: Controller, source: object, overrides: Overrides) -> Controller:
    """Grow its network or its retina again, in its experiment with these changes."""
    own, changed = _experiments(controller, source, overrides)
    origin, space = {"regrown_from": str(source)}, own.space()
    if not isinstance(space, Embryo):
        if own.front_end.kind is not GrownRetina:
            raise InputError(
                f"{source}: was not grown; add --interpolate, or evolve with --set encoding=growth"
            )
        with blaming(source):
            blueprint = problem_for(controller, changed).blueprint
        data = overridden(changed.as_data(), {"controller": blueprint.settings.as_data()})
        return Controller(blueprint, controller.genes, data, origin)
    with blaming(source):
        genome = space.stored_genome(controller.origin)
    loci = [
        {name: at.tolist() for name, at in e.space().loci.items() if at.size}
        for e in (own, changed)
    ]
    if own.controller.kind is not changed.controller.kind or loci[0] != loci[1]:
        raise InputError(f"{source}: its genome does not fit these settings; change only sensors")
    return controller_of(changed, genome, origin)


def interpolated(controller: Controller, source: object, overrides: Overrides) -> Controller:
    """The plain alternative: spread the weights from a ring of sectors over a new ring."""
    own, changed = _experiments(controller, source, overrides)
    changed = replace(changed, encoding=choose("encoding", "direct", source))
    blueprint, weights = changed.problem().blueprint, controller.genes.get("w_in")
    old, new = map(_bearings_deg, (controller.interface, blueprint.interface))
    if weights is None or not (old and new) or weights.shape[1:] != (len(old),):
        raise InputError(f"{source}: has no weights from sectors alone; evolve a new one")
    spread = np.array([np.interp(new, old, row, period=360) for row in weights])
    genes = controller.genes | {"w_in": spread * len(old) / len(new)}
    model = blueprint.build(controller.size)
    shapes = {name: field.shape for name, field in model.fields_of(Role.GENE).items()}
    is_same = own.controller.kind is changed.controller.kind
    if not is_same or shapes != {name: gene.shape for name, gene in genes.items()}:
        raise InputError(f"{source}: its genes do not fit these settings; change only sensors")
    origin = {"interpolated_from": str(source)}
    return Controller(blueprint, checked_genes(model, genes), changed.as_data(), origin)


def _bearings_deg(interface: Interface) -> list[float]:
    """Return nothing unless all inputs are sectors."""
    bearings = [item.bearing_deg for item in interface.inputs if isinstance(item, Sector)]
    return bearings if len(bearings) == len(interface.inputs) else []


def _experiments(
    controller: Controller, source: object, overrides: Overrides
) -> tuple[Experiment, Experiment]:
    """Return its own and the changed one, without a start or cuts: those name the old sensors."""
    data = overridden(controller.experiment, {"start": None, "controller.cut": []})
    return parse_experiment(data, source), parse_experiment(data, source, overrides)
