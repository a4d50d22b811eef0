"""Against the real Detectron2, whose Python is named by WAKEBENCH_DETECTRON2_PYTHON. See docs/paper.md."""

import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
import torch

from tests.detectors.configs import MODELS
from wakebench.detectors.initialisation import adapt_to_start, load_start
from wakebench.detectors.mmdetection.detector import Detector
from wakebench.detectors.starts import Start
from wakebench.workflows.drafts import draft_job
from wakebench.workflows.paper_rows import expand_jobs
from wakebench.workflows.settings import compose_settings

PYTHON = os.environ.get("WAKEBENCH_DETECTRON2_PYTHON")
pytestmark = [
    pytest.mark.skipif(not PYTHON, reason="WAKEBENCH_DETECTRON2_PYTHON is not set"),
    pytest.mark.xdist_group("detectron2"),
]
ARCHITECTURES = (1, 2, 4, 5, 6, 7, 9, 10, 12, 14, 16, 17, 18, 19, 21)
"""The rows that are not under-trained copies of another."""


def zoo_config(address):
    return "/".join(address.split("/")[-4:-2]) + ".yaml"


@pytest.fixture(scope="module")
def detectron2(tmp_path_factory):
    folder = tmp_path_factory.mktemp("detectron2")
    command = [PYTHON, str(Path(__file__).with_name("detectron2_side.py")), str(folder)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as peer:

        def run(address):
            print(zoo_config(address), file=peer.stdin, flush=True)
            assert peer.stdout.readline() == "done\n"
            return folder

        yield run
    (folder / "model_final.pkl").unlink(missing_ok=True)


def paper_draft(row, *overrides):
    [job] = expand_jobs(["experiment=table3", f"row={row}", *overrides], [])
    return draft_job(job)


@pytest.mark.parametrize("row", ARCHITECTURES)
def test_converted_weights_give_detectron2s_boxes_scores_and_masks(detectron2, row, record_property):
    draft = paper_draft(row, "schedule.detector.test_proposals=24", "schedule.detector.detections=12")
    folder = detectron2(draft.sources.coco)
    start = Start("file", path=str(folder / "model_final.pkl"), sha256=str(row))
    detector = Detector(adapt_to_start(draft.settings["model"], start)).eval()
    keys = load_start(detector, start)
    assert (keys.fresh, keys.unused) == ([], [])

    theirs = np.load(folder / "found.npz")
    with torch.no_grad():
        [sample] = detector._run(torch.from_numpy(theirs["image"])[None], [()], "predict")
    found = sample.pred_instances
    ours = {"boxes": found.bboxes.clamp(torch.zeros(4), torch.tensor([140.0, 90, 140, 90])), "scores": found.scores}
    ours |= {"masks": found.masks} if detector.has_masks else {}
    assert len(theirs["scores"]) >= 3 and np.ptp(theirs["scores"]) > 0.01 and {*ours, "image"} == {*theirs}
    for name, values in ours.items():
        np.testing.assert_allclose(values, theirs[name], rtol=0, atol=1e-3 if name == "boxes" else 1e-5, err_msg=name)
        record_property(name, float(np.abs(values.numpy() - theirs[name]).max()))

    published = json.loads((folder / "published.json").read_text())
    assert published["address"] == draft.sources.coco
    model, baseline = paper_draft(row).settings["model"], published["config"]["MODEL"]
    if "rpn_head" in model:
        for stage, settings in (("TRAIN", model["train_cfg"]["rpn_proposal"]), ("TEST", model["test_cfg"]["rpn"])):
            assert settings["nms_pre"] == baseline["RPN"][f"PRE_NMS_TOPK_{stage}"]
            assert settings["max_per_img"] == baseline["RPN"][f"POST_NMS_TOPK_{stage}"]
    else:
        assert model["test_cfg"]["nms_pre"] == baseline["RETINANET"]["TOPK_CANDIDATES_TEST"]


def test_every_address_is_the_one_that_detectron2_lists():
    sources = [compose_settings("train", [f"model={model}"])["model"]["coco_weights"] for model in MODELS]
    addresses = [address for listed in sources for address in listed.values() if address.endswith(".pkl")]
    names = [zoo_config(address) for address in addresses]
    script = f"from detectron2.model_zoo import get_checkpoint_url; print(*map(get_checkpoint_url, {names}))"
    assert subprocess.run([PYTHON, "-c", script], capture_output=True, text=True).stdout.split() == addresses
