"""The developmental encoding, the retina as a front end, and the commands that go with them."""

import json
import runpy
import shutil
from pathlib import Path

import morphio
import numpy as np
import pytest
from PIL import Image

import neuromod
from neuromod_controller.controller import load_controller
from neuromod_development.neurites.retina import laplacian
from neuromod_evolution.evolution import controller_of
from neuromod_evolution.experiment import load_experiment
from neuromod_evolution.regrowing import regrown

SMALL_EYE = {"task.grid": 8, "front_end.columns": 2}
GASNET = {"controller.model": "gasnet-reduced"}


def random_controller(name, changes=()):
    """Of a few random genomes, take the one that has the most weights from inputs."""
    experiment = load_experiment(name, changes)
    genomes = experiment.space().random(np.random.default_rng(0), 6)
    controllers = (controller_of(experiment, genome, {}) for genome in genomes)
    return max(controllers, key=lambda own: np.count_nonzero(own.genes["w_in"]))


def inputs_for(controller, image):
    agent = controller.agent()
    agent.step(np.inf, image.ravel())
    return agent.memory[agent.chain.inputs]


def test_list_and_init_know_of_encodings(cli):
    assert cli("list", "--json").json["encodings"] == ["direct", "growth", "kernel"]
    assert cli("init", "avoid-growth").status == 0
    assert load_experiment("avoid-growth.yaml").encoding.kind.name == "growth"


def test_only_a_direct_genome_grows_with_the_beams():
    def lengths(encoding):
        changes = ({"encoding": encoding, "front_end.count": count} for count in (8, 128))
        return [load_experiment("avoid-growth", own).space().length for own in changes]

    assert lengths("growth") == lengths("kernel") == [51, 51]
    assert lengths("direct") == [48, 408]


@pytest.mark.parametrize("changes", [{}, GASNET, {"controller.mirrored": False}])
def test_the_weights_are_the_grown_synapses(changes):
    controller = random_controller("avoid-growth", changes)
    space = load_experiment("avoid-growth", changes).space()
    genome = np.float32(controller.origin["genome"])
    weights = np.hstack([controller.genes["w_in"], controller.genes["w"]])
    limits = np.repeat([4, 1] if changes is GASNET else [16, 16], [8, 6])
    grown = space.wire(genome)
    assert np.count_nonzero(grown) == len(space.tissue(genome).synapses) > 0
    np.testing.assert_allclose((weights / limits)[::2], grown[::2], atol=1e-6)
    mirrored = grown[::2, np.arange(14) ^ 1] if controller.blueprint.settings.mirrored else None
    right = grown[1::2] if mirrored is None else mirrored
    np.testing.assert_allclose((weights / limits)[1::2], right, atol=1e-6)
    assert weights[:, 10:12].min() >= 0 >= weights[:, 12:].max()  # excitatory, and inhibitory


def test_a_champion_scores_as_it_did_in_the_search_and_is_regrown_for_more_beams(cli):
    changes = {"search": {"generations": 6, "population": 24, "validation_episodes": 16}}
    run = neuromod.evolve("avoid-growth", "run", overrides=changes, workers=1, report=False)
    champion = load_controller("run")
    assert run.test.fitness == pytest.approx(champion.origin["validation"]["fitness"], abs=0.1)
    assert run.test.fitness > 0.2
    same = neuromod.regrow("run")
    assert all(np.array_equal(same.genes[name], own) for name, own in champion.genes.items())
    told = cli("regrow", "run", "--set", "front_end.count=32", "--out", "wide.json", "--json").json
    assert told["inputs"] == 32
    assert load_controller("wide.json").genes["w_in"].shape == (6, 32)
    assert cli("grow", "wide.json", "--out", "wide.png", "--json").json["cells"] == 32 + 6
    again = changes | {"start": "run", "search.generations": 1}
    neuromod.evolve("avoid-growth", "more", overrides=again, workers=1, report=False)
    before, after = (load_controller(own).origin["validation"] for own in ("run", "more"))
    assert after["fitness"] >= before["fitness"]


@pytest.mark.parametrize("name", ["grown.json", "retina.json"])
def test_a_file_of_version_1_opens_and_grows_again_as_it_was(name, root):
    stored = load_controller(root / "tests/fixtures/v1" / name)
    again = regrown(stored, name, {})
    assert again.interface == stored.interface
    assert stored.genes["w_in"].any()
    for gene, own in stored.genes.items():
        np.testing.assert_allclose(again.genes[gene], own, atol=1e-5)


def test_regrowing_forgets_cuts_which_name_the_old_sensors():
    controller = random_controller("avoid-growth", {"controller.cut": [["w_in", [0, 1]]]})
    assert regrown(controller, "x", {"front_end.count": 16}).blueprint.settings.cut == ()


def test_interpolation_keeps_the_sum_of_the_weights(cli):
    changes = {"encoding": "direct", "controller.cut": [["w_in", [0, 7]]]}
    (direct := random_controller("avoid-growth", changes)).save("direct.json")
    spread = "regrow", "direct.json", "--interpolate", "--out", "wide.json", "--set"
    cli(*spread, "controller.neurons=8").refused("change only sensors")
    assert cli(*spread, "front_end.count=32").status == 0
    wide = load_controller("wide.json")
    np.testing.assert_allclose(*(own.genes["w_in"].sum(axis=1) for own in (direct, wide)), 1e-4)
    assert wide.blueprint.settings.cut == ()


