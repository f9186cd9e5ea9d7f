"""Modulatory neurons that are never told how well they do."""

from neuromod_controller.models.modulatory import Modulatory


class RewardFreeModulatory(Modulatory):
    """The neurons of `modulatory`, with no link from any `reward` input (after Arnold 2011).

    They can learn only from what their actions do to their other inputs, as in the unscored phase
    of `shuffled-actions`. The idea is as Lo (2012, §3.2.4) reviews it.
    """

    name = "modulatory-reward-free"
    unseen = ("reward",)
