"""The heading of each event's section in a guide, such as `4.1.2 0x05, L1D_TLB_REFILL, TLB refill`."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from evgen.ingest.pdf import tolerances
from evgen.ingest.pdf.frames import verticals_across
from evgen.ingest.pdf.page import Line, Page
from evgen.ingest.pdf.tolerances import SLACK
from evgen.ingest.tables.grid import Box
from evgen.ingest.tables.vocabulary import is_mnemonic, words

_START = r"(?:(?:[A-Z]?\d{0,3}(?:\.\d{1,3}){1,6}\.?|\d{1,3}\.?) )?(?:Event:? )?"
_CODE = r"0[xX](?P<code>[0-9A-Fa-f]{1,8})\b"
_GAP = r"(?: ?[,:\u2013\u2014] ?| - | )"
_NAME = r"(?P<name>\w(?:[\w.-]{0,120}\w)?)"
_TITLE = rf"(?:(?P<pause>{_GAP}|\. ?)(?P<title>.*))?"
_ORDERS = (
    re.compile(rf"{_START}{_CODE}(?P<gap>{_GAP}|[.;\uff0c] ?){_NAME}{_TITLE}"),
    re.compile(rf"{_START}{_NAME}(?P<gap>{_GAP}[(\[]?)(?:[Ee]vent:? )?{_CODE}[)\]]?{_TITLE}"),
)
NAME_FIRST = re.compile(_START + _NAME + _TITLE)
_CODE_FIRST = re.compile(_START + _CODE)
_CODE_FIELD = re.compile(rf"(?i:(?:event )?(?:number|code|id|encoding)) ?[:=]? ?{_CODE}")
_CONTENTS_LINE = re.compile(r"(?:\. ?){4}|……")
_RULE_REACH = 60  # points from a line to the rules of its row
_FEWEST = 3  # headings that make a list


class PlacedLine(NamedTuple):
    page: Page
    line: Line


class Style(NamedTuple):
    order: int  # of the heading's parts
    gap: str  # the punctuation between the number and the name
    size: float


class EventHeading(NamedTuple):
    code: int
    name: str | None
    title: str
    style: Style
    length: int = 1  # in lines

    @property
    def is_reserved(self) -> bool:
        return bool(words.reserved.fullmatch(self.name or self.title))


def may_hold_headings(text: str) -> bool:
    """A cheap test on a page's plain text."""
    if "0x" not in text and "0X" not in text:
        return False
    lines = (" ".join(line.split()) for line in text.splitlines() if "0x" in line or "0X" in line)
    return any(_CODE_FIELD.fullmatch(line) or _is_telling(_parse(line, 0)) for line in lines)


def event_number_in(text: str) -> int | None:
    """The number, if the text starts with one, a mark and a mnemonic, however it is set."""
    head = _parse(text, 0)
    return head.code if head and head.style.order == 0 and head.style.gap and _is_telling(head) else None


def find_headings(texts: Sequence[PlacedLine]) -> dict[int, EventHeading]:
    """The headings by their place in the text. It is the way they are set that tells them from mentions."""
    found = _without_indexes({index: head for index in range(len(texts)) if (head := _head(texts, index))})
    telling = {i: head for i, head in found.items() if _is_telling(head) and i + head.length not in found}
    counts = Counter(head.style for head in telling.values())
    most = max(counts.values(), default=0)
    if most < max(2, min(_FEWEST, len(found))):
        return {}
    main = max((each for each in counts if 2 * counts[each] >= most), key=lambda each: each.size)
    listed = {(head.code, head.name) for head in found.values() if head.style == main}
    # Another part of the list may stand at another level. Mentions, unlike those, only repeat.
    new = {
        i: head for i, head in telling.items() if (head.code, head.name) not in listed and _is_apart(texts, i)
    }
    news = Counter(head.style for head in new.values())
    styles = {main, *(style for style, count in news.items() if count > 1 and 2 * count > counts[style])}
    indents = Counter(round(texts[index].line.x0) for index, head in telling.items() if head.style in styles)
    heads = {
        index: head
        for index, head in found.items()
        if (
            head.style in styles or (index in new and abs(head.style.size - main.size) < tolerances.SIZE_SLIP)
        )
        and _is_placed_as_head(texts, index, head, indents)
    }
    return heads if 2 * sum(map(_is_telling, heads.values())) > len(heads) else {}


