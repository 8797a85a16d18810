"""Finding the PDFs that snapshots came from. A snapshot holds no path, only the file's SHA-256."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path

from evgen.catalog import Catalog
from evgen.formats.table import PDF_KINDS
from evgen.model import Document
from evgen.model.event import CORRECTIONS
from evgen.system import cache, inputs
from evgen.system.errors import InputError


def cited_manuals(catalog: Catalog, pmu_id: str) -> list[Document]:
    folder = catalog.sources / pmu_id
    # Most PMUs are not worth loading to find out. One with corrections may have its parent's sources.
    if not any(name.startswith((*PDF_KINDS, CORRECTIONS)) for name in os.listdir(folder)):
        return []
    return [each.document for each in catalog.load(pmu_id).sources if each.document.kind in PDF_KINDS]


def find_pdfs(
    documents: Iterable[Document], named: Sequence[Path], usual: Sequence[Path]
) -> dict[Document, Path]:
    """The PDFs that may be pictured, from the places that the user `named` and the `usual` ones.

    A picture shows the prose that a facts-only snapshot leaves out, so such a manual must be named.
    """
    for place in named:
        if not place.is_dir():
            inputs.check_size(place, inputs.MAX_PDF_BYTES)
    documents = list(documents)
    allowed = _match({each.sha256 for each in documents}, _pdfs_in(named))
    wanted = {each.sha256 for each in documents if not each.facts_only} - allowed.keys()
    found = allowed | _match(wanted, chain(_remembered(sorted(wanted)), _pdfs_in(usual)))
    return {
        each: path for each in documents if (path := (allowed if each.facts_only else found).get(each.sha256))
    }


def _match(digests: set[str], candidates: Iterable[Path]) -> dict[str, Path]:
    found: dict[str, Path] = {}
    for path in candidates if digests else ():
        with suppress(InputError):
            if (digest := inputs.sha256(inputs.read_bytes(path, inputs.MAX_PDF_BYTES))) in digests:
                found.setdefault(digest, path)
        if len(found) == len(digests):
            break
    return found


def _remembered(digests: Iterable[str]) -> Iterator[Path]:
    paths = (cache.recall("manuals", digest) for digest in digests if digest.isalnum())
    return (Path(os.fsdecode(path)) for path in paths if path)


def _pdfs_in(places: Iterable[Path]) -> Iterator[Path]:
    for place in places:
        if os.path.isfile(place):
            yield place
        for parent, folders, names in os.walk(place):
            folders[:] = [name for name in folders if not name.startswith(".")]
            yield from (Path(parent, name) for name in names if name.lower().endswith(".pdf"))
