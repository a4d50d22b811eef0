"""Starting and watching the processes of jobs, so that one that dies takes no other with it."""

import json
import os
import signal
import subprocess
import sys
import time
from collections import deque
from collections.abc import Generator, Mapping, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, TypeAlias, TypeVar

from filelock import FileLock, Timeout

from wakebench.evaluation.records import CONFIG_FILE, ERROR_FILE, LOG_FILE, RESUME_FILE, RunRecord, read_record
from wakebench.files import write_text
from wakebench.training.job import Job
from wakebench.workflows.launcher import own_package_first

RANK_COMMAND = (sys.executable, "-P", "-m", "wakebench.workflows.rank")
FAILURE_FILE = "failure.json"
# Ranks share a machine, and trust whatever reaches their sockets.
LOOPBACK_ONLY = dict.fromkeys(("GLOO_SOCKET_IFNAME", "NCCL_SOCKET_IFNAME"), "lo0" if sys.platform == "darwin" else "lo")
# DDP advises against searching for unused parameters, which users cannot choose.
NO_ADVICE = {"TORCH_CPP_LOG_LEVEL": "ERROR"}
POLL_SECONDS = 0.05
GRACE_SECONDS = 10

Result = TypeVar("Result")
Waiting: TypeAlias = Generator[None, None, Result]
"""Work that yields whenever it has to wait, so that one thread attends to all slots and Ctrl-C ends them all."""


def run_in_slots(
    jobs: Sequence[Job], out: Path, slots: Sequence[Mapping[str, str]]
) -> Generator[RunRecord, None, None]:
    """Give each job the next free slot, which is an environment, and yield the records as the jobs end."""
    queue, free = deque(enumerate(jobs, start=1)), deque(slots)
    running: dict[Waiting[RunRecord], Mapping[str, str]] = {}
    with ExitStack() as stack:
        while queue or running:
            while queue and free:
                (number, job), slot = queue.popleft(), free.popleft()
                print(f"[{number}/{len(jobs)}] {job.folder_name}, starting from {job.start.label}", file=sys.stderr)
                work = _finish(job, out / job.folder_name, slot, is_alone=len(slots) == 1)
                running[stack.enter_context(closing(work))] = slot
            for work in list(running):
                try:
                    next(work)
                except StopIteration as end:
                    free.append(running.pop(work))
                    yield end.value
            time.sleep(POLL_SECONDS if running else 0)


def run_alone(job: Job, out: Path) -> RunRecord:
    """What a launcher's node does."""
    [record] = run_in_slots([job], out, [{}])
    return record


def finished_record(folder: Path) -> RunRecord | None:
    return record if (record := read_record(folder)) and record.status == "finished" else None


def record_failure(job: Job, folder: Path, cause: str) -> RunRecord:
    """For a job whose node could not say so itself. One that another command is running, or has finished, is spared."""
    folder.mkdir(parents=True, exist_ok=True)
    failed = replace(_unfinished(job, folder), status="failed", error=cause)
    with suppress(Timeout), FileLock(folder / ".lock", blocking=False):
        if record := finished_record(folder):
            return record
        job.save(folder / CONFIG_FILE)
        failed.save()
    return failed


def _unfinished(job: Job, folder: Path) -> RunRecord:
    row = job.row.model_dump() | {"selected_on": job.schedule.select_on, "recipe": job.recipe}
    return RunRecord(folder, "unfinished", row, job.seed, job.start.label, job.data_summary.model_dump())


def _finish(job: Job, folder: Path, slot: Mapping[str, str], is_alone: bool) -> Waiting[RunRecord]:
    folder.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        # Two commands that share a job take turns, and the second finds it finished.
        while True:
            with suppress(Timeout):
                stack.enter_context(FileLock(folder / ".lock", blocking=False))
                break
            yield
        if record := finished_record(folder):
            print("  already finished", file=sys.stderr)
            return record
        for leftover in (*folder.glob(".partial-*"), folder / ERROR_FILE):
            leftover.unlink(missing_ok=True)
        job.save(folder / CONFIG_FILE)
        _unfinished(job, folder).save()
        meeting = Path(stack.enter_context(TemporaryDirectory(prefix="wakebench-")))
        # Several progress bars would garble one terminal.
        log = None if is_alone else stack.enter_context((folder / LOG_FILE).open("ab"))
        exit_status = yield from _run_ranks(job.devices, folder, meeting, slot, log)
        if record := finished_record(folder):
            (folder / RESUME_FILE).unlink(missing_ok=True)
            return record
        record = replace(_unfinished(job, folder), status="failed", error=_explain(exit_status, meeting, folder))
        record.save()
        return record


def _run_ranks(count: int, folder: Path, meeting: Path, slot: Mapping[str, str], log: IO[bytes] | None) -> Waiting[int]:
    """The exit status of the first rank to fail, or 0."""
    environment = LOOPBACK_ONLY | NO_ADVICE | os.environ | own_package_first() | dict(slot)
    if (threads := environment.get("OMP_NUM_THREADS", "")).isdecimal():
        environment["OMP_NUM_THREADS"] = str(max(int(threads) // count, 1))
    with ExitStack() as stack:
        ranks = [
            stack.enter_context(
                subprocess.Popen(
                    [*RANK_COMMAND, str(folder), str(meeting)],
                    stdin=subprocess.PIPE,
                    stdout=log,
                    stderr=log,
                    # LOCAL_RANK also tells Lightning not to start any ranks itself.
                    env=environment | {"LOCAL_RANK": str(rank)},
                    # Ctrl-C reaches only the sweep, and a rank ends when its standard input closes.
                    start_new_session=True,
                )
            )
            for rank in range(count)
        ]
        while None in (statuses := [rank.poll() for rank in ranks]) and not any(statuses):
            yield
        # The others notice that one has gone, and need a moment to close their W&B run.
        deadline = time.monotonic() + GRACE_SECONDS
        while any(rank.poll() is None for rank in ranks) and time.monotonic() < deadline:
            yield
        return min(filter(None, statuses), default=0)


def _explain(exit_status: int, meeting: Path, folder: Path) -> str:
    if exit_status < 0:
        name = signal.Signals(-exit_status).name
        remedy = ", most likely out of memory. Raise schedule.accumulate, which splits each batch" * (name == "SIGKILL")
        return f"Its process was killed by {name}{remedy}."
    if not (meeting / FAILURE_FILE).is_file():
        return f"Its process ended with status {exit_status}."
    cause, trace = json.loads((meeting / FAILURE_FILE).read_bytes())
    write_text(folder / ERROR_FILE, trace)
    return cause
