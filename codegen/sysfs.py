"""A sysfs tree for each PMU, which perf reads in place of /sys when SYSFS_PATH names it."""

import re
from collections.abc import Iterator
from functools import cache

from evgen.codegen import EmitOptions, Output, Speller
from evgen.codegen.attributes import Device, check_driver_known, devices, file_name, offered
from evgen.formats.sysfs import CPUS, DEVICES, PMU_ID_FILE
from evgen.model import Pmu, Unit
from evgen.model.encoding import Encoding
from evgen.model.naming import slug
from evgen.vendors import vendor_of

# No kernel assigns so high a type, so an event opened by mistake fails instead of counting something else.
FIRST_TYPE = 4242


def check_applies(pmu: Pmu) -> None:
    check_driver_known(pmu)


def generate(pmu: Pmu, options: EmitOptions) -> Output:
    found, omitted = devices(pmu, linux=options.linux)
    files = {
        PMU_ID_FILE: pmu.id
        if vendor_of(pmu.cpu).is_told_by_devices
        else f"{pmu.id} {slug(pmu.cpu.architecture)}"
    } | dict(_cpu_files(pmu))
    for number, device in enumerate(found, FIRST_TYPE):
        folder = f"{DEVICES}/{_device_name(device.unit)}"
        files |= {f"{folder}/{path}": text for path, text in _device_files(device, number)}
    return Output({f"{pmu.id}/{path}": f"{text}\n" for path, text in files.items()}, omitted)


def speller(pmu: Pmu) -> Speller:
    """An event's file, and what it holds."""
    events = offered(pmu)

    @cache
    def files(unit: str) -> dict[tuple[str, Encoding], str]:
        found, _ = devices(pmu, [each for each in events if each.unit == unit])
        return {
            (
                each.event.name,
                each.event.encoding,
            ): f"{_device_name(device.unit)}/events/{each.name}: {each.value}"
            for device in found
            for each in device.attributes
        }

    return lambda event: files(event.unit).get((event.name, event.encoding))


def _device_name(unit: Unit) -> str:
    name = unit.kernel_name or unit.name
    return name if re.fullmatch(r"\w[\w-]*", name, re.ASCII) else file_name(name)


def _cpu_files(pmu: Pmu) -> Iterator[tuple[str, str]]:
    for name in ("online", "possible", "present"):
        yield f"{CPUS}/{name}", "0"
    for name, text in vendor_of(pmu.cpu).sysfs_identity(pmu.cpu).items():
        yield f"{CPUS}/{name}", text


def _device_files(device: Device, number: int) -> Iterator[tuple[str, str]]:
    yield "type", str(number)
    # perf tells a core PMU from the others by which of these two it has.
    yield "cpus" if device.unit.kind == "core" else "cpumask", "0"
    if re.fullmatch(r"[\w.-]+", device.unit.compat or "", re.ASCII):  # a pattern gives no one value
        yield "identifier", device.unit.compat or ""
    for term, field in device.unit.format.items():
        yield f"format/{file_name(term)}", field
    for attribute in device.attributes:
        yield f"events/{attribute.name}", attribute.value
        yield from ((f"events/{name}", text) for name, text in attribute.companions().items())
