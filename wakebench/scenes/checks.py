"""Checking a dataclass of settings against the ranges and choices in its annotations."""

from dataclasses import fields
from functools import cache
from typing import Annotated, Any, Literal, get_origin

from wakebench.errors import SettingsError


def check_fields(settings: Any, prefix: str = "") -> None:
    """Check the fields that are `Annotated` or `Literal`. `prefix` is what a user writes before their names."""
    from pydantic import ValidationError

    for name, adapter in _adapters(type(settings)).items():
        try:
            adapter.validate_python(value := getattr(settings, name), strict=True)
        except ValidationError as error:
            raise SettingsError(f"{prefix}{name}={value} cannot be used. {error.errors()[0]['msg']}.") from error


@cache
def _adapters(kind: Any) -> dict[str, Any]:
    from pydantic import TypeAdapter

    return {each.name: TypeAdapter(each.type) for each in fields(kind) if get_origin(each.type) in (Annotated, Literal)}
