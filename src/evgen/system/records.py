"""The base of evgen's immutable records, and how files hold their values."""

from typing import Any

from msgspec import Struct


# Records hold no cycles, and sparing the collector 45,000 of them is a large part of a run.
class Record(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, gc=False):
    pass


def parse_value(kind: Any, text: object) -> Any:
    """msgspec's hook for the values that are stored as one readable string, which their class can `parse`."""
    if not isinstance(text, str):
        raise TypeError(f"Expected `str`, got `{type(text).__name__}`")
    return kind.parse(text)
