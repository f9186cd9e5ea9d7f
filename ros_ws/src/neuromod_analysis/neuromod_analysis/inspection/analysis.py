"""Run all the experiments on one controller."""

import math
from collections import Counter
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass
from typing import Any

import numpy as np

from neuromod_analysis.dynamics.circuit import Circuit
from neuromod_analysis.inspection.anatomy import Anatomy
from neuromod_analysis.inspection.attractors import Attractors, find_attractors
from neuromod_analysis.inspection.bank import Bank
from neuromod_analysis.inspection.gym_bank import GymBank
from neuromod_analysis.inspection.lesions import Damage, Lesion, candidates, judged, run_lesions
from neuromod_analysis.inspection.memory import Memory, find_memory
from neuromod_analysis.inspection.survey import THOROUGH, Effort, Survey, survey
from neuromod_controller.controller import Controller
from neuromod_core.errors import InputError
from neuromod_core.lanes.native import LANES
from neuromod_evolution.experiment import Experiment
from neuromod_evolution.seeds import Purpose, episode_seeds

_LINK_EPISODES = 64  # links are left untested rather than have every lesion get fewer


@dataclass(frozen=True)
class Analysis:
    """What the experiments found. `answers` puts it into words, and `figures` into pictures."""

    circuit: Circuit
    anatomy: Anatomy
    survey: Survey
    cue: str  # the name of what the task has the controller remember, if anything
    memory: Memory | None  # None without a cue, or if the effort did not cover it
    attractors: Attractors
    episodes: int  # of each lesion; 0 if the effort covered none
    damages: list[Damage]
    untested: Counter[str]  # lesions that the effort did not cover, by kind
    fitness: float  # of the intact controller, on those episodes
    success: float

    def damages_of(self, *kinds: str) -> list[Damage]:
        return [damage for damage in self.damages if damage.kind in kinds]

    def as_data(self) -> dict[str, Any]:
        memory, attractors = self.memory, self.attractors
        return {
            "episodes": self.episodes,
            "fitness": self.fitness,
            "success": self.success,
            "lesions": [
                one._asdict() | {"fitness": one.fitness._asdict(), "success": one.success._asdict()}
                for one in self.damages
            ],
            "untested_lesions": self.untested.total(),
            "memory": memory
            and {
                "cue": self.cue,
                "shown_steps": memory.shown,
                "holders": [site.label for site in memory.holders],
                "decisive_steps": list(memory.decisive),
                "lasts_steps": memory.lasts,
            },
            "rhythms": [one._asdict() | {"share": n} for one, n in attractors.rhythms.items()],
            "oscillators": attractors.oscillators,
            "echo_steps": attractors.echo,
            "held_inputs": dict(
                zip(
                    self.circuit.model.interface.input_names,
                    attractors.inputs.tolist(),
                    strict=True,
                )
            ),
            "equilibria": [
                {"kind": one.kind, "growth": one.growth, "period": one.period, "nearest": share}
                | {"state": one.state.tolist()}
                for one, share in zip(attractors.equilibria, attractors.nearest, strict=True)
            ],
        }


def analyze_in(
    experiment: Experiment,
    controller: Controller,
    effort: Effort = THOROUGH,
    *,
    seed: int = 0,
    episodes: int | None = None,
    hold: Mapping[str, float] | None = None,
    workers: int | None = None,
) -> Analysis:
    """Analyse the controller on test episodes of the experiment.

    With `episodes`, every lesion is tried on so many, whatever the effort.
    """
    with open_bank(experiment, controller) as bank:
        seen = survey(bank, effort, seed)
        return analyze_surveyed(bank, seen, effort, seed, episodes, hold, workers)


def open_bank(experiment: Experiment, controller: Controller) -> "closing[Bank]":
    kind = {"planar": Bank, "gymnasium": GymBank}.get(experiment.engine.kind.name)
    if kind is None:
        raise InputError("--set engine: analysis runs on the planar engine; leave it out")
    return closing(kind(experiment, controller))


def analyze_surveyed(
    bank: Bank,
    seen: Survey,
    effort: Effort,
    seed: int = 0,
    episodes: int | None = None,
    hold: Mapping[str, float] | None = None,
    workers: int | None = None,
) -> Analysis:
    """Do the part of `analyze_in` that follows the survey."""
    controller, cue = bank.controller, bank.task.remembered
    anatomy = Anatomy(controller)
    circuit = Circuit(bank.problem.blueprint, controller.genes, controller.size)
    attractors = find_attractors(bank, circuit, seen, effort, hold or {})
    memory = find_memory(bank, anatomy, seen, effort) if cue and circuit.has_memory else None
    every = list(candidates(anatomy, seen))
    lesions, episodes = (every, episodes) if episodes else _affordable(every, seen, effort)
    scores, damages = [math.nan, math.nan], []
    if episodes:
        seeds = episode_seeds(Purpose.TEST, episodes, seed)
        outcomes = run_lesions(bank.experiment, controller, lesions, seeds, workers)
        scores = [float(outcomes[name][0].mean(dtype=float)) for name in ("fitness", "success")]
        damages = judged(lesions, outcomes)
    untested = Counter(lesion.kind for lesion in every[len(lesions) :])
    return Analysis(
        circuit, anatomy, seen, cue, memory, attractors, episodes, damages, untested, *scores
    )


def _affordable(lesions: list[Lesion], seen: Survey, effort: Effort) -> tuple[list[Lesion], int]:
    """Return the first so many lesions, and how many episodes each can have."""
    total = effort.work / seen.work_per_episode
    if total < 3 * LANES or not seen.is_whole:
        return [], 0
    vital = sum(lesion.kind != "link" for lesion in lesions)
    lesions = lesions[: max(int(total / _LINK_EPISODES), min(vital, int(total / LANES) - 1))]
    return lesions, int(
        np.clip(total / (len(lesions) + 1) // LANES * LANES, LANES, effort.episodes)
    )
