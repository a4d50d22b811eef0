"""OpenVINO, which runs networks on the CPU. Import it from here, where its usage reports are turned off."""

import sys
from functools import cache

from wakebench.scenes.threads import usable_cores

# OpenVINO reports its own import through this package, and takes a silent stand-in if that cannot be imported.
sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]

import openvino  # noqa: E402

__all__ = ["compile_model", "core", "has_native_bf16", "openvino"]

PRECISIONS = {"32": "f32", "bf16": "bf16"}


@cache
def core() -> openvino.Core:
    return openvino.Core()


def has_native_bf16() -> bool:
    return bool(core().get_property("CPU", "INFERENCE_PRECISION_HINT") == openvino.Type.bf16)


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
