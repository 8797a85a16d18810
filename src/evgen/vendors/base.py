"""The interface of a vendor family. Its defaults suit one that has named events and no architectural ones."""

import re
from collections.abc import Container, Iterator, Mapping, Sequence
from functools import cache
from typing import ClassVar

from msgspec.structs import replace

from evgen.model import Cpu, Event, Origin, Pmu, Snapshot, Unit
from evgen.model.diagnostic import Diagnostic, Place
from evgen.model.driver import Driver
from evgen.model.encoding import Encoding
from evgen.model.naming import slug
from evgen.model.traits import Traits
from evgen.system import data
from evgen.vendors import drivers, matching
from evgen.vendors.id_patterns import matches
from evgen.vendors.matching import Matcher, NameMatcher, Reference
from evgen.vendors.records import ArchEvent, Device, Fault, Manual, PerfFolder, Recognized


class Vendor:
    name: ClassVar[str] = (
        "other"  # of its folder, which may hold cpus.toml, drivers.toml and generic-events.toml
    )
    title: ClassVar[str | None] = None
    architectures: ClassVar[str] = ".*"  # a pattern for `Cpu.architecture`
    usual_architecture: ClassVar[str] = "unknown"
    vague_architecture: ClassVar[str | None] = None  # the word that yields to any other source's

    id_name: ClassVar[str] = "CPU id"
    id_form: ClassVar[str] = r"[^\s,]+"  # anything else would break a mapfile's row
    any_id_suffices: ClassVar[bool] = False  # a core's several ids are its licensees', which a table may lack

    by_number: ClassVar[bool] = (
        False  # the number tells events apart and has no unit masks; else the name does
    )
    has_constraints: ClassVar[bool] = True  # its lists say which counters an event can use
    threads: ClassVar[int] = 1  # that share a core's counters; a tool may count those of all
    is_told_by_devices: ClassVar[bool] = False  # `recognize` knows its PMUs in sysfs
    architecture_origin: ClassVar[Origin] = Origin("the architecture")

    perf_architectures: ClassVar[tuple[str, ...]] = ()  # its folders below pmu-events/arch
    perf_id: ClassVar[str] = "(?!)"  # a pattern for how its ids start in a mapfile
    version_prefix: ClassVar[str] = "v"  # in its rows

    generic_core_pmus: ClassVar[tuple[str, ...]] = ()  # other names that Linux may give the core's PMU
    # The bits of a core's selector register that perf_events sets itself, by what each switches on.
    control_bits: ClassVar[Mapping[int, str]] = {}

    # Metrics

    def metrics_topic(self, cpu: Cpu) -> str:
        """The name, without `.json`, of the file of perf's tables that the CPU's metrics go in."""
        return "metrics"

    def revision_test(self, cpu: Cpu, revision: str) -> str | None:
        """A formula that is true on this revision of the CPU and on later ones, if perf can tell."""
        return None

    def id_test(self, cpu: Cpu, cpu_id: str) -> bool | None:
        """What perf's `strcmp_cpuid_str` gives on every revision of the CPU, if that is known."""
        return None

    def revision_gap(self, cpu: Cpu, metric: str, known: Sequence[str]) -> str | None:
        """Why the metric's formulas for the `known` revisions are known not to cover all of the CPU's."""
        return None

    # CPUs

    def known(self) -> Mapping[str, Cpu]:
        """The CPUs that evgen knows without any source, by id."""
        return _listed(self.name, self.usual_architecture)

    def by_name(self, name: str) -> Cpu | None:
        """A known CPU, under any of the names that sources have for it."""
        return None

    def short_names(self, cpu: Cpu) -> Sequence[str]:
        """What users also call a known CPU, although no source does."""
        return ()

    def machine_id(self, cpuinfo: Mapping[str, str]) -> str | None:
        """The id that perf gives a processor of this vendor's, from its lines in /proc/cpuinfo."""
        return None

    def has_machine(self, cpu: Cpu, machine_id: str) -> bool:
        """Whether a machine with this id, as perf prints it, is the CPU."""
        known = self.known().get(cpu.id)
        machines, trusted = self.machines(machine_id), known.cpu_ids if known else ()
        return any(matches(each, machines, is_trusted=each in trusted) for each in cpu.cpu_ids if machines)

    def machines(self, machine_id: str) -> Sequence[str]:
        """The forms of a user's id that the patterns of `Cpu.cpu_ids` are tried on."""
        return [machine_id]

    def cpu(self, pmu_id: str, architecture: str | None = None) -> Cpu:
        """The known CPU of this id, or else a new one."""
        return self.known().get(pmu_id) or Cpu(
            pmu_id, pmu_id, architecture or self.usual_architecture, self.title
        )

    def is_architecture(self, word: str) -> bool:
        """Whether the user may give this word, which fits `architectures`, as a CPU's architecture."""
        return self.title is not None

    def catalogued(self, cpu: Cpu) -> Cpu | None:
        """What fills the gaps in the sources' word on the CPU."""
        return self.known().get(cpu.id)

    def canonical_id(self, text: str) -> str:
        """A CPU id that the user wrote, in the model's form. Raises ValueError, with what is expected."""
        return text

    def overlap(self, first: str, second: str) -> bool:
        """Whether two CPU ids may have a CPU in common. Patterns may, unless their beginnings differ."""
        short, long = sorted((re.split(r"[^\w^-]", each)[0] for each in (first, second)), key=len)
        return first == second or (long.startswith(short) and short not in (first, second))

    def owner_of(self, cpu_id: str) -> Cpu | None:
        known = self.known().values()
        return next((cpu for cpu in known if any(self.overlap(cpu_id, each) for each in cpu.cpu_ids)), None)

    def quoted_ids(self, found: str, right: str, traits: Traits) -> tuple[str, str]:
        """A wrong CPU id and the right one, as a file of that format would have them."""
        return found, right

    # Events

    def spelling(self, name: str) -> str:
        """A key that is equal for the vendor's own spellings of one name."""
        return name.upper()

    def name_key(self, name: str) -> str:
        """A key that is equal for all tools' spellings of one name."""
        return matching.plain_name(name)

    def defined_events(self, cpu: Cpu) -> Mapping[int, ArchEvent]:
        """The events whose numbers mean on this core what the architecture says."""
        return {}

    def named(self, name: str, cpu: Cpu) -> ArchEvent | None:
        """The event that some version of the CPU's architecture calls so."""
        return None

    def with_true_names(self, source: Snapshot, traits: Traits, pmu: Pmu) -> Sequence[Event]:
        """A source's events, under the architecture's names where those hold. `pmu` has no events yet."""
        return source.events

    def is_cycle_counter(self, entry: Event) -> bool:
        """Whether a tool's entry stands for the dedicated cycle counter, whatever number it gives that."""
        return False

    def real_encoding(self, entry: Event, cpu: Cpu) -> Encoding:
        """The entry's encoding, with any pseudo-code that has a real number replaced."""
        return entry.encoding

    def is_pseudo_code_of(self, encoding: Encoding, event: Event) -> bool:
        """Whether the encoding selects the event's fixed counter."""
        return False

    def is_architectural(self, event: Event, pmu: Pmu) -> bool:
        return False

    def is_minor(self, event: Event) -> bool:
        """Whether the vendor itself leaves the event out of the tables that it gives other projects."""
        return False

    def has_list(self, cpu: Cpu) -> bool:
        """Whether the vendor publishes the CPU's events, for other projects' tables to be copies of."""
        return False

    def same_count(self, first: Encoding, second: Encoding) -> bool:
        """Whether two projects' encodings of one event come to the same."""
        return first == second

    def doubt(self, found: Encoding, truth: Event, cpu: Cpu) -> str | None:
        """Why an encoding that differs from the vendor's event's may count rightly all the same."""
        return None

    def known_faults(self, pmu: Pmu) -> Iterator[tuple[Event, Encoding, str]]:
        """The events that evgen's own data calls wrong, each with the right encoding and the reason."""
        return iter(())

    def perf_name(self, event: Event, cpu: Cpu) -> str:
        """What perf's users call the event."""
        return event.name

    def is_customary(self, event: Event, pmu: Pmu, traits: Traits) -> bool:
        """Whether a complete table in that format lists the event."""
        return True

    def faults(self, entry: Event, cpu: Cpu, traits: Traits) -> Iterator[Fault]:
        """Of a core's entry on which no source has spoken."""
        return iter(())

    def driver_faults(self, driver: Driver, pmu: Pmu | None) -> Iterator[Diagnostic]:
        """Of the tables in Linux's driver. Without a PMU, only the architecture can speak against them."""
        return iter(())

    def matcher(self, traits: Traits, snapshot: Snapshot, reference: Reference) -> Matcher:
        return NameMatcher(traits, snapshot, reference)

    # Manuals

    def stated_architecture(self, text: str) -> str | None:
        """The version of the architecture that a manual's introduction gives its core."""
        return None

    def stated_ids(self, manual: Manual) -> Iterator[str]:
        """Each CPU id that a core's manual states, the likeliest first."""
        return iter(())

    def standard_event(self, name: str) -> ArchEvent | None:
        """The event that any version of the architecture calls so, for a list whose CPU is not yet known."""
        return None

    def is_cycle_pseudo_code(self, code: int, cpu: Cpu) -> bool:
        """Whether a manual may give this number for the dedicated cycle counter."""
        return False

    # Linux's drivers

    def with_driver(self, cpu: Cpu, unit: Unit, *, from_manual: bool = False) -> Unit:
        """The unit with its driver's name and format, if those are known."""
        return drivers.with_driver(self.name, cpu, unit, from_manual)

    def modifier_fields(self, cpu: Cpu, unit: Unit) -> Mapping[str, str]:
        """The fields that the driver has on some machines, beside the unit's format. No event sets them."""
        return {}

    def without_extsel(self, encoding: Encoding, unit: Unit) -> Encoding:
        """The encoding without any bit that is right although the unit's driver may lack it."""
        return encoding

    def general_counters(self, cpu: Cpu, unit: Unit) -> int | None:
        return unit.counters

    def with_driver_events(self, pmu: Pmu) -> Pmu:
        """The PMU with the events that its driver offers although no list has them."""
        return pmu

    def called_by_driver(self, name: str, pmu: Pmu, unit: Unit) -> tuple[Event, Mapping[str, int]] | None:
        """The listed event for which the core's driver has this name in sysfs, and the terms that it sets."""
        return None

    def leader_of(self, event: Event, unit: Unit) -> str | None:
        """The driver's event that must lead this one's group."""
        return None

    def driver_obstacle(self, event: Event, pmu: Pmu) -> str | None:
        """Why the driver does not offer an event that fits its format."""
        return None

    def event_digits(self, cpu: Cpu, unit: Unit) -> int:
        """The width to which the driver pads an event number."""
        return 2

    def generic_event(self, name: str, cpu: Cpu, events: Sequence[Event]) -> Event | None:
        """The first of the events that is the one which generic-events.toml means by a name."""
        return next((each for each in events if each.name.upper() == name), None)

    def recognize(self, device: Device) -> Recognized | None:
        """What a device in sysfs is, if it is one of this vendor's."""
        return None

    def unit_of_device(self, name: str, cpu: Cpu, guess: Unit) -> Unit:
        """The unit that a device is, once its CPU is known."""
        return drivers.unit_called(self.name, cpu, name) or guess

    def sysfs_identity(self, cpu: Cpu) -> Mapping[str, str]:
        """The files below /sys/devices/system/cpu that tell which CPU it is."""
        return {}

    # perf's tables

    def has_folder(self, folder: PerfFolder) -> bool:
        return folder.architecture in self.perf_architectures

    def cpus_of(self, folder: PerfFolder) -> list[Cpu]:
        """The CPUs that perf gives the folder's events to."""
        known = self.known().get(folder.id)
        architecture = self.usual_architecture if self.title else folder.architecture
        cpu = known or Cpu(folder.id, folder.name, architecture, folder.maker or self.title)
        return [replace(cpu, cpu_ids=tuple(folder.patterns))]

    def perf_architecture(self, cpu: Cpu) -> str:
        """The CPU's folder below pmu-events/arch. Raises NotApplicableError if it can have none."""
        return self.perf_architectures[-1] if self.perf_architectures else slug(cpu.architecture) or "unknown"

    def perf_folder(self, cpu: Cpu) -> str:
        return cpu.id

    def perf_patterns(self, cpu: Cpu) -> list[str]:
        """The CPU's ids as a mapfile has them."""
        return list(cpu.cpu_ids)

    def narrowed(self, pattern: str, folder: str, listed: Container[str]) -> str:
        """A row's pattern without the known CPUs that it covers only for want of their own, earlier rows."""
        return pattern

    def row_order(self, pattern: str, folder: str) -> str:
        """A key by which the vendor's rows of a mapfile are sorted."""
        return folder

    def selects(self, pattern: str, cpu_id: str) -> bool:
        """Whether perf would choose a row on some CPU with this id."""
        return pattern == cpu_id or matches(pattern, [cpu_id])

    def is_plain_id(self, cpu_id: str) -> bool:
        """Whether an audit can hold an id from a mapfile against another source's."""
        return False

    def printed_id(self, pattern: str) -> str | None:
        """A regular expression for every id of a real CPU that perf would try a mapfile's pattern on."""
        return None

    def row_faults(self, folder: str, rows: Mapping[str, Place]) -> Iterator[Diagnostic]:
        """What is wrong with the ids that lead to a folder."""
        return iter(())


@cache
def _listed(vendor: str, architecture: str) -> Mapping[str, Cpu]:
    rows = data.optional_toml(f"vendors/{vendor}/cpus.toml")
    return {
        key: Cpu(key, row["name"], architecture, row["maker"], tuple(row["ids"])) for key, row in rows.items()
    }
