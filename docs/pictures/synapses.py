"""Draw the pictures of synapses and features: `python docs/pictures/synapses.py`."""

import io
from pathlib import Path

from PIL import Image

from neuromod_analysis import wiring_figures
from neuromod_analysis.figure_files import drawn
from neuromod_development.features.data import toy_digits
from neuromod_development.features.growth import grow_features
from neuromod_development.synapses.blockade import RICH, blockade
from neuromod_development.synapses.competition import Muscle, compete
from neuromod_evolution.experiment import load_experiment


def figures():
    yield wiring_figures.contest_figure(compete(Muscle.newborn()))
    runs = {f"{block} block": blockade(block, 50, RICH, (1, 8)) for block in ("total", "partial")}
    yield wiring_figures.blockade_figure(runs)
    yield wiring_figures.features_figure(grow_features(toy_digits()))
    experiment = load_experiment("navigate-features")
    sectors = experiment.problem().blueprint.interface.sectors
    yield wiring_figures.rules_figure(experiment.front_end.settings.rules, sectors)


if __name__ == "__main__":
    for figure in figures():
        image = Image.open(io.BytesIO(drawn(figure.picture, "png"))).convert("RGB")
        image.thumbnail((840, 840))
        image.quantize(128, Image.Quantize.MAXCOVERAGE).save(
            Path(__file__).with_name(f"synapses-{figure.name}.png")
        )
