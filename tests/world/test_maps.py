"""Map files, floor plans, generated worlds and `map check`."""

import struct
import zlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra.numpy import array_shapes, arrays
from PIL import Image

from sim_world.maps import generators
from sim_world.maps.files import find_maps, load_map
from sim_world.maps.grid import FREE, OCCUPIED, UNKNOWN, Grid
from sim_world.scene import Box

GREYS = np.array([[0, 100, 150, 205, 254]], np.uint8)
F, X, U = FREE, OCCUPIED, UNKNOWN


@pytest.fixture
def nav2(tmp_path):
    def write(pixels=GREYS, suffix=".pgm", **changes):
        Image.fromarray(pixels).save(tmp_path / f"map{suffix}")
        keys = {"image": f"map{suffix}", "resolution": 0.05, "origin": [0, 0, 0], "negate": 0}
        keys |= {"occupied_thresh": 0.65, "free_thresh": 0.196} | changes
        (tmp_path / "map.yaml").write_text("".join(f"{k}: {v}\n" for k, v in keys.items()))
        return tmp_path / "map.yaml"

    return write


@pytest.mark.parametrize(
    ("changes", "cells"),
    [
        ({}, [X, U, U, U, F]),
        ({"free_thresh": 0.25}, [X, U, U, U, F]),
        ({"free_thresh": 0.5}, [X, U, F, U, F]),
        ({"negate": "true"}, [F, U, U, X, X]),
        ({"mode": "Scale"}, [X, F, F, U, F]),
        ({"mode": "scale", "free_thresh": 0}, [X, F, F, F, F]),
        ({"mode": "raw", "negate": 1}, [F, X, U, U, U]),
        ({"image": "/home/someone/map.pgm", "saved_by": "a tool"}, [X, U, U, U, F]),
    ],
)
def test_greys_become_cells(nav2, changes, cells):
    assert load_map(nav2(**changes)).cells.tolist() == [cells]


def test_the_top_row_of_the_image_is_the_last_of_the_grid(nav2):
    assert load_map(nav2(np.array([[0], [255]], np.uint8))).cells.tolist() == [[F], [X]]


def test_colour_transparency_and_sixteen_bits(nav2):
    colours = np.array([[[255, 255, 255, 255], [255, 255, 255, 254], [0, 0, 200, 255]]], np.uint8)
    assert load_map(nav2(colours, ".png")).cells.tolist() == [[F, U, X]]
    for factor in (256, 257):
        path = nav2(GREYS.astype(np.uint16) * factor, ".png", free_thresh=0.25)
        assert load_map(path).cells.tolist() == [[X, U, U, U, F]]


def test_unexplored_space_stays_unknown_in_a_negated_map(nav2):
    path = nav2(255 - GREYS, negate=1, free_thresh=0.25)
    assert load_map(path).cells.tolist() == [[X, U, U, U, F]]


def test_an_ascii_image_with_comments(nav2):
    path = nav2()
    path.with_suffix(".pgm").write_text("P2\n# saved\n3  1\n# by hand\n255\n0 205\n254\n")
    assert load_map(path).cells.tolist() == [[X, U, F]]


def test_a_yawed_origin_turns_the_map_about_its_corner(nav2):
    grid = load_map(nav2(origin=[1, 2, np.pi / 2]))
    assert grid.from_map_frame(1, 2.2, np.pi / 2) == pytest.approx((1.2, 2, 0))


@pytest.mark.parametrize(
    ("name", "counts"),
    [
        ("depot_speed", (3735, 181693, 0)),
        ("epuck_rats_life", (535, 2366, 87099)),
        ("kobuki_lab", (3138, 34898, 37537)),
        ("mir_maze", (6064, 150968, 2968)),
        ("raw_cost", (765, 7138, 139553)),
        ("ros1_negate", (56, 88, 0)),
        ("stata_basement", (18384, 310278, 1920338)),
        ("tb3_absolute_path", (870, 7903, 138683)),
    ],
)
def test_real_maps_load(cli, samples, name, counts):
    data = cli("map", "check", *(samples / "maps" / name).glob("*.yaml"), "--json").json
    assert (data["occupied"], data["free"], data["unknown"]) == counts
    assert sum(counts) == data["width"] * data["height"]


def test_check_prints_a_sketch_and_notes_and_draws_a_picture(cli, nav2, tmp_path):
    path = nav2(free_thresh=0.25)
    ended = cli("map", "check", path, "--out", "map.png")
    assert ended.out.splitlines()[0] == "#..."
    assert "205 stays unknown" in ended.out
    assert Image.open(tmp_path / "map.png").width > 300
    cli("map", "check", path, "--out", "map.png").refused("map.png", "already exists")


