"""Edits a model's folder of perf's JSON tables."""

import re
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from evgen.codegen.perf_json import entry, topic
from evgen.formats.perf import standard_events, tree, words
from evgen.ingest import ReadOptions
from evgen.model import Cpu, Event
from evgen.update import edits
from evgen.update.perf.encoding import mended
from evgen.update.perf.file import File
from evgen.update.perf.placement import Placement, Sibling
from evgen.update.perf.standard import Standard
from evgen.update.plan import CannotError, Plan, Request, StandardEvent, Wish
from evgen.vendors import vendor_of

# Keys that some trees do without. A new entry has one only if its table does.
_OPTIONAL_KEYS = ("Counter", "Experimental", "PublicDescription", "SampleAfterValue")


def edit(path: Path, options: ReadOptions, wishes: Sequence[Wish], request: Request, plan: Plan) -> None:
    model = _Model(path, wishes[0].pmu.cpu, request, plan)
    for wish in wishes:
        try:
            if changed := getattr(model, wish.action)(wish):
                plan.grant(request, wish, changed)
        except CannotError as reason:
            plan.leave(request, wish.place, wish.event.name, reason)
    for file in model.files.values():
        if file.is_new:
            plan.create(file.path, edits.apply(file.content, file.edits()))
        else:
            plan.edit(file.path, file.content, file.edits())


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

    def fix(self, wish: Wish) -> Path:
        file, index = self._find(wish)
        values = file.entries[index].values
        if not values.get("ArchStdEvent"):
            file.set(index, mended(values, wish))
            return file.path
        name, code = str(values["ArchStdEvent"]).upper(), wish.expected.event
        if (
            (known := vendor_of(wish.pmu.cpu).named(name, wish.pmu.cpu))
            and known.code == code
            and len(wish.event.origins) > 1
        ):
            path = self._place.root / wish.event.origins[-1].document
            self._request.check_writable(path)
            self._plan.standard.append(StandardEvent(path, name, code, ""))
            return path
        # The standard number is right for other cores, and would override one given here.
        own = {"EventCode": f"0x{code:02X}", "EventName": wish.event.name}
        if "BriefDescription" not in values:
            own["BriefDescription"] = words.description(wish.truth.summary) or name
        file.set(index, {"ArchStdEvent": None, **own})
        return file.path

    def move(self, wish: Wish) -> Path:
        file, index = self._find(wish)
        unit = entry(wish.pmu, wish.truth).get("Unit")
        file.set(index, {**mended(file.entries[index].values, wish), "Unit": unit})
        return file.path

    def constrain(self, wish: Wish) -> Path:
        file, index = self._find(wish)
        file.set(index, {"Counter": entry(wish.pmu, wish.truth).get("Counter")})
        return file.path

    def add(self, wish: Wish) -> Path:
        pmu, event = wish.pmu, self._placement.respelled(wish.truth)
        name = self._free_name(event)
        kin = self._placement.kin(pmu, event)
        file = kin.file if kin else self._topic_file(f"{topic(pmu, event)}.json")
        self._request.check_writable(file.path)
        self._named[event.unit, name.upper()] = []
        self._standard.provide(pmu, [event], self._request, self._plan)
        values = entry(pmu, event, self._standard.codes)
        after, rank = self._placement.position(file, pmu, event)
        like = file.nearest_event(after)
        if kin and "Unit" in values:
            values["Unit"] = str(file.entries[kin.place].values["Unit"])
        customary = self._customary_keys["ArchStdEvent" in values]
        values = {
            key: value for key, value in values.items() if key not in _OPTIONAL_KEYS or key in customary
        }
        styled = file if like is not None else next((e for e in self.files.values() if e.events), file)
        like = next(iter(styled.events), None) if like is None else like
        file.records.insert(after, styled.write(values, like), rank)
        return file.path

    def remove(self, wish: Wish) -> Path:
        file, index = self._find(wish)
        self._check_unused(wish)
        file.records.remove(index)
        return file.path

    def rename(self, wish: Wish) -> Path:
        file, index = self._find(wish)
        self._check_unused(wish)
        name = self._free_name(wish.truth)
        if not file.entries[index].values.get("ArchStdEvent"):
            file.set(index, {"EventName": name})
        elif self._standard.codes.get(name.upper()) == wish.expected.event:
            file.set(index, {"ArchStdEvent": name})
        else:
            raise CannotError("the name comes from the tree's standard files")
        self._named[wish.truth.unit, name.upper()] = []
        return file.path

    def reword(self, wish: Wish) -> Path | None:
        file, index = self._find(wish)
        values = file.entries[index].values
        texts = {"BriefDescription": wish.truth.summary, "PublicDescription": wish.truth.text}
        new = {key: words.description(text) for key, text in texts.items() if key in values}
        new = {key: text for key, text in new.items() if text.split() != str(values[key]).split()}
        file.set(index, new)
        return file.path if new else None

    def _find(self, wish: Wish) -> tuple[File, int]:
        found = [
            each
            for each in self._named.get((wish.event.unit, wish.event.name.upper()), ())
            if (each.file.path, each.file.entries[each.place].line) == (wish.place.path, wish.place.line)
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
            if path.exists():
                raise CannotError(f"{name} is not a file")
            line = edits.newline_of(next(iter(self.files.values())).content)
            self.files[path] = File(path, b"[%s]%s" % (line, line))
        return self.files[path]

    @cached_property
    def _customary_keys(self) -> dict[bool, set[str]]:
        """Of entries with and without `ArchStdEvent`. Most of the former are nothing but that key."""
        entries = [each.file.entries[each.place].values for each in self._placement.siblings]
        referring = [each for each in entries if "ArchStdEvent" in each]
        is_described = sum("PublicDescription" in each for each in referring) * 2 > len(referring)
        own = {key for each in entries if "ArchStdEvent" not in each for key in each}
        return {True: {"PublicDescription"} if is_described else set(), False: own or {*_OPTIONAL_KEYS}}

    def _check_unused(self, wish: Wish) -> None:
        if wish.event.name.upper() in self._metrics_terms:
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
