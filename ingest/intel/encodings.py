"""What selects an event: from Intel's fields to the kernel's format terms."""

import re
from functools import lru_cache
from typing import NamedTuple

from evgen.ingest.intel.placement import Dialect
from evgen.ingest.intel.records import IntelRecord, depends_on, is_nothing
from evgen.ingest.intel.values import FieldError, number, numbers
from evgen.model.encoding import Encoding
from evgen.vendors.intel.extra_registers import MSRS

_MSR_TERMS = {msr: (term, place) for term, msrs in MSRS.items() for place, msr in enumerate(msrs)}
_FILTER_REGISTER = re.compile(r"[a-z]*filter([01])", re.IGNORECASE)
UNKNOWN = "unknown_"  # starts a term that no driver has, so that nothing emits an event that we half know
_UNKNOWN_TERMS = {UNKNOWN + field.lower(): field for field in IntelRecord.__struct_fields__}
_CHOICES = {
    "CounterType": ("pgmable", "fixed", "freerun"),
    "ProgrammingRestriction": ("msrindex-umask", "msrindex-umask-counter"),
}
_MODIFIERS = (
    "CounterMask", "Invert", "EdgeDetect", "AnyThread", "Equal", "PortMask", "FCMask", "Filter",
    "FILTER_VALUE", *_CHOICES,
)  # fmt: skip


class Ways(NamedTuple):
    """Each way to count an event."""

    first: Encoding
    others: tuple[Encoding, ...]
    unknown: tuple[str, ...]  # the fields whose values are not understood


@depends_on("EventCode", "UMask", "UMaskExt", "UMask2", "ExtSel", "MSRIndex", "MSRValue", *_MODIFIERS)
def ways(record: IntelRecord, dialect: Dialect) -> Ways:
    terms = _modifiers(record, dialect.threshold)
    extension = _extension(record)
    if extension and (dialect.has_ports or "ch_mask" in terms or "fc_mask" in terms):
        # Here it is the upper half of the control register, where the port and FC masks live.
        terms = {"ch_mask": extension >> 4 & 0xFFF, "fc_mask": extension >> 16 & 0x7, **terms}
        extension &= ~0x7FFF0
    bank = number("ExtSel", record.ExtSel, 1)
    value = number("MSRValue", record.MSRValue)
    found = []
    unknown: tuple[str, ...] = ()
    for code, umask, msr in _pairs(record.EventCode, record.UMask, record.MSRIndex):
        if (bank and code > 0xFF) or (extension and umask > 0xFF):
            raise FieldError("EventCode" if bank else "UMask", "overlaps the field that extends it")
        umask |= extension << 8
        extra = terms | _msr_terms(msr, value) if msr or value else terms
        if dialect.has_occ_sel and not umask & 0x3F:
            extra, umask = extra | {"occ_sel": umask >> 6}, 0
        if extra and not _UNKNOWN_TERMS.keys().isdisjoint(extra):
            unknown = tuple(field for term, field in _UNKNOWN_TERMS.items() if term in extra)
        found.append(Encoding(event=code | bank << 8, umask=umask, **extra))
    return Ways(found[0], tuple(found[1:]), unknown)


@depends_on(*_MODIFIERS)
def _modifiers(record: IntelRecord, threshold: str) -> dict[str, int]:
    """The terms that need no pairing."""
    terms = {
        threshold: number("CounterMask", record.CounterMask),
        "inv": number("Invert", record.Invert, 1),
        "edge": number("EdgeDetect", record.EdgeDetect, 1),
        "any": number("AnyThread", record.AnyThread, 1),
        "eq": number("Equal", record.Equal, 1),
        "ch_mask": number("PortMask", record.PortMask),
        "fc_mask": number("FCMask", record.FCMask),
    }
    if value := number("FILTER_VALUE", record.FILTER_VALUE):
        # The drivers take the box's two 32-bit filter registers from the halves of config1.
        register = _FILTER_REGISTER.fullmatch(record.Filter.strip())
        terms |= (
            {"config1": value << 32 * int(register[1])} if register else {f"{UNKNOWN}filter_value": value}
        )
    elif "=" in record.Filter:
        terms[f"{UNKNOWN}filter"] = 1
    for field, choices in _CHOICES.items():
        if not is_nothing(text := getattr(record, field)) and text.strip().lower() not in choices:
            terms[UNKNOWN + field.lower()] = 1
    return {term: value for term, value in terms.items() if value}


def _extension(record: IntelRecord) -> int:
    extension = number("UMaskExt", record.UMaskExt)
    if not record.UMask2:
        return extension
    renamed = number("UMask2", record.UMask2)
    if extension and renamed and extension != renamed:
        raise FieldError("UMask2", "differs from UMaskExt, which is its older name")
    return renamed or extension


def _msr_terms(msr: int, value: int) -> dict[str, int]:
    if msr in _MSR_TERMS:
        return {_MSR_TERMS[msr][0]: value}
    return {f"{UNKNOWN}msrindex": msr, "config1": value} if msr else {f"{UNKNOWN}msrvalue": value}


@lru_cache(maxsize=1 << 13)
def _pairs(code_text: str, umask_text: str, msr_text: str) -> list[tuple[int, int, int]]:
    """The lists paired by position; a single value goes with every position."""
    codes, umasks = numbers("EventCode", code_text), numbers("UMask", umask_text)
    msrs = numbers("MSRIndex", msr_text)
    length = max(len(codes), len(umasks), len(msrs))
    for field, values in (("EventCode", codes), ("UMask", umasks), ("MSRIndex", msrs)):
        if len(values) not in (1, length):
            raise FieldError(field, f"has {len(values)} entries, which cannot be paired with {length}")
    columns = (values * (length // len(values)) for values in (codes, umasks, msrs))
    pairs = list(zip(*columns, strict=True))
    if length > 1 and len(msrs) == 1 and msrs[0] in _MSR_TERMS:
        # The file lists every code, but the event works with one register alone, and so with one code.
        term, place = _MSR_TERMS[msrs[0]]
        if len(MSRS[term]) == length:
            return [pairs[place]]
    return list(dict.fromkeys(pairs))
