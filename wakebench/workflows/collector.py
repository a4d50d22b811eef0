"""The garbage collector's setting in a process that wakebench owns."""

import atexit
import gc

OBJECTS_BETWEEN_COLLECTIONS = 50_000


def spare_the_collector() -> None:
    """The libraries' objects live to the end. Searching them for garbage, as they load and at exit, takes seconds."""
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
