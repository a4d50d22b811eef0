"""The AIS status of each wake, and the AIS vessels that left none."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from wakebench.geometry.polygons import Points, transform_points
from wakebench.scenes.findings import Findings
from wakebench.scenes.sightings import AisVessel, time_of_row
from wakebench.scenes.tiles import window_matrix
from wakebench.vessels.ais.source import AisSource
from wakebench.vessels.matching import Candidate, match_wakes
from wakebench.vessels.measuring import Reading
from wakebench.vessels.tracks import Fix
from wakebench.vessels.traffic import RECENT_S, Traffic

DARK_APEX_CONFIDENCE = 0.9
UNDER_WAY_KN = 3.0
TRACK_SHOWN_M = 15_000
FEWEST_STRANGERS = 5
CHANCE_MATCH_SHARE = 0.1
MISFIT = "the AIS vessels and the wakes do not fit each other"


@dataclass
class Identities:
    columns: list[dict[str, Any]]
    """The AIS columns of each wake."""
    matched_ends: dict[int, Reading] = field(default_factory=dict)
    vessels: list[AisVessel] = field(default_factory=list)
    note: str | None = None


def identify(findings: Findings, readings: Sequence[Sequence[Reading]], source: AisSource) -> Identities:
    scene = findings.scene
    if scene.locator is None or scene.pixel_spacing_m is None or scene.acquisition.start is None:
        cause = "the image is not georeferenced" if scene.locator is None else "the image does not state its time"
        return Identities([_status("unknown", cause) for _ in findings.wakes], note=f"AIS was not matched: {cause}.")
    traffic, spacing_m = Traffic(source, scene, scene.locator, scene.acquisition.start), np.array(scene.pixel_spacing_m)
    candidates = [[_candidate(reading, traffic, spacing_m) for reading in ends] for ends in readings]
    matching = match_wakes(candidates, traffic.fixes)
    silence = f"No AIS was received near this scene at its time. {source.coverage}" if traffic.is_silent else None
    found = Identities([], note=" ".join(filter(None, (silence, *traffic.notes))) or None)
    for index, (ends, in_plane) in enumerate(zip(readings, candidates, strict=True)):
        if match := matching.matches.get(index):
            found.matched_ends[index] = ends[match.end]
            found.columns.append(_status("matched", None) | _ais_columns(match.fix, traffic))
        elif not ends or not traffic.is_heard(in_plane[0].line[0]):
            found.columns.append(_status("unknown", "no AIS was received near this place and time"))
        else:
            is_sure_wake = findings.wakes[index].score >= findings.sure_score
            found.columns.append(_unmatched(ends[0], matching.suspects.get(index), is_sure_wake))
    wake_ids = {match.fix: index + 1 for index, match in matching.matches.items()}
    found.vessels = _vessels(findings, traffic, wake_ids)
    if _is_other_traffic(found):
        note = f"AIS was not matched: {MISFIT}. Check that its times are UTC, or state their zone. {found.note or ''}"
        return Identities([_status("unknown", MISFIT) for _ in readings], note=note.strip())
    return found


def _is_other_traffic(found: Identities) -> bool:
    """Many wakes and many AIS vessels, and hardly a pair. A file in local time would make every ship dark."""
    dark = sum(columns["ais_status"] == "dark" for columns in found.columns)
    strangers = min(dark, sum(vessel.wake_id is None for vessel in found.vessels))
    return strangers >= FEWEST_STRANGERS and len(found.matched_ends) < CHANCE_MATCH_SHARE * strangers


def _candidate(reading: Reading, traffic: Traffic, spacing_m: Points) -> Candidate:
    line = traffic.from_pixels(reading.end.line_from(reading.ship.ahead_m if reading.ship else 0) / spacing_m)
    return Candidate(line, reading.chance, reading.ship is not None, reading.is_cut)


def _unmatched(reading: Reading, suspect: Fix | None, is_sure_wake: bool) -> dict[str, Any]:
    if suspect is not None:
        return _status("unconfirmed", f"it may belong to AIS vessel {suspect.mmsi}")
    if reading.ship is not None:
        return _status("dark", "it has a ship, and no AIS vessel fits")
    if reading.is_cut:
        return _status("unconfirmed", "its apex is outside the searched sea")
    if not is_sure_wake:
        return _status("unconfirmed", "it has no ship, and its score is close to the threshold")
    if reading.chance >= DARK_APEX_CONFIDENCE:
        return _status("dark", "it has a sure apex, and no AIS vessel fits")
    return _status("unconfirmed", "it has neither a ship nor a sure apex")


def _status(status: str, reason: str | None) -> dict[str, Any]:
    return {"ais_status": status, "ais_reason": reason}


def _ais_columns(fix: Fix, traffic: Traffic) -> dict[str, Any]:
    return {
        "mmsi": fix.mmsi,
        "ais_name": fix.name,
        "ais_speed_kn": round(fix.speed_kn, 1),
        "ais_course_deg": traffic.course_deg(fix),
        "ais_gap_s": round(fix.gap_s),
    }


def _vessels(findings: Findings, traffic: Traffic, wake_ids: dict[Fix, int]) -> list[AisVessel]:
    """Those that were matched, and the others that were under way on the searched sea."""
    fixes = [fix for fix in traffic.fixes if fix in wake_ids or (fix.speed_kn >= UNDER_WAY_KN and fix.gap_s < RECENT_S)]
    positions = np.array([fix.position for fix in fixes]).reshape(-1, 2)
    searched = findings.overview.searched
    to_overview = np.linalg.inv(window_matrix(findings.overview.region, searched.shape))
    vessels = []
    for fix, xy, (lon, lat) in zip(fixes, traffic.to_pixels(positions), traffic.to_lonlat(positions), strict=True):
        column, row = np.floor(transform_points(xy, to_overview)).astype(int)
        if fix in wake_ids or (
            0 <= row < searched.shape[0] and 0 <= column < searched.shape[1] and searched[row, column]
        ):
            past = fix.past[np.linalg.norm(fix.past - fix.position, axis=1) < TRACK_SHOWN_M]
            vessels.append(
                AisVessel(
                    scene=findings.summary.scene,
                    time_utc=time_of_row(findings.scene, xy[1]),
                    lon=round(float(lon), 6),
                    lat=round(float(lat), 6),
                    wake_id=wake_ids.get(fix),
                    track=np.vstack([xy, traffic.to_pixels(past[:: len(past) // 20 + 1])]),
                    **_ais_columns(fix, traffic),
                )
            )
    return vessels
