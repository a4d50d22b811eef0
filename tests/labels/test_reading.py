import numpy as np
import pytest
import rasterio
import tifffile
from PIL import Image

from tests.labels.builders import (
    HEIGHT,
    SHIP,
    WAKE,
    WIDTH,
    coco,
    coco_folder,
    notes,
    outlines,
    read,
    save,
    save_image,
    speckle,
    via,
    via_region,
    yolo_line,
)
from wakebench.errors import InputError, SettingsError
from wakebench.labels.reading import LabelOptions

ONE = {"1.png": [("wake", WAKE)]}
OTHER = np.add(WAKE, 20).tolist()


@pytest.mark.parametrize(
    ("labels", "image"),
    [
        ("{}/coco.json", "{}/imgs/1.png"),
        ("{}/_annotations.coco.json", "{}/1.png"),
        ("annotations/instances_{}2017.json", "{}2017/1.png"),
        ("{}.json", "images/{}/1.PNG"),
    ],
)
def test_layouts_give_each_split_its_own_images(tmp_path, labels, image):
    expected = set()
    for word, split in {"train": "train", "Validation": "val", "test": "test"}.items():
        expected.add((save_image(tmp_path / image.format(word)), split))
        save(tmp_path / labels.format(word), coco(ONE))
    labelled = read(tmp_path)
    assert ({(chip.path, chip.split) for chip in labelled.chips}, labelled.problems) == (expected, [])


def test_a_namesake_in_another_split_does_not_stand_in(tmp_path):
    coco_folder(tmp_path / "train", ONE)
    save(tmp_path / "val/coco.json", coco(ONE))
    labelled = read(tmp_path)
    assert [chip.split for chip in labelled.chips] == ["train"]
    assert "val/coco.json (1.png, annotation 0): Left out: the image was not found" in notes(labelled)


def test_an_ambiguous_image_is_not_guessed(tmp_path):
    save_image(tmp_path / "vv/1.png")
    save_image(tmp_path / "vh/1.png")
    with pytest.raises(InputError, match=r"could be vh/1\.png or vv/1\.png"):
        read(save(tmp_path / "coco.json", coco(ONE)))


def test_lists_of_images_give_splits(tmp_path):
    for name, split in {"a": "train", "b": "val"}.items():
        save_image(tmp_path / f"images/{name}.png")
        save(tmp_path / f"labels/{name}.txt", yolo_line(0, WAKE))
        save(tmp_path / f"{split}.txt", f"./images/{name}.png\n")
    assert [chip.split for chip in read(tmp_path).chips] == ["train", "val"]


def test_an_image_listed_in_two_splits_is_kept_once(tmp_path):
    save_image(tmp_path / "1.png")
    for split in ("train", "test"):
        save(tmp_path / f"{split}.json", coco(ONE))
    labelled = read(tmp_path)
    assert [chip.split for chip in labelled.chips] == ["test"]
    assert "Leak: it is listed under train and test" in notes(labelled)


def test_two_exports_of_one_set_merge_unless_they_disagree(tmp_path):
    coco_folder(tmp_path, ONE)
    save(tmp_path / "via.json", via({"1.png": [via_region(WAKE), via_region(OTHER)]}))
    assert outlines(read(tmp_path)) == {"1.png": [WAKE, OTHER]}
    save(tmp_path / "via.json", via({"1.png": [via_region(OTHER)]}))
    with pytest.raises(InputError, match=r"coco\.json and .*via\.json give 1\.png different wakes"):
        read(tmp_path)
    assert outlines(read(tmp_path / "via.json")) == {"1.png": [OTHER]}


def test_every_region_is_a_wake_or_a_problem(tmp_path):
    bow_tie = [[0, 0], [20, 20], [20, 0], [0, 20]]
    regions = [("wake", ring) for ring in (WAKE, WAKE, np.add(WAKE, 500), [[1, 1], [5, 5], [9, 9]], bow_tie)]
    labelled = read(coco_folder(tmp_path, {"1.png": [*regions, ("ship", SHIP)], "2.png": [("ship", SHIP)]}))
    assert [[round(wake.shape.area) for wake in chip.wakes] for chip in labelled.chips] == [[600, 200], []]
    assert [problem.region for problem in labelled.problems] == [f"annotation {at}" for at in (1, 2, 3, 5, 6)]


