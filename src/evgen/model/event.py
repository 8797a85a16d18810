"""An event, and where its facts stand."""

from collections.abc import Mapping
from typing import Annotated, Literal, Protocol

from msgspec import Meta

from evgen.model.counters import Counters
from evgen.model.encoding import Encoding
from evgen.system.errors import place
from evgen.system.records import Record

State = Literal["ok", "unimplemented", "deprecated", "trace-only"]
CORRECTIONS = "corrections.toml"  # in a PMU's folder of sources/
LESSER_FIELDS = (
    "alias_of", "parameters", "modifier", "filter_register", "counters_by_way", "dedicated_counter",
    "experimental", "scale", "minimum_period", "bare_numbers", "group", "retire_latency",
)  # fmt: skip


class Origin(Record, frozen=True):
    """Where a fact stands: a 1-based PDF page, a line, or a JSON pointer."""

    document: str  # a document number, or a path inside the vendor's tree; never a local path
    page: int | None = None
    line: int | None = None
    pointer: str | None = None

    def __str__(self) -> str:
        return place(self.document, self.line, self.page, self.pointer)


class PerfEntry(Record, frozen=True):
    """How one of perf's tables holds an event, so that it can be written back as it was."""

    topic: str  # its file, without `.json`
    # If it refers to a standard event: which of `summary` and `description` it takes from there.
    inherited: tuple[str, ...] | None = None
    repeats: bool = False  # its `PublicDescription` says the same as its `BriefDescription`
    carried: Mapping[
        str, str | int | float
    ] = {}  # the keys that evgen does not model, or would write otherwise


class Event(Record, frozen=True):
    """One countable thing. In a snapshot it holds what the source says; in a PMU, the merged truth."""

    name: Annotated[str, Meta(min_length=1)]
    encoding: Encoding
    origins: Annotated[tuple[Origin, ...], Meta(min_length=1)]
    unit: str = "cpu"
    mnemonic: str | None = None  # exactly as the source prints it
    derived: bool = False  # evgen made the name up, as neither the source nor the architecture has one
    aliases: tuple[str, ...] = ()
    state: State = "ok"
    summary: str = ""  # one line
    description: str = ""  # the whole text, with its paragraphs and bullets; empty if the summary is all
    notes: tuple[str, ...] = ()  # footnotes and other prose
    alternatives: tuple[Encoding, ...] = ()  # other ways to count the same, such as a second offcore MSR
    counters: Counters | None = None  # None: any general counter
    counters_smt_off: Counters | None = None  # where more are free with Hyper-Threading disabled
    precise: Literal["no", "able", "only"] = "no"  # whether it can, or must, be sampled with PEBS
    precise_counters: Counters | None = None  # None: the same as `counters`
    data_address: bool = False  # a precise sample holds the data's address
    period: int | None = None  # the vendor's suggested sampling period
    errata: tuple[str, ...] = ()
    revision_faults: tuple[str, ...] = ()  # what goes wrong on which revisions, for a table that serves all
    absent_on: tuple[str, ...] = ()  # the core's revisions that a correction drops it for; the others have it
    leader: str | None = None  # the event that must lead its perf group
    alias_of: str | None = None  # the entry that this one is declared to be another name for
    parameters: tuple[str, ...] = ()  # terms that the user must supply, such as `node=?`
    modifier: str | None = None  # one that is the user's to give; the encoding has the tool's default
    filter_register: str | None = None  # whose value the vendor leaves to the user
    counters_by_way: tuple[Counters, ...] = ()  # where the encoding and each alternative has its own
    dedicated_counter: str | None = None  # the source's name for a counter that counts only this
    experimental: bool = False  # the vendor has not validated it
    scale: str | None = None  # what one count is worth, such as "64Bytes"
    minimum_period: int | None = None
    bare_numbers: Mapping[str, str] = {}  # by term: digits that were read as hex, and may be meant as decimal
    group: str | None = None  # its function group, such as "L1D_Cache", if its source has such
    retire_latency: tuple[float, float, float] | None = None  # the least, mean and most cycles measured
    perf_entry: PerfEntry | None = None
    details: Mapping[str, str] = {}  # further fields under the source's names; shown, but never acted on
    withheld: str = ""  # set by the merge: why an event that some source lists is not emitted

    @property
    def code(self) -> int:
        return self.encoding.code

    @property
    def names(self) -> tuple[str, ...]:
        """All that a user might call it."""
        return (self.name, *self.aliases, *filter(None, [self.mnemonic]))

    @property
    def text(self) -> str:
        return self.description or self.summary

    def lesser_facts(self) -> list[tuple[str, str]]:
        """The rarer fields that are set, and the details, in words."""
        facts = [(name.replace("_", " "), getattr(self, name)) for name in LESSER_FIELDS]
        return [*((name, in_words(value)) for name, value in facts if value), *self.details.items()]


class _Sourced(Protocol):
    @property
    def origins(self) -> tuple[Origin, ...]: ...


def was_corrected(event: _Sourced) -> bool:
    return event.origins[-1].document.endswith(f"/{CORRECTIONS}")


def in_words(value: object) -> str:
    """One of an event's fields, for a reader."""
    if isinstance(value, Mapping):
        value = tuple(f"{key}={each}" for key, each in value.items())
    if isinstance(value, tuple):
        return "; ".join(map(str, value)) or "none"
    return "yes" if value is True else str(value or "none")
