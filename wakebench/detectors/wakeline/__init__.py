"""Wakeline: a U-Net marks centre lines, tracks are grown along them, and a second network judges each track.

Only `network`, `loss` and `tracing` need torch, and nothing here needs MMDetection or Lightning.
"""
