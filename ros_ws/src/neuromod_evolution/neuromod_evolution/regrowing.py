"""Grow a controller's network again, for other sensors, without any more evolution."""

import numpy as np

from neuromod_controller.controller import Controller
from neuromod_core.errors import InputError
from neuromod_evolution.evolution import controller_of
from neuromod_evolution.experiment import Overrides, parse_experiment


def regrown(controller: Controller, source: object, overrides: Overrides) -> Controller:
    if not isinstance(loci := controller.origin.get("genome"), list):
        raise InputError(f"{source}: was not grown; evolve one with --set encoding=growth")
    own = parse_experiment(controller.experiment, source)
    experiment = parse_experiment(controller.experiment, source, overrides)
    meanings = [(e.encoding.kind, e.controller.kind, e.space().length) for e in (own, experiment)]
    if meanings[0] != meanings[1] or len(loci) != meanings[0][2]:
        raise InputError(f"{source}: its genome does not fit these settings; change only sensors")
    return controller_of(experiment, np.array(loci, np.float32), {"regrown_from": str(source)})
