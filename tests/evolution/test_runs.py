"""Runs: repeatable, resumable, staged, and never lost."""

import copy
import subprocess
import sys
import time

import numpy as np
import pandas
import pytest

import neuromod
from neuromod_controller.controller import load_controller
from neuromod_core.errors import InputError
from neuromod_core.files import to_yaml
from neuromod_evolution import evolution as evolution_module
from neuromod_evolution import runs
from neuromod_evolution.evolution import Evolution, controller_of
from neuromod_evolution.experiment import load_experiment, parse_experiment
from neuromod_evolution.idleness import idleness
from neuromod_evolution.progress import Progress, read_checkpoint, to_checkpoint
from neuromod_evolution.run_folder import RunFolder
from neuromod_evolution.runs import resume_run, start_run

SMALL = {
    "task": "tmaze-light",
    "controller": {"model": "ctrnn", "neurons": 4, "mirrored": True},
    "search": {"population": 12, "episodes": 4, "generations": 6, "validate_every": 3,
               "validation_episodes": 16},
}  # fmt: skip


def small(changes=(), **sections):
    return parse_experiment(SMALL | sections, "small", changes)


def finish(experiment, progress=None, workers=1):
    with Evolution(experiment, progress, workers) as evolution:
        for _ in evolution.advance():
            pass
    return evolution.progress


def essence(progress):
    return repr([row[:-1] for row in progress.history]), progress.champion.genome.tobytes()


@pytest.fixture(scope="module")
def done(tmp_path_factory):
    return start_run(small(), tmp_path_factory.mktemp("done"), workers=1)


@pytest.fixture
def file(tmp_path):
    (tmp_path / "small.yaml").write_text(to_yaml(SMALL))
    return tmp_path / "small.yaml"


def test_a_run_depends_on_its_seed_and_not_on_its_workers():
    alone = essence(finish(small()))
    assert alone == essence(finish(small(), workers=3))
    assert alone != essence(finish(small({"seed": 1})))


