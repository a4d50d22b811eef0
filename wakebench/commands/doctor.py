"""`wakebench doctor`"""

from wakebench.commands.arguments import Arguments
from wakebench.errors import SettingsError

PATH_KEYS = ("out",)
HELP = """\
usage: wakebench doctor [device=auto]

Import each library, run the bundled detector, the ops and the paper's four models on the device
(auto, cpu or cuda), and say how to mend what is broken. It downloads and writes nothing."""


def run(arguments: Arguments) -> int:
    settings = dict(override.partition("=")[::2] for override in arguments.overrides)
    if arguments.paths or settings.keys() - {"device"}:
        raise SettingsError("doctor takes only device=auto, cpu or cuda.")
    from wakebench.workflows.doctor import doctor

    checks = doctor(**settings)
    for check in checks:
        print(f"{'ok' if check.passed else 'BROKEN':7}{check.name:18}{check.detail}")
    return 0 if all(check.passed for check in checks) else 1
