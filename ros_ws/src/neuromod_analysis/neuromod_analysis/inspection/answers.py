"""An analysis in sentences."""

import re
from collections import Counter
from collections.abc import Sequence

from neuromod_analysis.inspection.analysis import Analysis
from neuromod_analysis.inspection.attractors import ECHO_STEPS, Attractors
from neuromod_analysis.inspection.lesions import MODULATION_OFF, MODULATION_STEADY, Damage
from neuromod_analysis.inspection.memory import ALONE_STEPS, SUCCESS, Memory, Transplant
from neuromod_core.wording import counted, number

_MOST_NAMED = 5
_TRY_HARDER = "neuromod analyze can do more, given a higher --effort."


def answers(analysis: Analysis) -> dict[str, str]:
    """Return a paragraph for each question."""
    return {
        "What matters": _what_matters(analysis),
        "Modulation": _modulation(analysis),
        "Memory": _memory(analysis),
        "Dynamics": f"{_rhythms(analysis.attractors)} {_equilibria(analysis)}",
    }


def listed(labels: Sequence[str], most: int = _MOST_NAMED, last: str = "and") -> str:
    """Join labels, with a shared beginning said once: neurons 2, 3 and 5."""
    parts = [re.fullmatch(r"((?:gas of )?neuron) (\d+)", label) for label in labels]
    stems = {part and part[1] for part in parts}
    if len(labels) > 1 and len(stems) == 1 and (stem := stems.pop()):
        return f"{stem}s {listed([str(n) for n in sorted(int(p[2]) for p in parts if p)], 12)}"
    words = [*labels[:most], f"{len(labels) - most} more"] if len(labels) > most + 1 else labels
    return f" {last} ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def _change(analysis: Analysis, damage: Damage) -> str:
    if abs(analysis.success - damage.success.mean) >= 0.1:
        return f"success goes from {analysis.success:.0%} to {damage.success.mean:.0%}"
    before, after = number(analysis.fitness), number(damage.fitness.mean)
    return (
        f"fitness stays {before}" if before == after else f"fitness goes from {before} to {after}"
    )


def _what_matters(analysis: Analysis) -> str:
    if not analysis.damages_of("neuron", "sensor", "link") and analysis.untested:
        return f"Episodes are too long to try lesions; {_TRY_HARDER}"
    sentences, worst = [], None
    for kind in ("neuron", "sensor", "link"):
        tried = analysis.damages_of(kind)
        if vital := [damage for damage in tried if damage.verdict == "matters"]:
            labels = [damage.label.removeprefix("neuron ") for damage in vital]
            named = listed(sorted(labels, key=int), 12) if kind == "neuron" else listed(labels, 3)
            which = "" if kind == "link" else f" ({named})"
            sentences.append(f"{len(vital)} of {counted(len(tried), f'active {kind}')}{which}")
            worst = worst or vital[0]
    parts = analysis.damages_of("neuron", "sensor", "link")
    if worst:
        text = f"It needs {listed(sentences)}. Without {worst.label}, {_change(analysis, worst)}."
    elif parts:
        text = "The loss of no single neuron, sensor or link clearly harms it."
    else:
        text = "None of its neurons or inputs ever changes, and it has no links to cut."
    if unclear := sum(damage.verdict == "unclear" for damage in parts):
        text += (
            f" For {counted(unclear, 'part')}, {analysis.episodes} episodes are too few to tell."
        )
    if analysis.untested:
        text += f" {counted(analysis.untested.total(), 'more part')} went untested."
    return text


def _modulation(analysis: Analysis) -> str:
    noun, tried = analysis.anatomy.modulation, analysis.damages_of("modulation")
    if noun is None:
        return "This model has no gas or plasticity to switch off."
    if analysis.untested["modulation"]:
        return f"Its {noun} is active, but episodes are too long to try doing without."
    if not tried:
        watched = f"the {len(analysis.survey.seeds)} episodes watched"
        return f"Its {noun} was never seen active in {watched}, so there was none to switch off."
    by_label = {damage.label: damage for damage in tried}
    off, steady = by_label[MODULATION_OFF], by_label[MODULATION_STEADY]
    evidence = f"with {noun} off, {_change(analysis, off)}"
    if off.verdict == "spare":
        return f"It does not need its {noun}: {evidence}."
    if off.verdict == "unclear":
        return f"{analysis.episodes} episodes cannot tell whether it uses its {noun}: {evidence}."
    text = {
        "spare": "It needs its {noun} only as a constant: {off}, but a fixed level does as well.",
        "unclear": "It needs its {noun}: {off}. Whether a fixed level would do is unclear.",
        "matters": "It really uses its {noun}: {off}. With it held at its mean, {steady}.",
    }[steady.verdict].format(noun=noun, off=evidence, steady=_change(analysis, steady))
    vital = [one.label for one in analysis.damages_of("modulator") if one.verdict == "matters"]
    emitters = [label for label in vital if "neuron" in label]
    return f"{text} What counts is {_the(emitters or vital)}." if vital else text


