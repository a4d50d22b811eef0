"""Running tasks through submitit, with the settings of Hydra's submitit launcher.

Hydra's own launcher would compose each job again on its node, and give up the whole batch at the first failure.
"""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import wakebench
from wakebench.errors import InstallError, SettingsError
from wakebench.workflows.settings import Settings, compose_in_full

CLUSTERS: dict[str, Literal["slurm", "local"]] = {"SlurmLauncher": "slurm", "LocalLauncher": "local"}
SLURM_ENDINGS = {
    "BOOT_FAIL": "its node did not start",
    "CANCELLED": "it was cancelled",
    "DEADLINE": "its deadline passed",
    "NODE_FAIL": "its node failed",
    "OUT_OF_MEMORY": "it ran out of memory. Raise hydra.launcher.mem_gb",
    "PREEMPTED": "it was preempted",
    "TIMEOUT": "it timed out. Raise hydra.launcher.timeout_min or hydra.launcher.max_num_timeout",
}
SLURM_OVER = {*SLURM_ENDINGS, "COMPLETED", "FAILED"}
MAX_POLL_SECONDS = 30


@dataclass(frozen=True)
class Launcher:
    cluster: Literal["slurm", "local"]
    settings: Settings
    """Those under `hydra.launcher`."""

    @classmethod
    def from_settings(cls, settings: Settings) -> "Launcher | None":
        """None for Hydra's default, which stands for this machine."""
        if (name := settings["_target_"].rpartition(".")[2]) == "BasicLauncher":
            return None
        if name not in CLUSTERS:
            raise SettingsError(f"Hydra's {name} is not supported. Choose submitit_slurm or submitit_local.")
        if (settings["nodes"], settings["tasks_per_node"]) != (1, 1):
            raise SettingsError(
                "A job is one task on one node, so hydra.launcher.nodes and .tasks_per_node must stay 1. "
                "For several GPUs, set devices=N and hydra.launcher.gpus_per_node=N."
            )
        return cls(CLUSTERS[name], {key: value for key, value in settings.items() if key != "_target_"})

    @classmethod
    def compose(cls, *overrides: str) -> "Launcher | None":
        """From Hydra overrides, such as "hydra/launcher=submitit_slurm" and "hydra.launcher.partition=short"."""
        return cls.from_settings(compose_in_full("predict", overrides, ()).launcher)

    @property
    def asks_for_gpus(self) -> bool:
        asked = self.settings | self.settings.get("additional_parameters", {})
        return "gpu" in str(asked.get("gres")) or any(key.startswith("gpus") and asked[key] for key in asked)

    @property
    def width(self) -> int:
        """How many jobs may run at once. Submitit's local executor would start them all, on the same GPUs."""
        if self.cluster == "slurm":
            return self.settings["array_parallelism"]
        cores = self.settings["cpus_per_task"]
        return max((os.cpu_count() or 1) // cores, 1) if cores and not self.asks_for_gpus else 1


@dataclass(frozen=True)
class Outcome:
    number: int
    """Of the task."""
    result: Any = None
    failure: str | None = None
    """Why the task gave no result."""


def own_package_first() -> dict[str, str]:
    """The environment in which another process runs this very copy of the package, wherever that was imported from."""
    search_path = [str(Path(wakebench.__file__).parent.parent), *filter(None, [os.environ.get("PYTHONPATH")])]
    return {"PYTHONPATH": os.pathsep.join(search_path)}


def launch(launcher: Launcher, tasks: Sequence[Callable[[], Any]], out: Path) -> Generator[Outcome, None, None]:
    """Run tasks that resume when they are run again, and yield each outcome as it comes. Leaving cancels the rest."""
    waiting = list(enumerate(tasks))
    running: dict[int, Any] = {}
    room = len(tasks) if launcher.cluster == "slurm" else launcher.width
    started = time.monotonic()
    try:
        while waiting or running:
            if batch := dict(waiting[: room - len(running)]):
                del waiting[: len(batch)]
                running.update(zip(batch, _submit(launcher, list(batch.values()), out), strict=True))
            waited = time.monotonic() - started
            time.sleep(0.1 if launcher.cluster == "local" else min(1 + waited / 30, MAX_POLL_SECONDS))
            for number, state in _ended(launcher, running).items():
                yield _outcome(number, running.pop(number), state)
    finally:
        for job in running.values():
            job.cancel(check=False)


@dataclass(frozen=True)
class _Requeued:
    """A task that submitit may put back in the queue after a timeout."""

    task: Callable[[], Any]

    def __call__(self) -> Any:
        return self.task()

    def checkpoint(self) -> Any:
        from submitit.helpers import DelayedSubmission

        return DelayedSubmission(self)


def _submit(launcher: Launcher, tasks: list[Callable[[], Any]], out: Path) -> list[Any]:
    from unittest.mock import patch

    import submitit
    from hydra_plugins.hydra_submitit_launcher.config import BaseQueueConf

    settings, cluster = dict(launcher.settings), launcher.cluster
    if "%" in str(out.resolve()):
        raise SettingsError(f"{out.resolve()} has a % in it, which submitit would replace. Choose another out folder.")
    folder = out.resolve() / settings.pop("submitit_folder")
    limit = {f"{cluster}_max_num_timeout": settings.pop("max_num_timeout", 0)}
    named = {key if hasattr(BaseQueueConf, key) else f"{cluster}_{key}": value for key, value in settings.items()}
    threads = {"OMP_NUM_THREADS": str(settings["cpus_per_task"])} if settings["cpus_per_task"] else {}
    try:
        executor = submitit.AutoExecutor(folder, cluster, **limit)
    except RuntimeError as error:
        raise InstallError("Slurm's srun is not on PATH. Submit from a login node, or use submitit_local.") from error
    executor.update_parameters(**named)
    try:
        with patch.dict(os.environ, own_package_first() | threads):
            jobs = executor.submit_array([_Requeued(task) for task in tasks])
    except submitit.core.utils.FailedJobError as error:
        raise SettingsError(f"Slurm refused the jobs: {str(error).strip()} Check hydra.launcher.") from error
    if cluster == "slurm":
        array = jobs[0].job_id.partition("_")[0]
        print(f"Submitted as Slurm job {array}, with logs in {jobs[0].paths.folder.parent}", file=sys.stderr)
    return jobs


def _ended(launcher: Launcher, running: dict[int, Any]) -> dict[int, str | None]:
    """The jobs that are over, with the state that Slurm gives if it still remembers them."""
    if launcher.cluster == "local":
        return {number: None for number, job in running.items() if job.done()}
    # Submitit asks sacct, so without Slurm's accounting it would wait for ever on a job that was killed.
    command = ["squeue", "--me", "--all", "--array", "--states=all", "--noheader", "--format=%i %T"]
    # SQUEUE_PARTITION and its like would hide jobs.
    unfiltered = {name: value for name, value in os.environ.items() if not name.startswith("SQUEUE_")}
    queue = subprocess.run(command, env=unfiltered, capture_output=True, text=True)
    if queue.returncode:  # A busy controller answers next time.
        print(f"  {queue.stderr.strip()}", file=sys.stderr)
        return {}
    known = dict(line.split() for line in queue.stdout.splitlines())
    states = {number: known.get(job.job_id) for number, job in running.items()}
    return {number: state for number, state in states.items() if state is None or state in SLURM_OVER}


def _outcome(number: int, job: Any, state: str | None) -> Outcome:
    if state in SLURM_ENDINGS:
        return Outcome(number, failure=f"Slurm ended job {job.job_id}: {SLURM_ENDINGS[state]}.")
    # Listing the folder makes a network file system look afresh.
    if job.paths.result_pickle not in job.paths.folder.glob("*"):
        cause = "it left no result"
    elif (error := job.exception()) is None:
        return Outcome(number, job.result())
    elif "timed-out" in str(error):
        cause = SLURM_ENDINGS["TIMEOUT"]
    else:
        cause = str(error).rpartition("\n-----")[0].strip().splitlines()[-1].rstrip(".")
    return Outcome(number, failure=f"Job {job.job_id} stopped: {cause}. Its logs are in {job.paths.folder}.")
