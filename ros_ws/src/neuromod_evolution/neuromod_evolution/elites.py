"""The many controllers that an archive or a Pareto front holds: list them, and take one out."""

from neuromod_controller.controller import Controller
from neuromod_core.errors import InputError
from neuromod_evolution.evolution import Evolution, controller_of
from neuromod_evolution.run_folder import RunFolder
from neuromod_evolution.search import means_of
from neuromod_evolution.seeds import Purpose, episode_seeds
from neuromod_evolution.tables import write_table

_EPISODE_SHARE = 16  # each elite gets this many times fewer test episodes than a champion


def write_elites(evolution: Evolution, folder: RunFolder) -> None:
    """If the search keeps elites, write how each does on unseen episodes."""
    if (elites := evolution.search.elites()) is None:
        return
    episodes = max(evolution.stage.engine.kind.usual_episodes // _EPISODE_SHARE, 1)
    seeds = episode_seeds(Purpose.TEST, episodes, 0)
    outcomes = evolution.engine.evaluate(evolution.search.pinned(elites), seeds)
    rows = [
        {"elite": number, **dict(zip(outcomes, means, strict=True))}
        for number, means in enumerate(means_of(outcomes, list(outcomes)).round(6).tolist())
    ]
    write_table(folder.elites_file, rows)


def elite_of(folder: RunFolder, number: int) -> Controller:
    """Return the controller in this row of the run's elites.csv."""
    experiment = folder.experiment()
    progress = folder.progress(experiment)
    if not progress or not folder.elites_file.exists():
        raise InputError(
            f"{folder.path}: holds no elites.csv; give a run of map-elites, cma-mae or nsga2"
        )
    search = experiment.open_search(experiment.space(), progress)
    elites = search.elites()
    if elites is None or not 0 <= number < len(elites):
        raise InputError(f"{folder.elites_file}: no elite {number}; choose from its first column")
    return controller_of(experiment, search.pinned(elites)[number], {"elite": number})
