"""The report in Chromium, which must be on PATH."""

import shutil
from xml.etree import ElementTree

import pytest

sync_api = pytest.importorskip("playwright.sync_api")
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("no chromium on PATH")
    with sync_api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture(scope="module")
def page(browser, reported_run):
    page, address, upsets = browser.new_page(), reported_run.report.as_uri(), []
    page.set_default_timeout(120_000)
    for event in ("console", "pageerror", "dialog"):
        page.on(event, lambda upset: upsets.append(upset))
    page.on("request", lambda r: r.url == address or r.url[:5] == "data:" or upsets.append(r.url))
    page.goto(address)
    yield page
    assert upsets == []


def test_names_stay_text(page):
    assert page.inner_text("h1") == "<img src=x onerror=alert(1)>"
    assert "<script>alert(2)</script>" in page.inner_text(".subtitle")
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 1)


def test_the_slider_moves_every_view(page):
    views = page.locator(".replay:visible svg")
    assert {"Planar", "Network", "Senses, neurons and outputs"} <= set(
        views.evaluate_all("all => all.map(svg => svg.ariaLabel)")
    )
    drawn = []
    for step in ("0", "30", "0"):
        page.fill(".replay:visible input", step)
        drawn.append(views.evaluate_all("all => all.map(svg => svg.innerHTML)"))
        assert page.inner_text(".replay:visible output").startswith(f"step {step} ")
    assert all(first == again != later for first, later, again in zip(*drawn, strict=True))


def test_tabs_choose_an_episode_and_it_plays_to_its_end(page):
    page.click(".tabs button >> nth=1")
    assert page.locator(".replay:visible").get_attribute("id") == "replay-2"
    page.fill("#replay-2 input", "146")
    page.click("#replay-2 .play")
    page.wait_for_selector("#replay-2 output:has-text('step 149')")


def test_a_figure_is_saved_as_svg(page):
    with page.expect_download() as download:
        page.click("#figure-learning-fitness .save")
    assert download.value.suggested_filename == "learning-fitness.svg"
    assert "generation" in ElementTree.parse(download.value.path()).getroot().itertext()


@pytest.mark.parametrize("width", [375, 1280])
def test_it_fits_the_screen_with_legible_charts(page, width):
    page.set_viewport_size({"width": width, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    scales = page.locator("svg:visible:has(text)").evaluate_all(
        "all => all.map(svg => svg.clientWidth / svg.viewBox.baseVal.width)"
    )
    assert min(scales) > 0.72
