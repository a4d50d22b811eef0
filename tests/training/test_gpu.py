"""CUDA against the CPU. Scene prediction is compared in test_predict_loop.py."""

import pytest
import torch

from tests.detectors.configs import MODELS
from tests.training.jobs import SMOKE, fit_in
from wakebench.detectors.checkpoint import load_detector
from wakebench.workflows.doctor import doctor
from wakebench.workflows.planning import plan_jobs
from wakebench.workflows.sweep import sweep, train

pytestmark = [pytest.mark.gpu, pytest.mark.skipif(not torch.cuda.is_available(), reason="torch sees no GPU")]


def training_loss(folder, model, device, precision):
    overrides = [*SMOKE, f"model={model}", f"device={device}", f"precision={precision}", "schedule.learning_rate=1e-5"]
    [job] = plan_jobs([overrides], folder)
    return [point["loss"] for point in fit_in(folder / f"{device}-{precision}", job)["curves"]["train"]]


def test_the_ops_and_models_run():
    assert [check for check in doctor("cuda") if not check.passed] == []


@pytest.mark.parametrize("model", [*MODELS, "wakeline"])
def test_training_agrees_with_the_cpu(tmp_path, model):
    on_cpu = training_loss(tmp_path, model, "cpu", "32")
    for precision in ("32", "auto", "16"):
        # The two devices draw different anchors and proposals from one seed.
        assert training_loss(tmp_path, model, "cuda", precision) == pytest.approx(on_cpu, rel=0.15)
    assert len(load_detector(tmp_path / "cuda-32" / "model.safetensors").detect(torch.zeros(2, 96, 96))) == 2


@pytest.mark.skipif(torch.cuda.device_count() < 2, reason="torch sees fewer than two GPUs")
@pytest.mark.parametrize("model", ["mask", "wakeline"])
def test_two_gpus_train_as_one_does(tmp_path, model):
    words = [*SMOKE, f"model={model}", "device=cuda", "schedule.learning_rate=1e-5", "wandb.mode=disabled"]
    runs = [train([*words, split], tmp_path) for split in ("devices=2", "schedule.accumulate=2")]
    shared, alone = ([point["loss"] for point in run.training["curves"]["train"]] for run in runs)
    assert shared == pytest.approx(alone, rel=0.02)


@pytest.mark.skipif(torch.cuda.device_count() < 2, reason="torch sees fewer than two GPUs")
def test_a_sweep_spreads_over_the_gpus(tmp_path):
    records = sweep([*SMOKE, "device=cuda", "seed=0,1,2", "wandb.mode=disabled"], tmp_path)
    # Only jobs that run side by side get a log of their own.
    assert [(record.status, (record.folder / "log.txt").is_file()) for record in records] == [("finished", True)] * 3
