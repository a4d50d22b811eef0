"""Checking settings against the ranges and choices in their annotations."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import fields
from typing import Annotated, Any, Literal, cast, get_origin

from wakebench.errors import SettingsError


def check_fields(settings: Any, prefix: str = "") -> None:
    """Check the fields that are `Annotated` or `Literal`. `prefix` is what a user writes before their names."""
    for field in fields(settings):
        value, annotation = getattr(settings, field.name), cast(Any, field.type)
        # Defaults need no check, which spares most runs the import of pydantic.
        if get_origin(annotation) in (Annotated, Literal) and repr(value) != repr(field.default):
            from pydantic import TypeAdapter

            with naming_bad_settings(prefix + field.name):
                TypeAdapter(annotation).validate_python(value, strict=True)


@contextmanager
def naming_bad_settings(prefix: str = "") -> Iterator[None]:
    """Word pydantic's refusals in the user's terms."""
    from pydantic import ValidationError

    try:
        yield
    except ValidationError as error:
        raise SettingsError(" ".join(_worded(prefix, fault) for fault in error.errors())) from error


def _worded(prefix: str, fault: Mapping[str, Any]) -> str:
    # A place in a list is no part of the setting's name.
    name = ".".join([prefix, *(part for part in fault["loc"] if isinstance(part, str))]).strip(".")
    if isinstance(fault["input"], dict):  # a whole section, which lacks a key or contradicts itself
        return f"{name or 'The settings'} cannot be used: {fault['msg'].removeprefix('Value error, ')}."
    return f"{name}={fault['input']} cannot be used. {fault['msg']}."
