"""The process of one rank of a job."""

import gc
import os
import sys
import threading
from pathlib import Path


def _exit_with_parent() -> None:
    """The sweep holds our standard input open. A job that outlived it would train beside its own rerun."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


if __name__ == "__main__":
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    # The libraries' objects live to the end, and searching them for garbage would take a second.
    gc.disable()
    from wakebench.workflows.run import run_rank

    gc.freeze()
    gc.enable()
    sys.exit(run_rank(Path(sys.argv[1]), Path(sys.argv[2]), int(os.environ["LOCAL_RANK"])))
