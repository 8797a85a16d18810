"""The unit and the counters of an event, as the kernel names and numbers them."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from evgen import data
from evgen.counters import Counters
from evgen.ingest.intel import values
from evgen.ingest.intel.records import Record
from evgen.layouts import fits
from evgen.naming import slug

UNCORE_DEDICATED = 0xFF  # the uncore drivers' event number for every fixed and free-running counter
# Marks a free-running counter that the driver lacks, and so has no umask for.
_NO_DRIVER = {"event": UNCORE_DEDICATED, "free_running": 1}


class Placement(NamedTuple):
    unit: str
    counters: Counters | None
    terms: Mapping[str, int] = {}  # the kernel's code, where it replaces Intel's


def in_uncore(record: Record, model: str) -> Placement:
    unit = slug(record.Unit).replace("-", "_")
    if not unit:
        raise values.FieldError("Unit", "an uncore event needs a unit")
    unit = _moved("rename", model, unit)
    counters = values.counters("Counter", record.Counter)
    kind = record.CounterType.strip().upper()
    if kind == "FREERUN" and counters and counters.general:
        return _free_running(counters.general, model, unit)
    if kind == "FREERUN":
        return Placement(f"{unit}_free_running", Counters(free=[0]), _NO_DRIVER)
    if kind == "FIXED" or (counters and counters.dedicated):
        code = {"event": UNCORE_DEDICATED, "umask": 0}
        return Placement(_moved("uncore-clock", model, unit), Counters(fixed=[0]), code)
    return Placement(unit, counters)


def on_fixed_counter(record: Record, model: str, printed: int) -> tuple[int, dict[str, int], str | None]:
    """The kernel's number and code for a core's fixed counter, and any doubt about the printed number."""
    facts = data.toml("intel.toml")["fixed"]
    code, umask = values.number("EventCode", record.EventCode), values.number("UMask", record.UMask)
    from_one = fits({"pmus": facts["from-one"]}, pmus=model) or umask << 8 | code in facts["placeholders"]
    counter, doubt = max(printed - from_one, 0), None
    if code == 0 and 0 < umask <= 32 and umask - 1 != counter:
        counter = umask - 1
        doubt = (
            f"Counter says {record.Counter!r}, but the umask is that of fixed counter {counter}, which counts"
        )
    if counter < len(facts["codes"]) and record.EventName.strip().upper() not in facts["keep-pseudo-code"]:
        umask, code = divmod(facts["codes"][counter], 0x100)
        return counter, {"event": code, "umask": umask}, doubt
    return counter, {"event": 0, "umask": counter + 1}, doubt


def _free_running(numbers: tuple[int, ...], model: str, unit: str) -> Placement:
    counters = Counters(free=numbers)
    for row in _rows("free-running", model, unit):
        if 0 <= (place := numbers[0] - row["first"]) < len(row["umasks"]):
            return Placement(row["to"], counters, {"event": UNCORE_DEDICATED, "umask": row["umasks"][place]})
    return Placement(f"{unit}_free_running", counters, _NO_DRIVER)


def _moved(table: str, model: str, unit: str) -> str:
    return next((row["to"] for row in _rows(table, model, unit)), unit)


def _rows(table: str, model: str, unit: str) -> Iterator[Mapping[str, Any]]:
    return (row for row in data.toml("intel.toml")[table] if fits(row, pmus=model, units=unit))
