import csv

import pytest

from tests.training.jobs import SMOKE
from wakebench.commands.main import main
from wakebench.workflows.drafts import draft_job
from wakebench.workflows.paper_rows import expand_jobs
from wakebench.workflows.planning import plan_jobs

TABLE = ("experiment=table3", "data=tiny", "schedule=smoke", "weights=none", "wandb.mode=disabled")


def drafts(*overrides):
    return [draft_job(job) for job in expand_jobs(overrides, [])]


def test_each_of_the_21_rows_pins_its_own_coco_weights_under_the_papers_schedule():
    table = drafts("experiment=table3")
    assert [draft.row.paper_row for draft in table] == list(range(1, 22))
    assert [draft.row.paper_row for draft in table if draft.row.under_trained] == [3, 8, 11, 13, 15, 20]
    assert len({draft.sources.coco for draft in table}) == 21
    for draft in table:
        row = draft.row
        length = "1x" if row.under_trained else "3x"
        zoo_name = draft.sources.coco.split("/")[-3].lower()
        assert zoo_name.startswith(row.model) and zoo_name.endswith(f"r_{row.backbone[1:]}_{row.neck}_{length}")
        assert (row.schedule, row.settings, draft.settings["weights"]) == ("paper", "", "coco")
    c4 = table[0].settings["model"]
    assert (c4["train_cfg"]["rpn_proposal"]["nms_pre"], c4["test_cfg"]["rpn"]["nms_pre"]) == (12000, 6000)


def test_rows_can_be_picked_and_swept_over_seeds():
    picked = drafts("experiment=table3", "row=20,21", "seed=0,1")
    assert [(draft.row.paper_row, draft.settings["seed"]) for draft in picked] == [(20, 0), (20, 1), (21, 0), (21, 1)]


def test_a_row_takes_settings_that_only_its_model_or_the_users_data_have():
    own = ["data.root=chips", "data.pixel_spacing_m=3", "model.bbox_head.stacked_convs=2"]
    [draft] = drafts("experiment=table3", "row=9", *own)
    assert (draft.row.data, draft.settings["model"]["bbox_head"]["stacked_convs"]) == ("chips", 2)


def test_an_under_trained_row_stays_apart_with_any_weights(tmp_path):
    jobs = plan_jobs(expand_jobs([*SMOKE, "experiment=table3", "row=8,9"], []), tmp_path)
    assert [job.folder_name[:-9] for job in jobs] == [f"row0{row}-retinanet-r50-fpn-seed0" for row in (8, 9)]


def test_coco_1x_is_the_under_trained_start():
    [short] = drafts("model=mask", "backbone=r50", "neck=dc5", "weights=coco_1x")
    assert short.row.under_trained and "mask_rcnn_R_50_DC5_1x" in short.sources.coco


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (TABLE, "21 jobs. Add -m"),
        (["-m", *TABLE, "model=mask"], "model= would make rows alike"),
        (["-m", *TABLE, "backbone=r18"], "backbone= would make rows alike"),
        (["-m", *TABLE, "weights=coco_1x"], "weights=coco_1x would make rows alike"),
        (["-m", *TABLE, "row=0"], "from 1 to 21"),
        (["-m", *TABLE, "row=cascade"], "from 1 to 21"),
        (["-m", *TABLE, "row=range(3,3)"], "no job"),
        ([*SMOKE, "row=3"], "Add experiment=table3"),
        ([*SMOKE, "dry_run=yes"], "Write dry_run=true"),
        (["-m", *SMOKE, "model=faster,retinanet", "neck=c4"], "model=retinanet needs a feature pyramid"),
        ([*SMOKE, "model=cascade", "neck=dc5"], "cannot have neck=dc5"),
    ],
)
def test_a_command_that_would_spoil_the_table_is_refused(tmp_path, capsys, words, message):
    assert main([*words, f"out={tmp_path / 'out'}"]) == 1
    assert message in capsys.readouterr().err and not (tmp_path / "out").exists()


@pytest.mark.slow
def test_the_whole_table_trains(tmp_path):
    assert main(["-m", *TABLE, f"out={tmp_path}"]) == 0
    with (tmp_path / "table.csv").open(newline="", encoding="utf-8") as file:
        assert [row["status"] for row in csv.DictReader(file)] == ["finished"] * 21
    for model in tmp_path.glob("*/model.safetensors"):
        model.unlink()
