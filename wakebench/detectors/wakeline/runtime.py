"""Running a wakeline checkpoint on the CPU with OpenVINO, which starts seconds sooner than torch."""

from functools import partial
from pathlib import Path

import numpy as np

from wakebench.detectors.allocator import keep_freed_memory
from wakebench.detectors.openvino_cpu import compile_model, has_native_bf16
from wakebench.detectors.wakeline.detection import detect
from wakebench.detectors.wakeline.stored import StoredNetworks, read_networks
from wakebench.scenes.radiometry import Image
from wakebench.scenes.tiler import Detect, in_cpu_batches

STRIPS_AT_ONCE = 64
"""Each new batch size makes the convolutions plan afresh, so there are few."""


class CompiledNetworks:
    """What `detection` asks of the networks. Any number of threads may call it."""

    def __init__(self, stored: StoredNetworks, precision: str, callers: int = 1) -> None:
        self.knows_apex = stored.knows_apex
        self._compiled = {
            name: compile_model(part.to_openvino(), precision, callers) for name, part in stored.parts.items()
        }

    def line_chances(self, levels: Image) -> Image:
        return self._run("finder", levels)

    def verdicts(self, pictures: Image, traits: Image) -> Image:
        return self._run_in_batches("judge", pictures, traits)

    def rulings(self, pictures: Image, traits: Image) -> Image:
        return self._run_in_batches("referee", pictures, traits)

    def _run_in_batches(self, part: str, pictures: Image, traits: Image) -> Image:
        batches = (np.s_[first : first + STRIPS_AT_ONCE] for first in range(0, len(traits), STRIPS_AT_ONCE))
        return np.concatenate([self._run(part, pictures[batch], traits[batch]) for batch in batches])

    def _run(self, part: str, *inputs: Image) -> Image:
        return self._compiled[part].create_infer_request().infer(inputs, share_inputs=True, share_outputs=True)[0]


def load_wakeline(path: Path, half_precision: bool | None = None, callers: int = 1) -> Detect:
    """The tiler's callback, on the CPU. It computes in bfloat16 by default where the processor has that natively.

    The cores are shared out among `callers`, the threads that will call it at once.
    """
    keep_freed_memory()
    stored = read_networks(path)
    is_half = has_native_bf16() if half_precision is None else half_precision
    networks = CompiledNetworks(stored, "bf16" if is_half else "32", callers)
    return partial(in_cpu_batches, partial(detect, networks, design=stored.design, referee=networks.rulings))
