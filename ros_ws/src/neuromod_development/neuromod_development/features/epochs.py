"""The compiled loop of feature growth. Inputs are [input, pattern], of +1 and -1."""

from typing import NamedTuple

import numpy as np

from neuromod_development.arrays import Array
from neuromod_development.features.network import MARGIN
from sim_world.compiling import compiled

# A rule is alpha, beta, +1 for GFA or -1 for GFB, and +1 for majority or -1 for minority weights.
AND, OR = np.array([0.0, 1, 1, 1]), np.array([2.0, -1, -1, -1])
_NEGLIGIBLE = -40  # the logarithm of a relative chance


class Nodes(NamedTuple):
    rule: Array  # [node, 4]
    weights: Array  # [node, input]
    wires: Array  # [node, input]: the inputs that it is connected to, the oldest first
    size: Array

    @classmethod
    def above(cls, places: Array, first_weights: Array, inputs: int) -> "Nodes":
        count = len(places)
        weights, wires = np.zeros((count, inputs), np.int8), np.zeros((count, inputs), np.int32)
        weights[np.arange(count), places], wires[:, 0] = first_weights, places
        return cls(np.zeros((count, 4)), weights, wires, np.ones(count, np.intp))


class Course(NamedTuple):
    epochs: int
    target: float
    tolerance: float
    noise: int
    is_grid: bool
    is_lite: bool
    anneals: bool


@compiled
def run(
    nodes: Nodes,
    clean: Array,
    log_chances: Array,
    near: Array,
    groups: Array,
    course: Course,
    seed: int,
) -> int:
    """Grow the nodes in place. Return the epochs until all were stable, or -1."""
    np.random.seed(seed)
    count, x = len(nodes.size), clean.copy()
    on, sums = np.zeros((count, x.shape[1]), np.uint8), np.zeros(x.shape[1], np.int16)
    shares, order = np.zeros(count), np.arange(count)
    for epoch in range(course.epochs):
        if course.noise:
            _corrupt(clean, course.noise, x)
        for node in range(count if course.noise or epoch == 0 else 0):
            shares[node] = _respond(nodes, node, x, sums, on)
        grew: Array = np.zeros(count, np.bool_)
        moved: Array = np.zeros(count, np.bool_)  # by group
        disturbance = 0.1 * 0.99**epoch * course.anneals
        if course.is_lite:
            _shuffle(order, count)
        for turn in range(count):
            node = int(order[turn])
            if nodes.size[node] == 0 or (course.is_lite and moved[groups[node]]):
                continue
            excess = shares[node] - course.target
            if abs(excess) > course.tolerance:
                if excess * nodes.rule[node, 2] > 0:
                    grew[node] = _add(nodes, node, x, log_chances[node])
                else:
                    _drop(nodes, node)
            elif course.is_lite:
                independent = 0.25 * x.shape[1] * _crowd(node, near, nodes.size, on, sums)
                is_stable = abs(_overlap(sums, on[node]) - independent) <= 0.5
                if is_stable and np.random.random() >= disturbance:
                    continue
                _retreat(nodes, node)
            else:
                continue
            moved[groups[node]] = True
            shares[node] = _respond(nodes, node, x, sums, on)
        if not moved.any():
            return epoch
        for node in range(count if course.is_grid else 0):
            if grew[node]:
                grew[node] = _is_crowded(node, np.flatnonzero(near[node] & (nodes.size > 0)), on)
        for node in range(count if course.is_grid else 0):
            if grew[node]:
                _drop(nodes, node)
                shares[node] = _respond(nodes, node, x, sums, on)
    return -1


@compiled
def _respond(nodes: Nodes, node: int, x: Array, sums: Array, on: Array) -> float:
    """Note for which patterns the node is on, and return their share."""
    sums.fill(0)
    for wire in nodes.wires[node, : nodes.size[node]]:
        weight, row = nodes.weights[node, wire], x[wire]
        for p in range(len(sums)):
            sums[p] += weight * row[p]
    least = int(np.ceil(nodes.rule[node, 0] + nodes.rule[node, 1] * nodes.size[node] - MARGIN))
    total, own = 0, on[node]
    for p in range(len(sums)):
        own[p] = sums[p] >= least
        total += own[p]
    return total / len(sums)


@compiled
def _add(nodes: Nodes, node: int, x: Array, log_chances: Array) -> bool:
    """Connect to one more input, if any is left. Chances are relative, since far ones underflow."""
    best, total, chosen = -np.inf, 0.0, -1
    for j in range(len(x)):
        if nodes.weights[node, j] == 0:
            best = max(best, log_chances[j])
    for j in range(len(x)):
        if nodes.weights[node, j] == 0 and log_chances[j] - best > _NEGLIGIBLE:
            chance = np.exp(log_chances[j] - best)
            total += chance
            if np.random.random() * total < chance:
                chosen = j
    if chosen < 0:
        return False
    lead = x[chosen].sum() + np.random.random() - 0.5  # a tie falls either way
    nodes.weights[node, chosen] = 1 if lead * nodes.rule[node, 3] > 0 else -1
    nodes.wires[node, nodes.size[node]] = chosen
    nodes.size[node] += 1
    return True


@compiled
def _drop(nodes: Nodes, node: int) -> None:
    nodes.size[node] -= 1
    nodes.weights[node, nodes.wires[node, nodes.size[node]]] = 0


@compiled
def _retreat(nodes: Nodes, node: int) -> None:
    """Drop the newest connection or, if it is the only one, invert it and the node's type."""
    if nodes.size[node] > 1:
        _drop(nodes, node)
    else:
        nodes.weights[node, nodes.wires[node, 0]] *= -1
        for part in range(4):
            nodes.rule[node, part] = AND[part] + OR[part] - nodes.rule[node, part]


@compiled
def _crowd(node: int, near: Array, size: Array, on: Array, sums: Array) -> int:
    """Count the node's neighbours that are on, per pattern. Return how many it has."""
    sums.fill(0)
    neighbours = 0
    for other in range(len(size)):
        if near[node, other] and size[other]:
            neighbours, row = neighbours + 1, on[other]
            for p in range(len(sums)):
                sums[p] += row[p]
    return neighbours


@compiled
def _overlap(crowd: Array, on: Array) -> int:
    total = 0
    for p in range(len(on)):
        total += crowd[p] * on[p]
    return total


@compiled
def _is_crowded(node: int, neighbours: Array, on: Array) -> bool:
    """Return whether any pattern has the node on with over half of its neighbours, rounded up."""
    for p in range(on.shape[1]):
        crowd = 0
        for other in neighbours:
            crowd += on[other, p]
        if on[node, p] and crowd > (len(neighbours) + 1) // 2:
            return True
    return False


@compiled
def _shuffle(order: Array, count: int) -> None:
    """Make the first so many a random sample."""
    for i in range(count):
        j = i + int(np.random.random() * (len(order) - i))
        order[i], order[j] = order[j], order[i]


@compiled
def _corrupt(clean: Array, count: int, x: Array) -> None:
    order = np.arange(len(x))
    for p in range(x.shape[1]):
        _shuffle(order, count)
        for i in range(len(x)):
            x[order[i], p] = -clean[order[i], p] if i < count else clean[order[i], p]
