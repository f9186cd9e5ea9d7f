"""Pictures and charts, whatever numbers and names they are given."""

import json
from xml.etree import ElementTree

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from neuromod_analysis.charts import MOST_POINTS, Estimate, Series, columns, curves, intervals
from neuromod_analysis.figure_files import save_figures
from neuromod_analysis.picture import RED, Figure, Frames, Picture, trail

names = st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1, max_size=12)


@given(st.lists(st.floats(width=32), max_size=6), names)
def test_any_numbers_and_names_give_a_valid_picture(numbers, name):
    for picture in (
        curves([Series(name, range(len(numbers)), numbers, numbers, numbers)], name, name),
        intervals([Estimate(name, number, number, number) for number in numbers], name),
        columns({name: numbers}, name),
    ):
        root = ElementTree.fromstring(picture.svg(name))
        assert name in root.itertext()
        assert not {"nan", "inf"} & {text for mark in root for text in mark.attrib.values()}


def test_a_long_curve_is_thinned_but_keeps_its_ends():
    def outline(x):
        return curves([Series("", x, x)], "", "").marks[-1].attributes["d"]

    long, short = outline(np.arange(100_001)), outline([0, 100_000])
    assert long.count("L") < MOST_POINTS
    assert [long.split("L")[0], long.split("L")[-1]] == short.split("L")


def test_a_line_breaks_at_a_gap():
    assert trail([0, 1, 2, 3], [5, 6, np.nan, 8]) == "M0 5L1 6M3 8"


def test_only_what_changes_is_kept_for_a_replay():
    picture = Picture(10, 10, poster=2)
    picture.circle(Frames([1, 1, 2]), Frames([3, 3, 3]), 1)
    circle = ElementTree.fromstring(picture.svg())[0]
    assert (circle.get("cx"), json.loads(circle.get("data-frames"))) == ("2", {"cx": "1;;2"})


def test_a_saved_figure_has_its_marks_where_the_page_has_them(tmp_path):
    picture = Picture(40, 20)
    picture.box(0, 0, 10, 10, fill=RED)
    picture.circle(30, 15, 4, stroke=RED)
    picture.text(0, 15, "$_$")
    (file,) = save_figures([Figure("mine", "", picture)], tmp_path / "new", ["png"])
    with Image.open(file) as image:
        colours = [bytes(image.getpixel(at)[:3]).hex() for at in ((10, 10), (60, 10), (60, 30))]
    assert colours == [RED[1:], "ffffff", "ffffff"]