def test_labels_follow_a_resized_image_but_not_a_cropped_one(tmp_path):
    coco_folder(tmp_path, {**ONE, "2.png": [("wake", WAKE)]})
    save_image(tmp_path / "1.png", speckle(0, 2 * HEIGHT, 2 * WIDTH))
    save_image(tmp_path / "2.png", speckle(0, HEIGHT, WIDTH // 2))
    labelled = read(tmp_path)
    assert outlines(labelled) == {"1.png": [np.multiply(WAKE, 2).tolist()]}
    assert "2.png: Left out: its labels were drawn on 100 x 80 pixels" in notes(labelled)


def test_images_of_any_depth_and_a_broken_one(tmp_path):
    Image.fromarray((speckle(0) * 9000).astype(np.uint16)).save(tmp_path / "a.png")
    tifffile.imwrite(tmp_path / "b.tif", speckle(1).astype(np.float64))
    save(tmp_path / "c.png", "not an image")
    labelled = read(save(tmp_path / "v.json", via({n: [via_region(WAKE)] for n in ("a.png", "b.tif", "c.png")})))
    assert [(chip.width, chip.height) for chip in labelled.chips] == [(WIDTH, HEIGHT)] * 2
    assert [problem.file.name for problem in labelled.problems] == ["c.png"]


def test_pixel_spacing_comes_from_geotiffs_unless_it_is_stated(tmp_path):
    grid = rasterio.Affine(3, 0, 500_000, 0, -3, 4_500_000)
    with rasterio.open(tmp_path / "1.tif", "w", "GTiff", WIDTH, HEIGHT, 1, "EPSG:32633", grid, "float32") as image:
        image.write(speckle(0), 1)
    save(tmp_path / "coco.json", coco(ONE))
    assert read(tmp_path).pixel_spacing_m == pytest.approx(3, abs=0.01)
    assert read(tmp_path, pixel_spacing_m=7).pixel_spacing_m == 7


def test_masks_and_the_pictures_of_a_run_are_never_wake_free_chips(tmp_path):
    coco_folder(tmp_path, ONE)
    for name in ("masks/1.png", "1_mask.png", "run/predictions.png", "sea/2.png"):
        save_image(tmp_path / name)
    save(tmp_path / "run/model.safetensors", "")
    assert outlines(read(tmp_path, unlabelled="wake_free")) == {"1.png": [WAKE], "2.png": []}


def test_groups_come_from_file_names(tmp_path):
    names = ["genoa_1.png", "genoa_2.png", *(f"x_png.rf.{digit * 32}.png" for digit in "ab")]
    coco_folder(tmp_path, {name: [] for name in names})
    assert [chip.group for chip in read(tmp_path).chips] == [None, None, "x_png", "x_png"]
    assert [chip.group for chip in read(tmp_path, groups="^([^_]+)_").chips] == ["genoa", "genoa", "x", "x"]
    with pytest.raises(SettingsError, match="matches no file name"):
        read(tmp_path, groups="naples")


def test_no_kind_of_group_replaces_another(tmp_path):
    copies = [f"x_png.rf.{digit * 32}.png" for digit in "ab"]
    content = coco({name: [] for name in ["genoa_1.png", "genoa_2.png", *copies, "other.png"]})
    for image in content["images"]:
        save_image(tmp_path / image["file_name"])
    content["images"][1]["group"] = content["images"][2]["group"] = "pass 7"
    save(tmp_path / "coco.json", content)
    assert [chip.group for chip in read(tmp_path).chips] == [None, *["pass 7"] * 3, None]
    *tied, alone = (chip.group for chip in read(tmp_path, groups="genoa").chips)
    assert len(set(tied)) == 1 and tied[0] and alone is None


@pytest.mark.parametrize(("labels", "images"), [("{}", "{}"), ("labels/{}", "images/{}"), ("{}/labels", "{}/pictures")])
def test_folders_that_number_their_chips_afresh_keep_their_own_labels(tmp_path, labels, images):
    for folder, ring in (("genoa", WAKE), ("naples", OTHER)):
        save_image(tmp_path / images.format(folder) / "1.png")
        save(tmp_path / labels.format(folder) / "1.txt", yolo_line(0, ring))
    found = {chip.path.parent: chip.wakes[0].polygon.round().tolist() for chip in read(tmp_path).chips}
    assert found == {tmp_path / images.format("genoa"): WAKE, tmp_path / images.format("naples"): OTHER}


def test_a_zip_is_to_be_unpacked(tmp_path):
    with pytest.raises(InputError, match="unpacked first"):
        read(save(tmp_path / "set.zip", "PK"))


def test_a_folder_without_labels_says_what_it_holds(tmp_path):
    save(tmp_path / "1.xml", "<annotation/>")
    with pytest.raises(InputError, match=r"holds no labels\. 1\.xml: Not read.*COCO, VIA"):
        read(tmp_path)


@pytest.mark.parametrize(
    "option", [{"pixel_spacing_m": 0}, {"strip_width_px": "x"}, {"unlabelled": "yes"}, {"groups": "("}, {"chip_px": 1}]
)
def test_bad_options_are_named(option):
    with pytest.raises(SettingsError, match=f"data.{next(iter(option))}"):
        LabelOptions(**option)


@pytest.mark.parametrize(
    ("name", "format", "chips", "wakes"),
    [
        ("real-wakes", "COCO", 37, 105),
        ("labels/dota", "DOTA", 1, 64),
        ("labels/labelme", "LabelMe", 1, 7),
        ("labels/via1/unit_test_annotation1.csv", "VIA", 3, 7),
        ("labels/via1/unit_test_annotation2.json", "VIA", 3, 7),
        ("labels/via2-export", "VIA", 7, 10),
        ("labels/yolo-seg", "YOLO", 6, 6),
    ],
)
def test_real_files(shared_data, name, format, chips, wakes):
    labelled = read(shared_data / name, classes="*")
    assert (labelled.format, len(labelled.chips), sum(len(c.wakes) for c in labelled.chips)) == (format, chips, wakes)
