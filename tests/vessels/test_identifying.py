import csv
from dataclasses import replace

import numpy as np
import pytest

from tests.scenes.builders import write_geotiff
from tests.scenes.toy import write_card
from tests.vessels.fleet import ONE_TILE, RADAR, Boat, pixels_with, survey, write_ais
from wakebench.commands.main import main

FERRY, SMUGGLER = Boat((300, 200), 20), Boat((500, 500), 170, 25)
SURE = {"apex_confidence": 0.99}


@pytest.fixture
def statuses(tmp_path, monkeypatch):
    def run(boats, *tracks):
        return [(seen.ais_status, seen.mmsi) for seen in survey(tmp_path, monkeypatch, boats, tracks).sightings]

    return run


def test_each_status_and_the_vessels_with_no_wake(tmp_path, monkeypatch):
    speedboat, slick = Boat((700, 100), 300, has_echo=False, detected=SURE), Boat((100, 600), 120, has_echo=False)
    quiet, anchored, far = Boat((650, 620), 90, 6), Boat((50, 50), speed_kn=0), Boat((1500, 300))
    tracks = [FERRY.ais(219000001, "FERRY"), quiet.ais(219000002, "=1+1"), anchored.ais(219000003), far.ais(219000004)]
    prediction = survey(tmp_path, monkeypatch, [FERRY, SMUGGLER, speedboat, slick], tracks)
    assert [seen.ais_status for seen in prediction.sightings] == ["matched", "dark", "dark", "unconfirmed"]
    ferry = prediction.sightings[0]
    assert (ferry.mmsi, ferry.ais_name, ferry.ais_speed_kn) == (219000001, "FERRY", 15)
    assert ferry.ais_course_deg == pytest.approx(FERRY.course_deg, abs=0.2)
    [row] = csv.DictReader((tmp_path / "out/ais_without_wake.csv").read_text().splitlines())
    assert (row["mmsi"], row["ais_name"]) == ("219000002", "'=1+1")
    assert [float(row["lon"]), float(row["lat"])] == pytest.approx(RADAR.lonlat([quiet.apex])[0], abs=1e-4)
    survey(tmp_path, monkeypatch, [FERRY])
    assert not list(tmp_path.glob("out/ais_without_wake.*"))


@pytest.mark.parametrize("track", [FERRY.ais(219000001, late_s=86_400), Boat((3500, 300), 90).ais(219000001), []])
def test_the_wrong_day_or_sea_beyond_the_receivers_makes_no_ship_dark(statuses, track):
    assert statuses([FERRY, SMUGGLER], track) == [("unknown", None)] * 2


@pytest.mark.parametrize("seconds", [range(-900, -200, 60), range(200, 900, 60)])
def test_ais_that_stops_before_the_image_or_starts_after_it_makes_no_ship_dark(statuses, seconds):
    assert statuses([FERRY, SMUGGLER], FERRY.ais(219000001, seconds=seconds))[1] == ("unknown", None)


def test_the_traffic_of_another_hour_makes_no_ship_dark(tmp_path, monkeypatch):
    boats = [Boat((300, row), has_echo=False, detected=SURE) for row in range(100, 700, 120)]
    others = [Boat((600, row), 90).ais(219000001 + row) for row in range(100, 700, 120)]
    prediction = survey(tmp_path, monkeypatch, boats, others)
    assert [seen.ais_status for seen in prediction.sightings] == ["unknown"] * 5
    assert "times are UTC" in prediction.scenes[0].ais_note
    prediction = survey(tmp_path, monkeypatch, boats, [*others, Boat((300, 100)).ais(219000000)])
    assert [seen.ais_status for seen in prediction.sightings] == ["matched", *["dark"] * 4]


@pytest.mark.parametrize("per_knot", [10, 1.852, 0.5144])
def test_speeds_in_another_unit_give_way_to_the_positions(tmp_path, monkeypatch, per_knot):
    boat = replace(FERRY, speed_kn=9)
    track = [row.replace(",9,", f",{9 * per_knot},") for row in boat.ais(219000001)]
    prediction = survey(tmp_path, monkeypatch, [boat], [track])
    assert prediction.sightings[0].ais_speed_kn == pytest.approx(9, abs=0.2)
    assert "not in knots" in prediction.scenes[0].ais_note


def test_a_faint_wake_with_no_ship_is_not_dark(statuses):
    faint = replace(SMUGGLER, has_echo=False, detected=SURE | {"score": 0.6})
    assert statuses([FERRY, faint], FERRY.ais(219000001))[1] == ("unconfirmed", None)


def test_sea_with_traffic_all_around_is_covered(statuses):
    around = [Boat(apex).ais(219000001 + n) for n, apex in enumerate([(3500, 300), (-2000, 3000), (-2000, -3000)])]
    assert statuses([SMUGGLER], *around) == [("dark", None)]


