"""Edits a model's folder of perf's JSON tables."""

import re
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from msgspec.structs import replace

from evgen.codegen.perf_json import entry, topic
from evgen.formats.perf import standard_events, tree, words
from evgen.ingest import ReadOptions
from evgen.model import Cpu, Event
from evgen.update.perf import version
from evgen.update.perf.encoding import mended
from evgen.update.perf.file import File
from evgen.update.perf.placement import Placement, Sibling
from evgen.update.perf.script import check_script
from evgen.update.perf.standard import Standard
from evgen.update.plan import CannotError, Plan, Proposal, Request, StandardEvent
from evgen.vendors import vendor_of

# Keys that some trees do without. A new entry has one only if its table does.
_OPTIONAL_KEYS = ("Counter", "Experimental", "PublicDescription", "SampleAfterValue")


def edit(
    path: Path, options: ReadOptions, proposals: Sequence[Proposal], request: Request, plan: Plan
) -> None:
    model = _Model(path, proposals[0].pmu.cpu, request, plan)
    for proposal in proposals:
        try:
            if changed := getattr(model, proposal.action)(proposal):
                plan.grant(request, proposal, changed)
        except CannotError as reason:
            plan.leave(request, proposal.place, proposal.event.name, reason)
    for file in model.files.values():
        file.save(plan)
    plan.end_commit("perf", version.bump(path, proposals[0].pmu, request, plan))


