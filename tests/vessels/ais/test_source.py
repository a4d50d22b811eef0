import bz2
import gzip
import zipfile
from datetime import UTC, datetime

import duckdb
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wakebench.errors import InputError
from wakebench.vessels.ais.reports import Extent
from wakebench.vessels.ais.source import AisSource

NOON = datetime(2024, 3, 5, 12, tzinfo=UTC).timestamp()
HERE = Extent(NOON - 600, NOON + 600, -11, 55, -9, 57)
EXPECTED = [(219000001, NOON + 7, -10.5, 56.25, 12.5, 241.8)]
PLAIN = "mmsi,time,lat,lon,sog,cog,name\n219000001,{},56.25,-10.5,12.5,241.8,ÆRØ\n"
CLEAN = PLAIN.format("2024-03-05T12:00:07")
LAYOUTS = {
    "old MarineCadastre": "MMSI,BaseDateTime,LAT,LON,SOG,COG,Heading,VesselName\n"
    "219000001,2024-03-05T12:00:07,56.25,-10.5,12.5,241.8,511,ÆRØ\n",
    "new MarineCadastre": "mmsi,base_date_time,longitude,latitude,sog,cog,heading,vessel_name\n"
    "219000001.0,2024-03-05 12:00:07,-10.5,56.25,12.5,241.8,,ÆRØ\n",
    "Danish": "# Timestamp,Type of mobile,MMSI,Latitude,Longitude,SOG,COG,Name,ETA\n"
    "05/03/2024 12:00:07,Base Station,219000009,56.2,-10.1,,,,\n"
    "05/03/2024 12:00:07,Class A,219000001,56.25,-10.5,12.5,241.8,ÆRØ,11/03/2024 21:00:00\n",
    "spreadsheet": "\ufeffAIS export\r\n\r\nShip name;MMSI;Date;Time (UTC);Lat;Long;Speed [kn];Course\r\n;;;;;;;\r\n"
    'ÆRØ;219.000.001;2024/03/05;12:00:07;"56,25";\u221210,5;12,5;241,8\r\n',
}


def read(given, extent=HERE, date_order=None):
    source = AisSource(given, date_order)
    source.check()
    return source.reports(extent)


def rows(reports):
    return sorted(
        zip(
            *(getattr(reports, name) for name in ("mmsi", "time_s", "lon", "lat", "speed_kn", "course_deg")),
            strict=True,
        )
    )