@pytest.mark.parametrize(
    "changes",
    [
        {"search.heat_episodes": 1, "search.memory": 0.5, "search.restart_every": 2},
        {"search.algorithm": "openai-es", "stages": [{"search": {"algorithm": "distributed"}}]},
    ],
    ids=["racing", "staged"],
)
def test_a_run_carries_on_exactly_from_within_a_generation(changes, tmp_path, monkeypatch):
    experiment, file = small(changes | {"search.generations": 3}), tmp_path / "checkpoint.npz"
    unbroken = essence(finish(experiment))
    monkeypatch.setattr(evolution_module, "SLICE_SECONDS", 0)  # one genome at a time
    with Evolution(experiment, workers=1) as evolution:
        saved = [to_checkpoint(progress, {}) for progress in evolution.advance()]
    assert len(saved) > 30
    for checkpoint in saved[2 :: len(saved) // 6]:
        file.write_bytes(checkpoint)
        assert essence(finish(experiment, read_checkpoint(file)[0])) == unbroken


def test_a_killed_run_resumes_to_the_same_files(file, tmp_path):
    changes = {"search.generations": 200}
    script = (
        "import sys, time; from neuromod_evolution import runs, experiment; "
        "runs.CHECKPOINT_SECONDS = 0; "
        f"runs.start_run(experiment.load_experiment(sys.argv[1], {changes}), sys.argv[2], 1, "
        "lambda evolution: time.sleep(0.02))"
    )
    with subprocess.Popen([sys.executable, "-c", script, file, tmp_path / "a"]) as process:
        while not (tmp_path / "a" / "champion.json").exists() and process.poll() is None:
            time.sleep(0.01)
        with pytest.raises(InputError, match="another process"):
            resume_run(tmp_path / "a")
        process.kill()
    assert 0 < read_checkpoint(tmp_path / "a" / "checkpoint.npz")[0].generations < 200
    resume_run(tmp_path / "a", workers=2)
    start_run(load_experiment(file, changes), tmp_path / "b", workers=1)
    for name in ("history.csv", "champion.json", "experiment.yaml"):
        assert (tmp_path / "a" / name).read_bytes() == (tmp_path / "b" / name).read_bytes()


def test_a_history_loads_into_pandas(done):
    history = pandas.read_csv(done.folder / "history.csv")
    assert history.generation.tolist() == [1, 2, 3, 4, 5, 6]
    assert history.steps.iloc[-1] == done.steps == (6 * 12 * 4 + 2 * 2 * 16) * 150
    assert history.champion_fitness.isna().sum() == 2


def test_a_folder_with_a_run_is_never_overwritten(cli, done, file):
    before = {path: path.read_bytes() for path in done.folder.iterdir()}
    cli("evolve", file, "--out", done.folder, "--seed", 5).refused(done.folder, "resume")
    assert {path: path.read_bytes() for path in done.folder.iterdir()} == before


@pytest.mark.parametrize("kept", [0, 0.01, 0.5, 0.99])
def test_a_cut_off_checkpoint_gives_one_line(cli, done, tmp_path, kept):
    whole = (done.folder / "checkpoint.npz").read_bytes()
    (tmp_path / "checkpoint.npz").write_bytes(whole[: int(kept * len(whole))])
    RunFolder(tmp_path).write_experiment(small())
    cli("resume", tmp_path).refused("checkpoint.npz", "cut off")


def test_a_resumed_run_may_go_on_for_longer_but_not_differently(done, tmp_path):
    (tmp_path / "checkpoint.npz").write_bytes((done.folder / "checkpoint.npz").read_bytes())
    RunFolder(tmp_path).write_experiment(small({"search.population": 14}))
    with pytest.raises(InputError, match=r"search\.population: was 12"):
        resume_run(tmp_path)
    longer = small({"search.generations": 9})
    RunFolder(tmp_path).write_experiment(longer)
    assert essence(finish(longer, RunFolder(tmp_path).progress(longer))) == essence(finish(longer))


def test_a_staged_run_may_go_on_for_as_long_as_its_stage_did(tmp_path):
    stages, folder = [{"search.generations": 9}], RunFolder(tmp_path)
    folder.save(small(stages=stages), Progress())
    assert folder.progress(small({"search.generations": 9}, stages=stages))
    with pytest.raises(InputError, match=r"stage 1: task\.stem"):
        folder.progress(small(stages=[{"task.stem": 2}]))


def test_a_target_stops_a_run_unless_it_is_told_to_go_on():
    assert finish(small({"search.target_fitness": -100})).generations == 3
    going_on = small({"search.target_fitness": -100, "search.stop_at_target": False})
    assert finish(going_on).generations == 6


def test_racing_spends_episodes_on_the_finalists_alone():
    raced = finish(small({"search.heat_episodes": 1, "search.finalists": 0.25}))
    assert raced.history[0].steps == (12 * 1 + 3 * 3) * 150


def test_a_run_starts_from_the_population_of_another_and_never_ends_worse(done):
    earlier = read_checkpoint(done.folder / "checkpoint.npz")[0]
    progress = finish(small({"search.mutation_size": 1}, start=str(done.folder)))
    assert progress.origin[0] == pytest.approx(earlier.champion.genome, abs=1e-6)
    assert {*map(bytes, progress.origin[1:])} == {*map(bytes, earlier.search["genomes"])}
    assert progress.history[2].champion_fitness >= earlier.champion.fitness - 1e-3


def test_a_champion_starts_a_search_that_is_not_mirrored(done):
    free = small({"controller.mirrored": False, "start": str(done.champion)})
    first = controller_of(free, Evolution(free, workers=1).progress.origin[0], {})
    assert first.genes["w"] == pytest.approx(done.controller.genes["w"], abs=1e-5)


def test_stages_run_in_turn_and_hold_frozen_genes():
    stages = [{"search.generations": 3}]
    experiment = small({"task.stem": 1, "search.frozen": ["w"]}, stages=[{"search.frozen": []}])
    assert parse_experiment(copy.deepcopy(experiment.as_data()), "small") == experiment
    first, both = finish(small()), finish(experiment)
    assert both.generations == 12
    assert repr(first.history[-1][:-1]) == repr(both.history[5][:-1])
    loci = experiment.problem().blueprint.space().loci["w"]
    assert np.array_equal(both.champion.genome[loci], first.champion.genome[loci])
    assert finish(small({"search.steps": 1}, stages=stages)).generations == 2


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ("start=nowhere", ["start", "nowhere"]),
        ("stages=[{controller.neurons: 6}]", ["stage 1", "network"]),
        ("stages=[{generations: 5}]", ["stage 1", "generations"]),
        ("stages=[{task.stme: 5}]", ["stage 1", "stem"]),
        ("search.frozen=[bais]", ["search.frozen", "bias"]),
        ("search={algorithm: nsga2, objectives: {progres: max}}", ["objectives", "progress"]),
        ("search={algorithm: map-elites, ranges: [[0, 1]]}", ["search.ranges"]),
        ("search={algorithm: openai-es, population: 7}", ["search.population"]),
    ],
)
def test_a_bad_search_is_refused_before_a_folder_is_made(cli, file, tmp_path, change, words):
    cli("evolve", file, "--set", change).refused(*words)
    assert not (tmp_path / "runs").exists()


