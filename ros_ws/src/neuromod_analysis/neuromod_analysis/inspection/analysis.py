"""Run all the experiments on one controller."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from neuromod_analysis.dynamics.circuit import Circuit
from neuromod_analysis.inspection.anatomy import Anatomy
from neuromod_analysis.inspection.attractors import Attractors, find_attractors
from neuromod_analysis.inspection.bank import Bank
from neuromod_analysis.inspection.lesions import Damage, candidates, judged, run_lesions
from neuromod_analysis.inspection.memory import Memory, find_memory
from neuromod_analysis.inspection.survey import THOROUGH, Effort, Survey, TooLong, survey
from neuromod_controller.controller import Controller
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
    episodes: int  # of each lesion
    fitness: float  # of the intact controller, on those
    success: float
    damages: list[Damage]
    untested: int  # lesions that the effort did not cover
    memory: Memory | None  # None without a cue, or if the effort did not cover it
    attractors: Attractors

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
            "untested_lesions": self.untested,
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
    """Analyse the controller on test episodes of an experiment whose engine is planar.

    With `episodes`, every lesion is tried on so many, whatever the effort.
    """
    bank, anatomy = Bank(experiment, controller), Anatomy(controller)
    circuit = Circuit(bank.problem.blueprint, controller.genes, controller.size)
    circuit.inputs(hold or {})  # refuses an unknown name before any work
    seen = survey(bank, effort, seed)
    lesions = every = list(candidates(anatomy, seen))
    if episodes is None:
        affordable = effort.work / seen.work_per_episode
        vital = sum(lesion.kind != "link" for lesion in every)
        count = max(int(affordable / _LINK_EPISODES), min(vital, int(affordable / LANES)), 2)
        lesions = every[:count]
        rounds = int(affordable / (len(lesions) + 1) / LANES)
        episodes = int(np.clip(rounds * LANES, LANES, effort.episodes))
    seeds = episode_seeds(Purpose.TEST, episodes, seed)
    outcomes = run_lesions(experiment, controller, lesions, seeds, workers)
    fitness, success = (float(outcomes[k][0].mean(dtype=float)) for k in ("fitness", "success"))
    memory = None
    if bank.task.remembered and circuit.has_memory:
        with suppress(TooLong):
            memory = find_memory(bank, anatomy, seen, effort)
    return Analysis(
        circuit,
        anatomy,
        seen,
        bank.task.remembered,
        episodes,
        fitness,
        success,
        judged(lesions, outcomes),
        len(every) - len(lesions),
        memory,
        find_attractors(bank, circuit, seen, effort, hold or {}),
    )