@pytest.fixture
def saved(tmp_path):
    def save(text, name="ais.csv"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(text.encode() if isinstance(text, str) else text)
        return tmp_path / name

    return save


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layouts(saved, layout):
    reports = read(saved(LAYOUTS[layout]))
    assert (rows(reports), reports.names, reports.note) == (EXPECTED, {219000001: "ÆRØ"}, None)


@pytest.mark.parametrize(
    "time",
    [
        *("2024-03-05T13:30:07+01:30", "2024-03-05 13:00:07 +0100", "2024-03-05T12:00:07.000Z"),
        *("1709640007", "1709640007000", "5 Mar 2024 12:00:07", "05-Mar-24 12:00:07"),
    ],
)
def test_spellings_of_a_time(saved, time):
    assert rows(read(saved(PLAIN.format(time)))) == EXPECTED


def test_the_order_of_day_and_month_is_never_guessed(saved):
    with pytest.raises(InputError, match=r"05/03/2024 12:00:07.*ais_dates=day_first"):
        read(saved(PLAIN.format("05/03/2024 12:00:07")))
    assert rows(read(saved(PLAIN.format("05.03.2024 12:00:07")), date_order="day_first")) == EXPECTED
    american = PLAIN.format("3/5/2024 12:00:07 PM") + "219000002,3/4/2024 1:00:00 AM,1,1,,,\n" * 300
    assert rows(read(saved(american + "219000002,3/13/2024 1:00:00 AM,1,1,,,\n"))) == EXPECTED
    with pytest.raises(InputError, match="some dates have the day first"):
        read(saved(american + "1,3/13/2024 1:00:00,1,1,,,\n1,13/3/2024 1:00:00,1,1,,,\n"))


def test_packed_files_and_parquet(tmp_path, saved):
    plain = saved(CLEAN)
    with zipfile.ZipFile(tmp_path / "day.zip", "w") as zipped:
        zipped.writestr("README.txt", "About this file")
        zipped.writestr("day/ais.csv", CLEAN)
    for name in ("day.parquet", "day.csv.zst"):
        duckdb.execute(f"COPY (FROM '{plain}') TO '{tmp_path / name}'")
    saved(gzip.compress(CLEAN.encode()), "day.CSV.GZ"), saved(bz2.compress(CLEAN.encode()), "day.csv.bz2")
    results = {path.name: read(path) for path in tmp_path.glob("day.*")}
    assert len(results) == 5 and all((rows(one), one.note) == (EXPECTED, None) for one in results.values())


def test_a_folder_a_pattern_and_an_awkward_name(tmp_path, saved):
    awkward = saved(CLEAN, "a=1/it's [1]*.csv")
    saved(CLEAN.replace("219000001", "219000002"), "a=1/it's 1.csv"), saved("About", "a=1/notes.txt")
    assert rows(read(awkward)) == EXPECTED and len(read(tmp_path / "*/it*").mmsi) == 2
    assert len((whole := read(tmp_path)).mmsi) == 2 and "notes.txt was passed over" in whole.note


def test_only_vessels_here_and_now_are_kept(saved):
    now = "2024-03-05T12:01:07"
    others = [f"{mmsi},{now},56,-10,1,1," for mmsi in (2190064, 992191234, 111219001, 970123456, 0)]
    others += [f"219000002,{now},{place},1,1," for place in ("91,181", "56,181", "91,-10", ",", "50,-10", "56,0")]
    others += ["219000002,2024-03-05T13:00:00,56,-10,1,1,", CLEAN.splitlines()[1], f"219000003,{now},56,-10,102.3,360,"]
    reports = read(saved(CLEAN + "\n".join(others)))
    kept, without_motion = rows(reports)
    assert [kept] == EXPECTED and np.isnan(without_motion[4:]).all() and reports.note is None


def test_the_antimeridian(saved):
    text = CLEAN.replace("-10.5", "179.9") + "219000002,2024-03-05T12:00:07,56,-179.9,1,1,\n"
    assert len(read(saved(text), HERE._replace(west=179, east=181)).mmsi) == 2


def test_a_file_of_another_day_is_scanned_once(saved):
    source = AisSource(path := saved(CLEAN))
    assert not len(source.reports(HERE._replace(start_s=0, stop_s=1)).mmsi)
    assert rows(source.reports(HERE)) == EXPECTED
    path.unlink()
    assert not len(source.reports(HERE._replace(start_s=2e9, stop_s=3e9)).mmsi)


def test_unreadable_rows_are_counted(saved):
    assert "1 unreadable row left out" in read(saved(CLEAN + "219000002,noon,56,-10,1,1,\n")).note


@pytest.mark.parametrize(
    ("content", "name", "cause"),
    [
        ("", "a.csv", "no column for mmsi"),
        ("mmsi,lat,lon\n1,2,3\n", "a.csv", "no column for time"),
        (PLAIN.format("2024-03-05"), "a.csv", "not a date with a time"),
        (CLEAN.replace("56.25", "56°15'N"), "a.csv", "cannot be read"),
        (CLEAN.encode("utf-16"), "a.csv", "UTF-8"),
        (CLEAN.replace("ÆRØ", '"A') + CLEAN.splitlines(True)[1], "a.csv", "a name or destination opens a quote"),
        (CLEAN + CLEAN.replace("ÆRØ", '"A') * 2 + CLEAN, "a.csv", "line 4 opens a quote"),
        (CLEAN, "a.parquet", "cannot be read as AIS"),
        (CLEAN, "a.zip", "cannot be unpacked"),
        (gzip.compress((CLEAN * 50).encode())[:-20], "a.csv.gz", "cannot be"),
    ],
)
def test_bad_files_are_explained(saved, content, name, cause):
    with pytest.raises(InputError, match=f"(?s){name}.*{cause}"):
        read(saved(content, name))


@settings(max_examples=12)
@given(st.text("ABé',;\"<>=$%", min_size=1, max_size=20))
def test_any_name_stays_text(tmp_path_factory, name):
    path = tmp_path_factory.mktemp("names") / "ais.csv"
    quoted = '"{}"'.format(name.replace('"', '""'))
    path.write_text(CLEAN.replace("name", f"name,{quoted}").replace("ÆRØ", f"{quoted},1"), encoding="utf-8")
    assert read(path).names == {219000001: name}


@pytest.mark.parametrize(("name", "day", "count"), [("danish-2023", (3, 18), 7), ("marinecadastre-2023", (1, 11), 500)])
def test_real_rows(shared_data, name, day, count):
    midnight = datetime(2023, *day, tzinfo=UTC).timestamp()
    reports = read(shared_data / "ais" / f"{name}.csv", Extent(midnight, midnight + 86_400, -180, -90, 180, 90))
    assert len(reports.mmsi) >= count and 2190064 not in reports.mmsi and reports.note is None