def _the(labels: Sequence[str]) -> str:
    return f"the {listed(labels)}" if labels[0].startswith("gas of") else listed(labels)


def _memory(analysis: Analysis) -> str:
    memory, interface = analysis.memory, analysis.circuit.model.interface
    echo = _echo(analysis.attractors)
    if not analysis.circuit.has_memory:
        return "The network has no memory: its outputs follow from its present inputs alone."
    if not analysis.cue:
        return f"This task has no cue. {echo}"
    if memory is None:
        return f"Episodes are too long to trace the cue; {_TRY_HARDER} {echo}"
    if memory.together is None:
        pose = "the robot's own position carries it, or " if interface.drive else ""
        return (
            "There is no sign that the network holds the cue: with the state of an episode that "
            f"had another, it does not clearly do worse. So {pose}the cue is not used. {echo}"
        )
    first, last = memory.decisive[0], memory.decisive[-1]
    seconds = number(round((last - first) * interface.period_s, 1))
    text = (
        f"The cue is held in {_the([site.label for site in memory.holders])}, from about step "
        f"{first} to step {last}, or for {seconds} seconds. With that taken from an episode with "
        f"another cue, {_misled(memory, memory.together)}. "
    )
    if memory.lasts is None:
        return text + f"It is a latch: under steady inputs it outlasts {ALONE_STEPS:,} steps."
    text += f"It is a fading trace: under steady inputs it lasts {memory.lasts:,} steps"
    return text + (", so its senses must renew it." if memory.lasts < (last - first) / 2 else ".")


def _misled(memory: Memory, transplant: Transplant) -> str:
    before, after = transplant.same[memory.score].mean(), transplant.other[memory.score].mean()
    if memory.score == SUCCESS:
        return f"success goes from {before:.0%} to {after:.0%}"
    return f"fitness goes from {number(before)} to {number(after)}"


def _echo(attractors: Attractors) -> str:
    if attractors.echo is None:
        ending = f"still differ after {ECHO_STEPS} steps"
    else:
        when = f"after {counted(attractors.echo, 'step')}" if attractors.echo else "at once"
        ending = f"act alike {when}"
    return f"Given the same inputs, copies with different pasts {ending}."


def _rhythms(attractors: Attractors) -> str:
    rhythms = attractors.rhythms
    periods = [rhythm.period for rhythm in rhythms if rhythm.period]
    commonest = listed([str(period) for period in sorted(periods[:3])], last="or")
    verbs = {
        "oscillating": f"oscillates with period {commonest}",
        "steady": "comes to rest",
        "drifting": "drifts slowly",
        "irregular": "moves irregularly",
    }
    shares = {kind: sum(n for one, n in rhythms.items() if one.kind == kind) for kind in verbs}
    kinds = sorted(filter(shares.__getitem__, shares), key=lambda kind: -shares[kind])
    if len(kinds) == 1:
        text = f"In every trial with its inputs held still, it {verbs[kinds[0]]}."
    else:
        parts = [f"{verbs[kind]} ({shares[kind]:.0%})" for kind in kinds]
        text = f"With its inputs held still at a random moment, it {listed(parts, last='or')}."
    if not periods:
        is_calm = not shares["irregular"] and not shares["drifting"]  # a drift may be a slow cycle
        return f"It does not oscillate by itself. {text}" if is_calm else text
    who = listed([f"neuron {number}" for number in attractors.oscillators]) or "the outputs"
    share = attractors.moves_outputs
    reach = "reaches the outputs" if share else "never reaches the outputs"
    reach += f" in {share:.0%} of cases" if 0 < share < 1 else ""
    which = f"The one of period {periods[0]}" if len(periods) > 1 else "The oscillation"
    return f"{text} {which} is in {who}, and {reach}."


def _equilibria(analysis: Analysis) -> str:
    attractors, noun = analysis.attractors, analysis.anatomy.modulation
    if attractors.obstacle:
        return f"Equilibria do not apply, as {attractors.obstacle}; the above is from simulation."
    setting = f"Under {'the inputs given' if attractors.is_chosen else 'its usual inputs'}"
    setting += f", with {noun} frozen" if noun else ""
    if not attractors.equilibria:
        return f"{setting}, no equilibrium was found."
    kinds = Counter(one.kind for one in attractors.equilibria)
    text = f"{setting}, we found {listed([counted(n, kind) for kind, n in kinds.items()])}."
    pairs = zip(attractors.equilibria, attractors.nearest, strict=True)
    stable = sum(share for one, share in pairs if one.stability == "stable")
    if stable and len(attractors.equilibria) > 1:
        text += f" It spends {stable:.0%} of its time nearest to a stable one."
    return text