def _without_indexes(found: dict[int, EventHeading]) -> dict[int, EventHeading]:
    """Headings in a row, with nothing between, that appear again elsewhere are the contents or an index."""
    in_row = {
        index + step for index in found if {index - 1, index + 1} <= found.keys() for step in (-1, 0, 1)
    }
    elsewhere = {(head.code, head.name) for index, head in found.items() if index not in in_row}
    return {
        i: head for i, head in found.items() if i not in in_row or (head.code, head.name) not in elsewhere
    }


def _is_placed_as_head(
    texts: Sequence[PlacedLine], index: int, head: EventHeading, indents: Counter[int]
) -> bool:
    alike = sum(count for x, count in indents.items() if abs(texts[index].line.x0 - x) < SLACK)
    if _is_telling(head) and head.style.gap:
        return 4 * alike > indents.total() or _is_apart(texts, index)
    return alike > 1 and _is_apart(texts, index)


def is_unread_heading(texts: Sequence[PlacedLine], index: int, model: Line) -> bool:
    """Whether a line that is no heading starts with a number, and is set as the heading `model` is."""
    line = texts[index].line
    alike = abs(model.x0 - line.x0) < 1 and model.size == line.size and _is_apart(texts, index)
    return (
        alike
        and not _is_in_index(texts, index)
        and bool(_CODE_FIRST.match(line.text))
        and not _is_elsewhere(texts, index)
    )


def _is_in_index(texts: Sequence[PlacedLine], index: int) -> bool:
    """Whether the line is one of three in a row that start with a number."""
    marks = "".join(
        "x" if _CODE_FIRST.match(each.line.text) else " " for each in texts[max(index - 2, 0) : index + 3]
    )
    return "xxx" in marks


def _is_telling(head: EventHeading | None) -> bool:
    """Whether nothing but an event is likely to be written so; `0x41 ARM Limited` is not."""
    if head is None or head.name is None:
        return False
    return "_" in head.name or (head.style.gap != "" and is_mnemonic(head.name))


def _is_apart(texts: Sequence[PlacedLine], index: int) -> bool:
    above, (page, line) = texts[index - 1], texts[index]
    step = line.baseline - above.line.baseline
    return (
        above.page is not page
        or not 0 < step < tolerances.TIGHT_LEADING * line.size
        or above.line.size != line.size
        or above.line.x0 > line.x0 + SLACK
    )


def _is_elsewhere(texts: Sequence[PlacedLine], index: int) -> bool:
    """Whether the line stands in the contents or in a table."""
    page, line = texts[index]
    if any(_CONTENTS_LINE.search(each.line.text) for each in texts[index : index + 2]):
        return True
    near = (rule for rule in page.horizontals if abs(rule.at - line.baseline) < _RULE_REACH)
    ruled = sum(rule.start < line.x0 + SLACK and rule.end > line.x1 - SLACK for rule in near) > 1  # no links
    return (ruled and len(line.phrases) > 1) or len(
        verticals_across(page, Box(0, line.top, page.width, line.bottom))
    ) > 2


def _head(texts: Sequence[PlacedLine], index: int) -> EventHeading | None:
    line, following = texts[index].line, texts[index + 1 : index + 2]
    head = _parse(line.text, line.size)
    field = _CODE_FIELD.fullmatch(following[0].line.text) if following else None
    if not head and field and (match := NAME_FIRST.fullmatch(line.text)) and is_mnemonic(match["name"]):
        head = EventHeading(
            int(field["code"], 16),
            match["name"],
            match["title"] or "",
            Style(len(_ORDERS), ":", line.size),
            2,
        )
    return None if head is None or _is_elsewhere(texts, index) else head


def _parse(text: str, size: float) -> EventHeading | None:
    for order, pattern in enumerate(_ORDERS):
        match = pattern.fullmatch(text) if "0x" in text or "0X" in text else None
        if not match or match["name"].lower().startswith("0x"):
            continue
        name, title, style = match["name"], match["title"] or "", Style(order, match["gap"].strip(), size)
        stands_alone = match["pause"] != " " and (not name.isalpha() or name.islower())
        if is_mnemonic(name) or stands_alone:
            return EventHeading(int(match["code"], 16), name, title, style)
        if order == 0:
            return EventHeading(int(match["code"], 16), None, text[match.start("name") :], style)
    return None