def test_a_start_that_the_genes_cannot_hold_is_refused(cli, done, file):
    changes = ["--set", f"start={done.folder}", "--set", "controller.weight_limit=1"]
    cli("evolve", file, *changes).refused("start", "cannot hold")


def test_an_elite_can_be_picked_from_a_front(cli, tmp_path):
    search = {"algorithm": "nsga2", "objectives": {"fitness": "max", "progress": "min"}}
    start_run(small({"search": search}), "run", workers=1)
    elites = pandas.read_csv("run/elites.csv")
    last = len(elites) - 1
    assert cli("pick", "run", last, "--out", "last.json").status == 0
    again = neuromod.evaluate("last.json", episodes=64, workers=1)
    assert again.fitness == pytest.approx(elites.fitness[last], abs=1e-5)
    cli("pick", "run", last + 1, "--out", "other.json").refused("elites.csv")
    folder = RunFolder("run")  # as when a resumed run is stopped
    folder.save(folder.experiment(), folder.progress(folder.experiment()))
    cli("pick", "run", 0, "--out", "other.json").refused("no elites.csv")


@pytest.mark.parametrize(
    ("biases", "habit"), [((0.5, 0.5), "stands still"), ((0, 1), "spins"), ((1, 1), None)]
)
def test_a_champion_that_goes_nowhere_is_noticed(biases, habit):
    experiment = small({"controller.mirrored": False, "controller.neurons": 2})
    space = experiment.problem().blueprint.space()
    genome = np.full(space.length, 0.5, np.float32)
    genome[space.loci["bias"]] = biases
    warnings = idleness(experiment, controller_of(experiment, genome, {}))
    assert [habit in warning for warning in warnings] == [True] * bool(habit)


def test_evolve_warns_once_of_a_champion_that_stands_still(cli, file, monkeypatch):
    monkeypatch.setattr(runs, "HABIT_SECONDS", 0)
    ended = cli("evolve", file, "--set", "search.frozen=[w, w_in, bias]", "--workers", 1)
    assert ended.status == 0
    assert ended.err.count("warning: so far the champion only stands still") == 1


def test_the_fitness_function_scores_genomes_as_a_search_does(file, tmp_path):
    with neuromod.fitness_function(file, workers=1) as fitness:
        genomes = fitness.space.random(np.random.default_rng([0, 0]), 12)
        scores = fitness(genomes)
        assert scores.max() == finish(small({"search.generations": 1})).history[0].best
        assert not np.array_equal(fitness(genomes), scores)
        assert fitness(genomes[3].tolist(), generation=0) == scores[3]
        with pytest.raises(InputError, match=f"rows of {fitness.length}"):
            fitness(genomes[:, 1:])
        fitness.controller(genomes[3]).save(tmp_path / "mine.json")
    assert load_controller(tmp_path / "mine.json").genes["w"].shape == (4, 4)
