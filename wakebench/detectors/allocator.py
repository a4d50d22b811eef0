"""Asking the C library to keep the memory that a network frees."""

import ctypes
import platform

M_TRIM_THRESHOLD, M_TOP_PAD, M_MMAP_THRESHOLD, M_ARENA_MAX = -1, -2, -3, -8
MEGABYTE = 2**20


def keep_freed_memory(largest_mb: int = 32) -> None:
    """For the rest of the process. glibc hands each large tensor back, and the next must fault its pages in anew.

    Keeping larger blocks saves more time, and raises the peak.
    """
    if platform.libc_ver()[0] == "glibc":
        library = ctypes.CDLL(None)
        if not library.mallopt(M_MMAP_THRESHOLD, largest_mb * MEGABYTE):
            library.mallopt(M_MMAP_THRESHOLD, 32 * MEGABYTE)  # The most that older releases accept.
        library.mallopt(M_TRIM_THRESHOLD, 2 * largest_mb * MEGABYTE)
        library.mallopt(M_TOP_PAD, 128 * MEGABYTE)
        library.mallopt(M_ARENA_MAX, 1)  # Or each thread keeps memory of its own.
