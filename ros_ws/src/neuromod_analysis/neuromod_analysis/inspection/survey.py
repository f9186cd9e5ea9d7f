"""Watch a controller through some episodes. The other experiments start from what is seen."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from neuromod_analysis.dynamics.system import Array
from neuromod_analysis.inspection.bank import Bank, Look
from neuromod_core.chain import Event
from neuromod_core.lanes.native import LANES
from neuromod_evolution.seeds import Purpose, Seeds, episode_seeds

MOST_SAMPLES, MOST_NUMBERS = 300, 4_000_000
_FEWEST_STEPS, _FIRST_TRIAL_STEPS = 200, 1000
VARIES = 1e-4  # the least range that counts as a change


class Effort(NamedTuple):
    """How much an analysis may do. Work is counted, not timed, so that results repeat."""

    work: (
        float  # elementary operations for each kind of experiment; a core does some 10^10 a second
    )
    episodes: int  # that each lesion gets, at most: a multiple of 16
    groups: int  # of 16 episodes, for the experiments on memory and attractors
    starts: int  # of the search for equilibria


QUICK, THOROUGH = Effort(5e9, 128, 2, 24), Effort(4e10, 512, 4, 200)


@dataclass(frozen=True)
class Survey:
    """Evenly spaced samples of episodes."""

    seeds: Seeds
    steps: Array  # [sample]: how many had been made
    running: Array  # [sample, episode]
    seen: Look  # [sample, episode, element]
    lengths: Array  # [episode], in steps, to within a sample
    is_whole: bool  # false if the effort did not last to the ends of the episodes
    has_trials: bool
    work_per_episode: float

    @property
    def groups(self) -> list[Seeds]:
        return list(self.seeds.reshape(-1, LANES))

    @cached_property
    def lived(self) -> Look:
        """Return all the samples as [moment, element]."""
        return Look(*(np.nan_to_num(part[self.running]) for part in self.seen))

    def cue_information(self, series: Array) -> Array:
        """Return the share of each element's variance that the cue explains, [sample, element]."""
        cues = np.unique(self.lived.cue[:, 0])
        member = (self.seen.cue == cues) & self.running[..., None]  # [sample, episode, cue]
        series = np.where(self.running[..., None], np.nan_to_num(series), 0).astype(float)
        counts, sums = member.sum(1)[..., None], member.swapaxes(1, 2) @ series
        common = sums.sum(1) ** 2 / np.maximum(counts.sum(1), 1)
        between = (sums**2 / np.maximum(counts, 1)).sum(1) - common
        total = (series**2).sum(1) - common
        is_known = (total > VARIES**2 * counts.sum(1)) & (counts.sum(1) > len(self.seeds) / 2)
        return np.where(is_known, between / np.maximum(total, 1e-30), 0)


def varies(series: Array) -> Array:
    return np.ptp(series, axis=0) > VARIES


def survey(bank: Bank, effort: Effort, seed: int = 0, purpose: Purpose = Purpose.TEST) -> Survey:
    """Watch up to 64 test episodes, or the beginnings of 16 if they are very long."""
    seeds = episode_seeds(purpose, min(4 * LANES, effort.episodes), seed)
    most_steps = max(effort.work / bank.work_per_round / 2, _FEWEST_STEPS)
    bank.begin(seeds[:LANES])
    has_trials = False
    while bank.step < min(_FIRST_TRIAL_STEPS, most_steps) and bank.running.any() and not has_trials:
        bank.run(bank.step + 1)
        has_trials = int(Event.NEW_TRIAL) in bank.events
    bank.run(most_steps)
    is_whole, length = not bank.running.any(), bank.step
    groups = seeds.reshape(-1, LANES)[: max(int(most_steps / length), 1)]
    numbers = groups.size * sum(part.shape[1] for part in bank.look())
    samples = min(MOST_SAMPLES, max(MOST_NUMBERS // numbers, 4))
    stride = math.ceil(length / samples) | 1  # an even one would miss every other beat
    watched = [_watched(bank, own, stride, samples * (1 + is_whole)) for own in groups]
    count = max(len(looks) for looks, _ in watched)

    def joined(series: list[list[Array]]) -> Array:
        return np.concatenate([own + [0 * own[-1]] * (count - len(own)) for own in series], axis=1)

    running = joined([masks for _, masks in watched]) > 0
    parts = range(len(Look._fields))
    seen = Look(*(joined([[look[k] for look in looks] for looks, _ in watched]) for k in parts))
    steps = 1 + stride * np.arange(count)
    lengths = steps[running.sum(0) - 1]
    # A damaged or scripted controller may well take the longest time that any episode took.
    work = bank.work_per_step * float(lengths.mean() + lengths.max()) / 2
    return Survey(groups.ravel(), steps, running, seen, lengths, is_whole, has_trials, work)


def _watched(bank: Bank, seeds: Seeds, stride: int, most: int) -> tuple[list[Look], list[Array]]:
    looks: list[Look] = []
    masks: list[Array] = []
    bank.begin(seeds)
    while bank.running.any() and len(looks) < most:
        masks.append(bank.running.copy())
        bank.run(bank.step + 1)
        looks.append(bank.look())
        bank.run(bank.step + stride - 1)
    return looks, masks
