"""An event, and where its facts stand."""

from collections.abc import Mapping
from typing import Annotated, Literal

from msgspec import Meta

from evgen.model.counters import Counters
from evgen.model.encoding import Encoding
from evgen.system.errors import place
from evgen.system.records import Record

State = Literal["ok", "unimplemented", "deprecated", "trace-only"]


class Origin(Record, frozen=True):
    """Where a fact stands: a 1-based PDF page, a line, or a JSON pointer."""

    document: str  # a document number, or a path inside the vendor's tree; never a local path
    page: int | None = None
    line: int | None = None
    pointer: str | None = None

    def __str__(self) -> str:
        return place(self.document, self.line, self.page, self.pointer)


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
    leader: str | None = None  # the event that must lead its perf group
    details: Mapping[str, str] = {}  # further columns and fields under the source's names; never prose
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
