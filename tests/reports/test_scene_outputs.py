import json
from dataclasses import replace

import numpy as np
import pyogrio
import pytest
import shapely

from tests.scenes.builders import EARTH, Radar, errors_m, write_raster, write_safe
from tests.scenes.toy import LONG, SHAPE, DarkStrips, sea_with, use_detector, write_card
from wakebench.geometry.polygons import box_ring
from wakebench.geometry.wake import Wake
from wakebench.workflows.predict import PredictOptions, predict

AWKWARD_NAME = "=1+1 <img src=x onerror=boom()> #é"


@pytest.fixture
def outputs(tmp_path, monkeypatch):
    def run(*paths, detect=None, **options):
        use_detector(monkeypatch, detect or DarkStrips(with_apex=True))
        predict(paths, tmp_path / "out", write_card(tmp_path / "toy"), PredictOptions(**{"land": False} | options))
        return tmp_path / "out"

    return run


def features(out):
    [path] = out.glob("*/wakes.geojson")
    return json.loads(path.read_text())["features"]


@pytest.mark.parametrize("radar", [Radar(SHAPE), Radar(SHAPE, (180.0, -60.0), 350.0, (10.0, 14.0))])
def test_geojson_has_the_wakes_where_they_are_on_the_ground(tmp_path, outputs, radar):
    out = outputs(write_safe(tmp_path, {"VV": sea_with()}, radar))
    listed = json.loads(next(out.glob("*/wakes.json")).read_text())["wakes"]
    mapped = features(out)
    assert [(each["id"], each["properties"]["score"]) for each in mapped] == [(w["id"], w["score"]) for w in listed]
    apex, tail = radar.lonlat(LONG)
    _, heading_deg, length_m = EARTH.inv(*tail, *apex)
    found = mapped[0]["properties"]
    assert errors_m(np.array([[found["lon"], found["lat"]]]), apex[None]) < 50
    assert found["length_m"] == pytest.approx(length_m, rel=0.02)
    assert found["heading_deg"] == pytest.approx((heading_deg + 180) % 360, abs=1)
    assert found["orientation_deg"] == pytest.approx(heading_deg % 180, abs=1)
    assert found["time_utc"].startswith("2024-03-05T06:07:11.") and found["time_utc"].endswith("Z")
    assert found["speed_kn"] is found["mmsi"] is found["ais_status"] is None
    parts = shapely.get_parts(shapely.geometry.shape(mapped[0]["geometry"]))
    assert len(parts) == (2 if radar.centre[0] == 180 else 1)
    assert all(
        part.is_valid and part.exterior.is_ccw and -180 <= part.bounds[0] < part.bounds[2] <= 180 for part in parts
    )


def test_without_an_apex_there_is_no_heading_and_a_box_has_no_orientation(tmp_path, outputs):
    product = write_safe(tmp_path, {"VV": sea_with([LONG])}, Radar(SHAPE))
    [outlined] = (each["properties"] for each in features(outputs(product, detect=DarkStrips())))
    assert outlined["heading_deg"] is None and outlined["orientation_deg"] is not None

    def boxes(images):
        return [[Wake(box_ring(*wake.xyxy), wake.score, is_box=True) for wake in each] for each in DarkStrips()(images)]

    [box] = (each["properties"] for each in features(outputs(product, detect=boxes, precision="32")))
    assert box["is_box"] and box["heading_deg"] is box["orientation_deg"] is box["width_m"] is None
    assert box["length_m"] == pytest.approx(outlined["length_m"], rel=0.03)


@pytest.mark.parametrize("lines", [[LONG], []])
def test_gdal_reads_the_tables_back_with_their_types(tmp_path, outputs, lines):
    out = outputs(write_safe(tmp_path, {"VV": sea_with(lines)}, Radar(SHAPE)), formats=["gpkg", "csv"])
    tables = [*out.rglob("wakes.gpkg"), *out.rglob("wakes.csv")]
    assert len(tables) == 4
    for path in tables:
        about, _, shapes, columns = pyogrio.raw.read(path, datetime_as_string=True)
        kinds = {name: np.dtype(kind).kind for name, kind in zip(about["fields"], about["dtypes"], strict=True)}
        names = ("scene", "id", "score", "is_box", "time_utc", "speed_kn", "mmsi", "ais_status")
        assert "".join(kinds[name] for name in names) == "OifbMfiO"
        assert len(shapes) == len(lines)
        values = dict(zip(about["fields"], columns, strict=True))
        assert np.isnan(values["mmsi"]).all() and all(time.endswith("Z") for time in values["time_utc"])
        assert (shapely.distance(shapely.from_wkb(shapes), shapely.Point(-30, 40)) < 0.1).all()


def test_the_scene_page_zooms_sorts_and_filters(tmp_path, outputs, open_page):
    product = write_safe(tmp_path, {"VV": sea_with()}, replace(Radar(SHAPE), heading_deg=10))
    page = open_page(outputs(product, threshold=0.8) / "report.html")

    def shown():
        return [row.get_attribute("data-id") for row in page.locator("#wakes tbody tr:visible").all()]

    def view_width():
        return page.evaluate("document.getElementById('map').viewBox.baseVal.width")

    assert shown() == ["1"] and page.inner_text("#count") == "1 wake"
    page.fill("#threshold", "0.3")
    assert shown() == ["1", "2"] and page.locator("#map .wake:visible").count() == 2
    page.click("th button:text('Length')")
    assert shown() == ["2", "1"] and page.locator("#wakes .crop image").count() == 2
    page.dispatch_event("#map", "wheel", {"deltaY": -100})
    assert view_width() == pytest.approx(640)
    page.click("tr[data-id='2']")
    assert view_width() < 450 and page.locator("#wake-2.chosen").count() == 1
    page.click("#whole")
    assert view_width() == 800


@pytest.mark.parametrize("land", [True, False])
def test_a_page_credits_the_coastline_that_it_draws(tmp_path, outputs, land):
    page = outputs(write_safe(tmp_path, {"VV": sea_with([])}, Radar(SHAPE)), land=land) / "report.html"
    assert ("© OpenStreetMap contributors" in page.read_text(encoding="utf-8")) == land


def test_the_index_links_pages_lists_failures_and_keeps_names_as_text(tmp_path, outputs, open_page):
    named, empty = tmp_path / f"{AWKWARD_NAME}.tif", tmp_path / "empty.tif"
    out = outputs(write_raster(named, sea_with()), write_raster(empty, sea_with([])), tmp_path / "gone.tif")
    assert f"\n'{AWKWARD_NAME},1," in (out / "wakes.csv").read_text(encoding="utf-8")
    assert not list(out.glob("*/wakes.geojson")) and not (out / "empty/report.html").exists()
    page = open_page(out / "report.html")
    assert page.inner_text("h1") == "2 wakes in 2 inputs; 1 failed" and "gone.tif" in page.inner_text("p.problem")
    assert page.locator("#scenes tbody tr").count() == 3 and page.locator("#wakes tbody tr").count() == 2
    page.click("#scenes a")
    page.wait_for_load_state()  # A script fills in the count.
    assert page.inner_text("h1") == AWKWARD_NAME and page.inner_text("#count") == "2 wakes"
