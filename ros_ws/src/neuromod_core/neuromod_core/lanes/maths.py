"""Functions made of IEEE arithmetic alone. Unlike a maths library's, their bits never vary."""

import math
from collections.abc import Callable, Sequence
from functools import wraps

import numpy as np

from neuromod_core.lanes.operations import Kind
from neuromod_core.lanes.value import (
    FLOATS,
    Like,
    Value,
    as_value,
    count,
    elementwise,
    floor,
    maximum,
    minimum,
    on_floats,
    sqrt,
    truncate,
    where,
)


def _approximates(function: Callable[..., Value]) -> Callable[..., Value]:
    """Stand in for the library function of the same name, except in `exact` traces."""

    @wraps(function)
    def either(*args: Like) -> Value:
        if FLOATS.get() is np.float64:
            return on_floats(function.__name__, *args)
        return function(*(as_value(arg, Kind.FLOAT) for arg in args))

    return either


def _polynomial(x: Value, coefficients: Sequence[float]) -> Value:
    """Horner's rule, highest power first."""
    total = (x if coefficients[0] == 1 else x * coefficients[0]) + coefficients[1]
    for coefficient in coefficients[2:]:
        total = total * x + coefficient
    return total


def clip(x: Like, low: Like, high: Like) -> Value:
    """Limit `x` to [low, high]. NaN becomes `low`."""
    return minimum(maximum(x, low), high)


def sign(x: Value) -> Value:
    return where(x > 0, 1, where(x < 0, -1, 0))


def hypot(x: Value, y: Value) -> Value:
    return sqrt(x * x + y * y)


def wrap(x: Like, period: float = math.tau) -> Value:
    """Bring `x` into [-period/2, period/2): an angle, or an offset on a torus."""
    x = as_value(x)
    return x - floor(x * (1 / period) + 0.5) * period


def fade(x: Value) -> Value:
    """Snap tiny values to zero. Use it on decaying state, which else turns denormal and slow."""
    return where(abs(x) < 1e-15, 0, x)


def one_hot(index: Like, length: int) -> Value:
    """Return a mask with a new last axis that holds at the whole number `index` alone."""
    return as_value(index)[..., None] == np.arange(length)


def choose(index: Value, options: "Value | Sequence[Like]") -> Value:
    """Return `options[index]` for a whole-numbered `index`, clamped to the options."""
    first, *others = options
    chosen = as_value(first)
    for position, option in enumerate(others, 1):
        chosen = where(index >= position, option, chosen)
    return chosen


@_approximates
def tanh(x: Value) -> Value:
    """Lambert's continued fraction, within 1e-5."""
    x = clip(x, -6.29, 6.29)
    square = x * x
    top = _polynomial(square, (1, 990, 135135, 4729725, 34459425))
    return x * top / _polynomial(square, (45, 13860, 945945, 16216200, 34459425))


def sigmoid(x: Like) -> Value:
    """1 / (1 + exp(-x)), within 1e-5."""
    return 0.5 + 0.5 * tanh(0.5 * as_value(x))


@_approximates
def exp(x: Value) -> Value:
    """Within 1e-6 relatively; `x` is clipped to ±80."""
    x = clip(x, -80, 80)
    twos = floor(x * (1 / math.log(2)) + 0.5)
    rest = x - twos * 0.693359375 + twos * (0.693359375 - math.log(2))
    scale = elementwise("float_of_bits", (truncate(twos + 127) << 23,), Kind.FLOAT)
    return _polynomial(rest, [1 / math.factorial(k) for k in range(6, -1, -1)]) * scale


@_approximates
def log(x: Value) -> Value:
    """Within 1e-5; `x` is raised to at least 1e-30."""
    bits = on_floats("bits_of_float", maximum(x, 1e-30), result=Kind.BITS)
    mantissa = elementwise("float_of_bits", (bits & 0x007FFFFF | 0x3F800000,), Kind.FLOAT)
    z = (mantissa - 1) / (mantissa + 1)
    series = z * _polynomial(z * z, [2 / k for k in range(13, 0, -2)])
    return (count(bits >> 23) - 127) * math.log(2) + series


def _near_sine(x: Value) -> Value:
    """The Taylor series, for |x| <= pi/2."""
    terms = [(-1) ** (k // 2) / math.factorial(k) for k in range(11, 0, -2)]
    return x * _polynomial(x * x, terms)


@_approximates
def sin(x: Value) -> Value:
    """Within 1e-6 for |x| < 10."""
    x = wrap(x)
    return _near_sine(maximum(minimum(x, math.pi - x), -math.pi - x))


@_approximates
def cos(x: Value) -> Value:
    """Within 1e-6 for |x| < 10."""
    return _near_sine(math.pi / 2 - abs(wrap(x)))


@_approximates
def atan2(y: Value, x: Value) -> Value:
    """Abramowitz and Stegun's 4.4.49, within 1e-6. The origin has angle 0."""
    ratio = minimum(abs(x), abs(y)) / maximum(maximum(abs(x), abs(y)), 1e-30)
    terms = (0.0028662257, -0.0161657367, 0.0429096138, -0.07528964, 0.1065626393)
    angle = ratio * _polynomial(
        ratio * ratio, (*terms, -0.1420889944, 0.1999355085, -0.3333314528, 1)
    )
    angle = where(abs(y) > abs(x), math.pi / 2 - angle, angle)
    angle = where(x < 0, math.pi - angle, angle)
    return where(y < 0, -angle, angle)
