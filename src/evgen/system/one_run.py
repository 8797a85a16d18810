"""Lets the tables of one audit share what they all read, such as a mapfile. Nothing outlives the audit."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

T = TypeVar("T")

_KEPT: ContextVar[dict[Hashable, Any] | None] = ContextVar("kept", default=None)


@contextmanager
def one_run() -> Iterator[None]:
    """For work that changes no file. A forked worker keeps its own results."""
    token = _KEPT.set({})
    try:
        yield
    finally:
        _KEPT.reset(token)


def once(key: Hashable, compute: Callable[[], T]) -> T:
    """Outside `one_run` this computes afresh."""
    if (kept := _KEPT.get()) is None:
        return compute()
    if key not in kept:
        kept[key] = compute()
    result: T = kept[key]
    return result
