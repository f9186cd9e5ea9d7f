"""An analysis in pictures."""

from collections.abc import Iterator
from typing import Literal

import numpy as np

from neuromod_analysis.charts import WIDTH, Estimate, Series, curves, heat_rows, intervals
from neuromod_analysis.dynamics.system import Array
from neuromod_analysis.inspection.analysis import Analysis
from neuromod_analysis.inspection.attractors import SETTLING_STEPS
from neuromod_analysis.inspection.lesions import Damage, margin
from neuromod_analysis.inspection.memory import SUCCESS, Memory
from neuromod_analysis.inspection.survey import varies
from neuromod_analysis.picture import BLUE, FAINT, ORANGE, RED, TEAL, Figure, blend
from neuromod_analysis.reporting.network import motor_neurons, network_picture

VERDICT_COLOURS = {"matters": RED, "unclear": "#c99512", "spare": FAINT}
_MOST_ROWS, _MOST_POINTS = 16, 150


def findings(analysis: Analysis) -> dict[str, list[Figure]]:
    """Return the figures under each heading that has any."""
    memory = analysis.memory
    sections = {
        "What matters": [*_diagram(analysis), *_lesions(analysis)],
        "Where it keeps the cue": list(_memory(analysis, memory)) if memory else [],
        "Dynamics": [*_state_space(analysis), *_rhythm(analysis)],
    }
    return {heading: figures for heading, figures in sections.items() if figures}


def _diagram(analysis: Analysis) -> Iterator[Figure]:
    lived, interface = analysis.survey.lived, analysis.circuit.model.interface
    portrait = analysis.anatomy.portrait(lived.state.mean(0))
    vital = {damage.label for damage in analysis.damages if damage.verdict == "matters"}
    if len(portrait.activity):
        inputs, is_vital = lived.inputs.mean(0)[None], vital.__contains__ if vital else None
        motors = motor_neurons(lived.activity, lived.outputs, interface)
        picture = network_picture([portrait], inputs, interface, motors, WIDTH, 400, is_vital)
        caption = "Orange is positive and blue negative, on average."
        caption += " It can do without the faint parts, as far as is known." if vital else ""
        caption += "" if portrait.gas is None else " Discs are clouds of gas."
        yield Figure("network", "The network", picture, caption)


def _lesions(analysis: Analysis) -> Iterator[Figure]:
    noun = analysis.anatomy.modulation or ""
    key = (
        f"95% intervals from {analysis.episodes} episodes, paired with those of the intact "
        "controller (dashed). Red parts matter, grey ones are spare, and amber ones are unclear."
    )

    def row(damage: Damage) -> Estimate:
        label = f"all {noun} {damage.label}" if damage.kind == "modulation" else damage.label
        return Estimate(label, *damage.fitness, VERDICT_COLOURS[damage.verdict])

    for name, title, kinds in (
        ("neurons", "Each neuron held at its mean", ["neuron"]),
        ("sensors", "Each sensor held at its median", ["sensor"]),
        ("modulation", f"With {noun} frozen", ["modulation", "modulator"]),
        ("links", "Each link cut", ["link"]),
    ):
        if damages := analysis.damages_of(*kinds):
            shown = damages[:_MOST_ROWS]
            picture = intervals(list(map(row, shown)), "fitness", analysis.fitness)
            caption = f"The {len(shown)} worst of {len(damages)}. " if shown != damages else ""
            yield Figure(f"lesions-{name}", title, picture, caption + key)
            key = ""


