"""Resolving the `device` and `precision` settings. A machine with no GPU is spared the seconds of importing torch."""

import ctypes
import os

from wakebench.errors import InstallError, SettingsError

MAX_DEVICES = 64


def choose_device(device: str) -> str:
    if device not in ("auto", "cpu", "cuda"):
        raise SettingsError(f"device={device} is unknown. Choose auto, cpu or cuda.")
    if device == "cuda" and not _has_gpu():
        raise InstallError("device=cuda, but torch sees no GPU. Use device=cpu, or run `wakebench doctor device=cuda`.")
    return "cuda" if device != "cpu" and _has_gpu() else "cpu"


def choose_precision(precision: str | int, device: str) -> str:
    """Mixed precision wherever the hardware has it natively; emulated, it is slower than full precision."""
    if precision == "auto":
        import torch

        if device == "cuda":
            return "bf16" if torch.cuda.is_bf16_supported(including_emulation=False) else "16"
        return "bf16" if torch.cpu._is_avx512_bf16_supported() else "32"
    if str(precision) not in ("32", "bf16", "16"):
        raise SettingsError(f"precision={precision} is unknown. Choose auto, 32, bf16 or 16.")
    if str(precision) == "16" and device == "cpu":
        raise SettingsError("precision=16 needs a GPU. On a CPU choose auto, 32 or bf16.")
    return str(precision)


def _has_gpu() -> bool:
    # torch's builds for AMD call their GPUs cuda too, and reach them through /dev/kfd.
    if not os.access("/dev/kfd", os.F_OK):
        try:
            ctypes.CDLL("nvcuda.dll" if os.name == "nt" else "libcuda.so.1")
        except OSError:
            return False
    import torch

    return torch.cuda.is_available()
