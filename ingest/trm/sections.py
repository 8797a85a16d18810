"""Event lists that give each event a section: a heading with its number and mnemonic, then prose."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from evgen.ingest.trm import prose
from evgen.ingest.trm import vocabulary as words
from evgen.ingest.trm.listing import Entry, Listing, Place, Skip
from evgen.ingest.trm.margins import without_margins
from evgen.ingest.trm.page import Line, Page, bounds, usual_size
from evgen.ingest.trm.pdf import Pdf
from evgen.ingest.trm.tables import SLACK, caption
from evgen.ingest.trm.titles import Headings, is_heading

_CODE = r"0[xX](?P<code>[0-9A-Fa-f]{1,8})\b"
_NAME = r"(?P<name>(?=\w*[A-Z_])[A-Z0-9_][A-Za-z0-9_.]*(?<!\.))"
_GAP = r"(?: ?[,:\u2013\u2014-] ?| )"
_START = r"(?:(?:[A-Z]?\d*(?:\.\d+)+\.?|\d+\.?) )?(?:Event:? )?"
_TITLE = rf"(?:(?:{_GAP}|\.)(?P<title>.*))?"
_HEADS = (
    re.compile(rf"{_START}{_CODE}{_GAP}{_NAME}{_TITLE}"),
    re.compile(rf"{_START}{_NAME}{_GAP}[(\[]?(?:[Ee]vent:? )?{_CODE}[)\]]?{_TITLE}"),
)
_NAME_ALONE = re.compile(rf"{_START}{_NAME}{_TITLE}")
_CODE_FIELD = re.compile(rf"(?i:(?:event )?(?:number|code|id|encoding)) ?[:=]? ?{_CODE}")
_CODE_FIRST = re.compile(_START + _CODE)
_HINT = re.compile(
    r"0[xX][0-9A-Fa-f]+\W{1,4}\w*[A-Z]|[A-Z0-9]\W{1,4}(?:[Ee]vent:? )?0[xX]"
    r"|(?i:number|code|id|encoding)\W{1,3}0[xX]"
)
_CONTENTS_LINE = re.compile(r"(?:\. ?){4}|…")
_FEWEST = 3  # headings that make a list


class _Text(NamedTuple):
    page: Page
    line: Line


class _Head(NamedTuple):
    code: int
    name: str
    title: str
    form: tuple[int, float]  # which pattern, and the font size
    length: int = 1  # in lines


def may_hold_sections(text: str) -> bool:
    return "_" in text and bool(_HINT.search(text))


def read_sections(pdf: Pdf, numbers: Sequence[int], tables: Iterable[Place]) -> list[Listing]:
    """The lists on these pages, apart from what stands in the tables."""
    boxes: dict[int, list[Place]] = {}
    for place in tables:
        boxes.setdefault(place.page, []).append(place)
    texts = [
        _Text(page, line)
        for page, lines in without_margins([pdf.page(number) for number in numbers])
        for line in lines
        if line.text
        and not any(box.top < line.baseline < box.bottom for _, box in boxes.get(page.number, ()))
    ]
    heads = _event_heads(texts)
    listings = list(_listings(pdf, texts, heads)) if heads else []
    return [each for each in listings if not any(map(words.OTHER_MONITOR.search, each.titles[:1]))]


def _event_heads(texts: list[_Text]) -> dict[int, _Head]:
    """The headings by their place in the text. Only those set as most are count; others are mentions."""
    found = {index: head for index in range(len(texts)) if (head := _head(texts, index))}
    # Headings that follow one another with nothing between are a table of contents or an index.
    with_prose = [index for index, head in found.items() if index + head.length not in found]
    forms = Counter(found[index].form for index in with_prose if "_" in found[index].name)
    if not forms or max(forms.values()) < min(_FEWEST, len(found)) or len(found) < 2:
        return {}
    most = max(forms.values())
    form = max((each for each in forms if 2 * forms[each] >= most), key=lambda each: each[1])
    indents = Counter(round(texts[index].line.x0) for index in with_prose if found[index].form == form)
    return {
        index: head
        for index, head in found.items()
        if head.form[0] == form[0]
        and abs(head.form[1] - form[1]) < 0.6
        and (_stands_apart(texts, index) or indents[round(texts[index].line.x0)] > len(with_prose) / 3)
    }


def _stands_apart(texts: list[_Text], index: int) -> bool:
    above, (page, line) = texts[index - 1], texts[index]
    return above.page is not page or not 0 < line.baseline - above.line.baseline < 1.5 * line.size


def _head(texts: list[_Text], index: int) -> _Head | None:
    page, line = texts[index]
    following = [each.line for each in texts[index + 1 : index + 4]]
    if any(_CONTENTS_LINE.search(each.text) for each in (line, *following[:1])) or _is_in_table(page, line):
        return None
    for form, pattern in enumerate(_HEADS):
        if (match := pattern.fullmatch(line.text)) and _is_name(match["name"], match["title"]):
            return _Head(int(match["code"], 16), match["name"], match["title"] or "", (form, line.size))
    field = _CODE_FIELD.fullmatch(following[0].text) if following else None
    if field and (match := _NAME_ALONE.fullmatch(line.text)) and words.is_mnemonic(match["name"]):
        return _Head(int(field["code"], 16), match["name"], match["title"] or "", (len(_HEADS), line.size), 2)
    return None


def _is_name(name: str, title: str | None) -> bool:
    return words.is_mnemonic(name) or (name.lower() == "reserved" and not title)


def _is_in_table(page: Page, line: Line) -> bool:
    return len(line.phrases) > 1 and sum(abs(rule.at - line.baseline) < 60 for rule in page.horizontals) > 1


def _listings(pdf: Pdf, texts: list[_Text], heads: dict[int, _Head]) -> Iterator[Listing]:
    size = usual_size(
        texts[index + head.length].line for index, head in heads.items() if index + head.length < len(texts)
    )
    head_size = next(iter(heads.values())).form[1]
    headings, listing, index = Headings(), None, 0
    while index < len(texts):
        if index not in heads:
            _refuse_unread_head(pdf, texts, index, heads)
            if is_heading(texts[index].line, size):
                headings.add(texts[index].line)
            index += 1
            continue
        end = index + heads[index].length
        while end < len(texts) and end not in heads and not _ends_section(texts, index, end, size, head_size):
            _refuse_unread_head(pdf, texts, end, heads)
            end += 1
        if listing is None or listing.titles != headings.titles:
            listing = Listing(None, headings.titles, is_table=False)
            yield listing
        _add_entry(listing, heads[index], texts[index:end], size)
        index = end


def _ends_section(texts: list[_Text], start: int, index: int, size: float, head_size: float) -> bool:
    page, line = texts[index]
    if page.number - texts[index - 1].page.number > 1 or caption(line):
        return True
    if _wraps(texts[start : index + 1], size):
        return False
    return is_heading(line, size) and line.size >= head_size - 0.5


def _wraps(texts: Sequence[_Text], size: float) -> bool:
    """Whether the last line still belongs to the heading that is the first."""
    if len(texts) > 4:
        return False
    first, above, line = texts[0].line, texts[-2].line, texts[-1].line
    close = 0 < line.baseline - above.baseline < 1.5 * first.size
    if any(abs(each.line.size - first.size) > 0.3 for each in texts) or not close:
        return False
    return first.size > size + 0.4 or (above.x1 > 0.75 * texts[0].page.width and line.x0 < first.x0 + SLACK)


def _refuse_unread_head(pdf: Pdf, texts: list[_Text], index: int, heads: dict[int, _Head]) -> None:
    """A line that is set like the headings and starts with a number must not pass as prose."""
    page, line = texts[index]
    if not _CODE_FIRST.match(line.text) or not min(heads) < index < max(heads) + 2:
        return
    model = texts[max(each for each in heads if each < index)].line
    alike = abs(model.x0 - line.x0) < 1 and model.size == line.size and _stands_apart(texts, index)
    if alike and not _is_in_table(page, line) and not _CONTENTS_LINE.search(line.text):
        raise pdf.fault(f"cannot read the event heading {line.text[:160]!r}", page.number)


def _add_entry(listing: Listing, head: _Head, texts: Sequence[_Text], size: float) -> None:
    if head.name.lower() == "reserved":
        listing.skipped.append(Skip("reserved", texts[0].page.number, f"{head.code:#x}"))
        return
    name, title, length = head.name, head.title, head.length
    while length < len(texts) and _wraps(texts[: length + 1], size):
        more = texts[length].line.text
        if (
            not title
            and (rest := _NAME_ALONE.fullmatch(more))
            and not texts[length - 1].line.text.endswith(",")
        ):
            name, title = name + rest["name"], rest["title"] or ""
        else:
            title = prose.run_on(title, more)
        length += 1
    body: list[str] = []
    right = max(each.line.x1 for each in texts)
    for _, group in groupby(texts[length:], key=lambda each: each.page):
        body = prose.carry_over(body, prose.paragraphs([each.line for each in group], right))
    pages = groupby(texts, key=lambda each: each.page.number)
    places = [Place(number, bounds([each.line for each in group])) for number, group in pages]
    listing.entries.append(Entry(head.code, name, [title, *body] if title else body, places))