@pytest.mark.parametrize("seconds", [(-900, 840), (-700,), (400, 460)])
def test_sparse_reports_are_carried_to_the_imaging_time(statuses, seconds):
    assert statuses([FERRY, SMUGGLER], FERRY.ais(219000001, seconds=seconds))[0] == ("matched", 219000001)


def test_a_lone_report_with_no_motion_keeps_a_wake_within_reach_from_being_dark(statuses):
    [report] = FERRY.ais(219000001, seconds=[-200])
    assert statuses([FERRY], [report.rsplit(",", 3)[0]], Boat((700, 650)).ais(219000002)) == [("unconfirmed", None)]


def test_a_jump_and_a_second_user_of_the_number_do_not_move_a_vessel(statuses):
    jump, namesake = replace(FERRY, apex=(2300, 200)).ais(219000001, seconds=[-31]), Boat((3000, 3000))
    assert statuses([FERRY], FERRY.ais(219000001, seconds=(-180, -120, -61, 120)), jump) == [("matched", 219000001)]
    both = FERRY.ais(219000001), namesake.ais(219000001, seconds=range(-570, 600, 60))
    assert statuses([FERRY], *both) == [("matched", 219000001)]


def test_ships_abreast_and_in_line_are_told_apart(statuses):
    abreast, following = Boat((500, 345)), Boat((250, 300))
    tracks = Boat((500, 300)).ais(219000001), abreast.ais(219000002)
    expected = [("matched", 219000001), ("matched", 219000002), ("dark", None)]
    assert (
        statuses([Boat((500, 300), detected={"short_px": 0}), abreast, replace(following, apex=(60, 300))], *tracks)
        == expected
    )


@pytest.mark.parametrize("other", [Boat((300, 260), 110), Boat((250, 182), 200)])
def test_a_vessel_on_another_course_is_no_match(statuses, other):
    assert statuses([FERRY], other.ais(219000001)) == [("dark", None)]


def test_a_wake_that_was_drawn_on_past_its_vessel_is_matched(statuses):
    overlong = Boat(has_echo=False, detected=SURE | {"short_px": -380})
    assert statuses([overlong], overlong.ais(219000001)) == [("matched", 219000001)]


def test_an_older_piece_of_a_matched_wake_is_not_dark(statuses):
    lead, piece = Boat((760, 300)), Boat((300, 300), has_echo=False, detected=SURE)
    assert statuses([lead, piece], lead.ais(219000001)) == [("matched", 219000001), ("unconfirmed", None)]


def test_ais_turns_a_wake_whose_apex_was_in_doubt(tmp_path, monkeypatch):
    boat = replace(FERRY, has_echo=False, detected={"is_reversed": True})
    [seen] = survey(tmp_path, monkeypatch, [boat], [boat.ais(219000001)]).sightings
    assert (seen.mmsi, seen.heading_deg) == (219000001, pytest.approx(boat.course_deg, abs=0.5))


def test_a_box_is_matched_but_gets_no_heading(tmp_path, monkeypatch):
    boat = replace(FERRY, detected={"is_box": True, "apex": None, "axis": None})
    [seen] = survey(tmp_path, monkeypatch, [boat], [boat.ais(219000001)]).sightings
    assert (seen.mmsi, seen.heading_deg) == (219000001, None)


def test_an_image_without_a_time_is_unknown(tmp_path, monkeypatch):
    product = write_geotiff(tmp_path / "a.tif", pixels_with([FERRY]).astype(np.uint16))
    [seen] = survey(tmp_path, monkeypatch, [FERRY], [FERRY.ais(219000001)], product).sightings
    assert (seen.ais_status, seen.ais_reason) == ("unknown", "the image does not state its time")


def test_ais_that_comes_later_loads_no_model(tmp_path, monkeypatch, capsys):
    [scene] = survey(tmp_path, monkeypatch, [FERRY, SMUGGLER]).scenes
    monkeypatch.setattr("wakebench.workflows.runtimes.open_runtime", None)
    words = [
        "predict",
        scene.source,
        f"checkpoint={write_card(tmp_path / 'toy', ONE_TILE)}",
        f"out={tmp_path}/out",
        "land=false",
    ]
    assert main([*words, f"ais={write_ais(tmp_path / 'é, 1.csv', FERRY.ais(219000001))}"]) == 0
    assert "1 dark, 0 unconfirmed, 0 unknown, 1 matched" in capsys.readouterr().out
    assert main([*words, f"ais={write_ais(tmp_path / 'late.csv', FERRY.ais(219000001, late_s=86_400))}"]) == 0
    assert "The AIS files run from 2024-03-06 05:57 to 2024-03-06 06:17 UTC" in capsys.readouterr().err
    assert main([*words, "ais=gone.csv"]) == 1 and "gone.csv" in capsys.readouterr().err
