"""The architectural events that an Arm tree's models refer to with `ArchStdEvent`."""

from collections.abc import Iterable
from pathlib import Path

from msgspec.structs import replace

from evgen.formats.perf import encodings, tree, words
from evgen.model import Event, Pmu
from evgen.system.errors import InputError
from evgen.update.perf.file import File
from evgen.update.plan import CannotError, Plan, Request, StandardEvent
from evgen.update.records import Ranking
from evgen.vendors import vendor_of

_COMMON, _RECOMMENDED = "common-and-microarch.json", "recommended.json"


class Standard:
    """The standard files of one architecture's folder; a partial checkout may have none."""

    def __init__(self, top: Path | None) -> None:
        try:
            self._files = [File(path) for path in tree.table_files(top)] if top else []
        except InputError as error:
            raise CannotError(f"a standard file cannot be parsed: {error.problem}") from None
        codes = {file.name(index): code_of(file, index) for file in self._files for index in file.events}
        self._names = set(codes)
        self.codes = {name: code for name, code in codes.items() if code is not None}

    def provide(self, pmu: Pmu, events: Iterable[Event], request: Request, plan: Plan) -> None:
        """Have those of the events that are architectural, and that the files lack, added to them."""
        defined, taken = vendor_of(pmu.cpu).defined_events(pmu.cpu), set(self.codes.values())
        paths = {file.path.name: file.path for file in self._files if request.is_writable(file.path)}
        for event in events:
            known = defined.get(event.code)
            if not known or known.name != event.name or known.name in self._names or known.code in taken:
                continue
            if path := paths.get(_RECOMMENDED if known.recommended else _COMMON):
                self.codes[known.name] = known.code
                summary = words.description(event.summary) or known.name
                plan.standard.append(StandardEvent(path, known.name, known.code, summary))


def code_of(file: File, index: int) -> int | None:
    try:
        return encodings.number(
            "EventCode", str(file.entries[index].values.get("EventCode")).partition(",")[0]
        )
    except encodings.MeaninglessError:
        return None


def settle(plan: Plan) -> None:
    """Turn all tables' needs into one set of edits for each standard file."""
    for path in sorted({each.path for each in plan.standard}):
        file = File(path)
        places = {file.name(index): index for index in file.events}
        needs = {each.name: each for each in reversed(plan.standard) if each.path == path}
        codes = Ranking({index: code for index in file.events if (code := code_of(file, index)) is not None})
        for _, name, code, summary in needs.values():
            if name in places:
                file.set(places[name], {"EventCode": hex(code)})
                continue
            after = codes.place(code)
            like = max(after, file.events[0]) if file.events else None
            values = {"EventCode": f"0x{code:02X}", "EventName": name, "BriefDescription": summary}
            if like is not None and "PublicDescription" in file.entries[like].values:
                values = {"PublicDescription": summary} | values
            file.records.insert(after, file.write(values, like), code)
        file.save(plan)
    plan.end_commit("perf-standard")


def with_standard_metrics(pmu: Pmu, top: Path | None) -> Pmu:
    """A metric that the standard files in `top` lack is spelled out."""
    if top is None or not any(each.standard for each in pmu.metrics):
        return pmu
    names = {entry.values.get("MetricName") for path in tree.table_files(top) for entry in File(path).entries}
    metrics = (replace(each, standard=each.standard and each.name in names) for each in pmu.metrics)
    return replace(pmu, metrics=tuple(metrics))
