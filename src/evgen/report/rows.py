"""What a PMU's page says about each event."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from evgen.audit import Finding
from evgen.model import Event, Origin, Pmu
from evgen.query.claims import Claim
from evgen.report.coverage import Cell, Coverage
from evgen.report.pictures import Manual, Mark, Sheet


class EventRow(NamedTuple):
    anchor: str
    event: Event
    code: str
    config: str  # the words of perf_event_attr, or nothing where they only repeat the code
    state: str
    paragraphs: Sequence[str]
    facts: Sequence[tuple[str, object]]
    disputes: Sequence[Claim]
    findings: Sequence[Finding]
    origins: Sequence[tuple[Origin, str | None]]  # each with its anchor, if its page is pictured
    picture: Sequence[tuple[Sheet, Mark]]
    cells: Sequence[Cell]
    tags: Sequence[str]  # what the page's filters select by


class Rows:
    def __init__(self, pmu: Pmu, manuals: Sequence[Manual], findings: Sequence[Finding]) -> None:
        self._pmu = pmu
        self._places = {key: parts for manual in manuals for key, parts in manual.rows.items()}
        self._units = {name: f"unit{index}" for index, name in enumerate(pmu.units)}
        self._findings: dict[str, list[Finding]] = defaultdict(list)
        for finding in findings:
            self._findings[_key(finding.event or "")].append(finding)
        self.coverage = Coverage(pmu)
        self.links: dict[int, str] = {}  # from the `id` of a mark or a finding to its event's row
        self.rows = [self._row(f"e{number}", event) for number, event in enumerate(pmu.events, 1)]

    def _row(self, anchor: str, event: Event) -> EventRow:
        claims = self.coverage.claims(event)
        cells = self.coverage.cells(event, claims)
        pictured = [(claim, parts) for claim in claims if (parts := self._places.get(id(claim.event)))]
        anchors = {claim.event.origins[0]: parts[0][1].anchor for claim, parts in pictured}
        self.links.update((id(mark), anchor) for _, parts in pictured for _, mark in parts)
        findings = self._findings_about(event, claims)
        self.links.update((id(finding), anchor) for finding in findings)
        state = "withheld" if event.withheld else event.state
        tags = [self._units[event.unit], state, *dict.fromkeys(cell.verdict for cell in cells)]
        return EventRow(
            anchor=anchor,
            event=event,
            code=f"{event.code:#04x}",
            config=_config(self._pmu, event),
            state=state,
            paragraphs=_paragraphs(event),
            facts=[(label, value) for label, value in _facts(event, claims) if value],
            disputes=[claim for claim in claims if claim.disagrees],
            findings=findings,
            origins=[(origin, anchors.get(origin)) for origin in event.origins],
            picture=pictured[0][1] if pictured else (),
            cells=cells,
            tags=tags + ["derived"] * event.derived + ["finding"] * bool(findings),
        )

    def _findings_about(self, event: Event, claims: Sequence[Claim]) -> list[Finding]:
        if not self._findings:
            return []
        names = (event.name, *event.aliases, *(claim.event.name for claim in claims))
        named = (each for key in dict.fromkeys(map(_key, names)) for each in self._findings.get(key, ()))
        return [each for each in named if each.unit in (None, event.unit)]


def _key(name: str) -> str:
    """Tools differ in letter case, and in what they put between an event and its unit mask."""
    return name.upper().replace(":", "_").replace(".", "_")


def _config(pmu: Pmu, event: Event) -> str:
    config = pmu.config(event)
    if config is None:
        return "config unknown"
    if config == (event.code, 0, 0, 0):
        return ""
    return " ".join(f"{name}={value:#x}" for name, value in zip(config._fields, config, strict=True) if value)


def _paragraphs(event: Event) -> list[str]:
    repeated = event.summary.rstrip(".") in event.description
    return list(filter(None, ["" if repeated else event.summary, *event.description.split("\n\n")]))


def _facts(event: Event, claims: Sequence[Claim]) -> Iterator[tuple[str, object]]:
    yield "withheld", event.withheld
    yield from (("text from", claim.document.kind) for claim in claims[1:] if "text" in claim.gave)
    yield "printed as", event.mnemonic != event.name and event.mnemonic
    yield "aliases", ", ".join(event.aliases)
    yield from (("or", each) for each in event.alternatives)
    yield "counters", event.counters
    yield "precise", event.precise != "no" and event.precise
    yield "leader", event.leader
    yield "errata", ", ".join(event.errata)
    yield from event.lesser_facts()
