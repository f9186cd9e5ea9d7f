"""The compiler gives the bits that NumPy gives, whatever it fuses, unrolls or shares."""

import operator

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from neuromod_core import lanes
from neuromod_core.errors import RuleError
from neuromod_core.lanes import Clock, Part, Table, concatenate, exact, state, trace, when, where
from neuromod_core.lanes.native import LANES, Kernels, Native
from neuromod_core.lanes.plain import Plain

TABLE = Table(np.arange(7, dtype=np.uint8))
OPERATIONS = [
    *(lambda a, b, w, f=f: f(a, b) for f in (operator.add, operator.sub, operator.mul)),
    lambda a, b, w: lanes.maximum(a, b) / (abs(b) + 1),
    lambda a, b, w: where((a < b) & ~(b > 0.5), a, -b),
    lambda a, b, w: lanes.tanh(a) + lanes.floor(b),
    lambda a, b, w: w @ a,
    lambda a, b, w: (w.T * b).min(0),
    lambda a, b, w: a[::-1],
    lambda a, b, w: a * b.max(),
    lambda a, b, w: concatenate([a[1:] * 2, b.sum()]),
    lambda a, b, w: concatenate([a, a])[::2],
    lambda a, b, w: TABLE.lookup(3 * a) + b,
    lambda a, b, w: a,
]
recipes = st.lists(st.tuples(st.sampled_from(OPERATIONS), *[st.integers(1, 5)] * 2), max_size=14)


class Scratch(Part):
    def __init__(self, size):
        self.a, self.b, self.w = state(size), state(size), state(size, size)

    def follow(self, recipe):
        values = [self.a, self.b]
        for operation, *back in recipe:
            values.append(operation(*(values[-n % len(values)] for n in back), self.w))
        self.a, self.b = values[-1], values[-2]
        when(values[-1][0] > 0, lambda: setattr(self, "w", self.w.T * 0.5))


@settings(max_examples=60)
@given(recipes, st.sampled_from([1, 3, 9, 18]))
def test_compiled_programs_give_the_bits_of_numpy(recipe, size):
    part = Scratch(size)
    program, fields = trace(lambda: part.follow(recipe)), list(part.fields.values())
    kernels = Kernels([program], LANES, fields)
    cells = kernels.allocate()
    cells[:] = np.random.default_rng(size).normal(size=cells.shape)
    before = cells.copy()
    kernels.bound(cells, program)()
    for lane, machine in [(0, Plain()), (LANES - 1, Plain()), (9, Native([program]))]:
        for field in fields:
            machine[field] = before[kernels.cells_of([field]), lane].reshape(field.shape)
        machine.run(program)
        for field in fields:
            got = cells[kernels.cells_of([field]), lane]
            np.testing.assert_array_equal(got, machine[field].ravel())


@pytest.mark.parametrize(
    ("name", "truth", "low", "high", "tolerance"),
    [
        ("tanh", np.tanh, -30, 30, 1e-5),
        ("sigmoid", lambda x: 1 / (1 + np.exp(-x)), -30, 30, 1e-5),
        ("sin", np.sin, -10, 10, 1e-6),
        ("cos", np.cos, -10, 10, 1e-6),
        ("log", np.log, 1e-6, 1e3, 1e-5),
        ("exp", np.exp, -20, 0, 1e-6),
    ],
)
def test_functions_are_as_accurate_as_they_say(name, truth, low, high, tolerance):
    x = np.linspace(low, high, 20_001, dtype=np.float32)
    function, wanted = getattr(lanes, name), truth(x.astype(float))
    assert np.abs(function(x).numpy() - wanted).max() < tolerance
    with exact():
        assert np.abs(function(x).numpy() - wanted).max() < 1e-12


def test_atan2_is_right_in_every_quadrant():
    y, x = np.random.default_rng(0).normal(size=(2, 5000)).astype(np.float32)
    assert np.abs(lanes.atan2(y, x).numpy() - np.arctan2(y, x)).max() < 1e-6


def draws(method, stream, seed, step):
    clock, memory = Clock(), Plain()
    memory[clock.seed], memory[clock.step] = seed, step
    return memory.result(trace(lambda: getattr(clock, method)(stream, shape=(20_000,))))


def test_random_numbers_have_their_distributions():
    uniform, normal = draws("uniform", "a", 1, 0), draws("normal", "a", 1, 0)
    assert np.abs(np.histogram(uniform, 10, (-1, 1))[0] - 2000).max() < 170
    assert (normal.mean(), normal.std()) == pytest.approx((0, 1), abs=0.025)


@pytest.mark.parametrize("other", [("b", 1, 0), ("a", 2, 0), ("a", 1, 1)])
def test_another_stream_seed_or_step_gives_unrelated_numbers(other):
    first = draws("uniform", "a", 1, 0)
    np.testing.assert_array_equal(first, draws("uniform", "a", 1, 0))
    assert abs(np.corrcoef(first, draws("uniform", *other))[0, 1]) < 0.03


@pytest.mark.parametrize(
    ("mistake", "remedy"),
    [
        (lambda part: 1 if part.a[0] > 0 else 0, "use where"),
        (lambda part: part.a[part.b[0]], "use choose"),
        (lambda part: part.a.__setitem__(0, 1), "immutable"),
        (lambda part: setattr(part, "c", part.a), "declare it with state"),
        (lambda part: setattr(part, "a", part.w), "has shape"),
    ],
)
def test_a_broken_rule_is_explained(mistake, remedy):
    part = Scratch(3)
    with pytest.raises(RuleError, match=remedy):
        trace(lambda: mistake(part))
