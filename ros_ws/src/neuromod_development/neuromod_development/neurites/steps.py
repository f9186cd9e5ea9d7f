"""The compiled loop of neurite growth, on arrays of records."""

from typing import Any, NamedTuple

import numpy as np

from neuromod_development.arrays import Array
from neuromod_development.neurites.rules import Rules
from neuromod_development.neurites.space import (
    Grid,
    Vector,
    add,
    between,
    cross,
    dot,
    enter,
    gather,
    put,
    scaled,
    unit,
    vector,
)
from sim_world.compiling import compiled

STEPS, BOUTS, WAVES, WAVELENGTH = 32, 8, 32, 6
REACH, TOUCH = 2.0, 0.25  # of a gradient, and of a dendrite's tip for an axon
TIPS, NODES, SYNAPSES = range(3)  # places in `Culture.counts`
_STRENGTH, _SQUARE = 3, 4  # rows of what a tip feels, after those of the direction
_SAMPLES = 256  # of a gradient, between which it is linear
_DISTANCES = np.linspace(0, REACH, _SAMPLES + 1)


def _record(vectors: str = "", floats: str = "", integers: str = "", flags: str = "") -> Any:
    kinds = ((vectors, ("f8", 3)), (floats, "f8"), (integers, "i4"), (flags, "?"))
    return np.dtype([(name, kind) for names, kind in kinds for name in names.split()], align=True)


RULE = _record(floats=" ".join(Rules._fields))
STEM = np.dtype([("type", "i4"), ("phase", "i4"), ("is_axon", "?"), ("heading", "f8", 3)], True)
CELL = _record("at", "rate", "type tips last_link mark")
NODE = _record("at", "length", "parent cell step", "is_axon")
TIP = _record("at heading side", "lure", "cell node branchings age", "is_axon is_live")
SYNAPSE = _record("", "weight score", "pre post axon dendrite")
LINK = _record(integers="cell synapse before")  # a cell's partners, as a chain


class Culture(NamedTuple):
    cells: Array
    rules: Array
    gradients: Array  # [type, distance]
    tips: Array  # after the first phase, the nodes of finished trees come first, as stopped tips
    nodes: Array
    synapses: Array
    links: Array
    counts: Array
    most_tips: int


def reserved(cells: Array, rules: Array, stems: Array, most_tips: int) -> Culture:
    """Reserve for the worst case. Memory that is never touched costs nothing."""
    starts = np.bincount(stems["type"], minlength=len(rules))
    fanned = starts * rules["fan"] ** np.ceil(rules["levels"]).clip(max=STEPS)
    per_cell = np.maximum(
        np.where(rules["split"] > 0, most_tips, fanned).clip(0, most_tips), starts
    )
    tips = np.ceil(per_cell) * np.bincount(cells["type"], minlength=len(rules))
    nodes = int(tips @ (1 + np.ceil(rules["stop"]).clip(max=STEPS)))
    return Culture(
        cells,
        rules,
        (1 - _DISTANCES / REACH) * (1 + _DISTANCES) ** -rules["decay"][:, None],
        np.empty(int(tips.sum()) + nodes * bool(stems["phase"].any()), TIP),
        np.empty(nodes, NODE),
        np.empty(nodes, SYNAPSE),
        np.empty(2 * nodes, LINK),
        np.zeros(3, np.intp),
        most_tips,
    )


