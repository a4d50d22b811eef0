"""Submitit's local executor stands in for Slurm, which test_slurm.py runs for real."""

import csv
import json
import os
import signal
from functools import partial

import pytest

from tests.training.jobs import SMOKE
from wakebench.commands.main import main
from wakebench.errors import SettingsError
from wakebench.workflows import launcher as launching
from wakebench.workflows.launcher import Launcher, launch
from wakebench.workflows.planning import plan_jobs
from wakebench.workflows.simulate import simulate_chips
from wakebench.workflows.sweep import sweep

LOCAL, SLURM = "hydra/launcher=submitit_local", "hydra/launcher=submitit_slurm"
SMALL = (*SMOKE, "model=retinanet", "wandb.mode=disabled")


def signalling(number):
    """A task that gets the signal by which submitit warns of a timeout, or that the system kills."""
    return partial(signal.raise_signal, number)


def sabotage(monkeypatch, number):
    """Make the first job that is submitted time out or die."""
    submit, done = launching._submit, []

    def submit_broken(launcher, tasks, out):
        done.append(True)
        return submit(launcher, [signalling(number), *tasks[1:]] if len(done) == 1 else tasks, out)

    monkeypatch.setattr(launching, "_submit", submit_broken)


def test_each_task_gives_its_result_or_the_cause_of_its_end(tmp_path):
    tasks = [partial(int, "7"), partial(int, "x"), signalling(signal.SIGUSR2), signalling(signal.SIGKILL)]
    outcomes = list(launch(Launcher.compose(LOCAL, "hydra.launcher.timeout_min=5"), tasks, tmp_path))
    assert (outcomes[0].result, outcomes[0].failure) == (7, None)
    for outcome, cause in zip(outcomes[1:], ("ValueError: invalid literal", "timed out", "no result"), strict=True):
        assert cause in outcome.failure and str(tmp_path / ".submitit") in outcome.failure


def test_a_sweep_records_lost_jobs_in_its_table_and_submits_them_again(tmp_path, monkeypatch):
    for number, cause in ((signal.SIGUSR2, "timed out"), (signal.SIGKILL, "left no result")):
        sabotage(monkeypatch, number)
        [record] = sweep([*SMALL, LOCAL, "hydra.launcher.timeout_min=5"], tmp_path)
        with (tmp_path / "table.csv").open() as file:
            [row] = csv.DictReader(file)
        assert record.status == row["status"] == "failed" and cause in row["error"] and "hydra" not in row["settings"]
        monkeypatch.undo()


def test_scenes_in_jobs_give_the_same_wakes_and_a_lost_job_is_made_up_for(tmp_path, monkeypatch, capsys):
    simulate_chips(tmp_path / "chips", 3, seed=1, size_px=256)
    chips = sorted(map(str, (tmp_path / "chips").rglob("*.png")))
    words = ["predict", *chips, "checkpoint=radon", "threshold=0"]
    assert main([*words, f"out={tmp_path / 'here'}"]) == 0

    out = tmp_path / "there"
    words += [f"out={out}", LOCAL, "hydra.launcher.cpus_per_task=1"]
    monkeypatch.setattr(os, "cpu_count", lambda: 2)
    monkeypatch.setattr("wakebench.workflows.runtimes.open_runtime", None)
    sabotage(monkeypatch, signal.SIGKILL)
    assert main(words) == 1
    assert capsys.readouterr().err.count("left no result") == 2
    assert (out / "scenes.csv").read_text().count("left no result") == 2 and len(list(out.glob("*/wakes.json"))) == 1

    for _ in range(2):
        assert main(words) == 0
        assert len(list(out.glob(".submitit/*/*_submitted.pkl"))) == 4
    assert (out / "wakes.csv").read_text() == (tmp_path / "here" / "wakes.csv").read_text()
    assert any(json.loads(path.read_text())["wakes"] for path in out.glob("*/wakes.json"))


@pytest.mark.parametrize("asking", ["gpus_per_node=2", "gres='gpu:a100:2'", "additional_parameters.gpus=2"])
def test_a_login_node_plans_for_the_gpus_that_the_launcher_asks_for(tmp_path, asking):
    words = [word for word in SMALL if not word.startswith(("device", "precision"))]
    [job] = plan_jobs(
        [[*words, "devices=2", SLURM, "hydra.launcher.cpus_per_task=8", f"++hydra.launcher.{asking}"]], tmp_path
    )
    assert (job.device, job.precision, job.workers) == ("cuda", "32", 3)


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("hydra.launcher.nodes=2", "one task on one node"),
        ("hydra.launcher.partiton=gpu", "Did you mean hydra.launcher.partition"),
        ("parallel=2", "array_parallelism"),
        ("device=cuda", "asks for no GPU"),
    ],
)
def test_launcher_settings_that_cannot_work_are_refused(tmp_path, override, message):
    with pytest.raises(SettingsError, match=message):
        sweep([*SMALL, SLURM, override], tmp_path / "out")
    assert not (tmp_path / "out").exists()
