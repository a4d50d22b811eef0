"""What this machine has for jobs to share."""

import os

import torch


def visible_gpus() -> list[str]:
    """Each GPU that this process may use, by the name that CUDA_VISIBLE_DEVICES knows it by."""
    count, listed = torch.cuda.device_count(), os.environ.get("CUDA_VISIBLE_DEVICES")
    return [name.strip() for name in listed.split(",")][:count] if listed else [str(index) for index in range(count)]


def cpu_threads() -> int:
    return torch.get_num_threads()
