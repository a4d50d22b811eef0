"""Where the jobs of a sweep run: side by side on this machine, or through a launcher."""

import os
from collections.abc import Sequence
from typing import TypeAlias

from wakebench.detectors.devices import choose_device, choose_precision
from wakebench.errors import InstallError, SettingsError
from wakebench.training import hardware
from wakebench.training.job import Job
from wakebench.workflows.launcher import Launcher
from wakebench.workflows.settings import Settings

MAX_WORKERS = 8
MAX_PARALLEL = 256

Slot: TypeAlias = dict[str, str]
"""The environment that gives a job its share of the machine."""


def resolve_hardware(settings: Settings, launcher: Launcher | None) -> Settings:
    """A job's `device`, `precision` and `workers`, with no `auto` left."""
    device, precision, workers = settings["device"], settings["precision"], settings["workers"]
    if launcher is not None and device in ("auto", "cuda"):
        if device == "cuda" and not launcher.asks_for_gpus:
            raise SettingsError("device=cuda, but the launcher asks for no GPU. Set hydra.launcher.gpus_per_node.")
        device = "cuda" if launcher.asks_for_gpus else "cpu"
    else:
        device = choose_device(device)
    if precision == "auto" and launcher is not None and launcher.cluster == "slurm":
        # Precision is part of a run's identity, so it cannot wait until the node is known.
        precision = "32"
    if workers == "auto":
        workers = min(_cores_for_a_gpu(settings["devices"], launcher) - 1, MAX_WORKERS) if device == "cuda" else 0
    return {"device": device, "precision": choose_precision(precision, device), "workers": workers}


def _cores_for_a_gpu(devices: object, launcher: Launcher | None) -> int:
    if launcher is None:
        return max((os.cpu_count() or 1) // len(hardware.visible_gpus()), 1)
    ranks = max(devices, 1) if isinstance(devices, int) else 1
    return launcher.settings.get("cpus_per_gpu") or max((launcher.settings["cpus_per_task"] or 1) // ranks, 1)


def choose_slots(jobs: Sequence[Job], parallel: object) -> list[Slot]:
    """One slot for each job that runs at once on this machine. No two slots share a GPU."""
    if parallel != "auto" and not (type(parallel) is int and 1 <= parallel <= MAX_PARALLEL):
        raise SettingsError(f"parallel={parallel} cannot be used. Give auto, or a number from 1 to {MAX_PARALLEL}.")
    count = min(parallel, len(jobs)) if isinstance(parallel, int) else None
    slots: list[Slot] = [{}] * (count or 1)
    if each := max(job.devices * (job.device == "cuda") for job in jobs):
        gpus = hardware.visible_gpus()
        if (needed := each * (count or 1)) > len(gpus):
            raise InstallError(f"This needs {needed} GPUs, and torch sees {len(gpus)}. Lower devices or parallel.")
        starts = range(0, len(gpus) - each + 1, each)[: count or len(jobs)]
        slots = [{"CUDA_VISIBLE_DEVICES": ",".join(gpus[start : start + each])} for start in starts]
    if len(slots) == 1:
        return slots
    return [slot | {"OMP_NUM_THREADS": str(max(hardware.cpu_threads() // len(slots), 1))} for slot in slots]
