import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pycocotools import mask as run_lengths
from pycocotools.coco import COCO

from tests.labels.builders import HEIGHT, WAKE, WIDTH, coco, coco_folder, notes, outlines, read, save, save_image
from wakebench.errors import InputError
from wakebench.geometry.polygons import box_ring, ring_mask
from wakebench.geometry.wake import Wake
from wakebench.labels.chips import Chip, LabelledSet
from wakebench.labels.coco_writer import write_coco

MASK = ring_mask(np.array(WAKE, float), HEIGHT, WIDTH)
JUNK = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=8) | st.dictionaries(st.sampled_from(["size", "counts"]), inner),
    max_leaves=12,
)


def test_a_written_set_comes_back_whole(tmp_path):
    axis = np.array([[68.0, 44.0], [8.0, 44.0]])
    full = Wake(np.array(WAKE, float), axis=axis, apex=axis[0], speed_kn=12.5, ship=np.array([70.0, 30.0]))
    doubtful = Wake(box_ring(1, 2, 30, 40), is_box=True, ignore=True)
    chips = [
        Chip(save_image(tmp_path / "images/é 1.png"), WIDTH, HEIGHT, (full, doubtful), "val", "pass 7"),
        Chip(save_image(tmp_path / "images/2.png"), WIDTH, HEIGHT),
    ]
    write_coco(LabelledSet(tmp_path, "COCO", chips, 10.0, simulated=True), tmp_path / "out/coco.json")

    first, second = COCO(tmp_path / "out/coco.json").loadAnns([1, 2])
    assert (first["heading_deg"], second["segmentation"], second["iscrowd"]) == (90, [], 1)
    labelled = read(tmp_path / "out")
    assert (labelled.pixel_spacing_m, labelled.simulated, labelled.problems) == (10, True, [])
    assert [(c.path, c.split, c.group, c.simulated) for c in labelled.chips] == [
        (chips[0].path, "val", "pass 7", True),
        (chips[1].path, None, None, True),
    ]
    for before, after in zip(chips[0].wakes, labelled.chips[0].wakes, strict=True):
        for field in ("polygon", "axis", "apex", "ship", "speed_kn", "is_box", "ignore"):
            assert np.array_equal(getattr(before, field), getattr(after, field)), field


@pytest.mark.parametrize("compressed", [True, False])
def test_run_lengths_give_the_same_pixels(tmp_path, compressed):
    changes = np.flatnonzero(np.diff(MASK.ravel("F"), prepend=False, append=True))
    packed = run_lengths.encode(np.asfortranarray(MASK))["counts"].decode()
    counts = packed if compressed else np.diff(changes, prepend=0).tolist()
    coco_folder(tmp_path, {"a.png": [("wake", {"segmentation": {"size": [HEIGHT, WIDTH], "counts": counts}})]})
    assert (ring_mask(read(tmp_path).chips[0].wakes[0].polygon, HEIGHT, WIDTH) == MASK).all()


@pytest.mark.parametrize(("rotation", "corners"), [(0, [[10, 35], [60, 35]]), (36.8699, [[18, 21], [58, 51]])])
def test_a_box_that_cvat_turned_is_an_outline(tmp_path, rotation, corners):
    saved = {"bbox": [10, 35, 50, 10], "segmentation": [], "attributes": {"occluded": False, "rotation": rotation}}
    [[wake]] = (chip.wakes for chip in read(coco_folder(tmp_path, {"1.png": [("wake", saved)]})).chips)
    assert (wake.polygon[:2].round(3).tolist(), wake.is_box) == (corners, not rotation)


def test_an_axis_without_length_is_no_axis(tmp_path):
    saved = {"segmentation": [np.ravel(WAKE).tolist()], "axis": [[1, 1], [1, 1]]}
    assert read(coco_folder(tmp_path, {"1.png": [("wake", saved)]})).chips[0].wakes[0].axis is None


def test_pieces_and_specks_make_one_wake(tmp_path):
    rings = [box_ring(0, 0, 10, 10).ravel().tolist(), box_ring(20, 0, 30, 10).ravel().tolist(), [50, 50, 51, 51]]
    (wake,) = read(coco_folder(tmp_path, {"a.png": [("wake", {"segmentation": rings})]})).chips[0].wakes
    assert wake.shape.area == pytest.approx(200, abs=1)


def test_the_export_of_via_has_string_ids_flat_rings_and_lost_polylines(tmp_path):
    images = {
        "a.png": [("wake", {"segmentation": np.ravel(WAKE).tolist()})],
        "b.png": [("wake", {"segmentation": [1, 2, 30, 2, 30, 40, 1, 40]})],
        "polyline.png": [("wake", {"segmentation": [[]], "bbox": [], "area": []})],
        "unseen.png": [],
    }
    content = coco(images, info={"description": "Exported using VGG Image Annotator"})
    for annotation in content["annotations"]:
        annotation["image_id"] = str(annotation["image_id"])
    save(coco_folder(tmp_path, images) / "coco.json", content)
    labelled = read(tmp_path)
    assert {chip.path.name: chip.wakes[0].is_box for chip in labelled.chips} == {"a.png": False, "b.png": True}
    assert labelled.unlabelled == 1
    assert "(annotation 2): Left out: it has neither an outline nor a box" in notes(labelled)


def test_an_annotation_of_an_unlisted_image_is_reported(tmp_path):
    content = coco({"a.png": [("wake", WAKE)] * 2})
    content["annotations"][1]["image_id"] = 99
    save(coco_folder(tmp_path, {"a.png": []}) / "coco.json", content)
    assert "unlisted image 99, annotation 1" in notes(read(tmp_path))


def test_a_newer_format_is_refused(tmp_path):
    with pytest.raises(InputError, match="newer wakebench"):
        read(coco_folder(tmp_path, {"a.png": []}, info={"wakebench_format": 2}))


def test_a_file_cut_short_stops_the_whole_set(tmp_path):
    coco_folder(tmp_path / "train", {"a.png": [("wake", WAKE)]})
    save(tmp_path / "val/coco.json", json.dumps(coco({"b.png": [("wake", WAKE)]}))[:-20])
    with pytest.raises(InputError, match=r"val/coco\.json is not valid JSON"):
        read(tmp_path)


@given(key=st.sampled_from(["segmentation", "bbox", "apex", "axis", "iscrowd", "speed_kn"]), junk=JUNK)
def test_a_spoilt_annotation_is_kept_or_reported_and_spares_the_others(tmp_path, key, junk):
    labelled = read(coco_folder(tmp_path, {"a.png": [("wake", WAKE), ("wake", {"bbox": [1, 1, 9, 9], key: junk})]}))
    kept = outlines(labelled)["a.png"]
    assert kept[0] == WAKE
    assert len(kept) == 2 or "(annotation 1): Left out" in notes(labelled)
    write_coco(labelled, tmp_path / ".copy.json")
