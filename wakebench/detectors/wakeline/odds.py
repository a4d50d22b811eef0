"""Chances and log odds. SciPy's would add a quarter of a second to every start."""

import math

SUREST_ODDS = 20.0


def chance(odds: float) -> float:
    return 1 / (1 + math.exp(-min(max(float(odds), -SUREST_ODDS), SUREST_ODDS)))


def log_odds(chance: float) -> float:
    return math.log(chance / (1 - chance))
