"""Intel's cores and uncore."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache

from msgspec.structs import replace

from evgen.model import Cpu, Event, Pmu, Snapshot, Unit
from evgen.model.diagnostic import Diagnostic, Place
from evgen.model.driver import Driver
from evgen.model.encoding import Encoding
from evgen.model.traits import Traits
from evgen.system import data
from evgen.vendors import x86
from evgen.vendors.base import Vendor
from evgen.vendors.id_patterns import matches
from evgen.vendors.intel import cpu_ids, equivalents, matching, models, topdown
from evgen.vendors.matching import Matcher, Reference
from evgen.vendors.records import Device, Fault, PerfFolder, Recognized

# The events that CPUID leaf 0xA has enumerated since before Ice Lake, and the slots event that it added.
_ENUMERATED = frozenset(
    Encoding(event=code & 0xFF, umask=code >> 8)
    for code in (0x003C, 0x00C0, 0x013C, 0x4F2E, 0x412E, 0x00C4, 0x00C5, 0x01A4)
)
_MODALIAS = re.compile(r"cpu:type:x86,ven0000fam([0-9A-F]{4})mod([0-9A-F]{4}):")  # vendor 0 is Intel
_INSTANCE = re.compile(r"_\d+$")


class Intel(Vendor):
    name, title = "intel", "Intel"
    architectures = usual_architecture = "x86"
    threads = 2
    is_told_by_devices = True
    architecture_origin = equivalents.ARCHITECTURE
    perf_architectures, perf_id = ("x86",), "GenuineIntel"
    control_bits = x86.CONTROL_BITS

    def metrics_topic(self, cpu: Cpu) -> str:
        """The name of Linux's file, so that a copy replaces it instead of defining each metric twice."""
        short = data.toml("vendors/intel/metrics.toml")["abbreviations"].get(cpu.id)
        return f"{short}-metrics" if short else "metrics"

    def known(self) -> Mapping[str, Cpu]:
        return _known()

    def short_names(self, cpu: Cpu) -> Sequence[str]:
        return [models.model(cpu.id).short]

    def machine_id(self, cpuinfo: Mapping[str, str]) -> str | None:
        return x86.machine_id(cpuinfo)

    def machines(self, machine_id: str) -> Sequence[str]:
        return x86.machines(machine_id)

    def catalogued(self, cpu: Cpu) -> None:
        """Intel's own mapfile gives a model's ids."""

    def overlap(self, first: str, second: str) -> bool:
        return cpu_ids.overlap(first, second)

    def name_key(self, name: str) -> str:
        return matching.name_key(name)

    def is_pseudo_code_of(self, encoding: Encoding, event: Event) -> bool:
        return encoding in equivalents.pseudo_codes(event)

    def is_architectural(self, event: Event, pmu: Pmu) -> bool:
        on_fixed_counter = event.counters is not None and event.counters.dedicated
        return pmu.units[event.unit].kind == "core" and (on_fixed_counter or event.encoding in _ENUMERATED)

    def driver_faults(self, driver: Driver, pmu: Pmu | None) -> Iterator[Diagnostic]:
        from evgen.vendors.intel import driver_tables

        return driver_tables.faults(driver, pmu)

    def faults(self, entry: Event, cpu: Cpu, traits: Traits) -> Iterator[Fault]:
        if cpu.id not in _known():  # older models have no architectural events
            return
        counter = equivalents.pseudo_counter(entry.encoding)
        if right := equivalents.architectural_encoding(entry):
            yield Fault("wrong-encoding", expected=right)
        elif counter is not None and not equivalents.is_own_pseudo_code(entry):
            problem = f"is {entry.encoding}, which selects fixed counter {counter}, and so another event"
            yield Fault("wrong-encoding", problem, field="event")

    def has_list(self, cpu: Cpu) -> bool:
        return cpu.id in _known()

    def doubt(self, found: Encoding, truth: Event, cpu: Cpu) -> str | None:
        return equivalents.doubt(found, truth, cpu.id)

    def known_faults(self, pmu: Pmu) -> Iterator[tuple[Event, Encoding, str]]:
        return equivalents.known_faults(pmu)

    def perf_name(self, event: Event, cpu: Cpu) -> str:
        """Three of Intel's files name the first offcore MSR, which Linux's tables for them never did."""
        if event.perf_entry or not cpu.id.startswith(("nehalem", "westmere")):
            return event.name
        return re.sub(r"^OFFCORE_RESPONSE_0(?=\.)", "OFFCORE_RESPONSE", event.name)

    def matcher(self, traits: Traits, snapshot: Snapshot, reference: Reference) -> Matcher:
        return matching.IntelMatcher(traits, snapshot, reference)

    def modifier_fields(self, cpu: Cpu, unit: Unit) -> Mapping[str, str]:
        return {"in_tx": "config:32", "in_tx_cp": "config:33"} if unit.kind == "core" else {}

    def without_extsel(self, encoding: Encoding, unit: Unit) -> Encoding:
        return encoding.replace(event=encoding.event & ~0x100) if unit.kind == "uncore" else encoding

    def with_driver_events(self, pmu: Pmu) -> Pmu:
        return topdown.with_topdown(pmu)

    def called_by_driver(self, name: str, pmu: Pmu, unit: Unit) -> tuple[Event, Mapping[str, int]] | None:
        from evgen.vendors.intel import driver_events

        return driver_events.called(name, pmu, unit)

    def leader_of(self, event: Event, unit: Unit) -> str | None:
        return topdown.LEADER if unit.kind == "core" and topdown.metric_index(event) is not None else None

    def recognize(self, device: Device) -> Recognized | None:
        # AMD's core PMU has the same name, and a wider event number.
        has_layout = device.value("format/event").lower() == "config:0-7" and device.value("format/umask")
        if not (
            device.name.startswith("uncore_") or (re.fullmatch(r"cpu(_[a-z]+)?", device.name) and has_layout)
        ):
            return None
        # Where the model depends on the stepping, which sysfs does not show, none is found.
        match = _MODALIAS.match(device.cpus_value("modalias"))
        cpu_id = match and f"GenuineIntel-{int(match[1], 16)}-{int(match[2], 16):X}"
        cpu = next((each for each in _known().values() if cpu_id in each.cpu_ids), None)
        is_core = not device.name.startswith("uncore_")
        name = device.name if is_core else _INSTANCE.sub("", device.name)
        unit = Unit(name.removeprefix("uncore_"), "core" if is_core else "uncore", kernel_name=name)
        return Recognized(cpu, unit, self.usual_architecture, self.name)

    def unit_of_device(self, name: str, cpu: Cpu, guess: Unit) -> Unit:
        """A few instances of a box have events of their own, and so are units of their own."""
        numbered = replace(guess, name=name.removeprefix("uncore_"), kernel_name=name)
        return numbered if self.with_driver(cpu, numbered).format else guess

    def cpus_of(self, folder: PerfFolder) -> list[Cpu]:
        ids = tuple(one for each in folder.patterns for one in cpu_ids.each_model(each))
        return [replace(self.cpu(folder.id), cpu_ids=ids)]

    def perf_patterns(self, cpu: Cpu) -> list[str]:
        return cpu_ids.patterns(cpu.cpu_ids or self.cpu(cpu.id).cpu_ids)

    def selects(self, pattern: str, cpu_id: str) -> bool:
        model, _, steppings = cpu_id.removesuffix("]").partition("-[")
        return matches(pattern, [model, *(f"{model}-{each}" for each in steppings or "0123456789ABCDEF")])

    def is_plain_id(self, cpu_id: str) -> bool:
        return bool(cpu_ids.PLAIN.fullmatch(cpu_id))

    def printed_id(self, pattern: str) -> str:
        """Zhaoxin's processors, which have two vendor strings, follow Intel's PMU."""
        return x86.printed_id(
            r"GenuineIntel-(?:[56]|1[1589]|[2-9]\d)|(?:CentaurHauls| *Shanghai *)-[67]", pattern
        )

    def row_faults(self, folder: str, rows: Mapping[str, Place]) -> Iterator[Diagnostic]:
        return (each for cpu_id, place in rows.items() for each in cpu_ids.unmatchable(cpu_id, place))


@cache
def _known() -> Mapping[str, Cpu]:
    return {pmu_id: model.cpu for pmu_id, model in models.known().items()}


VENDOR = Intel()
