import numpy as np
import pytest

import neuromod
from neuromod_controller.controller import Controller
from neuromod_controller.genome import genes_of
from neuromod_evolution.experiment import parse_experiment


@pytest.fixture(scope="session")
def unevolved():
    """Make a controller with random genes, and its experiment."""

    def make(task, controller, **sections):
        data = {"task": task, "controller": controller, **sections}
        experiment = parse_experiment(data, "test")
        blueprint = experiment.problem().blueprint
        space = blueprint.space()
        genomes = space.random(np.random.default_rng(1), 1)
        genes = genes_of(space, genomes[0], blueprint.build(space.sizes(genomes)[0]))
        return experiment, Controller(blueprint, genes, experiment.as_data())

    return make


@pytest.fixture(scope="session")
def reported_run(tmp_path_factory):
    """A short run with its report. Its folder and its robot have names that look like HTML."""
    folder = tmp_path_factory.mktemp("runs") / "<img src=x onerror=alert(1)>"
    changes = {"search.generations": 3, "robot.name": "<script>alert(2)</script>"}
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("NEUROMOD_NO_REPORT", raising=False)
        return neuromod.evolve("tmaze-strict-gasnet", folder, overrides=changes, workers=1)
