"""The page of a manual that the user wants to look at, most likely because evgen refuses it."""

import os
import shlex
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from evgen.catalog import Catalog
from evgen.ingest import Input, ReadOptions
from evgen.ingest.manual.survey import SeenTable, Survey, survey
from evgen.ingest.reading import options_of
from evgen.ingest.tables.columns import ROLES, TERM, UNKNOWN
from evgen.model.naming import slug
from evgen.report.anchors import Anchors
from evgen.report.findings import shareable
from evgen.report.pictures import Frame, Sheet, draw, to_frame, to_sheet
from evgen.system.confined import confined
from evgen.system.toml_files import quoted

_USUAL_ROLES = (UNKNOWN, *ROLES, f"{TERM}umask")


class Request(NamedTuple):
    path: Path
    options: ReadOptions
    file: str  # as the report names it
    stem: str  # of its page and its pictures


class Card(NamedTuple):
    """A table, and the way to state it."""

    anchor: str
    table: SeenTable
    frames: dict[int, Frame]  # by the number of each pictured page that it stands on
    command: str  # as far as it does not depend on the roles
    roles: Sequence[str]  # to choose from

    @property
    def is_rejected(self) -> bool:
        return self.table.rejection is not None


class Look(NamedTuple):
    request: Request
    survey: Survey
    advice: str
    sheets: dict[int, Sheet]
    cards: Sequence[Card]


def requests(catalog: Catalog, pdfs: Sequence[Path], pages: str | None) -> list[Request]:
    """Each is read with what evgen.toml states about it."""
    stated = {os.path.realpath(catalog.root / each.path): each for each in catalog.config.inputs}
    stems, found = Anchors(), []
    for path in dict.fromkeys(pdfs):
        given = stated.get(os.path.realpath(path), Input(path))
        options = options_of(replace(given, pages=pages or given.pages))
        stem = stems.new(slug(path.stem)[:80] or "manual").replace("/", "_")
        found.append(Request(path, options, shareable(path, catalog.root), stem))
    return found


def look_at(request: Request) -> tuple[Look, dict[str, bytes]]:
    """Also the files of its pictures."""
    path, anchors = request.path, Anchors()
    found = confined(path, partial(survey, path, request.options))
    sheets = {
        number: to_sheet(number, page, f"{request.stem}/page", anchors.new("pages", number))
        for number, page in found.pages.items()
    }
    cards = [
        Card(
            anchors.new("pages", table.proposal.name, or_else=table.places[0].page),
            table,
            {page: to_frame(box, 2) for page, box in table.places if page in sheets},
            _command(request, table),
            list(dict.fromkeys((*_USUAL_ROLES, *table.proposal.columns))),
        )
        for table in found.tables
    ]
    advice = found.refusal.advice.replace(quoted(str(path)), quoted(request.file)) if found.refusal else ""
    files = confined(path, partial(draw, path, list(sheets.values())))
    return Look(request, found, advice, sheets, cards), files


def _command(request: Request, table: SeenTable) -> str:
    options, spec = request.options, table.proposal
    given = [
        ("--pmu", options.pmu),
        ("--pages", options.pages and "-".join(map(str, options.pages))),
        ("--table", spec.name),
        ("--unit", spec.unit),
        ("--counters", spec.counters),
        ("--terms", spec.terms),
        *(("--skip", each) for each in spec.skip),
    ]
    return shlex.join(
        ["evgen", "ingest", request.file, *(e for flag, text in given if text for e in (flag, text))]
    )
