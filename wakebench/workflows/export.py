"""Writing a model for other runtimes."""

from pathlib import Path

from wakebench.detectors.baseline import resolve_checkpoint
from wakebench.detectors.bundled import BUNDLED_CHECKPOINT
from wakebench.detectors.card import read_card
from wakebench.detectors.wakeline.onnx_export import write_onnx
from wakebench.detectors.wakeline.stored import read_networks
from wakebench.errors import InputError


def export(checkpoint: str | Path = BUNDLED_CHECKPOINT, out: str | Path = "outputs/export") -> dict[str, Path]:
    """Write a wakeline checkpoint as ONNX under `out`, and return the paths of its networks by name."""
    path = resolve_checkpoint(checkpoint)
    card = read_card(path)
    if card.detector.get("type") != "Wakeline":
        raise InputError(
            f"{checkpoint}: this model is {card.name}, and only wakeline is exported. "
            "Run it with `wakebench predict`, or train model=wakeline on the same data."
        )
    return write_onnx(read_networks(path), card, Path(out))
