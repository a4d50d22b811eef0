"""Weights are packed for the first input that they meet, and several threads may bring one."""

from threading import Lock

PACKING = Lock()