def test_what_cannot_be_grown_is_refused(cli):
    random_controller("avoid-growth").save("grown.json")
    regrow = "regrow", "grown.json", "--out", "new.json", "--set"
    cli(*regrow, "controller.model=gasnet-reduced").refused("change only sensors")
    cli(*regrow, "encoding=kernel").refused("change only sensors")
    cli(*regrow, "controller.model=gasnet").refused("controller.model", "gasnet-reduced")
    flat = "--set=controller={model: gasnet-reduced, spatial: false}"
    cli("evolve", "avoid-growth", flat).refused("coupling", "spatial")
    cli("regrow", "grown.json", "--out", "grown.json").refused("already exists")
    cli("regrow", "avoid-turtlebot3", "--out", "new.json").refused("encoding=growth")
    cli("evolve", "triangle-retina", "--set", "encoding=growth").refused("sectors")
    cli("evolve", "triangle-retina", "--set", "task.grid=null").refused("task.grid")
    cli("evolve", "triangle-retina", "--set", "front_end.dead=[[0, 32]]").refused("dead", "31")
    data = json.loads(Path("grown.json").read_text())
    data["origin"]["genome"][0] = "x"
    Path("grown.json").write_text(json.dumps(data))
    cli("regrow", "grown.json", "--out", "new.json").refused("origin.genome")
    cli("grow", "~no-such-user/run").refused("retina")
    cli("grow", "retna").refused("retna", "retina")
    cli("grow", "retina", "--size", 1000).refused("size", "128")
    cli("grow", "retina", "--out", "x.jpg").refused(".gif")
    cli("grow", "retina", "--out", "x.swc", "--cell", 68).refused("cell", "67")
    assert [path.name for path in Path().iterdir()] == ["grown.json"]


@pytest.mark.parametrize("grown", [True, False])
def test_a_retina_pools_the_edges_of_a_laplacian(grown):
    controller = random_controller("triangle-retina", SMALL_EYE | {"front_end.grown": grown})
    image = np.random.default_rng(0).random((8, 8))
    halves = abs(laplacian(image[None])).reshape(6, 2, 3).mean(axis=(0, 2))
    np.testing.assert_allclose(inputs_for(controller, image), 16 * halves, 1e-5)


def test_strips_that_do_not_divide_the_image_are_still_mirror_images():
    controller = random_controller("triangle-retina", {"task.grid": 8, "front_end.columns": 4})
    image = np.random.default_rng(0).random((8, 8))
    flipped = inputs_for(controller, image[:, ::-1])
    np.testing.assert_allclose(inputs_for(controller, image), flipped[::-1], 1e-5)


def test_a_regrown_retina_keeps_its_network_and_ignores_a_dead_pixel():
    controller, image = random_controller("triangle-retina", SMALL_EYE), np.ones((8, 8))
    mended, image[3, 2] = regrown(controller, "x", {"front_end.dead": [[3, 2]]}), 0
    assert inputs_for(controller, image)[0] > 1
    assert inputs_for(mended, image).max() < 1e-5
    assert mended.genes is controller.genes


@pytest.mark.skipif(not shutil.which("cc"), reason="needs a C compiler")
@pytest.mark.parametrize(
    ("name", "changes"),
    [
        ("avoid-growth", {}),
        ("avoid-growth", GASNET),
        ("triangle-retina", SMALL_EYE | {"front_end.jitter": 0.3, "front_end.dead": [[3, 2]]}),
    ],
)
def test_a_grown_controller_exports_bit_for_bit(name, changes, root, tmp_path):
    random_controller(name, changes).save(tmp_path / "grown.json")
    controller = load_controller(tmp_path / "grown.json")
    c = runpy.run_path(str(root / "tests/controller/test_export.py"))
    compared = c["assert_same_bits"](controller, c["compiled"](controller, tmp_path), 1000)
    assert len(np.unique(compared)) > 50


def test_a_public_reader_opens_the_swc_of_a_tree_and_of_a_cone(cli):
    assert cli("grow", "tree", "--out", "tree.swc").status == 0
    tree = morphio.Morphology("tree.swc")
    assert (len(tree.root_sections), len(tree.sections)) == (4, 60)
    assert tree.soma.diameters.tolist() == [20]
    for section in tree.root_sections[0].iter():
        if not section.is_root:  # a stem's first point is one step out from the soma
            length_um = np.linalg.norm(np.diff(section.points, axis=0), axis=1).sum()
            thinning = section.diameters[-1] / section.parent.diameters[-1]
            assert (length_um, thinning) == pytest.approx((80, 2 ** (-2 / 3)), rel=0.01)
    neuromod.grow("retina", "cone.SWC", cell=7)
    (axon,) = morphio.Morphology("cone.SWC").root_sections
    assert axon.type == morphio.SectionType.axon


def test_the_animation_shows_the_retina_growing(cli):
    assert cli("grow", "retina", "--size", 4, "--out", "retina.gif", "--json").json["cells"] == 24
    with Image.open("retina.gif") as animation:
        inked = []
        for frame in range(animation.n_frames - 1):
            animation.seek(frame)
            inked.append((np.asarray(animation.convert("L")) < 200).sum())
    assert len(inked) > 10
    assert inked[0] < inked[5] < inked[10]
    cli("grow", "retina", "--out", "retina.gif").refused("already exists")
