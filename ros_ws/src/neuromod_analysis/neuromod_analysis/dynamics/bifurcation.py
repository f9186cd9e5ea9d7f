"""Follow an equilibrium as one parameter changes, and say what a modulator does to it."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from numpy.typing import ArrayLike

from neuromod_analysis.dynamics.stability import Equilibrium, equilibria
from neuromod_analysis.dynamics.system import System

Family = Callable[[float], System]  # the system at each value of the parameter
_BISECTIONS = 30
_PRIMED = 0.25  # of the resting decay rate


class Bifurcation(NamedTuple):
    """`kind` is hopf (it starts to ring), flip (a map alternates) or fold (or another real one)."""

    parameter: float
    kind: str
    period: float | None


class Sweep(NamedTuple):
    """The branch ends early if the equilibrium vanishes in a fold."""

    parameters: list[float]
    branch: list[Equilibrium]
    bifurcations: list[Bifurcation]


def sweep(family: Family, parameters: Iterable[float], start: ArrayLike | None = None) -> Sweep:
    """Follow the equilibrium reached from `start`, or else the most stable one found.

    Two changes of stability between neighbouring parameters cancel, so space them closely.
    """
    first, *others = map(float, parameters)
    found = equilibria(family(first), start)[:1]
    result = Sweep([first] * len(found), found, [])
    for parameter in others if found else ():
        before = result.branch[-1]
        after = _continued(family, parameter, before)
        if after is None or _differ(before, after):
            edge, reached = _bisected(family, result.parameters[-1], parameter, before)
            if abs(reached.growth) < 1e-2 or after is None:
                result.bifurcations.append(_named(edge, reached))
            if after is None:
                break
        result.parameters.append(parameter)
        result.branch.append(after)
    return result


def modulator_role(family: Family, resting: float, modulated: float, steps: int = 50) -> str:
    """Return what moving the parameter does, in the terms of Buckley (2008, §6.3).

    reconfiguration: it crosses a bifurcation. priming: it comes near one, which we take to mean
    that the leading rate falls under a quarter of its resting size. tuning: neither.
    """
    along = sweep(family, (resting + (modulated - resting) * k / steps for k in range(steps + 1)))
    if not along.branch:
        raise ValueError("no equilibrium was found at rest")
    if along.bifurcations:
        return "reconfiguration"
    is_near = abs(along.branch[-1].growth) < _PRIMED * abs(along.branch[0].growth)
    return "priming" if is_near else "tuning"


def _continued(family: Family, parameter: float, before: Equilibrium) -> Equilibrium | None:
    """Return the same branch at another parameter. Past a fold, Newton may land far away."""
    found = equilibria(family(parameter), before.state)
    reach = 0.25 * abs(before.state).max(initial=1)
    return found[0] if found and abs(found[0].state - before.state).max() < reach else None


def _differ(one: Equilibrium, other: Equilibrium) -> bool:
    return (one.growth > 0) != (other.growth > 0)


def _bisected(
    family: Family, near: float, far: float, reached: Equilibrium
) -> tuple[float, Equilibrium]:
    """Return the last parameter at which the branch goes on unchanged, and its equilibrium."""
    for _ in range(_BISECTIONS):
        middle = (near + far) / 2
        there = _continued(family, middle, reached)
        if there is None or _differ(reached, there):
            far = middle
        else:
            near, reached = middle, there
    return near, reached


def _named(parameter: float, at: Equilibrium) -> Bifurcation:
    if at.period is None:
        return Bifurcation(parameter, "fold", None)
    alternates = not at.continuous and abs(at.period - 2) < 1e-6
    return Bifurcation(parameter, "flip" if alternates else "hopf", at.period)
