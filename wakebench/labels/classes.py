"""Deciding which of a user's classes are wakes."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from wakebench.errors import InputError
from wakebench.labels.chips import LabelClass, Role
from wakebench.labels.sheets import UNNAMED

WAKE = re.compile(r"wake|kelvin|turbulent|narrow.?v|\bsci[ae]\b|sillage|estela|kielwasser|尾迹|航迹")
ABSENCE = re.compile(r"(\b|ship)(no|non|not|without) ?(a |ship )?wake|wake ?(free|less)")
DENIAL = re.compile(rf"{ABSENCE.pattern}|(\b|ship)(false|fake|with|wind|island) ?(a |ship )?wake|wake ?like")
SHIP = re.compile(r"ships?\b|boat|vessel|tanker|cargo|ferry|hull|\bnav[ei]\b|navire|barco|schiff|船")
CLASS_KEY = re.compile(r"(class|label|category|object)(es|s)?( ?(name|id|type))?|type|kind|name")
YES, NO = ("1", "true", "yes", "y", "x"), ("0", "false", "no", "n")
MAX_NAMES_SHOWN = 12


def is_wake(name: str) -> bool:
    return bool(WAKE.search(_words(name))) and not DENIAL.search(_words(name))


def is_ship(name: str) -> bool:
    return bool(SHIP.search(_words(name))) and not WAKE.search(ABSENCE.sub("", _words(name)))


def sort_classes(counts: Counter[str], wanted: Sequence[str] | None, root: Path) -> list[LabelClass]:
    """Give each class its role, or refuse to guess."""
    wakes = _chosen(counts, wanted, root) if wanted else _recognised(counts, root)
    roles: dict[str, Role] = {name: "wake" if name in wakes else "left out" for name in counts}
    if not wanted and roles.get(UNNAMED) == "left out":
        # Someone forgot to name these: with other classes about, they could be of any.
        roles[UNNAMED] = "wake" if len(wakes) == len(counts) - 1 else "doubtful"
    return [LabelClass(name, regions, roles[name]) for name, regions in sorted(counts.items())]


def classes_from_attributes(regions: Sequence[Mapping], wanted: Sequence[str] | None) -> list[str | None]:
    """The class of each region, in formats where users invent the attributes."""
    rows = [{str(key).casefold(): _value(str(key).casefold(), value) for key, value in row.items()} for row in regions]
    columns: dict[str, list[str]] = {}
    for row in rows:
        for key, value in row.items():
            columns.setdefault(key, []).extend([value] if value else [])
    ranks = {key: rank for key, values in columns.items() if (rank := _rank(key, values, wanted or ()))}
    return [
        row[max(keys, key=ranks.__getitem__)] if (keys := [key for key in row if row[key] and key in ranks]) else None
        for row in rows
    ]


def _words(name: str) -> str:
    return re.sub(r"[\W_\d]+", " ", name).strip()


def _matches(name: str, pattern: str) -> bool:
    pattern = pattern.strip().casefold()
    return name == pattern or fnmatchcase(name, pattern)


def _chosen(counts: Counter[str], wanted: Sequence[str], root: Path) -> set[str]:
    for pattern in wanted:
        if is_ship(pattern.casefold()):
            raise InputError(
                f"{root}: data.classes names '{pattern}', and a ship is never trained as a wake. "
                "If those regions are wakes, rename the class in the label files."
            )
        if not any(_matches(name, pattern) for name in counts):
            raise InputError(f"{root} has no class '{pattern}'. Set data.classes to some of: {_listed(counts)}.")
    return {name for name in counts if not is_ship(name) and any(_matches(name, pattern) for pattern in wanted)}


def _recognised(counts: Counter[str], root: Path) -> set[str]:
    if wakes := set(filter(is_wake, counts)):
        return wakes
    if all(is_ship(name) or WAKE.search(_words(name)) for name in counts) and counts:
        raise InputError(
            f"{root} has no wake class, only {_listed(counts)}, and a ship is never trained as a wake. "
            "If those regions are wakes, rename the class in the label files."
        )
    if len(counts) > 1:
        raise InputError(
            f"{root}: the names do not tell which classes are wakes: {_listed(counts)}. "
            "Name them with data.classes=[NAME,NAME]."
        )
    return set(counts)


def _listed(counts: Counter[str]) -> str:
    shown = [f"{name!r} ({regions})" for name, regions in counts.most_common(MAX_NAMES_SHOWN)]
    return ", ".join(shown) + (" and others" if len(counts) > len(shown) else "")


def _value(key: str, value: object) -> str:
    """An attribute as a class name. Ticked boxes give their names, and so does a flag such as `wake: yes`."""
    if isinstance(value, dict):
        value = " + ".join(name for name, ticked in value.items() if ticked)
    text = "" if value is None or value != value else str(value).strip().casefold()
    if re.fullmatch("(is )?(ship )?wake", _words(key)) and text:
        return "not wake" if text in NO else text if is_ship(text) or WAKE.search(text) else "wake"
    return key if SHIP.fullmatch(_words(key).removeprefix("is ")) and text in YES else text


def _rank(key: str, values: list[str], wanted: Sequence[str]) -> int:
    """How surely an attribute holds the class; 0 if it does not."""
    names = set(values)
    is_usual = bool(CLASS_KEY.fullmatch(_words(key)))
    has_wakes = any(WAKE.search(name) and (is_usual or len(name.split()) <= 2) for name in names)
    has_ships = any(is_ship(name) if is_usual else re.fullmatch("(is.)?(ship|vessel|boat)s?", name) for name in names)
    is_identifier = key == "name" and len(names) == len(values)
    if any(pattern.casefold() in names for pattern in wanted):
        return 8 + is_usual
    if has_wakes or has_ships:
        return 2 + has_wakes + has_ships + 2 * is_usual
    return int(is_usual and not is_identifier)
