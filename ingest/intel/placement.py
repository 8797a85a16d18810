"""The unit and the counters of an event, as the kernel names and numbers them."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from evgen.ingest.intel import values
from evgen.ingest.intel.records import IntelRecord
from evgen.model import Unit
from evgen.model.counters import Counters
from evgen.model.encoding import Encoding
from evgen.model.naming import slug
from evgen.system import data
from evgen.system.data import fits

_DEDICATED = 0xFF  # the uncore drivers' event number for every fixed and free-running counter
# A free-running counter that the driver lacks has no umask. No format has this term, so none packs it.
_NO_DRIVER = Encoding(event=_DEDICATED, free_running=1)


class Placement(NamedTuple):
    unit: str
    counters: Counters | None
    code: Encoding | None = None  # the kernel's, where it replaces Intel's code and umask


class Dialect(NamedTuple):
    """How a unit's driver differs from the others in what it calls Intel's fields."""

    threshold: str  # the term for CounterMask
    has_ports: bool
    has_occ_sel: bool  # older power control units have only the umask's top two bits, under this name

    @staticmethod
    def of(unit: Unit) -> "Dialect":
        threshold = next((term for term in ("thresh", "threshold") if term in unit.format), "cmask")
        return Dialect(threshold, unit.name == "iio", "occ_sel" in unit.format)


def in_uncore(record: IntelRecord, model: str) -> Placement:
    unit = slug(record.Unit).replace("-", "_")
    if not unit:
        raise values.FieldError("Unit", "is missing, in a list of uncore events")
    unit = _moved("rename", model, unit)
    counters = values.counters("Counter", record.Counter)
    kind = record.CounterType.strip().upper()
    if kind == "FREERUN":
        return _free_running(counters.general if counters else (), model, unit)
    if kind == "FIXED" or (counters and counters.dedicated):
        return Placement(_moved("uncore-clock", model, unit), Counters(fixed=[0]), Encoding(event=_DEDICATED))
    return Placement(unit, counters)


def in_core(record: IntelRecord, model: str, unit: str) -> tuple[Placement, str | None]:
    """The placement, and any doubt about it."""
    if record.Unit.strip():
        raise values.FieldError("Unit", "is set, in a list of core events")
    counters = values.counters("Counter", record.Counter)
    if not (counters and counters.dedicated):
        return Placement(unit, counters), None
    facts = data.toml("ingest/intel/exceptions.toml")["fixed"]
    code, umask = values.number("EventCode", record.EventCode), values.number("UMask", record.UMask)
    from_one = fits({"pmus": facts["from-one"]}, pmus=model) or umask << 8 | code in facts["placeholders"]
    counter, doubt = max(counters.fixed[0] - from_one, 0), None
    if code == 0 and 0 < umask <= 32 and umask - 1 != counter:
        counter = umask - 1
        doubt = f"Counter says {record.Counter!r}, but the umask selects fixed counter {counter}, and wins"
    if counter < len(facts["codes"]) and record.EventName.strip().upper() not in facts["keep-pseudo-code"]:
        umask, code = divmod(facts["codes"][counter], 0x100)
    else:
        umask, code = counter + 1, 0
    return Placement(unit, Counters(fixed=[counter]), Encoding(event=code, umask=umask)), doubt


def _free_running(numbers: tuple[int, ...], model: str, unit: str) -> Placement:
    counters = Counters(free=numbers or [0])
    for row in _rows("free-running", model, unit):
        if numbers and 0 <= (place := numbers[0] - row["first"]) < len(row["umasks"]):
            return Placement(row["to"], counters, Encoding(event=_DEDICATED, umask=row["umasks"][place]))
    return Placement(f"{unit}_free_running", counters, _NO_DRIVER)


def _moved(table: str, model: str, unit: str) -> str:
    return next((row["to"] for row in _rows(table, model, unit)), unit)


def _rows(table: str, model: str, unit: str) -> Iterator[Mapping[str, Any]]:
    return (
        row for row in data.toml("ingest/intel/exceptions.toml")[table] if fits(row, pmus=model, units=unit)
    )
