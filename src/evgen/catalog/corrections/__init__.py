"""A PMU's `corrections.toml`: changes to the merged events that survive re-ingesting."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from evgen.catalog.corrections.edits import Editor, MisfitError
from evgen.catalog.corrections.form import Add, Correction, Drop, Erratum, File, Rename, Set, given
from evgen.catalog.merge.contradictions import find_contradictions
from evgen.model import Cpu, Event, Metric, Origin, Pmu, Unit
from evgen.system import inputs, toml_files
from evgen.system.errors import InputError, unknown
from evgen.vendors import VENDORS, cpu_named, malformed_id, vendor_of


class Corrections:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._text = inputs.read_text(path)
        self._file = toml_files.parse(self._text, path, File)
        self.parent = self._file.pmu.parent

    def error(self, problem: str) -> InputError:
        """A fault in the `[pmu]` table."""
        return InputError(self.path, problem, next(iter(toml_files.table_lines(self._text, "pmu")), None))

    def new_core(self, parent: Pmu | None) -> Pmu:
        """The starting point of a core that no document describes yet."""
        pmu_id = self.path.parent.name
        if parent:
            cpu = replace(parent.cpu, id=pmu_id, name=pmu_id, cpu_ids=(), revision=None)
            # The parent's formulas hold its pipeline's width and its errata, so they are not inherited.
            events = tuple(each for each in parent.events if not each.withheld)
            return replace(parent, cpu=cpu, events=events, metrics=())
        known = cpu_named(pmu_id)
        if not (known or self._file.pmu.architecture):
            raise self.error("there is no snapshot to correct; ingest one, or give [pmu] a `parent`")
        return Pmu(
            replace(known, id=pmu_id) if known else Cpu(pmu_id, pmu_id, "unknown"), {"cpu": Unit()}, ()
        )

    def apply(self, pmu: Pmu, revision: str | None = None) -> Pmu:
        pmu = self._with_identity(pmu, revision)
        editor = Editor(pmu)
        for correction, line in self._in_order():
            origin = Origin(f"{pmu.id}/{self.path.name}", line=line or 1)
            try:
                if isinstance(correction, Erratum):
                    editor.annotate(correction)
                elif correction.revisions and not self._holds_for(correction, pmu.cpu.revision, line):
                    if not isinstance(correction, Add):
                        with suppress(MisfitError):  # `old` describes other revisions than the sources do
                            editor.annotate(correction)
                elif isinstance(correction, Add):
                    editor.add(correction, origin)
                else:
                    editor.change(correction, origin)
            except MisfitError as misfit:
                raise InputError(self.path, str(misfit), line) from None
        pmu = replace(pmu, metrics=self._metrics(pmu, editor.events))
        pmu = replace(pmu, events=tuple(editor.events), generic={**pmu.generic, **self._file.generic})
        return replace(pmu, contradictions=find_contradictions(pmu))

    def _metrics(self, pmu: Pmu, edited: Sequence[Event]) -> tuple[Metric, ...]:
        file = self._file
        if not ((file.rename and pmu.metrics) or file.drop_metric or file.set_metric or file.add_metric):
            return pmu.metrics
        from evgen.catalog.corrections import metrics

        found = list(metrics.with_new_names(pmu, edited))
        for action in ("drop", "set", "add"):
            lines = iter(toml_files.table_lines(self._text, f"{action}-metric"))
            for correction in getattr(file, f"{action}_metric"):
                line = next(lines, None)
                try:
                    metrics.apply(found, correction, Origin(f"{pmu.id}/{self.path.name}", line=line or 1))
                except MisfitError as misfit:
                    raise InputError(self.path, str(misfit), line) from None
        return tuple(found)

    def _with_identity(self, pmu: Pmu, revision: str | None) -> Pmu:
        facts = given(self._file.pmu) | ({"revision": revision} if revision else {})
        cpu = replace(pmu.cpu, **{key: facts[key] for key in facts.keys() - {"parent", "counters"}})
        vendor = vendor_of(cpu)
        if "architecture" in facts and not vendor.is_architecture(cpu.architecture):
            raise self.error(
                unknown("architecture", cpu.architecture, (each.usual_architecture for each in VENDORS[:-1]))
            )
        if "cpu_ids" in facts:
            try:
                cpu = replace(cpu, cpu_ids=tuple(map(vendor.canonical_id, cpu.cpu_ids)))
            except ValueError as error:
                raise self.error(str(error)) from None
        if (cpu_id := malformed_id(cpu)) is not None:
            raise self.error(f"{cpu_id!r} is no CPU id of this architecture")
        units = dict(pmu.units)
        for name, unit in units.items():
            if unit.kind == "core":
                unit = replace(unit, counters=facts.get("counters", unit.counters))
                is_new = self.parent or "architecture" in facts or not unit.format
                units[name] = vendor.with_driver(cpu, unit) if is_new else unit
        return replace(pmu, cpu=cpu, units=units)

    def _in_order(self) -> Iterator[tuple[Drop | Set | Rename | Add | Erratum, int | None]]:
        for action in ("drop", "set", "rename", "add", "erratum"):
            lines = iter(toml_files.table_lines(self._text, action))
            for correction in getattr(self._file, action):
                yield correction, next(lines, None)

    def _holds_for(self, correction: Correction, revision: str | None, line: int | None) -> bool:
        if revision is None:
            problem = "this holds for some revisions only, but no source names one; set `revision` in [pmu]"
            raise InputError(self.path, problem, line)
        return revision.lower() in map(str.lower, correction.revisions)
