"""How an event can be counted and sampled: all that a record says beside its name, code and text."""

from typing import Literal

from evgen.ingest.intel import values
from evgen.ingest.intel.records import IntelRecord, depends_on, is_nothing
from evgen.ingest.intel.values import number
from evgen.model import Event
from evgen.model.counters import Counters
from evgen.model.encoding import Encoding

_DETAILS = (
    "CollectPEBSRecord", "TakenAlone", "PRECISE_STORE", "L1_Hit_Indication", "Offcore", "Offmodule",
    "Speculative", "ELLC", "ProgrammingRestriction",
)  # fmt: skip


@depends_on(
    "Counter", "CounterHTOff", "PEBScounters", "PEBS", "Precise", "Data_LA", "SampleAfterValue", "Errata",
    "Deprecated", "MSRIndex", "PDISTCounter", "PDIR_COUNTER", "Filter", *_DETAILS,
)  # fmt: skip
def template(record: IntelRecord, context: tuple[str, str, bool]) -> Event:
    """The record's event, still without name, encoding, origin and text.

    `context` is its unit, its counters as text, and whether its file is an experimental one.
    """
    unit, counter_list, experimental = context
    counters, details = Counters.parse(counter_list) if counter_list else None, _details(record)
    by_way: tuple[Counters, ...] = ()
    smt_off = precise_counters = None
    precise = _precise(record)
    if not (counters and counters.dedicated):
        smt_off = values.counters("CounterHTOff", record.CounterHTOff)
        if precise != "no" or "CollectPEBSRecord" in details:
            precise_counters = values.counters("PEBScounters", record.PEBScounters)
    if counters and record.ProgrammingRestriction.strip().lower() == "msrindex-umask-counter":
        # Each alternative has a counter of its own, and the first encoding only the first.
        by_way = tuple(filter(None, (values.counters("Counter", each) for each in record.Counter.split(","))))
        counters = by_way[0]
        smt_off = precise_counters = None
    return Event(
        "",
        Encoding(),
        (),
        unit,
        state="deprecated" if number("Deprecated", record.Deprecated, 1) else "ok",
        counters=counters,
        counters_smt_off=None if smt_off == counters else smt_off,
        precise=precise,
        precise_counters=None if precise_counters == counters else precise_counters,
        data_address=bool(number("Data_LA", record.Data_LA, 1)),
        period=number("SampleAfterValue", record.SampleAfterValue) or None,
        errata=tuple(each.strip() for each in record.Errata.split(",") if not is_nothing(each)),
        filter_register=None if is_nothing(record.Filter) else record.Filter.strip(),
        counters_by_way=by_way,
        experimental=experimental,
        details=details,
    )


def _precise(record: IntelRecord) -> Literal["no", "able", "only"]:
    """Files before Ice Lake say it in one field, later ones in two."""
    level = number("PEBS", record.PEBS, 2)
    if number("Precise", record.Precise, 1):
        level = max(level, 2 if number("CollectPEBSRecord", record.CollectPEBSRecord, 3) == 3 else 1)
    return "only" if level == 2 else "able" if level else "no"


def _details(record: IntelRecord) -> dict[str, str]:
    details = {
        field: text.strip() for field in _DETAILS if (text := getattr(record, field)) and not is_nothing(text)
    }
    if any(msrs := values.numbers("MSRIndex", record.MSRIndex)):
        details["MSRIndex"] = ",".join(map(hex, msrs))
    for field in ("PDISTCounter", "PDIR_COUNTER"):  # here 0 is a counter
        if values.counters(field, getattr(record, field)):
            details[field] = "".join(getattr(record, field).split())
    return details
