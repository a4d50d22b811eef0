import json
import shutil

import pytest

from tests.labels.builders import WAKE, coco_folder
from tests.training.jobs import SMOKE, plan
from wakebench.errors import InputError, SettingsError, WakebenchError
from wakebench.workflows.drafts import draft_job
from wakebench.workflows.planning import plan_jobs, with_paths
from wakebench.workflows.settings import expand_sweep
from wakebench.workflows.simulate import simulate_chips
from wakebench.workflows.sweep import sweep, train

OWN_DATA = [override for override in SMOKE if override != "data=tiny"]
FCOS = """\
defaults:
  - parts/resnet_fpn@_here_
  - _self_

type: FCOS
neck: {start_level: 1, add_extra_convs: on_output}
bbox_head:
  type: FCOSHead
  num_classes: 1
  in_channels: ${neck.channels}
  strides: [8, 16, 32, 64, 128]
test_cfg: {nms_pre: 200, score_thr: 0.05, nms: {type: nms, iou_threshold: 0.5}, max_per_img: 10}
"""


def plan_own(root, *overrides):
    return plan_jobs([with_paths([*OWN_DATA, *overrides], root, None)], root.parent)


def test_a_sweep_is_the_product_of_its_lists():
    assert expand_sweep("train", ["model=cascade,retinanet", "seed=range(2)", "augmentation.zoom=[1,2]"], []) == [
        [f"model={model}", f"seed={seed}", "augmentation.zoom=[1,2]"]
        for model in ("cascade", "retinanet")
        for seed in range(2)
    ]


def test_what_shapes_the_result_shapes_the_folder_and_seed_leaves_the_splits_alone(tmp_path):
    changes = ["workers=0", "wandb.mode=disabled", "seed=1", "schedule.iterations=5", "data.split_seed=1"]
    jobs = plan_jobs([[*SMOKE, "model=retinanet", change] for change in changes], tmp_path)
    plain, reseeded, longer, resplit = jobs
    assert len({job.folder_name for job in jobs}) == 4
    assert plain.data_summary == reseeded.data_summary != resplit.data_summary
    assert longer.row.settings == f"{plain.row.settings} schedule.iterations=5"


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("model=yolo", "Could not find 'model/yolo'"),
        ("schedule.iteration=3", "Did you mean schedule.iterations"),
        ("schedule.iterations=0", "schedule.iterations=0 cannot be used. Input should be greater than 0"),
        ("schedule.warmup=9", "outlasts iterations"),
        ("schedule.accumulate=3", "must divide batch_size"),
        ("data=null", "cannot be composed"),
        ("devices=3", "must divide schedule.batch_size"),
        ("devices=0", "devices=0 cannot be used. Input should be greater"),
        ("parallel=0", "parallel=0 cannot be used"),
        ("seed=-1", "seed=-1 cannot be used. Input should be greater"),
        ("precision=16", "needs a GPU"),
        ("data=sswd", "data.root=PATH"),
        ("weights=coco", "none are published for mask-r18-fpn"),
        ("model.rpn_head.in_channels=7", "'mask-r18-fpn' cannot run with these settings"),
        ("model.test_cfg.rpn.nms.type=soft_nms", "'softnms' needs compiled mmcv"),
    ],
)
def test_an_impossible_job_is_refused_before_any_training(tmp_path, override, message):
    key = override.partition("=")[0]
    with pytest.raises(WakebenchError, match=message):
        sweep([*(text for text in SMOKE if not text.startswith(f"{key}=")), override], tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_lists_need_a_sweep(tmp_path):
    with pytest.raises(SettingsError, match="Add -m"):
        train([*SMOKE, "seed=0,1"], tmp_path)


def test_a_folder_is_known_by_its_content_and_boxes_cannot_teach_masks(tmp_path):
    labels = simulate_chips(tmp_path / "first", 12, seed=3, size_px=128)
    shutil.copytree(tmp_path / "first", tmp_path / "moved")
    [first], [moved] = (plan_own(tmp_path / name) for name in ("first", "moved"))
    assert (first.row.data, first.folder_name) == ("first", moved.folder_name)

    coco = json.loads(labels.read_text())
    labels.write_text(json.dumps(coco | {"annotations": [item | {"segmentation": []} for item in coco["annotations"]]}))
    with pytest.raises(SettingsError, match="only boxes"):
        plan_own(tmp_path / "first")
    [boxes] = plan_own(tmp_path / "first", "model.roi_head.mask_head=null")
    assert boxes.data_summary.fingerprint != first.data_summary.fingerprint


@pytest.mark.parametrize("split", ["val", "test"])
def test_a_held_out_chip_that_cannot_be_read_is_refused_before_any_training(tmp_path, split):
    for name in ("train", "val", "test"):
        coco_folder(tmp_path / "set" / name, {"a.png": [("wake", WAKE)]})
    broken = tmp_path / "set" / split / "a.png"
    broken.write_bytes(broken.read_bytes()[:2000])
    with pytest.raises(InputError, match=f"{split}/a.png.*`wakebench data` lists"):
        plan_own(tmp_path / "set")


@pytest.mark.parametrize("name", ["résultats,2024_01", "it's [a] ${b}", "back\\${slash}\\"])
def test_a_path_comes_through_hydra_as_it_is(tmp_path, name):
    [overrides] = expand_sweep("train", with_paths(["weights=none"], tmp_path / name, tmp_path / name), [])
    settings = draft_job(overrides).settings
    assert settings["data"]["root"] == settings["weights"] == str(tmp_path / name)


def test_a_new_detector_is_one_yaml_file(tmp_path):
    (tmp_path / "model").mkdir()
    (tmp_path / "model" / "fcos.yaml").write_text(FCOS)
    [job] = plan_jobs([[*SMOKE, "model=fcos"]], tmp_path, config_dirs=[tmp_path])
    assert (job.row.name, job.model["type"]) == ("fcos-r18-fpn", "FCOS")


def test_a_saved_job_loads_whole(tmp_path):
    job = plan(tmp_path, "model=retinanet", "schedule=paper")
    job.save(tmp_path / "config.yaml")
    assert type(job).load(tmp_path / "config.yaml") == job
    assert (job.preprocessing.ground_spacing_m, job.schedule.optimizer) == (6.4, "sgd")