@compiled
def run(c: Culture, stems: Array, waves: Array) -> None:
    side = int(np.sqrt(len(c.cells))) + 3
    sources = Grid(np.empty((side, side), np.int32), np.empty(len(c.tips), np.int32), REACH)
    axons = Grid(np.empty((3 * side, 3 * side), np.int32), np.empty(len(c.nodes), np.int32), TOUCH)
    axons.heads.fill(-1)
    found, phases = np.empty(max(len(c.tips), len(c.nodes)), np.int32), 0
    for stem in stems:
        phases = max(phases, stem.phase + 1)
    for phase in range(phases):
        _sprout(c, stems, phase, axons)
        for step in range(STEPS):
            if _stop(c, step):
                _sense(c, sources, found)
                _branch(c, step)
                _move(c, axons, phase * STEPS + step)
                _connect(c, axons, found)
            if len(waves) and step % 4 == 3:
                _fire(c, waves[step // 4])


@compiled
def _sprout(c: Culture, stems: Array, phase: int, axons: Grid) -> None:
    c.counts[TIPS] = 0
    for n in range(c.counts[NODES]):
        node = c.nodes[n]
        _new_tip(c, node.cell, n, node.is_axon, (0.0, 0.0, 1.0), 0).is_live = False
    for number, cell in enumerate(c.cells):
        for stem in stems:
            if stem.type == cell.type and stem.phase == phase:
                n = _new_node(
                    c, axons, vector(cell.at), -1, number, stem.is_axon, phase * STEPS - 1, 0.0
                )
                _new_tip(c, number, n, stem.is_axon, vector(stem.heading), 0)


@compiled
def _new_tip(c: Culture, cell: int, node: int, is_axon: bool, heading: Any, branchings: int) -> Any:
    tip = c.tips[c.counts[TIPS]]
    put(tip.at, vector(c.nodes[node].at))
    put(tip.heading, heading)
    tip.cell, tip.node, tip.is_axon, tip.branchings = cell, node, is_axon, branchings
    tip.age, tip.lure, tip.is_live = 0, 0, True
    c.counts[TIPS] += 1
    c.cells[cell].tips += 1
    return tip


@compiled
def _new_node(
    c: Culture,
    axons: Grid,
    at: Any,
    parent: int,
    cell: int,
    is_axon: bool,
    step: int,
    length: float,
) -> int:
    n = c.counts[NODES]
    node = c.nodes[n]
    put(node.at, at)
    node.parent, node.cell, node.is_axon = parent, cell, is_axon
    node.step, node.length = step, length
    if is_axon:
        enter(axons, n, at)
    c.counts[NODES] += 1
    return n


@compiled
def _stop(c: Culture, step: int) -> bool:
    """Return whether any tip is still growing."""
    any_live = False
    for tip in c.tips[: c.counts[TIPS]]:
        tip.is_live &= step < c.rules[c.cells[tip.cell].type].stop
        any_live |= tip.is_live
    return any_live


@compiled
def _mark_partners(cells: Array, links: Array, cell: int) -> None:
    """Give the mark `cell + 1` to all that are joined to this cell. No other ever has it."""
    link = cells[cell].last_link
    while link >= 0:
        cells[links[link].cell].mark = cell + 1
        link = links[link].before


@compiled
def _sense(c: Culture, sources: Grid, found: Array) -> None:
    """The tips of one column of the grid share a list of sources, with the axons at its start."""
    tips, cells, rules = c.tips[: c.counts[TIPS]], c.cells, c.rules
    sources.heads.fill(-1)
    for j, tip in enumerate(tips):
        enter(sources, j, vector(tip.at))
    near, owners = np.empty((3, len(tips))), np.empty(len(tips), np.int32)
    felt = np.empty((5, len(tips)))
    for head in sources.heads.flat:
        i, count, axons = head, 0, 0
        while i >= 0:
            tip, i = tips[i], sources.before[i]
            kind = cells[tip.cell].type
            rule, gradient, tip.lure = rules[kind], c.gradients[kind], 0
            may_split = rule.split > 0 and tip.age >= 3 and cells[tip.cell].tips < c.most_tips
            if not tip.is_live or rule.attract + rule.repel + rule.split == 0:
                continue
            if count == 0:
                count = gather(sources, vector(tip.at), found)
                for k in range(count):
                    other = tips[found[k]]
                    place = axons if other.is_axon else count - 1 - k + axons
                    near[0, place], near[1, place], near[2, place] = vector(other.at)
                    owners[place], axons = other.cell, axons + other.is_axon
            like, unlike = (0, axons), (axons, count)
            if not tip.is_axon:
                like, unlike = unlike, like
            heading, lures = vector(tip.heading), 0
            if rule.repel:
                for k in range(_feel(vector(tip.at), near, like, gradient, found, felt)):
                    heading = add(heading, scaled(_way(felt, k), -rule.repel * felt[_STRENGTH, k]))
            if rule.attract or may_split:
                _mark_partners(cells, c.links, tip.cell)
                for k in range(_feel(vector(tip.at), near, unlike, gradient, found, felt)):
                    strength = felt[_STRENGTH, k] * (cells[owners[found[k]]].mark != tip.cell + 1)
                    heading = add(heading, scaled(_way(felt, k), rule.attract * strength))
                    found[lures] = k
                    lures += may_split & (rule.split * strength > 0.25)
            if dot(heading, heading) > 0:
                put(tip.heading, unit(heading))
            for k in found[:lures]:  # the strongest attraction from the side
                way, strength = _way(felt, k), felt[_STRENGTH, k]
                if strength > tip.lure and abs(dot(way, vector(tip.heading))) < 0.5:
                    tip.lure = strength
                    put(tip.side, way)


@compiled
def _feel(
    here: Vector, near: Array, span: tuple[int, int], gradient: Array, found: Array, felt: Array
) -> int:
    """Return how many sources are in reach, and fill `found` and `felt` for those.

    The loops are kept apart, so that those with the arithmetic get vector instructions.
    """
    start, end = span
    x, y, z = near[0, start:end], near[1, start:end], near[2, start:end]
    dx, dy, dz, strength, square = felt[0], felt[1], felt[2], felt[_STRENGTH], felt[_SQUARE]
    for k in range(len(x)):
        square[k] = (x[k] - here[0]) ** 2 + (y[k] - here[1]) ** 2 + (z[k] - here[2]) ** 2
    count = 0
    for k in range(len(x)):
        found[np.uintp(count)] = start + k
        count += (square[k] > 1e-18) & (square[k] < REACH**2 - 1e-9)
    for k in range(count):
        j = np.uintp(found[k] - start)
        dx[k], dy[k], dz[k], strength[k] = x[j], y[j], z[j], square[j]
    for k in range(count):
        distance = np.sqrt(strength[k])
        inverse, strength[k] = 1 / distance, distance * (_SAMPLES / REACH)
        dx[k], dy[k], dz[k] = scaled(between(here, (dx[k], dy[k], dz[k])), inverse)
    for k in range(count):
        row = np.uint32(strength[k])
        low, high = gradient[row], gradient[row + np.uint32(1)]
        strength[k] = low + (high - low) * (strength[k] - row)
    return count


@compiled
def _way(felt: Array, k: int) -> Vector:
    return felt[0, k], felt[1, k], felt[2, k]


@compiled
def _branch(c: Culture, step: int) -> None:
    for tip in c.tips[: c.counts[TIPS]]:
        if not tip.is_live:
            continue
        rule, room = c.rules[c.cells[tip.cell].type], c.most_tips - c.cells[tip.cell].tips
        if tip.branchings < rule.levels and step >= rule.first + tip.branchings * rule.gap:
            tip.branchings += 1
            if int(rule.fan) - 1 <= room:
                _fan_out(c, tip, int(rule.fan), np.radians(rule.angle))
        elif tip.lure > 0 and room > 0:
            tip.age = 0
            _new_tip(c, tip.cell, tip.node, tip.is_axon, vector(tip.side), tip.branchings)


@compiled
def _fan_out(c: Culture, tip: Any, fan: int, angle: float) -> None:
    ahead, tip.age = vector(tip.heading), 0
    axis = (1.0, 0.0, 0.0) if abs(ahead[0]) < 0.9 else (0.0, 1.0, 0.0)
    across = unit(add(axis, scaled(ahead, -dot(axis, ahead))))
    for k in range(fan):
        turn = 2 * np.pi * k / fan
        out = add(scaled(across, np.cos(turn)), scaled(cross(ahead, across), np.sin(turn)))
        heading = add(scaled(ahead, np.cos(angle)), scaled(out, np.sin(angle)))
        if k == 0:
            put(tip.heading, heading)
        else:
            _new_tip(c, tip.cell, tip.node, tip.is_axon, heading, tip.branchings)


@compiled
def _move(c: Culture, axons: Grid, step: int) -> None:
    for tip in c.tips[: c.counts[TIPS]]:
        if tip.is_live:
            cell = c.cells[tip.cell]
            stride = c.rules[cell.type].speed * cell.rate
            at = add(vector(tip.at), scaled(vector(tip.heading), stride))
            length = c.nodes[tip.node].length + stride
            tip.node = _new_node(c, axons, at, tip.node, tip.cell, tip.is_axon, step, length)
            tip.age += 1
            put(tip.at, at)


@compiled
def _touched(
    cells: Array, links: Array, nodes: Array, axons: Grid, found: Array, tip: Any
) -> tuple[int, float]:
    """Return the nearest axon node that the tip may join, or -1, and its squared distance."""
    here, best, least = vector(tip.at), -1, TOUCH**2
    count = gather(axons, here, found)
    if count:
        _mark_partners(cells, links, tip.cell)
    for k in range(count):
        node = nodes[found[k]]
        offset = between(here, vector(node.at))
        if (
            dot(offset, offset) < least
            and node.cell != tip.cell
            and cells[node.cell].mark != tip.cell + 1
        ):
            best, least = found[k], dot(offset, offset)
    return best, least


@compiled
def _connect(c: Culture, axons: Grid, found: Array) -> None:
    """Join the nearest pairs first. Only the tips of one cell can be rivals."""
    cells, links, nodes, tips = c.cells, c.links, c.nodes, c.tips[: c.counts[TIPS]]
    waiting, least = np.empty(len(tips), np.int32), np.empty(len(cells))
    count = 0
    for i, tip in enumerate(tips):
        if tip.is_live and not tip.is_axon:
            waiting[count], count = i, count + 1
    winner = np.empty(len(cells), np.int32)
    while count:
        least.fill(np.inf)
        hopeful = 0
        for i in waiting[:count]:
            axon, square = _touched(cells, links, nodes, axons, found, tips[i])
            if axon >= 0:
                waiting[hopeful], hopeful = i, hopeful + 1
                if square < least[tips[i].cell]:
                    least[tips[i].cell], winner[tips[i].cell] = square, i
        count = 0
        for i in waiting[:hopeful]:
            if winner[tips[i].cell] != i:
                waiting[count], count = i, count + 1
                continue
            axon, _ = _touched(cells, links, nodes, axons, found, tips[i])
            if axon >= 0:
                _join(c, tips[i], axon)


@compiled
def _join(c: Culture, tip: Any, axon: int) -> None:
    s, rule = c.counts[SYNAPSES], c.rules[c.cells[tip.cell].type]
    synapse = c.synapses[s]
    synapse.pre, synapse.post = c.nodes[axon].cell, tip.cell
    synapse.axon, synapse.dendrite, synapse.score = axon, tip.node, 0
    synapse.weight = np.exp(-rule.leak * c.nodes[tip.node].length)
    for end, own in enumerate((synapse.pre, synapse.post)):
        link = c.links[2 * s + end]
        link.cell, link.synapse = synapse.pre + synapse.post - own, s
        link.before, c.cells[own].last_link = c.cells[own].last_link, 2 * s + end
    tip.is_live = tip.branchings < rule.levels
    c.counts[SYNAPSES] += 1


@compiled
def _fire(c: Culture, waves: Array) -> None:
    """Pass waves through the cells in order. One without inputs sees them itself."""
    x, inputs = np.zeros((len(c.cells), WAVES)), np.empty(c.counts[SYNAPSES], np.int32)
    for w in range(WAVES):
        east, north = np.cos(2 * np.pi * waves[w, 0]), np.sin(2 * np.pi * waves[w, 0])
        for i, cell in enumerate(c.cells):
            cycles = (cell.at[0] * east + cell.at[1] * north) / WAVELENGTH + waves[w, 1]
            x[i, w] = cycles - np.floor(cycles) < 0.5
    for i, cell in enumerate(c.cells):
        link, count, total, load = cell.last_link, 0, 0.0, 0.0
        while link >= 0:
            if link % 2:  # the postsynaptic end
                inputs[count], count = c.links[link].synapse, count + 1
                total += c.synapses[c.links[link].synapse].weight
            link = c.links[link].before
        for w in range(WAVES if count else 0):
            x[i, w] = 0
            for s in inputs[:count]:
                x[i, w] += c.synapses[s].weight * x[c.synapses[s].pre, w] / total
        for s in inputs[:count]:
            synapse, active, together = c.synapses[s], 0.0, 0.0
            for w in range(WAVES):
                active += x[synapse.pre, w]
                together += x[synapse.pre, w] * x[i, w]
            synapse.score = 0.5 * synapse.score + synapse.weight * together / max(active, 1e-9)
            load += active / WAVES
        cell.rate = min(max(1 - c.rules[cell.type].regulate * load / 5, 0), 1)
