"""What a document says of itself: its title, number, revision, publisher and licence."""

import re
from typing import NamedTuple

from evgen.ingest.trm.pdf import Pdf
from evgen.naming import slug

_FRONT_PAGES = 3
_TITLE_SIZE = 12.5  # points
_DOCUMENT = re.compile(r"(?:Manual|Guide|Specification|Events)$")
# Each gives the part that all revisions share, and the part that tells them apart.
_NUMBERS = (
    re.compile(r"\b(?P<id>\d{6})_(?P<revision>\d{4}_\d\d)(?:_[a-z]{2})?\b"),
    re.compile(
        r"\b(?:ARM |Arm )?(?P<id>(?:DDI|DUI|IHI|DEN) ?\d{4})(?P<revision>[A-Z](?:\.?[a-z])?)(?![A-Za-z])"
    ),
    re.compile(r"\b(?P<id>(?:PJDOC|ARM-ECM|ARM-EPM)(?:-\d+)+)(?P<revision>)"),
    re.compile(r"(?i:Doc(?:ument|\.)? (?:number|no\.?|ID)):? (?P<id>[A-Z0-9][\w.-]{2,40}\w)(?P<revision>)"),
)
_EDITION = re.compile(
    r"\b(?i:issue|version|edition|revision|rev\.?|ver\.?):? v?(\d+(?:\.\d+)*|[A-Z])\b|^v?(\d+(?:\.\d+)+)\b",
    re.M,
)
_CORE_REVISION = re.compile(r"\br\d{1,2}p\d{1,2}\b")
_SPDX = re.compile(
    r"SPDX-License-Identifier: ([\w.+-]+\w)"
    r"|\b(CC0-1\.0|CC-BY(?:-[A-Z]{2}){0,2}-\d\.\d|Apache-2\.0|BSD-\d-Clause)\b"
)
_HOLDER = re.compile(r"(?:Copyright|©)(?:[ ,©\d\u2013-]|\([cC]\)){1,60}([A-Z][A-Za-z]+)")
_NOT_TITLE = re.compile(
    r"revision|copyright|©|confidential|^(?:issue|version|document|chapter)\b|^\W*\d", re.I
)


class Cover(NamedTuple):
    title: str  # empty if the document has no title page, as in an excerpt
    number: str | None  # in full, as printed
    id: str | None
    revision: str | None
    core_revision: str | None
    publisher: str | None
    licence: str


def read_cover(pdf: Pdf) -> Cover:
    first = pdf.text(1).replace("\r", "")
    title = _title(pdf)
    front = first
    for page in pdf.numbers[1:_FRONT_PAGES]:
        if not ("rights reserved" in front.lower() or _SPDX.search(front)) or not _HOLDER.search(front):
            front += "\n" + pdf.text(page).replace("\r", "")
    number = next(filter(None, (pattern.search(front) for pattern in _NUMBERS)), None)
    edition = _EDITION.search(first)
    revision = (number and number["revision"]) or (edition and (edition[1] or edition[2])) or None
    issue = f" issue {revision}" if revision else ""
    printed = number and (number[0] if number["revision"] else number["id"] + issue)
    core_revision = _CORE_REVISION.search(first)
    holder = _HOLDER.search(front)
    publisher = holder and (holder[1].title() if holder[1] in ("ARM", "FUJITSU") else holder[1])
    return Cover(
        title,
        printed,
        number["id"].replace(" ", "") if number else slug(title) or None,
        revision,
        core_revision[0] if core_revision and title else None,
        publisher,
        _licence(front, publisher),
    )


def _title(pdf: Pdf) -> str:
    """The large type on the first page; if it has none, the line that names a kind of document."""
    lines = [line for line in pdf.page(1).lines if line.text]
    if not lines or any(line.text.startswith("Chapter ") for line in lines[:4]):
        return ""
    smallest = max(0.55 * max(line.size for line in lines), _TITLE_SIZE)
    large = [line.text for line in lines if line.size > smallest and not _NOT_TITLE.search(line.text)][:6]
    naming = [line.text for line in lines[:8] if _DOCUMENT.search(line.text)]
    return " ".join(
        large if any(map(_DOCUMENT.search, large)) or not naming else dict.fromkeys([*large[:1], naming[0]])
    )


def _licence(text: str, publisher: str | None) -> str:
    if spdx := _SPDX.search(text):
        return spdx[1] or spdx[2]
    # A copyright notice reserves all rights whether it says so or not.
    return f"{publisher}, all rights reserved" if publisher else "not stated"
