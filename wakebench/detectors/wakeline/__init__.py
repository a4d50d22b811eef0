"""Wakeline: a U-Net marks centre lines, tracks are grown along them, a second network judges each track,
and a third, the referee, may score each whole wake.

Only `network`, `loss` and `tracing` need torch, and nothing here needs MMDetection or Lightning.
"""
