"""OpenVINO, which runs networks on the CPU. Import it from here, where its usage reports are turned off."""

import os
import sys
from functools import cache

# OpenVINO reports its own import through this package, and takes a silent stand-in if that cannot be imported.
sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]

import openvino  # noqa: E402

__all__ = ["compile_model", "core", "has_native_bf16", "openvino", "usable_cores"]

PRECISIONS = {"32": "f32", "bf16": "bf16"}


@cache
def core() -> openvino.Core:
    return openvino.Core()


def has_native_bf16() -> bool:
    return bool(core().get_property("CPU", "INFERENCE_PRECISION_HINT") == openvino.Type.bf16)


def usable_cores() -> int:
    """Those that this process may run on, or fewer if OMP_NUM_THREADS says so, as it does for torch."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    wanted = os.environ.get("OMP_NUM_THREADS", "")
    return min(int(wanted) or cores, cores) if wanted.isdecimal() else cores


def compile_model(model: openvino.Model, precision: str, callers: int = 1) -> openvino.CompiledModel:
    """For `precision` 32 or bf16. The cores are shared out among `callers` threads, each with a request of its own."""
    cores = usable_cores()
    settings = {
        "INFERENCE_PRECISION_HINT": PRECISIONS[precision],
        "INFERENCE_NUM_THREADS": cores,
        "NUM_STREAMS": min(callers, cores),
        "ENABLE_HYPER_THREADING": True,
        # Pinned, every process on a machine would take the same cores.
        "ENABLE_CPU_PINNING": False,
    }
    return core().compile_model(model, "CPU", settings)
