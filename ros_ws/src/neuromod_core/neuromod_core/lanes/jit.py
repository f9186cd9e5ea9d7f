"""Compile LLVM text to machine code, through a disk cache.

A cache entry is named by the digest of all that it was compiled from, with the compiler and the
processor, so it cannot be stale. It carries a checksum, so damage only costs a compilation.
"""

import ctypes
import os
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

import llvmlite
import llvmlite.binding as llvm
from platformdirs import user_cache_path

from neuromod_core.files import write_atomically

MOST_CACHED_KERNELS = 4000  # of about 10 kB each
_CHECKSUM_BYTES = 32


class Kernel(NamedTuple):
    address: int  # valid until the process ends
    scratch_cells: int
    engine: llvm.ExecutionEngine


_lock = threading.Lock()
_loaded: dict[str, Kernel] = {}


def cache_folder() -> Path:
    return Path(os.environ.get("NEUROMOD_CACHE") or user_cache_path("neuromod"))


@cache
def _host() -> tuple[str, str]:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    return llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()


def _processor() -> tuple[str, str]:
    """NEUROMOD_CPU, such as `haswell`, stands in for an older processor."""
    host, name = _host(), os.environ.get("NEUROMOD_CPU")
    return (name, "") if name else host


def register_width() -> int:
    """Return how many float32 numbers the processor takes at once. Narrower ones split 8 up."""
    return 16 if "+avx512f" in _processor()[1] else 8


def _target() -> llvm.TargetMachine:
    cpu, features = _processor()
    target = llvm.Target.from_default_triple()
    return target.create_target_machine(
        cpu, features, opt=2, reloc="pic", codemodel="small", jit=True
    )


def _compile(text: str) -> bytes:
    target, module = _target(), llvm.parse_assembly(text)
    module.triple, module.data_layout = target.triple, str(target.target_data)
    module.verify()
    tuning = llvm.create_pipeline_tuning_options(speed_level=2)
    tuning.loop_unrolling = tuning.loop_vectorization = tuning.slp_vectorization = False
    builder = llvm.create_pass_builder(target, tuning)
    builder.getModulePassManager().run(module, builder)
    return bytes(target.emit_object(module))


def digest_of(*recipe: object) -> str:
    return sha256(repr(recipe).encode()).hexdigest()[:32]


def recall(digest: str) -> bytes | None:
    """Return the code that the cache holds under this name, if it is whole."""
    with suppress(OSError):
        entry = (cache_folder() / f"{digest}.kernel").read_bytes()
        checksum, code = entry[:_CHECKSUM_BYTES], entry[_CHECKSUM_BYTES:]
        if checksum == sha256(digest.encode() + code).digest():
            return code
    return None


def remember(digest: str, code: bytes) -> bytes:
    path = cache_folder() / f"{digest}.kernel"
    with suppress(OSError):  # without a cache, every process compiles for itself
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, sha256(digest.encode() + code).digest() + code, durable=False)
        entries = [own for own in os.scandir(path.parent) if own.name.endswith(".kernel")]
        if len(entries) > MOST_CACHED_KERNELS:
            for oldest in sorted(entries, key=os.path.getmtime)[: len(entries) // 2]:
                os.unlink(oldest)
    return code


def load_kernel(recipe: object, text: Callable[[], str]) -> Kernel:
    """Return the compiled text, which is asked for only if nothing of this recipe is cached."""
    with _lock:
        digest = digest_of(recipe, llvmlite.__version__, llvm.get_process_triple(), _processor())
        if digest not in _loaded:
            code = recall(digest) or remember(digest, _compile(text()))
            engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), _target())
            engine.add_object_file(llvm.ObjectFileRef.from_data(code))
            engine.finalize_object()
            cells = ctypes.c_int64.from_address(engine.get_global_value_address("scratch_cells"))
            _loaded[digest] = Kernel(engine.get_function_address("kernel"), cells.value, engine)
        return _loaded[digest]