def test_a_missing_or_broken_image_is_one_line(cli, nav2):
    cli("map", "check", nav2(image="gone.pgm")).refused("map.yaml", "image", "gone.pgm", "missing")
    path = nav2()
    path.with_suffix(".pgm").write_bytes(b"P5\n50 50\n255\nshort")
    cli("map", "check", path).refused("map.yaml", "cut off")
    cli("map", "check", path.with_suffix(".pgm")).refused("give the YAML")
    cli("map", "check", nav2(resolution=0)).refused("map.yaml", "resolution")


@pytest.mark.parametrize("side", [9000, 100_000])
def test_an_image_past_the_limit_is_refused_unread(cli, nav2, side):
    path = nav2(suffix=".png")
    header = b"IHDR" + struct.pack(">IIBBBBB", side, side, 8, 0, 0, 0, 0)
    png = path.with_suffix(".png").read_bytes()
    png = png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:]
    path.with_suffix(".png").write_bytes(png)
    cli("map", "check", path).refused("map.yaml", "limit")


def test_a_floor_plan_is_drawn_to_scale(tmp_path):
    plan = tmp_path / "plan.yaml"
    plan.write_text(
        "size_m: [6, 4]\nwalls: [[[1, 1], [1, 3]]]\nboxes: [[2, 1, 3, 3]]\ndiscs: [[5, 2, 0.5]]"
    )
    grid = load_map(plan)
    solid_m2 = np.count_nonzero(grid.cells[1:-1, 1:-1]) * grid.resolution_m**2
    assert solid_m2 == pytest.approx(0.2 + np.pi * 0.05**2 + 2 + np.pi * 0.25, abs=0.01)
    places = [(1, 2), (1.1, 2), (5.4, 2), (5.4, 2.4), (6.01, 2)]
    assert [grid.cells[grid.cell_at(*place)] for place in places] == [X, F, X, F, X]


@pytest.mark.parametrize(
    ("text", "word"),
    [
        ("size_m: [6, 4]\nbox: []", "did you mean 'boxes'"),
        ("size_m: [6, 4]\nboxes: [[3, 1, 2, 2]]", "left, bottom"),
        ("size_m: [6000, 4000]", "resolution_m"),
        ("task: navigate", "no map"),
    ],
)
def test_a_wrong_plan_is_one_line(cli, tmp_path, text, word):
    (tmp_path / "plan.yaml").write_text(text)
    cli("map", "check", "plan.yaml").refused("plan.yaml", word)


def test_globs_and_folders_find_only_yaml_files(tmp_path):
    folder = tmp_path / "maps [new]"
    folder.mkdir()
    for name in ("b.yaml", "a.yml", "a.png"):
        (folder / name).touch()
    both = [folder / "a.yml", folder / "b.yaml"]
    assert find_maps([str(folder)]) == find_maps([f"{folder}/*", f"{folder}/b.yaml"]) == both


@given(arrays(bool, array_shapes(min_dims=2, max_dims=2, max_side=12)))
def test_boxes_cover_each_solid_cell_once(solid):
    covered = np.zeros(solid.shape, int)
    for left, bottom, right, top in Grid(solid.astype(np.uint8), 1).boxes().astype(int):
        covered[bottom:top, left:right] += 1
    np.testing.assert_array_equal(covered, solid)


def test_a_cut_keeps_cells_in_their_places():
    grid = Grid(np.array([[F, X], [X, F]], np.uint8), 1, 10, 20)
    cut = grid.cut(Box(9.5, 21.5, 10.5, 22.5), UNKNOWN)
    assert (cut.cells.tolist(), cut.x_m, cut.y_m) == ([[U, X], [U, U]], 9, 21)


@pytest.mark.parametrize("kind", generators.INDOORS)
def test_generated_worlds_are_seeded_varied_and_walled_in(kind):
    a, again, b = (generators.indoors(kind, np.random.default_rng(s), 0.1) for s in (1, 1, 2))
    assert np.array_equal(a.cells, again.cells)
    assert not np.array_equal(a.cells, b.cells)
    assert a.cells[[0, -1]].all()
    assert a.cells[:, [0, -1]].all()
    assert 0.1 < (a.cells == FREE).mean() < 0.97


def test_generated_pens_are_as_dense_as_barns(samples):
    def density(grid):
        return (grid.cut(Box(-4.3, 5.2, -0.2, 9.5), FREE).cells != FREE).mean()

    real = [density(load_map(path)) for path in sorted((samples / "barn").glob("*.yaml"))[::4]]
    ours = [density(generators.barn(np.random.default_rng(s), (0.15, 0.3))) for s in range(50)]
    assert np.mean(ours) == pytest.approx(np.mean(real), rel=0.2)
