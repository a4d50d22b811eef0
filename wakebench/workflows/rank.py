"""The process of one rank of a job."""

import os
import sys
import threading
from pathlib import Path

from wakebench.workflows.collector import spare_the_collector


def _exit_with_parent() -> None:
    """The sweep holds our standard input open. A job that outlived it would train beside its own rerun."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


if __name__ == "__main__":
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    spare_the_collector()
    from wakebench.workflows.run import run_rank

    sys.exit(run_rank(Path(sys.argv[1]), Path(sys.argv[2]), int(os.environ["LOCAL_RANK"])))
