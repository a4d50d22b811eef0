from collections import Counter
from pathlib import Path

import pytest

from wakebench.errors import InputError
from wakebench.labels.classes import classes_from_attributes, sort_classes


def roles(names, wanted=None):
    return {one.name: one.role for one in sort_classes(Counter(names), wanted, Path("set"))}


@pytest.mark.parametrize("wake", ["wake", "wakes", "ship_wake", "shipwake", "ship-wake-2", "kelvin", "scia"])
@pytest.mark.parametrize("other", ["ship", "oil", "no_wake", "wake-free", "ship without wake", "ship_with_wake"])
def test_wakes_are_told_by_name(wake, other):
    assert roles([wake, other]) == {wake: "wake", other: "left out"}


@pytest.mark.parametrize(("names", "wanted"), [(["ship"], None), (["cargo", "vessels"], None), (["ship"], ["Ship"])])
def test_a_ship_is_never_a_wake(names, wanted):
    with pytest.raises(InputError, match="never trained as a wake"):
        roles(names, wanted)


def test_chosen_classes():
    assert roles(["a", "b", "ship"], ["*"]) == {"a": "wake", "b": "wake", "ship": "left out"}
    assert roles(["wake", "ship_no_wake"], ["*wake"]) == {"wake": "wake", "ship_no_wake": "left out"}
    with pytest.raises(InputError, match=r"no class 'c'.*'a' \(1\)"):
        roles(["a", "b"], ["c"])


def test_an_unnamed_region_is_a_wake_only_where_it_can_be_nothing_else():
    assert roles(["wake", "unnamed"])["unnamed"] == "wake"
    assert roles(["wake", "ship", "unnamed"])["unnamed"] == "doubtful"
    with pytest.raises(InputError, match="do not tell"):
        roles(["ship", "unnamed"])


@pytest.mark.parametrize(
    ("regions", "expected"),
    [
        ([{"what": "Wake", "note": "faint"}, {"what": "ship"}, {}], ["wake", "ship", None]),
        ([{"kind": {"wake": True}}, {"kind": {"wake": False, "ship": True}}], ["wake", "ship"]),
        ([{"wake": "yes"}, {"wake": "no"}, {"wake": "", "ship": "1"}], ["wake", "not wake", "ship"]),
        ([{"type": "wake"}, {"label": "ship"}], ["wake", "ship"]),
        ([{"class": "wake", "ship": "yes", "type": "tanker"}], ["wake"]),
        ([{"name": "first", "ship_type": "cargo", "note": "the ship is bright"}, {"name": "second"}], [None, None]),
    ],
)
def test_the_class_is_found_among_free_attributes(regions, expected):
    assert classes_from_attributes(regions, None) == expected
