"""Where a controller holds its task's cue, and for how long.

State that merely goes with the cue proves nothing, since the robot's pose does too. So state is
transplanted, in mid-episode, from an episode that had another cue. If the robot then acts on the
donor's cue, that state held it. The control is a transplant from an episode with the same cue.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from neuromod_analysis.dynamics.system import Array
from neuromod_analysis.inspection.anatomy import Anatomy, Site
from neuromod_analysis.inspection.bank import Bank, Moment
from neuromod_analysis.inspection.lesions import margin
from neuromod_analysis.inspection.survey import Effort, Survey
from neuromod_core.interface import Signal
from neuromod_core.lanes.native import LANES

ALONE_STEPS = 2000
_TIMES, _MOST_SITES, _FEWEST = 20, 24, 4
_SHOWN = 0.25  # the share of an input's variance that the cue explains while it is on show
_MISLED = 0.25  # the share of episodes that a transplant must spoil
_SUFFICES = 0.85  # of the effect of transplanting everything
FITNESS, SUCCESS = range(2)


class Transplant(NamedTuple):
    """Scores [(fitness, success), episode], with donors of another cue and of the same one."""

    other: Array
    same: Array

    def loss(self, score: int) -> float:
        return float((self.same - self.other)[score].mean())


class Memory(NamedTuple):
    """`decisive` is empty, and all after it too, if no transplant misleads the controller."""

    shown: tuple[int, int] | None  # the first stretch of steps in which inputs reveal the cue
    score: int  # FITNESS or SUCCESS: the one that tells
    by_time: dict[int, Transplant]  # of the whole state
    information: dict[str, Array]  # per site, the share of its variance that the cue explains
    decisive: Sequence[int]  # the times at which the whole state decides
    time: int = 0  # at which sites were tried
    holders: Sequence[Site] = ()  # a set that suffices, from which no site can be left out
    together: Transplant | None = None  # of the holders
    by_site: Sequence[tuple[str, Transplant]] = ()
    lasts: int | None = None  # steps for which it survives under steady inputs; None is all of them


class _Surgeon:
    def __init__(self, bank: Bank, survey: Survey, groups: int, times: list[int]) -> None:
        self.bank = bank
        self.moments: dict[int, list[Moment]] = {time: [] for time in times}
        for seeds in survey.groups[:groups]:
            bank.begin(seeds)
            for time, own in self.moments.items():
                bank.run(time)
                own.append(bank.moment())

    def transplant(self, time: int, sites: Sequence[Site]) -> Transplant:
        cells = np.concatenate([np.zeros(0, int), *(site.cells for site in sites)])

        def scores(same: bool) -> Array:
            return np.hstack([self._scores(moment, cells, same) for moment in self.moments[time]])

        return Transplant(scores(same=False), scores(same=True))

    def _scores(self, moment: Moment, cells: Array, same: bool) -> Array:
        bank = self.bank
        bank.return_to(moment)
        look = bank.look()
        # Each lane's donor is the next one that fits, or else itself.
        others = (np.arange(LANES)[:, None] + np.arange(1, LANES + 1)) % LANES
        fits = ((look.cue[others, 0] == look.cue[:, :1]) == same) & (bank.running[others] > 0)
        fits[:, -1] = True
        look.state[:, cells] = look.state[others[np.arange(LANES), fits.argmax(1)]][:, cells]
        bank.state = look.state
        bank.run()
        return np.nan_to_num(bank.scores)


def find_memory(bank: Bank, anatomy: Anatomy, survey: Survey, effort: Effort) -> Memory | None:
    """Return None if the episodes are too long for the effort."""
    sites, information = anatomy.sites(), survey.cue_information(survey.seen.state)
    told = {site.label: information[:, site.cells].max(1) for site in sites}
    # How many runs of 16 episodes the effort buys. A time takes two of them, and a site four.
    runs = 4 * effort.work / (survey.lengths.max() * bank.work_per_round)
    most_times, most_sites = min(int(runs / 6), _TIMES), min(int(runs / 6), _MOST_SITES)
    if most_times < _FEWEST or not survey.is_whole:
        return None
    groups = np.clip(runs // (2 * most_times + 4 * min(len(sites), most_sites)), 1, effort.groups)
    moments = np.linspace(1, np.median(survey.lengths), most_times, endpoint=False)
    surgeon = _Surgeon(bank, survey, int(groups), np.unique(moments.astype(int)).tolist())
    by_time = {time: surgeon.transplant(time, sites) for time in surgeon.moments}
    score, decisive = SUCCESS, _decisive(by_time, SUCCESS)
    if not decisive and (survey.has_trials or bank.model.interface.drive is None):
        # Among many choices, a wrong memory spoils only the next few, which fitness alone shows.
        score, decisive = FITNESS, _decisive(by_time, FITNESS)
    memory = Memory(_shown(bank, survey), score, by_time, told, decisive)
    if not decisive:
        return memory
    peak = max(by_time[time].loss(score) for time in decisive)
    best = [time for time in decisive if by_time[time].loss(score) >= _SUFFICES * peak]
    time = best[len(best) // 2]
    sample = abs(survey.steps - time).argmin()
    sites = _most_telling(sites, {label: own[sample] for label, own in told.items()}, most_sites)
    return _located(memory, surgeon, time, sites)


def _located(memory: Memory, surgeon: _Surgeon, time: int, sites: list[Site]) -> Memory:
    """Leave out one site after another, the least misleading first, while the rest suffice."""
    score, together = memory.score, memory.by_time[time]
    alone = {site.label: surgeon.transplant(time, [site]) for site in sites}
    ranked = sorted(alone, key=lambda label: alone[label].loss(score))
    holders, enough = sites, _SUFFICES * together.loss(score)
    for label in ranked:
        rest = [site for site in holders if site.label != label]
        if (trial := surgeon.transplant(time, rest)).loss(score) >= enough:
            holders, together = rest, trial
    return memory._replace(
        time=time,
        holders=holders,
        together=together,
        by_site=[(label, alone[label]) for label in reversed(ranked)],
        lasts=_lifetime(surgeon.bank, surgeon.moments[time][0], holders),
    )


def _shown(bank: Bank, survey: Survey) -> tuple[int, int] | None:
    signals = [isinstance(item, Signal) for item in bank.model.interface.inputs]
    on = survey.cue_information(survey.seen.inputs[..., signals]).max(1, initial=0) > _SHOWN
    if not on.any():
        return None
    first = on.argmax()
    last = first + np.append(on[first:], False).argmin() - 1
    return int(survey.steps[first]), int(survey.steps[last])


def _decisive(by_time: dict[int, Transplant], score: int) -> list[int]:
    """Return the times at which a transplant clearly lowers the score."""
    losses = np.array([(own.same - own.other)[score] for own in by_time.values()], float)
    means = losses.mean(1)
    least = _MISLED if score == SUCCESS else means.max() / 4
    is_decisive = (means > margin(losses, len(losses))) & (means >= least)
    return [time for time, own in zip(by_time, is_decisive, strict=True) if own]


def _most_telling(sites: list[Site], information: dict[str, float], most: int) -> list[Site]:
    """Keep the number of sites down, by treating those that go least with the cue as one."""
    if len(sites) <= most:
        return sites
    ranked = sorted(sites, key=lambda site: -information[site.label])
    kept, rest = {site.label for site in ranked[: most - 1]}, ranked[most - 1 :]
    lumped = Site("the rest of the state", np.concatenate([site.cells for site in rest]))
    return [site for site in sites if site.label in kept] + [lumped]


def _lifetime(bank: Bank, moment: Moment, holders: list[Site]) -> int | None:
    """Give all lanes the same steady inputs, and see for how long the cues stay apart."""
    bank.return_to(moment)
    look, cells = bank.look(), np.concatenate([site.cells for site in holders])
    running = bank.running > 0
    usual = np.median(look.inputs[running], axis=0)
    members = (look.cue[:, 0] == np.unique(look.cue[running, 0])[:, None]) & running
    averaging, gaps, stride = members / members.sum(1, keepdims=True), [], 5
    for _ in range(int(1.1 * ALONE_STEPS) // stride):
        gaps.append(np.linalg.norm(np.ptp(averaging @ np.nan_to_num(bank.state[:, cells]), axis=0)))
        bank.think(usual, stride)
    last = int(np.flatnonzero(np.greater_equal(gaps, gaps[0] / 4)).max())
    return None if last * stride >= ALONE_STEPS else (last + 1) * stride
