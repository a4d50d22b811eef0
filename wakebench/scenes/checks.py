"""Checking a dataclass of settings against the ranges and choices in its annotations."""

from dataclasses import fields
from typing import Annotated, Any, Literal, get_origin

from wakebench.errors import SettingsError


def check_fields(settings: Any, prefix: str = "") -> None:
    """Check the fields that are `Annotated` or `Literal`. `prefix` is what a user writes before their names."""
    for field in fields(settings):
        value = getattr(settings, field.name)
        # Defaults need no check, which spares most runs the import of pydantic.
        if get_origin(field.type) in (Annotated, Literal) and repr(value) != repr(field.default):
            _check(f"{prefix}{field.name}", value, field.type)


def _check(name: str, value: object, annotation: Any) -> None:
    from pydantic import TypeAdapter, ValidationError

    try:
        TypeAdapter(annotation).validate_python(value, strict=True)
    except ValidationError as error:
        raise SettingsError(f"{name}={value} cannot be used. {error.errors()[0]['msg']}.") from error
