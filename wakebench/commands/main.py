"""The entry point. A command is a module with `HELP`, `PATH_KEYS` and `run(arguments) -> int`.

Commands import their workflow inside `run`, so that `--help` answers at once.
"""

import sys
from collections.abc import Sequence
from importlib import import_module

from wakebench.commands.arguments import parse_arguments
from wakebench.errors import WakebenchError
from wakebench.workflows.collector import spare_the_collector
from wakebench.workflows.remedies import explain

COMMANDS = ("train", "report", "evaluate", "data", "predict", "simulate", "export", "doctor")
INTERRUPTED = 130


def main(argv: Sequence[str] | None = None) -> int:
    if argv is None:
        spare_the_collector()
    words = list(sys.argv[1:] if argv is None else argv)
    name = words.pop(0) if words and words[0] in COMMANDS else "train"
    command = import_module(f"wakebench.commands.{name}")
    if "-h" in words or "--help" in words:
        print(command.HELP)
        return 0
    try:
        return command.run(parse_arguments(words, command.PATH_KEYS))
    except (WakebenchError, OSError) as error:
        print(f"wakebench: {error}", file=sys.stderr)
        return 1
    except ImportError as error:
        print(f"wakebench: {explain(error)} `wakebench doctor` checks the whole install.", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("wakebench: interrupted. Run the same command again to go on.", file=sys.stderr)
        return INTERRUPTED
