"""Chips that must share a split: copies, overlapping chips and the user's groups."""

from collections import defaultdict
from collections.abc import Sequence

from wakebench.labels.chips import SPLITS, Chip, Problem


def in_order(chips: Sequence[Chip]) -> list[Chip]:
    """By file name first, since the folders of a set and of its cached chips can move."""
    return sorted(chips, key=lambda chip: (chip.path.name, chip.path.parts))


def join_groups(names_by_chip: Sequence[Sequence[str | None]]) -> list[str | None]:
    """One name for each chip, which it shares with all that any of its names ties it to."""
    known = [list(filter(None, names)) for names in names_by_chip]
    if all(len(names) < 2 for names in known):
        return [names[0] if names else None for names in known]
    from scipy.cluster.hierarchy import DisjointSet

    tied = DisjointSet(name for names in known for name in names)
    for names in known:
        for name in names[1:]:
            tied.merge(names[0], name)
    return [tied[names[0]] if names else None for names in known]


def find_families(chips: Sequence[Chip]) -> list[list[Chip]]:
    """Each chip in one list with all that it is related to, directly or through others."""
    from scipy.cluster.hierarchy import DisjointSet

    chips = in_order(chips)
    related = DisjointSet(range(len(chips)))
    founders: dict[str, int] = {}
    for index, chip in enumerate(chips):
        if chip.group is not None:
            related.merge(founders.setdefault(chip.group, index), index)
    if real := [index for index, chip in enumerate(chips) if not chip.simulated and chip.path.is_file()]:
        from wakebench.labels.overlaps import overlapping_pairs

        for first, second in overlapping_pairs([chips[index].path for index in real]):
            related.merge(real[first], real[second])
    families = defaultdict(list)
    for index, chip in enumerate(chips):
        families[related[index]].append(chip)
    return list(families.values())


def find_leaks(chips: Sequence[Chip]) -> list[Problem]:
    """The chips whose relatives the user's own files put in an earlier split."""
    if len({chip.split for chip in chips} - {None}) < 2:
        return []
    leaks = []
    for family in find_families(chips):
        placed = [chip for split in SPLITS for chip in family if chip.split == split]
        for chip in placed:
            if chip.split != (first := placed[0]).split:
                tie = "a group" if chip.group and chip.group == first.group else "pixels, directly or through others,"
                note = f"Leak: this {chip.split} chip shares {tie} with {first.path.name} in {first.split}."
                leaks.append(Problem(chip.path, None, f"{note} Scores will be too high until they are in one split."))
    return leaks
