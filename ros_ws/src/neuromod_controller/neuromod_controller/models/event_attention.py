"""Dopamine and serotonin that choose between behaviours, and attention that mutes the usual."""

import numpy as np
from pydantic import Field

from neuromod_core.errors import InputError
from neuromod_core.lanes import Value, clip, fade, stack, state, where
from neuromod_core.model import Model, ModelSettings, Portrait

HABITUATION, RECOVERY_STEPS, RETENTION, PERSISTENCE, NOISE = 0.75, 50, 0.9, 0.2, 0.1


class EventSettings(ModelSettings):
    rewarding: int = Field(1, ge=0, le=4096)
    """So many of the first events promise reward, and their behaviours explore; the rest harm."""
    habituates: bool = True
    """If false, frequent events are not muted: a lesion of the acetylcholine units."""


class EventAttention(Model):
    """Action selection by dopamine, serotonin and acetylcholine (Krichmar 2012).

        h_e' = 0.75 h_e if event e occurs, else h_e + (1 - h_e) / 50;    it starts at 1
        DA, HT = leaky sums (retention 0.9) of h_e e over the rewarding, and the harmful, events
        drive_b = h_b e_b ± (DA - HT) + 0.2 [b is active] + U(0, 0.1),    + if b explores

    An event is an input above 0.5, and behaviour b answers event b. The largest drive wins, and its
    output is 1 and the others' -1. An event counts with the h from before it. Nothing evolves. The
    mechanism is as Lo (2012, §3.2.7) reviews it; the equations are our choice.
    """

    name = "event-attention"
    settings: EventSettings
    modulatory_state = ("attention", "levels")

    def declare(self) -> None:
        if len(self.inputs) < len(self.outputs) or self.settings.mirrored:
            raise InputError(
                "controller: event-attention needs an input for each output, and cannot be mirrored"
            )
        self.attention, self.levels = state(self.inputs), state(2)  # dopamine, then serotonin
        self.active = state(self.outputs)

    def reset(self) -> None:
        self.attention += 1

    def step(self, x: Value) -> Value:
        occurs, count = x > 0.5, len(self.outputs)
        noticed, is_rewarding = self.attention * occurs, np.arange(len(x)) < self.settings.rewarding
        self.levels = fade(RETENTION * self.levels) + stack([is_rewarding, ~is_rewarding]) @ noticed
        if self.settings.habituates:
            recovered = self.attention + (1 - self.attention) * (1 / RECOVERY_STEPS)
            self.attention = where(occurs, fade(HABITUATION * self.attention), recovered)
        dopamine, serotonin = self.levels
        mood = np.where(is_rewarding[:count], 1, -1) * (dopamine - serotonin)
        drives = noticed[:count] + mood + PERSISTENCE * self.active
        drives += self.clock.uniform("whim", 0, NOISE, (count,))
        self.active = drives == drives.max()
        return 2 * self.active - 1

    def portrait(self) -> Portrait:
        sensing = np.eye(len(self.outputs), len(self.inputs)) * self.attention
        return Portrait(self.active, modulators=clip(self.levels, 0, 1), input_weights=sensing)
