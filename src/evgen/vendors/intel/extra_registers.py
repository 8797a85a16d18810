"""Judges the table by which Linux sends an event's `config1` to an MSR."""

from collections.abc import Iterator, Sequence

from evgen.model.diagnostic import Diagnostic
from evgen.model.driver import ExtraRegister, Rows
from evgen.vendors.intel.needs import CounterNeed

# Each term that stands for extra registers, and these in the order of the codes that select them.
MSRS = {
    "offcore_rsp": (0x1A6, 0x1A7),
    "offmodule_rsp": (0x3E0, 0x3E1, 0x3E2, 0x3E3),
    "ldlat": (0x3F6,),
    "frontend": (0x3F7,),
}
_SLOT_NAMES = {"offcore_rsp": "RSP_{}", "offmodule_rsp": "OMR_{}", "ldlat": "LDLAT", "frontend": "FE"}
_SLOTS = {msr: _SLOT_NAMES[term].format(n) for term, msrs in MSRS.items() for n, msr in enumerate(msrs)}


def slot_faults(table: Rows[ExtraRegister] | None) -> Iterator[Diagnostic]:
    """Events that take one MSR under two slots overwrite each other's value."""
    for row in table.rows if table else ():
        if row.slot in _SLOTS.values() and (right := _SLOTS.get(row.msr, row.slot)) != row.slot:
            message = f"MSR {row.msr:#x} is shared out as {row.slot}, but is {right}"
            yield Diagnostic(
                "wrong-register", row.place, message, found=row.slot, expected=right, field="slot"
            )


def faults(table: Rows[ExtraRegister] | None, needs: Sequence[CounterNeed]) -> Iterator[Diagnostic]:
    if table is None:
        return
    users = [(need, term) for need in needs for term in MSRS if term in need.event.encoding]
    # An event that lists a code for each register tells which code goes with which.
    positions = {
        way.umask << 8 | way.event: index
        for need, term in users
        if len(need.event.alternatives) + 1 == len(MSRS[term])
        for index, way in enumerate((need.event.encoding, *need.event.alternatives))
    }
    for need, term in users:
        event, code = need.event, need.config & 0xFFFF
        value, row = event.encoding[term], table.first(need.config)
        msrs = MSRS[term][positions[code] :][:1] if code in positions else MSRS[term]
        fault = Diagnostic(
            "wrong-register", row.place if row else table.place, "", event.name, evidence=event.origins[0]
        )
        subject = f"{event.name} ({code:#06x})"
        if row is None:
            message = f"{subject} needs MSR {msrs[0]:#x}, but {table.lacks_row}"
            yield fault._replace(message=message, expected=hex(msrs[0]), field="msr")
        elif row.msr not in msrs:
            message = f"{subject} has its value written to MSR {row.msr:#x}, but needs {msrs[0]:#x}"
            yield fault._replace(message=message, found=hex(row.msr), expected=hex(msrs[0]), field="msr")
        elif lacking := value & ~row.valid:
            message = f"{subject} is refused, as the valid mask lacks {lacking:#x} of {term}={value:#x}"
            fault = fault._replace(rule="unusable", message=message, field="valid_mask")
            yield fault._replace(found=hex(row.valid), expected=hex(row.valid | value))