def _memory(analysis: Analysis, memory: Memory) -> Iterator[Figure]:
    score, is_share = memory.score, memory.score == SUCCESS
    measure, holders = "success" if is_share else "fitness", {s.label for s in memory.holders}
    series = []
    for label, colour, scores in (
        ("same cue", TEAL, [own.same[score] for own in memory.by_time.values()]),
        ("another cue", RED, [own.other[score] for own in memory.by_time.values()]),
    ):
        series.append(Series(label, list(memory.by_time), np.mean(scores, axis=1), colour=colour))
    shown = " Cues first show in steps {} to {}.".format(*memory.shown) if memory.shown else ""
    yield Figure(
        "memory-when",
        "When the network's state decides",
        curves(series, "step at which the whole state is transplanted", measure, percent=is_share),
        "The state comes from another episode. Where the curves part, the robot acts on the "
        f"donor's cue.{shown}",
    )
    if memory.together:
        rows = []
        together = [("all holders", memory.together)] if len(holders) > 1 else []
        for label, own in [*together, *memory.by_site][: max(len(holders) + 4, 10)]:
            loss, spread = own.loss(score), float(margin((own.same - own.other)[score]))
            colour = RED if label in holders or own is memory.together else FAINT
            high = min(loss + spread, 1) if is_share else loss + spread
            rows.append(Estimate(label, loss, loss - spread, high, colour))
        yield Figure(
            "memory-where",
            "Which state carries the cue",
            intervals(rows, f"{measure} lost", 0, percent=is_share),
            f"One piece of state is transplanted, at step {memory.time}. The red ones together "
            "suffice, and none of them can be left out.",
        )
    telling = sorted(memory.information.items(), key=lambda item: -item[1].mean())[:_MOST_ROWS]
    shades = {label: blend(("#f6f6f4", TEAL), own) for label, own in telling}
    yield Figure(
        "memory-information",
        "What goes with the cue",
        heat_rows([shades], analysis.survey.steps, row_height=14)[0],
        "The darker, the more of its variance the cue explains. Much only echoes the robot's "
        "behaviour, which is why transplants are needed.",
    )


def _state_space(analysis: Analysis) -> Iterator[Figure]:
    survey, found = analysis.survey, analysis.attractors.equilibria
    fast = analysis.circuit.cells_of(analysis.circuit.fast)
    visited = survey.lived.state[:, fast].astype(float)
    if varies(visited).sum() < 2:
        return
    middle = visited.mean(0)
    axes = np.linalg.svd(visited[:: len(visited) // 400 + 1] - middle, full_matrices=False)[2][:2]

    def projected(
        label: str, states: Array, colour: str, style: Literal["faint", "rings"]
    ) -> Series:
        x, y = axes @ (np.nan_to_num(states) - middle).T
        return Series(label, x, y, colour=colour, style=style)

    series = []
    for episode, colour in enumerate((BLUE, ORANGE)):
        lived = survey.seen.state[survey.running[:, episode], episode][:_MOST_POINTS, fast]
        series.append(projected(f"episode {episode + 1}", lived, colour, "faint"))
    for label, colour in (("stable", TEAL), ("not stable", RED)):
        own = [one.state for one in found if (one.stability == "stable") == (label == "stable")]
        if own:
            series.append(projected(label, np.array(own), colour, "rings"))
    yield Figure(
        "state-space",
        "Where its state lives",
        curves(series, "principal component 1", "component 2"),
        "Two episodes in the plane in which the neurons vary most."
        + (" Rings are the equilibria under held inputs." if found else ""),
    )


def _rhythm(analysis: Analysis) -> Iterator[Figure]:
    attractors = analysis.attractors
    period = next((rhythm.period for rhythm in attractors.rhythms if rhythm.period), None)
    example = attractors.example[: max(5 * period, 20) if period else None]
    liveliest = np.argsort(-example.std(0), kind="stable")[:4]
    steps = SETTLING_STEPS + np.arange(len(example))
    moving = [
        Series(f"neuron {n}", steps, example[:, n])
        for n in liveliest
        if np.ptp(example[:, n]) > 0.01
    ]
    if moving:
        title = f"An oscillation of period {period}" if period else "With its inputs held still"
        caption = "The inputs have been held still since a moment of a real episode."
        yield Figure("held-inputs", title, curves(moving, "step", "activity"), caption)
