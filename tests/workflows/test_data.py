import numpy as np
import pytest
from PIL import Image

from tests.labels.builders import SHIP, WAKE, coco_folder, notes, outlines, read, save, save_image, via, via_region
from wakebench.commands.main import main
from wakebench.errors import InputError
from wakebench.workflows.data import inspect_data

ONE = {"a.png": [("wake", WAKE)]}
MARKUP = "<img src=x onerror=alert(1)>"


def test_the_command_writes_a_copy_and_a_page_that_shows_the_set(tmp_path, run_wakebench, open_page):
    line = via_region([[20, 60], [60, 20]], "polyline", type="trail")
    images = {f"{at}_chip.png": [line] for at in range(7)} | {"0_unseen.png": []}
    images[f"1_{MARKUP}.png"] = [line, via_region(SHIP, type=MARKUP)]
    for name in images:
        save_image(tmp_path / "my set" / name)
    Image.new("RGB", (100, 80), "red").save(tmp_path / "my set/6_chip.png")
    save(tmp_path / "my set/via.json", via(images))

    settings = ["data.classes=[trail]", "data.pixel_spacing_m=10", "data.strip_width_px=6", "data.groups='^([^_]+)_'"]
    done = run_wakebench("data", "my set", *settings, cwd=tmp_path)

    assert done.returncode == 0, done.stderr
    assert "Chips: 8. Wakes: 8. Problems: 3." in done.stdout
    copy = read(tmp_path / "outputs/data")
    assert outlines(copy) == outlines(read(tmp_path / "my set", classes="trail", strip_width_px=6))
    assert (copy.pixel_spacing_m, copy.chips[0].group) == (10, "0")
    page = open_page(tmp_path / "outputs/data/report.html")
    assert page.locator("#counts tr").last.inner_text().split() == ["all", "8", "0", "8", "0", "0"]
    assert page.locator("#rose title").all_text_contents() == ["45°: 8"]
    assert page.locator("#sizes tr").nth(2).inner_text().split() == ["Length", "(m)", "566", "566", "566"]
    problems = page.locator("#problems").inner_text()
    assert f"via.json\t1_{MARKUP}.png, region 2\tLeft out: class '{MARKUP}'" in problems
    assert "6_chip.png\t\tUnusable" in problems
    assert page.locator("img").evaluate_all("images => images.map(image => image.naturalWidth)") == [384] * 8


def test_a_wake_that_runs_off_its_chip_is_measured_inside_it(tmp_path, open_page):
    strip = {"segmentation": [[40, 30, 100, 30, 100, 40, 40, 40]], "axis": [[40, 35], [640, 35]]}
    inspect_data(coco_folder(tmp_path / "set", {"a.png": [("wake", strip)]}), tmp_path / "out")
    rows = open_page(tmp_path / "out/report.html").locator("#sizes tr").all_inner_texts()
    assert [row.split()[-1] for row in rows[1:]] == ["60", "10"]


def test_a_set_that_cannot_be_trained_on_is_still_shown(tmp_path):
    coco_folder(tmp_path / "set", {"a.png": []})
    save_image(tmp_path / "set/a.png", np.ones((80, 100)))
    problems = notes(inspect_data(tmp_path / "set", tmp_path / "out"))
    assert "Cannot be trained on" in problems
    assert "a.png: Blank" in problems
    assert "Cannot be trained on" in (tmp_path / "out/report.html").read_text()


def test_leaks_are_among_the_problems(tmp_path):
    for split in ("train", "test"):
        coco_folder(tmp_path / split, ONE)
    (tmp_path / "test/a.png").write_bytes((tmp_path / "train/a.png").read_bytes())
    assert "test/a.png: Leak" in notes(inspect_data(tmp_path, tmp_path / "out"))


@pytest.mark.parametrize("name", ["coco.json", "report.html"])
@pytest.mark.parametrize("ran_before", [False, True])
def test_the_users_files_are_never_overwritten(tmp_path, name, ran_before):
    coco_folder(tmp_path / "set", ONE)
    if ran_before:
        inspect_data(tmp_path / "set", tmp_path / "out")
    mine = save(tmp_path / "out" / name, "mine")
    with pytest.raises(InputError, match="would be overwritten"):
        inspect_data(tmp_path / "set", tmp_path / "out")
    assert mine.read_text() == "mine"


def test_a_copy_left_in_the_set_is_refreshed_and_never_read_instead(tmp_path):
    save_image(tmp_path / "a.png")
    for ring in (WAKE, np.add(WAKE, 9).tolist()):
        save(tmp_path / "via.json", via({"a.png": [via_region(ring)]}))
        inspect_data(tmp_path, tmp_path)
        assert outlines(read(tmp_path / "coco.json")) == {"a.png": [ring]}


@pytest.mark.parametrize(
    ("words", "cause"),
    [([], "Give one folder"), (["absent"], "no such file"), ([".", "data.chip_px=x"], "data.chip_px")],
)
def test_bad_commands_name_the_cause(tmp_path, monkeypatch, capsys, words, cause):
    monkeypatch.chdir(tmp_path)
    assert main(["data", *words]) == 1
    assert cause in capsys.readouterr().err
