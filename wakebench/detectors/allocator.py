"""Asking the C library to keep the memory that a network frees."""

import ctypes
import platform

M_TOP_PAD, M_MMAP_THRESHOLD = -2, -3
MEGABYTE = 2**20


def keep_freed_memory() -> None:
    """For the rest of the process. glibc hands each large tensor back, and the next must fault its pages in anew."""
    if platform.libc_ver()[0] == "glibc":
        library = ctypes.CDLL(None)
        library.mallopt(M_MMAP_THRESHOLD, 32 * MEGABYTE)  # The most that it accepts.
        library.mallopt(M_TOP_PAD, 128 * MEGABYTE)
