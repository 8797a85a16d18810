"""The base of evgen's immutable records, and how files hold their values."""

from functools import cache, partial
from typing import Any

from msgspec import Struct
from msgspec.structs import fields


# Records hold no cycles, and sparing the collector 45,000 of them is a large part of a run.
class Record(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, gc=False):
    def __reduce__(self) -> tuple[Any, ...]:
        """Pickled without its defaults, as msgspec would write out a mere copy of one."""
        own = {
            name: value
            for name, default in _defaults(type(self))
            if (value := getattr(self, name)) != default
        }
        return partial(type(self), **own), ()


@cache
def _defaults(kind: type[Struct]) -> list[tuple[str, object]]:
    return [(field.name, field.default) for field in fields(kind)]


def parse_value(kind: Any, text: object) -> Any:
    """msgspec's hook for the values that are stored as one readable string, which their class can `parse`."""
    if not isinstance(text, str):
        raise TypeError(f"Expected `str`, got `{type(text).__name__}`")
    return kind.parse(text)
