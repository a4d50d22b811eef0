"""The speed benchmark: `python -m experiments.speed --help`. docs/speed.md gives the method."""
