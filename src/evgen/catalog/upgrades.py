"""Brings a snapshot of any released format up to today's, one format at a time. The file stays as it is."""

from collections.abc import Callable
from typing import Any

Json = dict[str, Any]


def _words(text: str) -> list[str]:
    return text.split(",")


# Format 1 kept these in `details`. By kind of source: the key there, the event's field, and its value.
_FIELDS_OF_DETAILS: dict[str, list[tuple[str, str, Callable[[str], object]]]] = {
    "libpfm": [("equiv", "alias_of", str), ("parameter", "modifier", str)],
    "sysfs": [("parameters", "parameters", _words)],
    "gator": [("counter", "dedicated_counter", str)],
    "oprofile": [("minimum", "minimum_period", int)],
    "intel": [("Experimental", "experimental", bool), ("Filter", "filter_register", str)],
    "perf-json": [("Experimental", "experimental", bool), ("ScaleUnit", "scale", str)],
}


def _from_format_1(snapshot: Json) -> None:
    kind = snapshot["document"]["kind"]
    units = {unit.get("name", "cpu"): unit for unit in snapshot["units"]}
    for event in snapshot["events"] if kind in _FIELDS_OF_DETAILS else ():
        details = event.get("details", {})
        for key, field, value_of in _FIELDS_OF_DETAILS[kind]:
            if key in details:
                event[field] = value_of(details.pop(key))
        event["bare_numbers"] = {
            key: details.pop(key) for key in ("event", "umask", "cmask") if key in details
        }
        if "ProgrammingRestriction" in details and "Counter" in details:
            event["counters_by_way"] = _words(details.pop("Counter"))
        if (compat := details.get("Compat")) and units[event.get("unit", "cpu")].setdefault(
            "compat", compat
        ) == compat:
            del details["Compat"]


UPGRADES: dict[int, Callable[[Json], None]] = {1: _from_format_1}


def upgraded(snapshot: Json) -> Json:
    """Raises ValueError if the snapshot is not of the format that it claims."""
    try:
        while snapshot["version"] in UPGRADES:
            UPGRADES[snapshot["version"]](snapshot)
            snapshot["version"] += 1
    except (LookupError, TypeError, AttributeError) as error:
        raise ValueError(f"it does not fit format {snapshot['version']} ({error})") from None
    return snapshot
