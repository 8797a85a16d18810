"""Arm's cores and system blocks, and its licensees'."""

import re
from collections.abc import Iterator, Mapping, Sequence

from evgen.model import Cpu, Event, Pmu, Snapshot, Unit
from evgen.model.diagnostic import Diagnostic, Place
from evgen.model.driver import Driver
from evgen.model.encoding import Encoding
from evgen.model.naming import slug
from evgen.model.traits import Traits
from evgen.system import data
from evgen.system.errors import NotApplicableError
from evgen.vendors.arm import arch_events, cores, driver, manuals, mapfile, matching, names, revisions
from evgen.vendors.base import Vendor
from evgen.vendors.matching import Matcher, Reference
from evgen.vendors.records import ArchEvent, Device, Fault, Manual, PerfFolder, Recognized

_PMCEID_RANGES = (range(0x40), range(0x4000, 0x4040))


class Arm(Vendor):
    name, title = "arm", "Arm"
    architectures, usual_architecture, vague_architecture = "arm.*", "arm", "arm"
    id_name, id_form, any_id_suffices = "MIDR", r"0x[0-9a-f]{8}", True
    by_number, has_constraints = True, False
    is_told_by_devices = True
    architecture_origin = matching.ARCHITECTURE
    perf_architectures, perf_id = ("arm", "arm64"), r"0x[0-9a-fA-F]{8,16}$"
    generic_core_pmus = ("armv8_pmuv3",)  # on a machine that ACPI describes
    control_bits = driver.CONTROL_BITS

    def revision_test(self, cpu: Cpu, revision: str) -> str | None:
        return revisions.test(cpu, revision)

    def id_test(self, cpu: Cpu, cpu_id: str) -> bool | None:
        return revisions.outcome(cpu, cpu_id)

    def revision_gap(self, cpu: Cpu, metric: str, known: Sequence[str]) -> str | None:
        return revisions.gap(cpu, metric, known)

    def known(self) -> Mapping[str, Cpu]:
        return cores.known()

    def by_name(self, name: str) -> Cpu | None:
        return cores.by_name(name)

    def short_names(self, cpu: Cpu) -> Sequence[str]:
        return re.findall(r"^(?:cortex|neoverse)-(.+)", cpu.id)

    def machine_id(self, cpuinfo: Mapping[str, str]) -> str | None:
        numbers = [cpuinfo.get(key, "") for key in ("CPU implementer", "CPU part")]
        is_whole = all(map(mapfile.MIDR.fullmatch, numbers))
        return cores.midr(*(int(each, 16) for each in numbers)) if is_whole else None

    def has_machine(self, cpu: Cpu, machine_id: str) -> bool:
        """Of any variant and revision. The digit after the variant tells a MIDR from other numbers."""
        match = re.fullmatch(r"(?:0x)?0{0,8}([0-9a-f]{2,3}[7f][0-9a-f]{4})", machine_id.lower())
        return match is not None and cores.midr(*cores.split_midr(match[1])) in cpu.cpu_ids

    def cpu(self, pmu_id: str, architecture: str | None = None) -> Cpu:
        """A new core may be any licensee's."""
        return cores.by_id(pmu_id) or Cpu(pmu_id, pmu_id, architecture or self.usual_architecture)

    def is_architecture(self, word: str) -> bool:
        return bool(re.fullmatch(r"arm(v[6-9](\.\d)?(-[arm])?)?", word))

    def canonical_id(self, text: str) -> str:
        if not re.fullmatch(r"0x[0-9a-f]{3}[7f][0-9a-f]{4}", text.lower()):
            raise ValueError('`cpu-ids` of an Arm core are MIDR values such as "0x410fd080"')
        return cores.midr(*cores.split_midr(text))

    def owner_of(self, cpu_id: str) -> Cpu | None:
        return cores.by_midr(cpu_id)

    def quoted_ids(self, found: str, right: str, traits: Traits) -> tuple[str, str]:
        (maker, part), (right_maker, right_part) = map(cores.split_midr, (found, right))
        if traits.splits_cpu_ids and maker == right_maker:
            return hex(part), hex(right_part)
        return hex(maker << 12 | part), hex(right_maker << 12 | right_part)

    def spelling(self, name: str) -> str:
        return arch_events.spelling(name)

    def name_key(self, name: str) -> str:
        return matching.name_key(name)

    def defined_events(self, cpu: Cpu) -> Mapping[int, ArchEvent]:
        return arch_events.defined_events(cpu)

    def named(self, name: str, cpu: Cpu) -> ArchEvent | None:
        return arch_events.named(name) if arch_events.pmu_version(cpu) else None

    def with_true_names(self, source: Snapshot, traits: Traits, pmu: Pmu) -> Sequence[Event]:
        return names.with_true_names(source, traits, pmu)

    def is_cycle_counter(self, entry: Event) -> bool:
        return arch_events.is_cycle_counter(entry)

    def real_encoding(self, entry: Event, cpu: Cpu) -> Encoding:
        is_pseudo_code = matching.is_cycle_pseudo_code(entry, cpu)
        return Encoding(event=arch_events.CPU_CYCLES) if is_pseudo_code else entry.encoding

    def is_architectural(self, event: Event, pmu: Pmu) -> bool:
        kind = pmu.units[event.unit].kind
        if kind == "spe":
            return not event.code & driver.SPE_IMPLEMENTATION_BITS
        defined = arch_events.defined_events(pmu.cpu).get(event.code)
        return kind == "core" and defined is not None and not defined.recommended

    def is_minor(self, event: Event) -> bool:
        return (event.group or "").lower() in matching.MINOR_GROUPS

    def is_customary(self, event: Event, pmu: Pmu, traits: Traits) -> bool:
        # A driver lists only the events that the hardware announces.
        is_announced = arch_events.pmu_version(pmu.cpu) and any(event.code in each for each in _PMCEID_RANGES)
        return not matching.is_useless_alone(event, pmu) and (
            bool(is_announced) or not traits.lists_driver_events
        )

    def driver_faults(self, driver: Driver, pmu: Pmu | None) -> Iterator[Diagnostic]:
        from evgen.vendors.arm import driver_tables

        return driver_tables.faults(driver, pmu, self.architecture_origin)

    def faults(self, entry: Event, cpu: Cpu, traits: Traits) -> Iterator[Fault]:
        defined = matching.defined_events(cpu)
        if not defined or matching.is_cycle_pseudo_code(entry, cpu):
            return
        here, owner = defined.get(entry.code), None if entry.derived else arch_events.named(entry.name)
        if here and here.trace_only and entry.state == "ok":
            yield Fault("trace-only")
        if (
            owner
            and owner.code == entry.code
            and owner.recommended
            and arch_events.pmu_version(cpu) == "pmuv1"
        ):
            problem = f"is later cores' name for {entry.code:#x}, a number that is private on the {cpu.name}"
            yield Fault("misleading-name", problem)
        if (right := matching.architectural_number(entry, cpu)) is None:
            return
        if traits.typeset and here:  # a misprint of the name, which evgen does not pass on
            yield Fault(
                "misleading-name",
                f"is the architecture's name for {right:#x}; {entry.code:#x} is {here.name}",
            )
        else:
            yield Fault("wrong-encoding", expected=Encoding(event=right))

    def matcher(self, traits: Traits, snapshot: Snapshot, reference: Reference) -> Matcher:
        return matching.NumberMatcher(traits, snapshot, reference)

    def stated_architecture(self, text: str) -> str | None:
        return manuals.stated_architecture(text)

    def stated_ids(self, manual: Manual) -> Iterator[str]:
        return manuals.stated_midrs(manual)

    def standard_event(self, name: str) -> ArchEvent | None:
        return arch_events.named(name)

    def is_cycle_pseudo_code(self, code: int, cpu: Cpu) -> bool:
        return code == arch_events.CYCLE_COUNTER_PSEUDO_CODE and bool(arch_events.pmu_version(cpu))

    def general_counters(self, cpu: Cpu, unit: Unit) -> int | None:
        known = (int(count) for count, *pmu_ids in data.rows("vendors/arm/counters.txt") if cpu.id in pmu_ids)
        return unit.counters or next(known, None)

    def modifier_fields(self, cpu: Cpu, unit: Unit) -> Mapping[str, str]:
        return driver.PMUV3_MODIFIERS if driver.is_pmuv3(cpu, unit) else {}

    def driver_obstacle(self, event: Event, pmu: Pmu) -> str | None:
        return driver.obstacle(event, pmu)

    def event_digits(self, cpu: Cpu, unit: Unit) -> int:
        return 4 if driver.is_pmuv3(cpu, unit) else 2

    def generic_event(self, name: str, cpu: Cpu, events: Sequence[Event]) -> Event | None:
        """The event at the architecture's number for the name, if the number means that on this core."""
        standard = arch_events.named(name)
        wanted = standard and Encoding(event=standard.code)
        event = next((each for each in events if each.encoding == wanted), None)
        if event is None or event.code in arch_events.defined_events(cpu):
            return event
        return event if not event.derived and arch_events.named(event.name) == standard else None

    def recognize(self, device: Device) -> Recognized | None:
        return driver.recognize(device)

    def sysfs_identity(self, cpu: Cpu) -> Mapping[str, str]:
        return {f"cpu0/{driver.MIDR}": each for each in self.perf_patterns(cpu)[:1]}

    def cpus_of(self, folder: PerfFolder) -> list[Cpu]:
        if folder.is_system:
            return [Cpu(folder.id, folder.name, "arm", folder.maker)]
        architecture = "armv7-a" if folder.architecture == "arm" else "armv8-a"
        return mapfile.served_cores(Cpu(folder.id, folder.name, architecture, folder.maker), folder.patterns)

    def perf_architecture(self, cpu: Cpu) -> str:
        if cpu.architecture.endswith("-m"):
            raise NotApplicableError("Linux has no PMU driver for M-profile cores")
        return "arm" if re.match("armv[4-7]", cpu.architecture) else "arm64"

    def perf_folder(self, cpu: Cpu) -> str:
        return f"{slug(cpu.vendor or '') or 'arm'}/{cpu.id}"

    def perf_patterns(self, cpu: Cpu) -> list[str]:
        return [f"{int(each, 16):#018x}" for each in cpu.cpu_ids if mapfile.MIDR.fullmatch(each)]

    def row_order(self, pattern: str, folder: str) -> str:
        return pattern[2:].lower().zfill(16)

    def selects(self, pattern: str, cpu_id: str) -> bool:
        return bool(mapfile.MIDR.fullmatch(pattern)) and cores.split_midr(pattern) == cores.split_midr(cpu_id)

    def has_list(self, cpu: Cpu) -> bool:
        known = self.known().get(cpu.id)
        return known is not None and known.vendor == self.title

    def printed_id(self, pattern: str) -> str:
        """perf reads the row as a number, so only a MIDR will do."""
        is_number = pattern.isalnum()
        return "(?i:(?:0x)?0{0,8}[0-9a-f]{2,3}[7f][0-9a-f]{4})" if is_number else "(?!)"

    def row_faults(self, folder: str, rows: Mapping[str, Place]) -> Iterator[Diagnostic]:
        return mapfile.wrong_midrs(folder, rows)


VENDOR = Arm()
