import numpy as np
import pytest

from neuromod_core.lanes import Table, jit, state, trace
from neuromod_core.lanes.native import Native
from neuromod_core.lanes.plain import Plain
from sim_world.compiling import compiled


@pytest.fixture
def times(tmp_path, monkeypatch):
    """Multiply 2 by a number in a compiled kernel, as a new process would."""
    monkeypatch.setenv("NEUROMOD_CACHE", str(tmp_path / "cache"))

    def multiply(factor):
        monkeypatch.setattr(jit, "_loaded", {})
        x = state()
        program = trace(lambda: x * factor)
        machine = Native([program])
        machine[x] = 2
        return machine.result(program)

    return multiply


def test_a_cached_kernel_is_not_compiled_again(times, monkeypatch):
    assert times(3) == 6
    monkeypatch.setattr(jit, "_compile", None)
    assert times(3) == 6


def test_changed_code_is_never_served_from_the_cache(times):
    assert [times(3), times(4), times(3)] == [6, 8, 6]


def test_programs_that_differ_in_one_detail_get_kernels_of_their_own(tmp_path, monkeypatch):
    monkeypatch.setenv("NEUROMOD_CACHE", str(tmp_path))
    one, other = (Table(np.arange(9, dtype=kind) * n) for kind, n in [("f4", 2), ("u1", 3)])
    third = Table(np.arange(9, dtype="f4") * 5)
    near = np.float32(1) + np.finfo(np.float32).eps
    x = state(2, 2)
    for function in [
        *(lambda n=n: x * n for n in (1.0, near, [1.0, 2.0], [[1.0], [2.0]])),
        *(lambda axis=axis: x.sum(axis) for axis in (0, 1)),
        *(lambda picks=picks: x[picks] for picks in ([0, 1], [1, 0])),
        *(lambda a=a: one.lookup(x) - a.lookup(x + 1) for a in (one, other, third)),
        lambda: x - x * x,
        lambda: x * x - x,
    ]:
        program = trace(function)
        native, plain = Native([program]), Plain()
        native[x] = plain[x] = [[1, 2], [3, 5]]
        assert native.result(program).tolist() == plain.result(program).tolist()


@pytest.mark.parametrize("damage", [lambda a, b: b"", lambda a, b: a[:-9], lambda a, b: b])
def test_a_damaged_or_swapped_entry_is_compiled_again(times, tmp_path, damage):
    times(3), times(4)
    first, second = (tmp_path / "cache").iterdir()
    a, b = first.read_bytes(), second.read_bytes()
    first.write_bytes(damage(a, b))
    second.write_bytes(damage(b, a))
    assert [times(3), times(4)] == [6, 8]


def test_a_cache_that_cannot_be_written_is_done_without(times, tmp_path):
    (tmp_path / "cache").write_text("a file, not a folder")
    assert times(3) == 6


def _double(x):
    return 2 * x


def test_numba_shares_the_cache_and_so_survives_its_faults(tmp_path, monkeypatch):
    def hits():
        function = compiled(_double)
        assert function(4) == 8
        return sum(function.stats.cache_hits.values())

    monkeypatch.setenv("NEUROMOD_CACHE", str(tmp_path))
    assert [hits(), hits()] == [0, 1]
    (entry,) = tmp_path.iterdir()
    entry.write_bytes(entry.read_bytes()[:-9])
    assert [hits(), hits()] == [0, 1]
    monkeypatch.setenv("NEUROMOD_CACHE", str(entry))  # a file, not a folder
    assert [hits(), hits()] == [0, 0]


def test_old_entries_are_dropped(times, tmp_path, monkeypatch):
    monkeypatch.setattr(jit, "MOST_CACHED_KERNELS", 3)
    assert [times(factor) for factor in range(3, 9)] == list(range(6, 18, 2))
    assert len(list((tmp_path / "cache").iterdir())) <= 3
