"""Scheduling, with a script in place of training."""

import json
import sys

import pytest

from tests.training.jobs import plan
from wakebench.errors import InstallError
from wakebench.workflows.job_process import run_in_slots
from wakebench.workflows.placement import choose_slots

# Seed 0 keeps its slot until the last job has run, so all others must take turns in the second slot.
TAKES_A_GPU = """
import os, pathlib, sys, time
folder = pathlib.Path(sys.argv[1])
held = folder.parent / ("gpu" + os.environ["CUDA_VISIBLE_DEVICES"])
held.touch(exist_ok=False)
(folder / held.name).touch()
for _ in range(600):
    if "seed0" not in folder.name or list(folder.parent.glob("*seed3*/gpu*")):
        break
    time.sleep(0.05)
held.unlink()
if "seed1" not in folder.name:
    record = folder / "result.json"
    (folder / "next").write_text(record.read_text().replace("unfinished", "finished"))
    (folder / "next").replace(record)
print("trained")
"""
ONE_RANK_DIES = """
import os, sys
os.kill(os.getpid(), 9) if os.environ["LOCAL_RANK"] == "1" else sys.stdin.read()
"""


@pytest.fixture(scope="module")
def job(tmp_path_factory):
    return plan(tmp_path_factory.mktemp("out"), "model=retinanet")


def in_place_of_training(monkeypatch, script):
    monkeypatch.setattr("wakebench.workflows.job_process.RANK_COMMAND", (sys.executable, "-c", script))


def test_a_free_slot_takes_the_next_job_even_after_a_failure_and_none_is_shared(job, tmp_path, monkeypatch):
    in_place_of_training(monkeypatch, TAKES_A_GPU)
    jobs = [job.model_copy(update={"seed": seed}) for seed in range(4)]
    slots = [{"CUDA_VISIBLE_DEVICES": gpu} for gpu in "57"]
    records = sorted(run_in_slots(jobs, tmp_path, slots), key=lambda record: record.seed)
    assert [record.status for record in records] == ["finished", "failed", "finished", "finished"]
    assert [next(record.folder.glob("gpu*")).name for record in records] == ["gpu5", "gpu7", "gpu7", "gpu7"]
    assert (records[0].folder / "log.txt").read_text() == "trained\n"


def test_when_one_rank_dies_the_others_are_ended(job, tmp_path, monkeypatch):
    in_place_of_training(monkeypatch, ONE_RANK_DIES)
    monkeypatch.setattr("wakebench.workflows.job_process.GRACE_SECONDS", 0)
    [record] = run_in_slots([job.model_copy(update={"devices": 2})], tmp_path, [{}])
    assert "killed by SIGKILL" in json.loads((record.folder / "result.json").read_text())["error"]


@pytest.mark.parametrize(
    ("devices", "parallel", "gpus"),
    [
        (1, "auto", ["4", "5", "6", "GPU-a", "9"]),
        (2, "auto", ["4,5", "6,GPU-a"]),
        (1, 2, ["4", "5"]),
        (4, 1, ["4,5,6,GPU-a"]),
    ],
)
def test_slots_divide_the_visible_gpus(job, monkeypatch, devices, parallel, gpus):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "4,5,6,GPU-a,9")
    monkeypatch.setattr("torch.cuda.device_count", lambda: 5)
    jobs = [job.model_copy(update={"device": "cuda", "devices": devices})] * 9
    assert [slot["CUDA_VISIBLE_DEVICES"] for slot in choose_slots(jobs, parallel)] == gpus
    with pytest.raises(InstallError, match="torch sees 5"):
        choose_slots(jobs, 6)


def test_cpu_slots_divide_the_threads(job, monkeypatch):
    monkeypatch.setattr("torch.get_num_threads", lambda: 8)
    assert choose_slots([job] * 3, "auto") == choose_slots([job], 4) == [{}]
    assert choose_slots([job] * 3, 2) == [{"OMP_NUM_THREADS": "4"}] * 2
