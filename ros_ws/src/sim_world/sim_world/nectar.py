"""What the bee tasks share: two colours of flower, whose nectar changes during life."""

from typing import ClassVar, Literal, NamedTuple

from pydantic import Field

from neuromod_core.lanes import Value, as_value, choose, floor, maximum, state, when, where
from neuromod_core.model import Model
from sim_world.task import Task, TaskSettings

TASTING_STEPS = 3  # for which a landing's colour and nectar are shown together
BLOCK, JITTER = 50, 15  # visits between changes


class Scenario(NamedTuple):
    """How much nectar each colour holds, and how often it holds any."""

    better: float
    better_chance: float
    worse: float
    worse_chance: float


SCENARIOS: dict[int | str, Scenario] = {
    1: Scenario(0.8, 1, 0.3, 1),
    2: Scenario(0.7, 1, 1.0, 0.2),
    3: Scenario(1.6, 0.75, 0.8, 0.75),
    4: Scenario(0.8, 0.75, 0.8, 0.25),
    "risk": Scenario(0.5, 1, 1.0, 0.5),
}


class NectarSettings(TaskSettings):
    scenario: Literal[1, 2, 3, 4, "risk"] | None = None
    """Keep to one scenario for a whole life. 4 and risk are for testing; null is the usual life."""
    visits: int | None = Field(None, ge=1, le=10_000)
    """End life after this many flowers; null is the usual life."""


class NectarTask(Task):
    """A life of visits to flowers. Every 50 ± 15 visits the colours swap or the scenario changes.

    A subclass calls `visit` when the bee reaches a flower, and `taste` at every step.
    """

    settings: NectarSettings
    remembered = "better"
    usual_scenarios: ClassVar[tuple[int, ...]] = (1, 2, 3)  # each lasts two blocks
    jitter: ClassVar[int] = JITTER

    def declare(self) -> None:
        self.lifetime = self.settings.visits or 2 * BLOCK * len(self.usual_scenarios)
        self.better = state()  # 0: blue, 1: yellow
        self.block, self.change_at, self.visits = state(), state(), state()
        self.tasting, self.tasted, self.nectar = state(), state(2), state()  # of the latest visit
        self.total, self.better_visits, self.misses = state(), state(), state()

    def reset(self) -> None:
        self.better = self.clock.balanced(2)
        self._schedule_change()

    def _schedule_change(self) -> None:
        near = BLOCK * (self.block + 1)
        jitter = floor(self.clock.uniform("change", -self.jitter, self.jitter + 1))
        self.change_at = where(near < self.lifetime, near + jitter, -1)

    def _change(self) -> None:
        either = self.clock.uniform("better colour") > 0
        self.better = where(self.block % 2 == 0, 1 - self.better, either)
        self.block += 1
        self._schedule_change()

    def visit(self, colour: Value) -> None:
        """Pay for a flower, given as 0 or 1 for blue and for yellow. Neither is a miss."""
        fixed = self.settings.scenario
        scenarios = [SCENARIOS[key] for key in ((fixed,) if fixed else self.usual_scenarios)]
        figures = choose(floor(self.block / 2), [list(scenario) for scenario in scenarios])
        is_better, is_flower = choose(self.better, colour) > 0, colour.any()
        amount, chance = where(is_better, figures[:2], figures[2:])
        self.nectar = where(is_flower & (self.clock.uniform("nectar", 0, 1) < chance), amount, 0)
        self.tasting, self.tasted = as_value(TASTING_STEPS), colour
        self.total += self.nectar
        self.better_visits += is_better
        self.misses += ~is_flower
        self.visits += 1
        when(self.visits == self.change_at, self._change)

    def taste(self) -> Value:
        """Count down the steps on a flower. Return a mask: this was the last of them."""
        is_last = self.tasting == 1
        self.tasting = maximum(self.tasting - 1, 0)
        return is_last

    @property
    def is_tasting(self) -> Value:
        return self.tasting > 0

    def outcomes(self) -> dict[str, Value]:
        return {
            "fitness": self.total,
            "success": 3 * self.better_visits >= 2 * self.lifetime,
            "visits": self.visits,
            "better": self.better_visits / maximum(self.visits, 1),
            "misses": self.misses,
        }


class NectarPolicy(Model):
    """A scripted bee. It keeps a running mean of each colour's nectar, and prefers the richer.

    Its memory of the other colour drifts up, so that it tries that one again now and then.
    """

    rate: ClassVar[float] = 0.3
    drift: ClassVar[float] = 0.015  # per visit

    def declare(self) -> None:
        self.expected, self.was_tasting = state(2), state()

    def prefers_yellow(self, x: Value, colour: Value) -> Value:
        landed, nectar = self.named_inputs(x, "landed", "reward")
        change = where(colour > 0.5, self.rate * (nectar - self.expected), self.drift)
        self.expected += where(landed > self.was_tasting, change, 0)
        self.was_tasting = landed
        return self.expected[1] > self.expected[0]
