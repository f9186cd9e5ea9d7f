"""Start a search from what an earlier one found: a champion, or a run's last population."""

import numpy as np

from neuromod_controller.controller import Controller, load_controller
from neuromod_controller.genome import Genomes, GenomeSpace, genes_of
from neuromod_core.errors import InputError, blaming
from neuromod_development.encoding import Embryo
from neuromod_evolution.experiment import Experiment
from neuromod_evolution.pairing import problem_for
from neuromod_evolution.run_folder import RunFolder


def starting_genomes(experiment: Experiment) -> Genomes | None:
    """Return the genomes that the experiment's `start` names, the champion first."""
    if experiment.start is None:
        return None
    with blaming("start"):
        champion = load_controller(experiment.start)
        with blaming(experiment.start):
            problem_for(champion, experiment)
            space = experiment.space()
            genome = _genome_of(champion, experiment, space)
        return np.vstack([genome, *_survivors(RunFolder(experiment.start), experiment, space)])


def _genome_of(champion: Controller, experiment: Experiment, space: GenomeSpace) -> Genomes:
    model = experiment.problem().blueprint.build(champion.size)
    if not space.growth or (champion.size or 0) <= space.growth.most:
        genome = space.genome_in(champion.origin) if isinstance(space, Embryo) else None
        if genome is None:
            genome = space.genome_of(champion.genes).clip(0, 1)
        genes = genes_of(space, genome, model)
        if all(np.allclose(genes[name], champion.genes[name], 1e-3, 1e-3) for name in genes):
            return genome
    raise InputError(
        "controller: these settings cannot hold its genes; use those that it was evolved with"
    )


def _survivors(folder: RunFolder, experiment: Experiment, space: GenomeSpace) -> list[Genomes]:
    """Return a run's last population, if its genomes mean the same in this experiment."""
    if not folder.checkpoint_file.is_file():
        return []
    earlier = folder.experiment()
    progress = folder.progress(earlier)
    if not progress or not progress.search or not earlier.shares_genomes_with(experiment):
        return []
    search = earlier.course[progress.stage.number].open_search(space, progress)
    return [search.pinned(search.best(experiment.search.settings.population))]
