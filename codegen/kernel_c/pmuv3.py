"""The kernel's own macros for the numbers of PMUv3's events."""

from functools import cache

from evgen.model import Event, Pmu
from evgen.system import data
from evgen.vendors import vendor_of
from evgen.vendors.arm import driver


def macro(pmu: Pmu, event: Event) -> str | None:
    """The macro for the event's number, if the number means on this core what the macro says."""
    if list(event.encoding) != ["event"] or not driver.is_pmuv3(pmu.cpu, pmu.units[event.unit]):
        return None
    found, vendor = _macros().get(event.code), vendor_of(pmu.cpu)
    if found is None:
        return None
    is_namesake = vendor.spelling(found.partition("_PERFCTR_")[2]) == vendor.spelling(event.name)
    return found if is_namesake or vendor.is_architectural(event, pmu) else None


def numbers(text: str) -> dict[str, int]:
    """The macros that some C uses, with their values."""
    words = set(text.replace(",", " ").split())
    return {name: code for code, name in sorted(_macros().items()) if name in words}


@cache
def _macros() -> dict[int, str]:
    return {
        int(code, 16): f"{start}_PERFCTR_{name}"
        for start, *pairs in data.rows("codegen/kernel_c/pmuv3.txt")
        for name, code in (pair.split("=") for pair in pairs)
    }
