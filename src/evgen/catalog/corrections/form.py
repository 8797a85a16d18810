"""What a corrections file may hold."""

from collections.abc import Mapping
from typing import Annotated, Any

from msgspec import Meta
from msgspec.structs import asdict

from evgen.model import Record, State
from evgen.model.counters import Counters
from evgen.model.encoding import Encoding

Text = Annotated[str, Meta(pattern=r"\S")]
Name = Annotated[str, Meta(pattern=r"^[A-Za-z0-9_][A-Za-z0-9_.-]*\Z")]
Revision = Annotated[str, Meta(pattern=r"(?i)^r\d+p\d+\Z")]


class Values(Record, frozen=True, kw_only=True):
    code: Annotated[int, Meta(ge=0)] | None = None
    encoding: Encoding | None = None
    state: State | None = None
    summary: str | None = None
    description: str | None = None
    counters: Counters | None = None


class Correction(Record, frozen=True, kw_only=True):
    event: Text
    reason: Text
    unit: str | None = None
    revisions: tuple[Revision, ...] = ()


class Drop(Correction, frozen=True, kw_only=True):
    old: Values


class Set(Correction, frozen=True, kw_only=True):
    old: Values
    new: Values


class Rename(Correction, frozen=True, kw_only=True):
    old: Values
    to: Name


class Add(Correction, frozen=True, kw_only=True):
    event: Name
    new: Values


class Erratum(Correction, frozen=True, kw_only=True):
    old: Values
    id: Text


class MetricValues(Record, frozen=True, kw_only=True):
    formula: str | None = None
    threshold: str | None = None
    scale: str | None = None
    summary: str | None = None
    groups: tuple[Name, ...] | None = None


class MetricCorrection(Record, frozen=True, kw_only=True):
    metric: Text
    reason: Text
    unit: str | None = None


class DropMetric(MetricCorrection, frozen=True, kw_only=True):
    old: MetricValues


class SetMetric(MetricCorrection, frozen=True, kw_only=True):
    old: MetricValues
    new: MetricValues


class AddMetric(MetricCorrection, frozen=True, kw_only=True):
    metric: Name
    new: MetricValues


class Core(Record, frozen=True, rename="kebab"):
    """The `[pmu]` table."""

    parent: str | None = None
    name: Text | None = None
    vendor: Text | None = None
    architecture: Text | None = None
    cpu_ids: tuple[Text, ...] | None = None
    revision: Revision | None = None
    counters: Annotated[int, Meta(ge=1, le=32)] | None = None


class File(Record, frozen=True, rename="kebab"):
    pmu: Core = Core()
    drop: tuple[Drop, ...] = ()
    set: tuple[Set, ...] = ()
    rename: tuple[Rename, ...] = ()
    add: tuple[Add, ...] = ()
    erratum: tuple[Erratum, ...] = ()
    drop_metric: tuple[DropMetric, ...] = ()
    set_metric: tuple[SetMetric, ...] = ()
    add_metric: tuple[AddMetric, ...] = ()
    generic: Mapping[str, str] = {}


def given(record: Record) -> dict[str, Any]:
    """The keys that the user wrote."""
    return {key: value for key, value in asdict(record).items() if value is not None}
