"""What a PMU's page says about each event."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from evgen.model import Document, Event, Origin, Pmu
from evgen.model.encoding import misfit
from evgen.query import Explanation, explain
from evgen.query.claims import Claim
from evgen.report import anchors, numbers
from evgen.report.coverage import Cell, Coverage
from evgen.report.findings import FindingRow
from evgen.report.pictures import Manual, Mark, Sheet


class Picture(NamedTuple):
    document: Document
    parts: Sequence[tuple[Sheet, Mark]]


class EventRow(NamedTuple):
    anchor: str
    event: Event
    code: str
    config: str  # the words of perf_event_attr, or nothing where they only repeat the code
    no_config: str  # why there are none
    state: str
    other_names: Sequence[str]
    numbers: str
    paragraphs: Sequence[str]
    commands: Sequence[tuple[str, str, str | None]]  # a label, the text to copy, and a caveat
    facts: Sequence[tuple[str, object]]
    disputes: Sequence[Claim]
    findings: Sequence[FindingRow]
    origins: Sequence[tuple[Origin, str | None]]  # each with its anchor, if its page is pictured
    picture: Picture | None
    no_picture: str  # why there is none
    cells: Sequence[Cell]
    tags: Sequence[str]  # what the page's filters select by


class Rows:
    def __init__(self, pmu: Pmu, manuals: Sequence[Manual], findings: Sequence[FindingRow]) -> None:
        self._pmu = pmu
        self._places = {key: parts for manual in manuals for key, parts in manual.rows.items()}
        self._obstacles = {manual.document: manual.obstacle for manual in manuals}
        self._findings: dict[str, list[FindingRow]] = defaultdict(list)
        for each in findings:
            self._findings[_key(each.finding.event or "")].append(each)
        self.coverage = Coverage(pmu)
        self.links = anchors.by_identity("events", pmu.events)  # a mark's `id` also leads to its event's row
        self.rows = [self._row(each) for each in explain(pmu, pmu.events)]
        about = {id(each): row for row in reversed(self.rows) for each in row.findings}
        self.findings = [
            each.about(row.anchor, row.numbers) if (row := about.get(id(each))) else each for each in findings
        ]

    def _row(self, explained: Explanation) -> EventRow:
        event, claims = explained.event, explained.claims
        anchor, cells = self.links[id(event)], self.coverage.cells(event, claims)
        pictured = [(claim, parts) for claim in claims if (parts := self._places.get(id(claim.event)))]
        marks = {claim.event.origins[0]: parts[0][1].anchor for claim, parts in pictured}
        self.links.update((id(mark), anchor) for _, parts in pictured for _, mark in parts)
        names = list(dict.fromkeys((*event.names, *(claim.event.name for claim in claims))))
        findings = self._findings_about(event, names)
        disputes = [claim for claim in claims if claim.disagrees]
        state = "withheld" if event.withheld else event.state
        tags = [f"unit:{anchors.anchor(event.unit)}", state, *dict.fromkeys(cell.verdict for cell in cells)]
        config = _config(self._pmu, event)
        return EventRow(
            anchor=anchor,
            event=event,
            code=f"{event.code:#04x}",
            config=config or "",
            no_config=_why_no_config(self._pmu, event) if config is None else "",
            state=state,
            other_names=names[1:],
            numbers=numbers.of_event(self._pmu, event, (claim.event for claim in disputes)),
            paragraphs=_paragraphs(event),
            commands=list(_commands(explained)),
            facts=[(label, value) for label, value in _facts(explained) if value],
            disputes=disputes,
            findings=findings,
            origins=[(origin, marks.get(origin)) for origin in event.origins],
            picture=next((Picture(claim.document, parts) for claim, parts in pictured), None),
            no_picture="" if pictured else self._why_no_picture(claims),
            cells=cells,
            tags=tags + ["derived"] * event.derived + ["finding"] * bool(findings),
        )

    def _findings_about(self, event: Event, names: Sequence[str]) -> list[FindingRow]:
        if not self._findings:
            return []
        named = (each for key in dict.fromkeys(map(_key, names)) for each in self._findings.get(key, ()))
        return [each for each in named if each.finding.unit in (None, event.unit)]

    def _why_no_picture(self, claims: Sequence[Claim]) -> str:
        for document in (claim.document for claim in claims if claim.document in self._obstacles):
            return f"No picture from {document.id}: {self._obstacles[document]}."
        kinds = ", ".join(dict.fromkeys(claim.document.kind for claim in claims))
        return f"No manual lists this event. It comes from {kinds or 'a correction'}."


def _key(name: str) -> str:
    """Tools differ in letter case, and in what they put between an event and its unit mask."""
    return name.upper().replace(":", "_").replace(".", "_")


def _config(pmu: Pmu, event: Event) -> str | None:
    config = pmu.config(event)
    if config is None:
        return None
    if config == (event.code, 0, 0, 0):
        return ""
    return " ".join(f"{name}={value:#x}" for name, value in zip(config._fields, config, strict=True) if value)


def _why_no_config(pmu: Pmu, event: Event) -> str:
    fields = pmu.units[event.unit].format
    return (
        fields and misfit(event.encoding, fields)
    ) or "evgen does not know the bit fields of this unit's driver"


def _paragraphs(event: Event) -> list[str]:
    repeated = event.summary.rstrip(".") in event.description
    return list(filter(None, ["" if repeated else event.summary, *event.description.split("\n\n")]))


def _commands(explained: Explanation) -> Iterator[tuple[str, str, str | None]]:
    if explained.raw:
        yield "perf raw", explained.raw, None
    yield from ((tool, text, explained.caveats.get(tool)) for tool, text in explained.spellings.items())


def _facts(explained: Explanation) -> Iterator[tuple[str, object]]:
    event = explained.event
    yield "generic", ", ".join(explained.generic)
    yield from (("text from", claim.document.kind) for claim in explained.claims[1:] if "text" in claim.gave)
    yield "printed as", event.mnemonic != event.name and event.mnemonic
    yield "aliases", ", ".join(event.aliases)
    yield from (("or", each) for each in event.alternatives)
    yield "counters", event.counters
    yield "precise", event.precise != "no" and event.precise
    yield "leader", event.leader
    yield "errata", ", ".join(event.errata)
    yield from event.lesser_facts()
