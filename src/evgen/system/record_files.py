"""The hidden JSON files in which evgen records what it has written. They are committed with the rest."""

from pathlib import Path
from typing import TypeVar

import msgspec

from evgen.system import inputs
from evgen.system.errors import InputError

Shape = TypeVar("Shape")


def load(path: Path, shape: type[Shape]) -> Shape:
    """An absent file records nothing."""
    if not path.exists():
        return shape()
    content = inputs.read_bytes(path)
    try:
        return msgspec.json.decode(inputs.decode(content, path), type=shape)
    except (msgspec.DecodeError, RecursionError) as error:
        inputs.refuse_conflict(content, path, "keep either side, then run `evgen sync`")
        raise InputError(path, f"damaged ({error}); restore it, or delete it and run `evgen sync`") from None


def dump(record: object) -> bytes:
    return msgspec.json.format(msgspec.json.encode(record, order="deterministic"), indent=2) + b"\n"
