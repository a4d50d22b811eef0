import base64

import numpy as np
import pytest

from tests.labels.builders import WAKE, labelme, labelme_shape, notes, outlines, read, save, save_image


@pytest.mark.parametrize(
    ("shapes", "bounds"),
    [
        ([labelme_shape(WAKE)], [6, 10, 70, 48]),
        ([labelme_shape([[30, 40], [5, 6]], "rectangle")], [5, 6, 30, 40]),
        ([labelme_shape([[50, 40], [56, 48]], "circle")], [40, 30, 60, 50]),
        ([labelme_shape([[10, 40], [60, 40]], "line")], [10, 30, 60, 50]),
        ([labelme_shape(WAKE, group_id=1), labelme_shape([[80, 60], [90, 60], [90, 70]], group_id=1)], [6, 10, 90, 70]),
    ],
)
def test_shapes(tmp_path, shapes, bounds):
    save_image(tmp_path / "images/a.png")
    (wake,) = read(save(tmp_path / "labels/a.json", labelme("..\\images\\a.png", *shapes))).chips[0].wakes
    assert wake.xyxy == pytest.approx(bounds)


def test_a_mask_is_placed_at_its_corner(tmp_path):
    mask = base64.b64encode(save_image(tmp_path / ".mask.png", np.pad(np.ones((4, 9)), 2)).read_bytes()).decode()
    save_image(tmp_path / "a.png")
    save(tmp_path / "a.json", labelme("a.png", labelme_shape([[20.4, 30], [32.4, 37]], "mask", mask=mask)))
    assert read(tmp_path).chips[0].wakes[0].xyxy.tolist() == [22, 32, 31, 36]


def test_the_embedded_image_stands_in_for_a_missing_one(tmp_path):
    pixels = save_image(tmp_path / "elsewhere.png").read_bytes()
    save(tmp_path / "set/a.json", labelme("a.png", labelme_shape(WAKE), imageData=base64.b64encode(pixels).decode()))
    assert read(tmp_path / "set").chips[0].path.read_bytes() == pixels


def test_labels_follow_a_renamed_pair(tmp_path):
    save_image(tmp_path / "a.png")
    save_image(tmp_path / "b.png")
    save(tmp_path / "b.json", labelme("a.png", labelme_shape(WAKE)))
    assert outlines(read(tmp_path)) == {"b.png": [WAKE]}


def test_only_an_image_without_any_label_file_counts_as_unlabelled(tmp_path):
    for name in ("wake", "empty", "broken", "unseen"):
        save_image(tmp_path / f"{name}.png")
    save(tmp_path / "wake.json", labelme("wake.png", labelme_shape(WAKE)))
    save(tmp_path / "empty.json", labelme("empty.png"))
    save(tmp_path / "broken.json", '{"shapes": [')
    assert set(outlines(read(tmp_path))) == {"wake.png", "empty.png"}
    labelled = read(tmp_path, unlabelled="wake_free")
    assert set(outlines(labelled)) == {"wake.png", "empty.png", "unseen.png"}
    assert "broken.json: Not read: it is not valid JSON" in notes(labelled)


def test_a_difficult_shape_is_doubtful(tmp_path):
    save_image(tmp_path / "a.png")
    save(tmp_path / "a.json", labelme("a.png", labelme_shape(WAKE, difficult=True)))
    assert read(tmp_path).chips[0].wakes[0].ignore