class _Model:
    """A method for each action. It returns the file that it changes, if there is anything to change."""

    def __init__(self, path: Path, cpu: Cpu, request: Request, plan: Plan) -> None:
        self._place, self._request, self._plan = tree.locate(path), request, plan
        paths = tree.table_files(path) if path.is_dir() else [path]
        self.files = {each: File(each) for each in paths}
        self._standard = Standard(self._place.top)
        if not self._standard.codes and any(
            "ArchStdEvent" in e.values for f in self.files.values() for e in f.entries
        ):
            self._standard.codes.update(standard_events("arm64"))  # the checkout lacks the files
        self._placement = Placement([*self.files.values()], self._standard.codes, cpu)
        self._named: dict[tuple[str, str], list[Sibling]] = {}
        for each in self._placement.siblings:
            self._named.setdefault((each.unit, each.name), []).append(each)

    def fix(self, proposal: Proposal) -> Path:
        file, index = self._find(proposal)
        values = file.entries[index].values
        if not values.get("ArchStdEvent"):
            changes = mended(values, proposal)
            self._check_script(proposal)
            file.set(index, changes)
            return file.path
        name, code = str(values["ArchStdEvent"]).upper(), proposal.expected.event
        if (
            (known := vendor_of(proposal.pmu.cpu).named(name, proposal.pmu.cpu))
            and known.code == code
            and len(proposal.event.origins) > 1
        ):
            path = self._place.root / proposal.event.origins[-1].document
            self._request.check_writable(path)
            self._plan.standard.append(StandardEvent(path, name, code, ""))
            return path
        # The standard number is right for other cores, and would override one given here.
        own = {"EventCode": f"0x{code:02X}", "EventName": proposal.event.name}
        if "BriefDescription" not in values:
            own["BriefDescription"] = words.description(proposal.truth.summary) or name
        file.set(index, {"ArchStdEvent": None, **own})
        return file.path

    def move(self, proposal: Proposal) -> Path:
        file, index = self._find(proposal)
        unit = entry(proposal.pmu, proposal.truth).get("Unit")
        file.set(index, {**mended(file.entries[index].values, proposal), "Unit": unit})
        return file.path

    def constrain(self, proposal: Proposal) -> Path:
        file, index = self._find(proposal)
        file.set(index, {"Counter": entry(proposal.pmu, proposal.truth).get("Counter")})
        return file.path

    def add(self, proposal: Proposal) -> Path:
        pmu, event = proposal.pmu, self._placement.respelled(proposal.truth)
        group = self.files.get(self._place.folder / f"{topic(pmu, event)}.json") if event.group else None
        event = replace(event, group=None)  # a table that is not divided so keeps its own topics
        name = self._free_name(event)
        kin = self._placement.kin(pmu, event)
        kin = kin if kin and not kin.file.is_for_metrics else None
        file = group or (kin.file if kin else self._topic_file(f"{topic(pmu, event)}.json"))
        self._request.check_writable(file.path)
        self._named[event.unit, name.upper()] = []
        self._standard.provide(pmu, [event], self._request, self._plan)
        values = entry(pmu, event, self._standard.codes)
        after, rank = self._placement.position(file, pmu, event)
        like = file.nearest_event(after)
        if kin and "Unit" in values:
            values["Unit"] = str(kin.file.entries[kin.place].values["Unit"])
        self._check_script(proposal)
        customary = self._customary_keys["ArchStdEvent" in values]
        values = {
            key: value for key, value in values.items() if key not in _OPTIONAL_KEYS or key in customary
        }
        styled = file if like is not None else next((e for e in self.files.values() if e.events), file)
        like = next(iter(styled.events), None) if like is None else like
        file.records.insert(after, styled.write(values, like), rank)
        return file.path

    def remove(self, proposal: Proposal) -> Path:
        file, index = self._find(proposal)
        self._check_unused(proposal)
        file.records.remove(index)
        return file.path

    def rename(self, proposal: Proposal) -> Path:
        file, index = self._find(proposal)
        self._check_unused(proposal)
        name = self._free_name(proposal.truth)
        if not file.entries[index].values.get("ArchStdEvent"):
            file.set(index, {"EventName": name})
        elif self._standard.codes.get(name.upper()) == proposal.expected.event:
            file.set(index, {"ArchStdEvent": name})
        else:
            raise CannotError("the name comes from the tree's standard files")
        self._named[proposal.truth.unit, name.upper()] = []
        return file.path

    def reword(self, proposal: Proposal) -> Path | None:
        file, index = self._find(proposal)
        values = file.entries[index].values
        texts = {"BriefDescription": proposal.truth.summary, "PublicDescription": proposal.truth.text}
        new = {key: words.description(text) for key, text in texts.items() if key in values}
        new = {key: text for key, text in new.items() if text.split() != str(values[key]).split()}
        file.set(index, new)
        return file.path if new else None

    def _check_script(self, proposal: Proposal) -> None:
        event = replace(proposal.truth, encoding=proposal.expected)
        check_script(self._place, proposal.pmu, [event], self._plan)

    def _find(self, proposal: Proposal) -> tuple[File, int]:
        found = [
            each
            for each in self._named.get((proposal.event.unit, proposal.event.name.upper()), ())
            if (each.file.path, each.file.entries[each.place].line)
            == (proposal.place.path, proposal.place.line)
        ]
        if len(found) != 1:
            raise CannotError("the table has this name twice")
        self._request.check_writable(found[0].file.path)
        return found[0].file, found[0].place

    def _free_name(self, event: Event) -> str:
        name = words.event_name(event.name)
        if (event.unit, name.upper()) in self._named:
            raise CannotError("another entry of the table has the name")
        return name

    def _topic_file(self, name: str) -> File:
        path = self._place.folder / name
        if path not in self.files:
            self._request.check_writable(path)
            self.files[path] = File.beside(next(iter(self.files.values())), name)
        if self.files[path].is_for_metrics:
            raise CannotError(f"{name} is for metrics")
        return self.files[path]

    @cached_property
    def _customary_keys(self) -> dict[bool, set[str]]:
        """Of entries with and without `ArchStdEvent`. Most of the former are nothing but that key."""
        entries = [each.file.entries[each.place].values for each in self._placement.siblings]
        referring = [each for each in entries if "ArchStdEvent" in each]
        is_described = sum("PublicDescription" in each for each in referring) * 2 > len(referring)
        own = {key for each in entries if "ArchStdEvent" not in each for key in each}
        return {True: {"PublicDescription"} if is_described else set(), False: own or {*_OPTIONAL_KEYS}}

    def _check_unused(self, proposal: Proposal) -> None:
        if proposal.event.name.upper() in self._metrics_terms:
            raise CannotError("a metric uses the event under this name")

    @cached_property
    def _metrics_terms(self) -> set[str]:
        paths = [
            *tree.table_files(self._place.folder),
            *(tree.table_files(top) if (top := self._place.top) else ()),
        ]
        entries = (entry.values for path in paths for entry in (self.files.get(path) or File(path)).entries)
        text = " ".join(str(each.get("MetricExpr", "")) for each in entries)
        return set(re.findall(r"[\w.]+", text.upper()))
