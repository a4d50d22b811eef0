"""`wakebench export`"""

from pathlib import Path

from wakebench.commands.arguments import Arguments
from wakebench.errors import SettingsError

PATH_KEYS = ("out", "checkpoint")
HELP = """\
usage: wakebench export [checkpoint=FILE] [out=DIR]

Writes the networks of a wakeline model as finder.onnx, judge.onnx and, if it has one, referee.onnx, with its card
as metadata.

  checkpoint=FILE   the model.safetensors of a model=wakeline run; default the bundled detector
  out=DIR           default outputs/export

docs/export.md shows how to run the files."""


def run(arguments: Arguments) -> int:
    if arguments.paths:
        raise SettingsError(f"export takes no bare path. Write checkpoint={arguments.paths[0]}.")
    from wakebench.detectors.bundled import BUNDLED_CHECKPOINT
    from wakebench.workflows.export import export
    from wakebench.workflows.settings import compose_settings

    settings = compose_settings("export", arguments.overrides, arguments.config_dirs) | arguments.named_paths
    paths = export(Path(settings["checkpoint"] or BUNDLED_CHECKPOINT), Path(settings["out"]))
    print("Wrote", ", ".join(map(str, paths.values())))
    return 0
