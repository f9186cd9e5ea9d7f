"""Draw each task as its scripted policy plays it: `python docs/pictures/tasks/draw.py`."""

import io
from dataclasses import replace
from pathlib import Path

from PIL import Image, ImageChops

from neuromod_analysis.animation import png
from neuromod_controller.controller import Controller
from neuromod_core.lanes import choose
from neuromod_core.model import Model, ModelSettings
from neuromod_evolution.experiment import Chosen, parse_experiment
from neuromod_evolution.recording import Recorder
from sim_world.tasks import TASKS
from sim_world.tasks.pattern import SquareWave

ON_THEIR_OWN_PAGE = ("barn", "navigate")
WORLD_PANEL = (0, 34, 624, 400)
MOST_STEPS = {"bee-ground": 600, "foraging": 500, "survival": 500, "xor": 4000, "zone": 450}
USUAL_STEPS_WITHOUT_BODY = 300


def wave_of(task):
    """The scripted policies of a pattern task are constants, so show the wave itself."""

    class Wave(Model):
        def step(self, x):
            return choose(self.clock.step % task.period, list(2.0 * task.targets()[0] - 1))[None]

    return Wave


def draw(name):
    experiment = parse_experiment({"task": name}, name)
    task = experiment.problem().task()
    policy = wave_of(task) if isinstance(task, SquareWave) else next(iter(task.baselines.values()))
    experiment = replace(experiment, controller=Chosen(policy, ModelSettings()))
    blueprint = experiment.problem().blueprint
    has_body = blueprint.interface.drive is not None
    most_steps = MOST_STEPS.get(name, None if has_body else USUAL_STEPS_WITHOUT_BODY)
    with Recorder(experiment, Controller(blueprint, {})) as recorder:
        recording = recorder.record(2, most_steps=most_steps)
    page = Image.open(io.BytesIO(png(recording, ""))).convert("RGB")
    panel = page.crop((*WORLD_PANEL[:3], min(WORLD_PANEL[3], page.height)))
    blank = Image.new("RGB", panel.size, page.getpixel((0, 0)))
    return panel.crop(ImageChops.difference(panel, blank).getbbox()).quantize(64)


if __name__ == "__main__":
    for name in sorted(set(TASKS.names()) - set(ON_THEIR_OWN_PAGE)):
        draw(name).save(Path(__file__).with_name(f"{name}.png"), optimize=True)
