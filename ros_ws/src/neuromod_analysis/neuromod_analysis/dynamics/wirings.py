"""Small worlds and wirings embedded in space, with their measures (Buckley 2008, §13.2)."""

import numpy as np
from scipy.sparse.csgraph import connected_components, shortest_path
from scipy.spatial.distance import cdist

from neuromod_analysis.dynamics.system import Array

CLIQUE = 8


def ring(size: int = 256, degree: int = 10) -> Array:
    """Return the links of a ring in which each node is fed by its `degree` nearest."""
    apart = _round_distances(np.arange(size), size)
    return (apart > 0) & (apart <= degree // 2)


def torus(side: int = 16) -> Array:
    """Return the links of a wrapped square grid in which each node has eight neighbours."""
    row, column = np.divmod(np.arange(side**2), side)
    return np.maximum(_round_distances(row, side), _round_distances(column, side)) == 1


def clique_ring(rng: np.random.Generator, cliques: int = 32, bridges: int = 8) -> Array:
    """Return a ring of cliques of eight, with `bridges` random links between neighbouring ones."""
    group = np.arange(cliques * CLIQUE) // CLIQUE
    links = _within(group)
    for one in range(cliques):
        forward = (group[:, None] == one) & (group == (one + 1) % cliques)
        links.flat[rng.choice(np.flatnonzero(forward | forward.T), bridges, replace=False)] = True
    return links


def hierarchy(rng: np.random.Generator, levels: int = 5, density: float = 0.03) -> Array:
    """Return a clique doubled `levels` times, with cross-links half as likely at each level."""
    group = np.arange(CLIQUE * 2**levels) // CLIQUE
    links, level = _within(group), np.frexp(group[:, None] ^ group)[1]
    odds = (level > 0) * 0.5**level
    wanted = density * len(group) * (len(group) - 1) - links.sum()
    return links | (rng.random(links.shape) < odds * wanted / odds.sum())


def rewired(rng: np.random.Generator, links: Array, probability: float) -> Array:
    """Move each link's source at random with this probability. In-degrees stay as they are."""
    links = links.copy()
    for target, sources in enumerate(links):
        moved = sources & (rng.random(len(links)) < probability)
        sources[moved] = False
        free = np.flatnonzero(~sources & (np.arange(len(links)) != target))
        sources[rng.choice(free, moved.sum(), replace=False)] = True
    return links


def clustering(links: Array) -> float:
    """Return the mean share of possible links that are present among the sources of a node."""
    feeds, degree = links.astype(float), links.sum(1)
    return float(np.mean(((feeds @ feeds) * feeds).sum(1) / np.maximum(degree * (degree - 1), 1)))


def path_length(links: Array) -> float:
    """Return the mean shortest path, over the pairs of nodes that have one."""
    lengths = shortest_path(links, unweighted=True)
    return float(lengths[np.isfinite(lengths) & (lengths > 0)].mean())


def small_world_index(rng: np.random.Generator, links: Array) -> float:
    """Return clustering over path length, each relative to a fully rewired copy."""
    random = rewired(rng, links, 1)
    return clustering(links) / clustering(random) * path_length(random) / path_length(links)


def is_connected(links: Array) -> bool:
    return bool(connected_components(links, directed=False)[0] == 1)


def spatial_weights(places: Array, length_scale: float) -> Array:
    """Return exp(-distance / length_scale), with distances in diagonals of the unit cube."""
    distances = cdist(places, places) / np.sqrt(places.shape[1])
    return np.exp(-distances / length_scale) * (1 - np.eye(len(places)))


def clustered_places(rng: np.random.Generator, spread: float, members: int = 14) -> Array:
    """Return nine Gaussian groups, one after the other, on a 3 x 3 grid in the unit square."""
    middles = (np.indices((3, 3)).reshape(2, -1).T + 0.5) / 3
    return rng.normal(np.repeat(middles, members, axis=0), spread)


def shuffled_rows(rng: np.random.Generator, w: Array, among: Array | None = None) -> Array:
    """Shuffle each node's incoming weights: all of them, or those that the mask `among` marks."""
    w, movable = w.copy(), ~np.eye(len(w), dtype=bool) & (True if among is None else among)
    for row, own in zip(w, movable, strict=True):
        row[own] = rng.permutation(row[own])
    return w


def shuffled_symmetrically(rng: np.random.Generator, w: Array) -> Array:
    upper, pairs = np.zeros_like(w), np.triu_indices(len(w), 1)
    upper[pairs] = rng.permutation(w[pairs])
    return upper + upper.T


def _round_distances(positions: Array, circumference: int) -> Array:
    apart = abs(positions[:, None] - positions)
    return np.minimum(apart, circumference - apart)


def _within(group: Array) -> Array:
    return (group[:, None] == group) & ~np.eye(len(group), dtype=bool)
