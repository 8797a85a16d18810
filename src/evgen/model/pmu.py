"""A CPU with its units and events: as one document has it, and merged."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Annotated, Literal

from msgspec import Meta

from evgen.model.encoding import Config, EncodingError, pack
from evgen.model.event import Event, Origin
from evgen.model.metric import Metric
from evgen.model.table_spec import TableSpec
from evgen.system.records import Record

SNAPSHOT_VERSION = 2
PMU_ID = r"^[a-z0-9][a-z0-9_-]{0,79}$"
XML_NAME = r"^[A-Za-z_][A-Za-z0-9_.-]*$"


class Unit(Record, frozen=True):
    """One block of counters, such as `cpu`, `cpu_atom`, `imc` or `spe`."""

    name: str = "cpu"
    kind: Literal["core", "uncore", "spe"] = "core"
    counters: int | None = None  # general counters, not counting a dedicated cycle counter
    fixed_counters: int | None = None
    slots: int | None = None  # how many operations a core can issue in a cycle; perf's `#slots`
    version: str | None = None  # of SPE: "v1", "v1p1", "v1p2"
    label: str | None = None  # the vendor's spelling of the name, such as "UPI LL"
    compat: str | None = None  # a pattern for the `identifier` by which perf tells one chip's block
    # The rest describes the kernel's driver. The merge fills it in from evgen's data.
    kernel_name: str | None = None  # under /sys/bus/event_source/devices, without an instance number
    format: Mapping[str, str] = {}  # term -> sysfs format, such as "config:0-7"; empty if unknown
    parameters: tuple[str, ...] = ()  # terms that the user must supply, such as `node=?`


class Cpu(Record, frozen=True):
    """The processor or system block that the events belong to."""

    id: Annotated[str, Meta(pattern=PMU_ID)]
    name: str
    # armv6, armv7-a, armv7-r, armv8-a, armv8.2-a, armv8.1-m, armv9-a, ...; plain "arm" for a system block
    # or an unknown version; "x86" for Intel's models; otherwise the source's word, such as "ppc64".
    architecture: str
    vendor: str | None = None
    # Arm: MIDRs with variant and revision zero, "0x410fd080". Intel: "GenuineIntel-6-55-[01234]".
    cpu_ids: tuple[str, ...] = ()
    revision: str | None = None  # of the core, such as "r0p3"


class Document(Record, frozen=True):
    kind: str  # its format or, for a PDF, "manual" or "guide"
    id: str  # the same in every revision, and whatever the file is called where the content tells
    title: str
    licence: str  # an SPDX expression, or words such as "Arm, all rights reserved"
    sha256: str
    revision: str | None = None  # a later one sorts later, with runs of digits compared as numbers
    location: str | None = None  # where the events stand, such as "Table 11-24, pages 428-431"
    facts_only: bool = False
    notes: tuple[str, ...] = ()  # on all its events, such as the footnotes of a table's headings
    # What the user stated, so that the document can be read again in the same way.
    pages: tuple[int, int] | None = None
    tables: tuple[TableSpec, ...] = ()


class Skipped(Record, frozen=True):
    """A record of the source that is not an event."""

    reason: str
    origin: Origin
    code: str | None = None  # the number or range that it covers, such as "0xc6"


class Markup(Record, frozen=True):
    """An XML element that evgen does not interpret, and writes back into its source's own format."""

    tag: Annotated[str, Meta(pattern=XML_NAME)]
    attributes: Mapping[Annotated[str, Meta(pattern=XML_NAME)], str] = {}
    children: tuple["Markup", ...] = ()

    def without(self, attribute: str) -> "Markup":
        kept = {name: value for name, value in self.attributes.items() if name != attribute}
        return Markup(self.tag, kept, tuple(each.without(attribute) for each in self.children))


class Snapshot(Record, frozen=True, kw_only=True, omit_defaults=True):
    """What one document says about one PMU."""

    version: int
    cpu: Cpu
    document: Document
    units: tuple[Unit, ...]
    events: tuple[Event, ...]
    skipped: tuple[Skipped, ...] = ()
    markup: tuple[Markup, ...] = ()
    metrics: tuple[Metric, ...] = ()
    metric_groups: Mapping[str, str] = {}  # the description of each


class Contradiction(Record, frozen=True):
    """Events that cannot all be right, with nothing to outrank them."""

    problem: str
    events: tuple[Event, ...]
    correction: str  # TOML that would settle it


class Pmu(Record, frozen=True):
    """A CPU's snapshots merged, with its corrections applied."""

    cpu: Cpu
    units: Mapping[str, Unit]
    events: tuple[Event, ...]  # in every state, withheld ones too
    sources: tuple[Snapshot, ...] = ()  # the highest rank first
    contradictions: tuple[Contradiction, ...] = ()
    generic: Mapping[str, str] = {}  # the user's overrides: perf's generic name -> event, or "" for none
    metrics: tuple[Metric, ...] = ()  # withheld ones too
    metric_groups: Mapping[str, str] = {}

    @property
    def id(self) -> str:
        return self.cpu.id

    def emitted(self, *, on_any_revision: bool = False) -> list[Event]:
        """The events that generators write, for the chosen revision of the core or for all of them."""
        return [
            each
            for each in self.events
            if (each.state in ("ok", "deprecated") and not each.withheld)
            or (on_any_revision and each.absent_on)
        ]

    def config(self, event: Event) -> Config | None:
        """The event's `perf_event_attr` words, or None where the kernel's layout is unknown or too narrow."""
        if fields := self.units[event.unit].format:
            with suppress(EncodingError):
                return pack(event.encoding, fields)
        return None
