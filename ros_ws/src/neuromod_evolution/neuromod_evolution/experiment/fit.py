"""Whether the sections of an experiment can work together."""

from neuromod_core.beams import Beams
from neuromod_core.errors import InputError, suggest
from neuromod_evolution.experiment.checked import Experiment

MOST_LOCI, MOST_EPISODES = 250_000_000, 20_000_000  # in one generation; about 1 GB each


def check_fit(experiment: Experiment) -> None:
    """Refuse what cannot work together, before any work starts."""
    problem, search = experiment.problem(), experiment.search.settings
    Beams.of(problem.blueprint.interface)
    experiment.engine.kind.check(problem.task())
    space = experiment.space()
    experiment.search.kind.check(search, space)
    for key, names in search.named_outcomes().items():
        for name in names:
            if name not in (known := experiment.outcome_shapes()):
                raise InputError(f"search.{key}: no outcome '{name}'; {suggest(name, known)}")
    loci = search.population * space.length
    if loci > MOST_LOCI:
        raise InputError(
            f"search.population: that makes {loci:,} genes, over the limit of {MOST_LOCI:,}; "
            "lower it or controller.neurons"
        )
    validated = search.candidates * (search.validation_episodes or 0)
    if max(search.population * search.episodes, validated) > MOST_EPISODES:
        raise InputError(
            f"search.episodes: over the limit of {MOST_EPISODES:,} episodes a generation; "
            "lower it or search.population"
        )
