"""Composing settings from `conf/` with Hydra."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from difflib import get_close_matches
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from hydra import compose, initialize_config_dir
from hydra._internal.core_plugins.basic_sweeper import BasicSweeper
from hydra.core.global_hydra import GlobalHydra
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.errors import HydraException
from omegaconf import OmegaConf, open_dict
from omegaconf.errors import OmegaConfBaseException
from yaml import YAMLError

from wakebench.errors import SettingsError

Settings: TypeAlias = dict[str, Any]

_PACKAGE = Path(__file__).parent.parent
# The wheel carries conf/ inside the package; a checkout has it alongside.
CONF = _PACKAGE / "conf" if (_PACKAGE / "conf").is_dir() else _PACKAGE.parent / "conf"
_UNKNOWN_KEY = re.compile(r"Could not override '(.+)'\.\nTo append to your config")


class Composed(NamedTuple):
    settings: Settings
    choices: dict[str, str]
    """The option that was chosen from each config group."""
    launcher: Settings
    """What stands under `hydra.launcher`."""


def compose_settings(name: str, overrides: Sequence[str] = (), config_dirs: Sequence[Path] = ()) -> Settings:
    """Resolve `conf/<name>.yaml` under Hydra overrides, to plain values."""
    settings = compose_in_full(name, overrides, config_dirs).settings
    for text in overrides:
        # Hydra adds any key that is written with +, though nothing would read it.
        if text.startswith("+") and not isinstance(settings.get(key := override_key(text), {}), dict):
            known = compose_in_full(name, [other for other in overrides if other != text], config_dirs)
            if key not in known.settings:
                raise SettingsError(_explain_unknown(key, known))
    return settings


def compose_in_full(name: str, overrides: Sequence[str], config_dirs: Sequence[Path]) -> Composed:
    try:
        return _compose(name, overrides, config_dirs)
    except SettingsError as error:
        unknown = _UNKNOWN_KEY.search(str(error))
        if unknown is None or unknown[1] not in map(override_key, overrides):
            raise
        known = compose_in_full(name, [text for text in overrides if override_key(text) != unknown[1]], config_dirs)
        raise SettingsError(_explain_unknown(unknown[1], known)) from error


def _explain_unknown(key: str, known: Composed) -> str:
    """Hydra advises adding the key with +, after which a misspelt setting may have no effect."""
    keys = [*known.choices, *_dotted_keys(known.settings), *_dotted_keys(known.launcher, "hydra.launcher.")]
    alike = [one for one in keys if get_close_matches(key.split(".")[-1], one.split(".")[-1:], cutoff=0.75)]
    guess = "".join(f" Did you mean {one}?" for one in get_close_matches(key, alike, n=1, cutoff=0))
    remedy = f"To add it, write +{key}=VALUE." if key.startswith(("model.", "hydra.")) else "See --help."
    return f"{key} is not a setting here.{guess} {remedy}"


def _dotted_keys(value: object, prefix: str = "") -> Iterator[str]:
    if isinstance(value, dict | list):
        for key, child in value.items() if isinstance(value, dict) else enumerate(value):
            yield f"{prefix}{key}"
            yield from _dotted_keys(child, f"{prefix}{key}.")


def _compose(name: str, overrides: Sequence[str], config_dirs: Sequence[Path]) -> Composed:
    with _hydra():
        config = compose(name, [*overrides, _search_path(config_dirs)], return_hydra_config=True)
        choices = dict(config.hydra.runtime.choices)
        config.hydra.sweep.dir = "."  # A launcher's folder is taken from `out`.
        launcher: Any = OmegaConf.to_container(config.hydra.launcher, resolve=True)
        with open_dict(config):
            del config["hydra"]
        settings: Any = OmegaConf.to_container(config, resolve=True, throw_on_missing=True)
    return Composed(settings, choices, launcher)


def expand_sweep(name: str, overrides: Sequence[str], config_dirs: Sequence[Path]) -> list[list[str]]:
    """The overrides of each job in a sweep, in Hydra's order."""
    with _hydra():
        # Composing tells the loader where `glob(*)` may find a user's options.
        compose(name, [_search_path(config_dirs)])
        parsed = OverridesParser.create(GlobalHydra.instance().config_loader()).parse_overrides(list(overrides))
        return BasicSweeper.split_arguments(parsed, max_batch_size=None)[0]


def override_key(override: str) -> str:
    return override.partition("=")[0].lstrip("+~")


def _search_path(config_dirs: Sequence[Path]) -> str:
    quoted = ("'file://{}'".format(str(folder.resolve()).replace("'", r"\'")) for folder in config_dirs)
    return f"hydra.searchpath=[{','.join(quoted)}]"


@contextmanager
def _hydra() -> Iterator[None]:
    try:
        with initialize_config_dir(str(CONF), job_name="wakebench", version_base="1.3"):
            yield
    except (HydraException, OmegaConfBaseException, ValueError, YAMLError) as error:
        cause = str(error).split("Config search path:")[0].strip() or str(error.__cause__)
        raise SettingsError(f"The settings cannot be composed: {cause}") from error
