"""The processes that train one job together, one for each device. A job on one device is its own first rank."""

import warnings
from collections.abc import Callable
from datetime import timedelta
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import torch
from lightning.pytorch.strategies import DDPStrategy
from torch import distributed

# The others wait while the first rank scores a large set. Whoever started the ranks ends them all if one dies.
PATIENCE = timedelta(days=1)
Value = TypeVar("Value")


class Seat(NamedTuple):
    rank: int
    meeting: Path
    """A file, since jobs on one machine could pick the same free port."""


def join_ranks(seat: Seat, count: int, device: str) -> None:
    rank, meeting = seat
    if device == "cuda":
        torch.cuda.set_device(rank)
    backend = "cpu:gloo,cuda:nccl" if device == "cuda" else "gloo"
    store = distributed.FileStore(str(meeting), count)
    store.set_timeout(PATIENCE)
    distributed.init_process_group(backend, store=store, rank=rank, world_size=count, timeout=PATIENCE)


def leave_ranks() -> None:
    """What follows is the work of one process."""
    if distributed.is_initialized():
        gathered(None)
        distributed.destroy_process_group()


def strategy_options(count: int) -> dict[str, Any]:
    """Keyword arguments for a Trainer whose loaders deal out the work themselves."""
    if count == 1:
        return {}
    warnings.filterwarnings("ignore", message="Grad strides do not match")
    # A batch may give a mask head, or wakeline's judge, nothing to learn from.
    return {"strategy": DDPStrategy(find_unused_parameters=True), "use_distributed_sampler": False}


def is_first_rank() -> bool:
    return not distributed.is_initialized() or distributed.get_rank() == 0


def gathered(value: Value) -> list[Value]:
    """The value of each rank, in order. All ranks must call this."""
    if not distributed.is_initialized():
        return [value]
    values = [value] * distributed.get_world_size()
    distributed.all_gather_object(values, value)
    return values


def from_first_rank(work: Callable[[], Value]) -> Value:
    """Only the first rank does the work, and all get its result."""
    result: Any = work() if is_first_rank() else None
    return gathered(result)[0]
