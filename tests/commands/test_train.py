"""Training through the real command line."""

import csv
import json
import os
import signal
import subprocess
import sys
import time

import pytest
from PIL import Image

from tests.training.wandb_log import artifact_files, logged_table, wandb_records
from wakebench.commands.main import main
from wakebench.detectors.card import read_card
from wakebench.workflows.datasets import load_labelled_set
from wakebench.workflows.settings import compose_settings

SMOKE = ("data=tiny", "schedule=smoke", "weights=none")
SMALL = (*SMOKE, "model=retinanet", "neck.channels=16", "wandb.mode=disabled")
pytestmark = pytest.mark.xdist_group("train")


def rows(out):
    with (out / "table.csv").open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


@pytest.fixture(scope="module")
def four_models(tmp_path_factory, run_wakebench):
    folder = tmp_path_factory.mktemp("elsewhere")
    words = ["-m", "model=faster,mask,cascade,retinanet", *SMOKE, "out=résultats,2024_01"]
    done = run_wakebench(*words, cwd=folder, XDG_CACHE_HOME=f"{folder}/cache", XDG_DATA_HOME=f"{folder}/data")
    assert done.returncode == 0, done.stderr
    return folder / "résultats,2024_01", done


def test_all_four_models_train_and_every_table_names_its_data_and_schedule(four_models):
    out, done = four_models
    table = rows(out)
    assert [(row["model"], row["start"], row["status"], bool(row["mask_ap"])) for row in table] == [
        (model, "none", "finished", model in ("cascade", "mask"))
        for model in ("cascade", "faster", "mask", "retinanet")
    ]
    for text in (done.stdout, *((out / name).read_text() for name in ("table.csv", "table.md", "report.html"))):
        assert "simulated" in text and "smoke" in text
    assert "Warning" not in done.stderr


def test_a_run_folder_is_the_whole_record(four_models):
    [folder] = four_models[0].glob("mask-*")
    result = json.loads((folder / "result.json").read_text())
    assert (result["format"], result["versions"]["mmdet"], result["data"]["chips"]["test"]) == (1, "3.3.0", 3)
    assert [point["iteration"] for point in result["training"]["curves"]["val"]] == [2, 4]
    assert len(json.loads((folder / "predictions.json").read_text())["images"]) == 3
    assert read_card(folder / "model.safetensors").score_threshold == result["score_threshold"]
    assert Image.open(folder / "predictions.png").width == Image.open(folder / "mistakes.png").width > 1000
    assert result["training"]["ms_per_chip"] > 0 and result["test"]["oriented_ap"] is not None
    assert not (folder / "resume.ckpt").exists()


def test_each_job_is_its_own_offline_wandb_run_in_one_group(four_models):
    logs = [wandb_records(path.parent) for path in four_models[0].glob("*/result.json")]
    runs = [next(record.run for record in log if record.HasField("run")) for log in logs]
    assert (len({run.run_id for run in runs}), len({run.run_group for run in runs})) == (4, 1)
    logged = {item.key or item.nested_key[0] for record in logs[0] for item in record.history.item}
    assert {"train/loss", "val/loss", "val/box_ap", "test/box_ap", "test/ms_per_chip"} <= logged


def test_wandb_gets_predictions_and_the_model_and_keeps_no_copy_outside_the_run(four_models):
    [folder] = four_models[0].glob("mask-*")
    log = wandb_records(folder)
    assert artifact_files(log, "model") == {"model.safetensors": folder / "model.safetensors"}
    staged = artifact_files(log, "run_table")
    assert all(path.is_file() and path.is_relative_to(folder) for path in staged.values())
    assert set(four_models[0].parent.glob("*/wandb/artifacts")) <= {four_models[0] / "wandb" / "artifacts"}
    assert len(logged_table(log, "test/precision_recall_table")) == 101

    chips = logged_table(log, "test/predictions")
    assert (
        sum(chip["wakes"] for chip in chips)
        == json.loads((folder / "result.json").read_text())["data"]["wakes"]["test"]
    )
    picture = max(chips, key=lambda chip: chip["wakes"])["picture"]
    assert set(picture["boxes"]) == set(picture["masks"]) == {"labels", "detections"}
    corners = [[box["position"][key] for box in picture["boxes"]["labels"]] for key in ("minX", "minY", "maxX", "maxY")]
    around_boxes = [*map(min, corners[:2]), *map(max, corners[2:])]
    assert Image.open(staged[picture["masks"]["labels"]["path"]]).getbbox() == pytest.approx(around_boxes, abs=3)


