"""Learning rules that several models share. Weights are [to, from]."""

from neuromod_core.lanes import Like, Value, as_value, fade


def abcd(rule: Value, rate: Like, pre: Value, post: Value) -> Value:
    """Return rate (A pre post + B pre + C post + D), with one rate or one for each target."""
    a, b, c, d = rule
    return (rate * (a * post + b))[:, None] * pre + (rate * (c * post + d))[:, None]


def spike_trace(trace: Value, spikes: Like, retention: float) -> Value:
    """Return the fading record of a neuron's spikes, one step on."""
    return fade(retention * trace) + as_value(spikes)


def timing(pre: Value, pre_trace: Value, post: Value, post_trace: Value) -> Value:
    """Return the change that spike timing asks for: up if pre fired before post, else down."""
    return post[:, None] * pre_trace - post_trace[:, None] * pre
