"""Which models and machines the faster layers serve. Asking imports no MMDetection."""

import platform

from wakebench.detectors.devices import choose_device, choose_precision
from wakebench.errors import SettingsError

KINDS = ("CascadeRCNN", "FasterRCNN", "MaskRCNN", "RetinaNet")
OLDEST_TORCH = "2.14"  # The kernels are private to torch, and were not tried on older releases.


def can_accelerate(kind: object, device: str, precision: str) -> bool:
    """For a detector of this `type`. Only the faster layers have int8, so it is refused where they cannot run."""
    is_served = kind in KINDS and choose_device(device) == "cpu" and _has_kernels(precision)
    if precision == "int8" and not is_served:
        raise SettingsError(
            "precision=int8 is for faster, mask, cascade and retinanet models, with device=cpu on an x86 processor "
            f"and torch {OLDEST_TORCH} or newer. Use precision=auto."
        )
    return is_served and (precision in ("auto", "int8") or choose_precision(precision, "cpu") in ("32", "bf16"))


def _has_kernels(precision: str) -> bool:
    import torch

    is_x86 = platform.machine().lower() in ("x86_64", "amd64")
    if not is_x86 or torch.__version__ < OLDEST_TORCH or not torch.backends.mkldnn.is_available():
        return False
    return precision != "bf16" or torch.ops.mkldnn._is_mkldnn_bf16_supported()