def test_the_sweep_logs_its_table_as_a_summary_run_in_the_group_of_its_jobs(four_models):
    out = four_models[0]
    log, job_log = wandb_records(out), wandb_records(next(out.glob("mask-*")))
    summary, job = (next(record.run for record in one if record.HasField("run")) for one in (log, job_log))
    assert (summary.job_type, summary.run_group) == ("summary", job.run_group)
    logged = {row["model"]: row["box_ap"] for row in logged_table(log, "comparison")}
    assert logged == pytest.approx({row["model"]: float(row["box_ap"]) for row in rows(out)}, abs=0.01)


def test_the_page_shows_the_table_curves_and_predictions(four_models, open_page):
    page = open_page(four_models[0] / "report.html")
    assert page.locator("tbody tr").count() == 4
    assert page.evaluate("[...document.images].map(image => image.naturalWidth > 1000)") == [True] * 9


def test_report_rebuilds_the_same_table(four_models, tmp_path):
    assert main(["report", str(four_models[0]), f"out={tmp_path}"]) == 0
    assert rows(tmp_path) == rows(four_models[0])


def test_evaluate_repeats_the_runs_own_test_and_spares_its_record(four_models, tmp_path, capsys):
    [folder] = four_models[0].glob("mask-*")
    root = load_labelled_set(compose_settings("train", SMOKE)["data"]).root
    words = ["evaluate", str(root), f"checkpoint={folder / 'model.safetensors'}", "split=test"]
    assert main([*words, f"out={tmp_path}"]) == 0
    assert (tmp_path / "predictions.json").read_text() == (folder / "predictions.json").read_text()
    assert json.loads((tmp_path / "result.json").read_text())["simulated"]
    assert main([*words, f"out={folder}"]) == 1
    assert "would overwrite" in capsys.readouterr().err


def test_a_failed_job_is_shown_and_the_others_finish(tmp_path, capsys):
    words = ["-m", *SMALL[:-1], "model.bbox_head.loss_cls.loss_weight=nan,1", f"out={tmp_path}"]
    assert main(words) == 1
    finished, failed = rows(tmp_path)
    assert (finished["status"], failed["status"], failed["box_ap"]) == ("finished", "failed", "")
    assert "loss is nan" in failed["error"] and "1 of 2 jobs failed" in capsys.readouterr().err
    assert [record.exit.exit_code for record in wandb_records(tmp_path / failed["run"]) if record.HasField("exit")] == [
        1
    ]


def test_after_kill_9_the_same_command_resumes_and_more_seeds_extend_the_table(tmp_path, capfd):
    words = ["-m", *SMALL, "schedule.iterations=12", "schedule.patience=null", f"out={tmp_path}"]
    with subprocess.Popen([sys.executable, "-m", "wakebench", *words], stderr=subprocess.PIPE) as sweep:
        while not list(tmp_path.glob("*/resume.ckpt")):
            assert sweep.poll() is None, sweep.stderr.read()
            time.sleep(0.01)
        os.kill(sweep.pid, signal.SIGKILL)
        sweep.stderr.read()  # The pipe closes when the job has gone too.
    [result] = tmp_path.glob("*/result.json")
    assert json.loads(result.read_text())["status"] == "unfinished"

    assert main(words) == 0
    assert "resuming from iteration" in capfd.readouterr().err
    record = result.read_text()
    assert [point["iteration"] for point in json.loads(record)["training"]["curves"]["val"]] == [2, 4, 6, 8, 10, 12]

    assert main([*words, "seed=1,0"]) == 0
    assert "already finished" in capfd.readouterr().err
    assert [row["seed"] for row in rows(tmp_path)] == ["0", "1"] and result.read_text() == record


def test_a_job_that_the_system_kills_is_failed(tmp_path, monkeypatch):
    monkeypatch.setattr("wakebench.workflows.job_process.RANK_COMMAND", ("sh", "-c", "kill -9 $$"))
    assert main(["-m", *SMALL, f"out={tmp_path}"]) == 1
    assert "out of memory" in rows(tmp_path)[0]["error"]


def test_real_images_with_boxes_and_polygons_train(shared_data, tmp_path):
    words = [*SMOKE[1:], "neck.channels=16", "schedule.scale=0.125", "wandb.mode=disabled", f"out={tmp_path}"]
    assert main([*words, f"data.root={shared_data / 'real-wakes'}"]) == 0
    [row] = rows(tmp_path)
    assert row["data"] == "real-wakes" and (tmp_path / row["run"] / "predictions.png").is_file()
