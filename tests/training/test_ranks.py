"""Two CPU ranks against one, which splits each batch the same way with `schedule.accumulate`."""

import json
import os
import signal
import subprocess
import sys
import time
from dataclasses import replace
from functools import partial
from types import SimpleNamespace

import pytest
import torch
from safetensors.torch import load_file

from tests.training.jobs import SMOKE, plan
from tests.training.wandb_log import wandb_records
from wakebench.detectors.card import read_card
from wakebench.training.data_module import WakeData, whole_chip_loader
from wakebench.training.samples import WholeChips
from wakebench.workflows.datasets import load_splits
from wakebench.workflows.planning import path_override
from wakebench.workflows.run import run_job
from wakebench.workflows.simulate import simulate_chips
from wakebench.workflows.sweep import sweep, train

# 17 or more validation chips make two batches, and the second is short.
UNEVEN = ("data.simulate.count=140", "data.simulate.size_px=128", "wandb.mode=disabled")
SMALL = (*SMOKE, "model=faster", "model.roi_head.bbox_head.fc_out_channels=16", *UNEVEN)


@pytest.fixture(autouse=True)
def one_thread_each(monkeypatch):
    """Sums depend on the number of threads."""
    monkeypatch.setenv("OMP_NUM_THREADS", "1")


def assert_same_run(first, second):
    torch.testing.assert_close(load_file(first.checkpoint), load_file(second.checkpoint), rtol=0, atol=0)
    assert (first.test, first.validation) == (second.test, second.validation)
    curves = [
        [{key: value for key, value in point.items() if key != "seconds"} for point in points]
        for record in (first, second)
        for points in record.training["curves"].values()
    ]
    assert curves[:2] == curves[2:]
    assert (first.folder / "predictions.json").read_text() == (second.folder / "predictions.json").read_text()


def test_ranks_take_each_crop_and_each_chip_once(tmp_path):
    job = plan(tmp_path, *UNEVEN, "devices=2", "schedule.batch_size=8", "schedule.accumulate=2")
    chips = WholeChips(load_splits(job.data).splits["val"], job.preprocessing, 10)
    crops, scored = [], []
    for rank in range(2):
        data = WakeData(job, None, chips)
        data.trainer = SimpleNamespace(global_step=2, global_rank=rank)
        crops.append([list(part) for part in data.train_dataloader().batch_sampler])
        scored.append([number for batch in data.val_dataloader().batch_sampler for number in batch])
    assert crops == [[[16, 17], [20, 21], [24, 25], [28, 29]], [[18, 19], [22, 23], [26, 27], [30, 31]]]
    assert all(scored) and scored[0] + scored[1] == list(range(len(chips.chips)))
    assert len(whole_chip_loader(chips, rank=2, ranks=3)) == 1


def test_two_ranks_under_a_launcher_give_the_model_and_the_scores_of_one(tmp_path, request):
    for _ in range(2):
        [shared] = sweep([*SMALL, "devices=2", "hydra/launcher=submitit_local"], tmp_path)
    [log] = (path.read_text() for path in tmp_path.glob(".submitit/*/*.err"))
    assert log.count("iteration 2: validation") == 1 and "Warning" not in log

    job = plan(tmp_path, *SMALL, "schedule.accumulate=2")
    request.addfinalizer(partial(torch.set_num_threads, torch.get_num_threads()))
    torch.set_num_threads(1)
    (tmp_path / "alone").mkdir()
    assert_same_run(shared, run_job(replace(shared, folder=tmp_path / "alone"), job, load_splits(job.data)))


@pytest.mark.slow
def test_a_killed_run_of_two_ranks_resumes_exactly_in_one_wandb_run(tmp_path, capfd):
    words = [*SMOKE, "model=wakeline", "devices=2", "schedule.iterations=15", "schedule.validate_every=5"]
    whole = train(words, tmp_path / "whole")
    logged = [
        item.value_json
        for record in wandb_records(whole.folder)
        for item in record.history.item
        if "val/loss" in (item.key, *item.nested_key)
    ]
    assert len(logged) == 3

    out = tmp_path / "broken"
    with subprocess.Popen([sys.executable, "-m", "wakebench", *words, f"out={out}"], stderr=subprocess.PIPE) as command:
        while not list(out.glob("*/resume.ckpt")):
            assert command.poll() is None, command.stderr.read()
            time.sleep(0.01)
        os.kill(command.pid, signal.SIGKILL)
        command.stderr.read()  # The pipe closes when both ranks have gone too.
    assert json.loads(next(out.glob("*/result.json")).read_text())["status"] == "unfinished"
    assert_same_run(whole, train(words, out))
    assert capfd.readouterr().err.count("resuming from iteration") == 1


@pytest.mark.slow
def test_two_ranks_train_on_backgrounds_and_their_false_alarms(tmp_path):
    simulate_chips(tmp_path / "sea", 6, seed=5, size_px=128)
    words = [*SMOKE, "model=wakeline", "weights=bundled", path_override("data.backgrounds", tmp_path / "sea")]
    record = train([*words, "devices=2", "wandb.mode=disabled"], tmp_path / "out")
    assert read_card(record.checkpoint).training["held_out_backgrounds"]["images"] == 1


@pytest.mark.slow
def test_a_sweep_of_two_ranks_names_a_failure_and_goes_on_with_a_loss_that_spans_the_ranks(tmp_path):
    words = [*SMOKE, "model=rtmdet", "devices=2", "wandb.mode=disabled", "schedule.learning_rate=1e30,1e-4"]
    failed, finished = sweep(words, tmp_path)
    assert failed.status == "failed" and "Connection" not in failed.error and (failed.folder / "error.txt").is_file()
    assert finished.status == "finished"
