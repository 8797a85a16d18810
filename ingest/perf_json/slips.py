"""Slips of the pen in an entry, which jevents.py takes as they stand."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from evgen.formats.perf import keys
from evgen.formats.perf.jevents import Jevents
from evgen.formats.perf.json_file import JsonFile, JsonObject
from evgen.formats.radix import lacking_prefix
from evgen.model.counters import named_twice
from evgen.model.diagnostic import Diagnostic, Place

_HEX_KEYS = ("EventCode", "ConfigCode", "EventidCode", "UMask", "MSRValue", "PortMask", "NodeType")
_ZERO = re.compile(rb'"?(0[xX])?0*"?')
_RULES = {True: "ignored-field", False: "ignored-key"}  # by whether perf then counts something else


def in_file(file: JsonFile, path: Path, script: Jevents) -> Iterator[Diagnostic]:
    for entry in file.entries:
        if not keys.KNOWN.issuperset(entry.values) or file.may_repeat_a_key(entry):
            yield from _lost_values(file, entry, path, script)
        if message := named_twice(str(entry.values.get("Counter", ""))):
            yield _about(entry, "wrong-counters", Place(path, entry.line), message, field="counters")


def bare_numbers(entries: Sequence[tuple[Path, JsonObject]]) -> Iterator[Diagnostic]:
    """Digits without `0x`, in a model whose other values for that key are hexadecimal."""
    for key in _HEX_KEYS:
        written = [(str(entry.values[key]), (path, entry)) for path, entry in entries if key in entry.values]
        for problem, (path, entry) in lacking_prefix(written):
            found = str(entry.values[key])
            yield _about(
                entry, "doubtful", Place(path, entry.line), f"{key} {problem}", field=key, found=found
            )


def _lost_values(file: JsonFile, entry: JsonObject, path: Path, script: Jevents) -> Iterator[Diagnostic]:
    earlier: dict[str, bytes] = {}
    for key, key_span, value_span in file.members(entry):
        value = file.content[slice(*value_span)]
        place = Place(path, entry.line + file.content.count(b"\n", entry.span.start, key_span.start))
        if key not in script.terms and (meant := keys.meant(key)):
            is_harmful = meant in keys.SELECTING and meant not in entry.values and not _ZERO.fullmatch(value)
            message = f"jevents.py ignores `{key}`; the key is `{meant}`"
            yield _about(entry, _RULES[is_harmful], place, message, field="key", found=key, expected=meant)
        elif key in earlier:
            is_harmful = key in keys.SELECTING and earlier[key].lower() != value.lower()
            message = f"`{key}` is given twice, and jevents.py takes only the last"
            yield _about(entry, _RULES[is_harmful], place, message, field="key", found=key)
        earlier[key] = value


def _about(entry: JsonObject, rule: str, place: Place, message: str, **facts: Any) -> Diagnostic:
    name = next(filter(None, map(entry.values.get, ("EventName", "MetricName", "ArchStdEvent"))), None)
    return Diagnostic(rule, place, message, name and str(name), **facts)
