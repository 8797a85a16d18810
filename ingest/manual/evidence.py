"""Which tables are the event list. A table needs evidence for it, and each of the others keeps its reason."""

from collections import Counter
from enum import IntEnum
from itertools import pairwise
from typing import NamedTuple

from evgen.ingest.manual.candidates import Candidate
from evgen.ingest.manual.vocabulary import is_about_something_else, names_events, topics
from evgen.ingest.tables import numbers
from evgen.ingest.tables.columns import Columns, share, spaced
from evgen.ingest.tables.vocabulary import words

_FEWEST_VALUES = 6  # of a field that selects events; a field of fewer sets a mode
_FEWEST_UNCAPTIONED = 2  # rows
_MOST, _MANY = 0.5, 0.3  # shares of a table's rows
_WORD_BITS = 32


class Confidence(IntEnum):
    OTHER_KIND = 0  # shown to be something else
    UNSHOWN = 1  # nothing speaks against it, and too little for it
    LAST_RESORT = 2  # it lists PMU events, but among signals or in a chapter on something else
    PLAUSIBLE = 3
    SURE = 4


class Verdict(NamedTuple):
    confidence: Confidence
    reason: str = "another table is more surely the list"


def choose(candidates: list[Candidate], document: str) -> tuple[list[Candidate], dict[Candidate, Verdict]]:
    """The tables with the best evidence and those that go with them; and the verdict on each of the rest."""
    verdicts = {each: judge(each, document) for each in candidates}
    best = max([Confidence.LAST_RESORT, *(each.confidence for each in verdicts.values())])
    chosen = {each for each in candidates if verdicts[each].confidence == best}
    series = Counter(tuple(each.grid.headings) for each in chosen)
    possible = [each for each in candidates if each.columns and verdicts[each].confidence and chosen]
    for one, other in [*pairwise(possible), *pairwise(reversed(possible))]:
        alike, beside = series[tuple(other.grid.headings)], one in chosen and other.adjoins(one)
        if other not in chosen and _goes_with(other, verdicts[other], document, alike, beside=beside):
            chosen.add(other)
            series[tuple(other.grid.headings)] += 1
    rest = {each: verdict for each, verdict in verdicts.items() if each not in chosen}
    return [each for each in candidates if each in chosen], rest


def judge(table: Candidate, document: str) -> Verdict:
    """`document` is the title of the whole."""
    if reason := _other_kind(table, document):
        return Verdict(Confidence.OTHER_KIND, reason)
    if table.columns is None:
        return Verdict(Confidence.UNSHOWN, "it has no column of event numbers with names or text beside it")
    if table.columns.is_bits:
        return _judge_bits(table, table.columns)
    own = " ".join((table.title, table.banner, *table.grid.headings))
    if _has_other_subject(table):
        return Verdict(Confidence.UNSHOWN, "its title speaks of another unit's events")
    if topics.selector.search(table.title) and (
        names_events(own) or topics.field_encoding.search(table.title)
    ):
        return Verdict(Confidence.SURE)
    if not names_events(f"{own} {table.section}"):
        return Verdict(Confidence.UNSHOWN, "neither its titles nor its headings say that it lists events")
    if not table.title and len(table.columns.texts[table.columns.number]) < _FEWEST_UNCAPTIONED:
        return Verdict(Confidence.UNSHOWN, "it has no caption, and so few rows that it may be a figure")
    is_announced = topics.pmu.search(table.title) and names_events(table.title)
    if not (is_announced or _has_event_numbers(table.columns) or _are_countable(table.columns)):
        return Verdict(Confidence.UNSHOWN, "its rows do not read as things to count")
    return _judge_setting(table, document, own)


def _are_countable(columns: Columns) -> bool:
    telling = (columns.texts[column] for column in (*columns.having("mnemonic"), *columns.prose))
    return any(share(texts, topics.countable.search) > _MANY for texts in telling)


def _judge_setting(table: Candidate, document: str, own: str) -> Verdict:
    """It lists events. Whether they are a PMU's, the titles around it must say, or else the text."""
    is_numbered = words.event_number.search(spaced(own))
    unshown = Verdict(Confidence.UNSHOWN, "nothing around it says that a PMU counts these events")
    if topics.signals.search(table.title) or _is_in_other_chapter(table, document):
        is_pmus = topics.pmu.search(f"{own} {table.section}")
        is_list = is_numbered or not topics.signals.search(table.title)
        return Verdict(Confidence.LAST_RESORT) if is_pmus and is_list else unshown
    if any(map(topics.pmu.search, (table.title, table.chapter, *table.sections))):
        is_sure = names_events(own) or topics.pmu.search(table.section)
        return Verdict(Confidence.SURE if is_sure else Confidence.PLAUSIBLE)
    is_counted = (topics.counting if is_numbered else topics.pmu).search(table.text)
    return Verdict(Confidence.PLAUSIBLE) if is_counted and names_events(own) else unshown


def _judge_bits(table: Candidate, columns: Columns) -> Verdict:
    """A table of bits describes a register. It lists events only if that is the selector, a bit to each."""
    titles = " ".join((table.title, table.banner, table.section))
    is_selector = topics.selector.search(titles) or names_events(" ".join(columns.headings))
    bits = columns.texts[columns.number]
    if not (is_selector and topics.mask_selector.search(table.text) and len(bits) > 1):
        return Verdict(Confidence.OTHER_KIND, "it gives the bits of a register")
    if share(bits, str.isdigit) < 1 or any(map(topics.reset_heading.fullmatch, columns.headings)):
        return Verdict(Confidence.OTHER_KIND, "it gives the fields of a register")
    around = f"{table.text} {table.pdf.prose(min(table.pages.stop, len(table.pdf.numbers)))}"
    if not topics.bit_mask.search(around):
        return Verdict(Confidence.UNSHOWN, "nothing around it says that setting a bit selects an event")
    return Verdict(Confidence.SURE)


def _other_kind(table: Candidate, document: str) -> str | None:
    """What the table is, if its titles or its cells show that it is no event list."""
    titles = (table.title, *table.grid.headings, table.section, table.chapter)
    if any(map(topics.errata.search, (document, table.title, table.chapter, *table.sections))):
        return "it lists errata, and so only some events"
    if any(map(topics.other_monitor.search, titles)):
        return "it belongs to another monitor, or to a register that tells which events exist"
    if table.columns is None:
        return None
    if not table.columns.is_bits and topics.not_a_list.search(table.title):
        return "its caption announces something else"
    return _other_field(table, table.columns) or _other_things(table, table.columns)


def _other_field(table: Candidate, columns: Columns) -> str | None:
    if not (match := topics.field_encoding.search(table.title)) or columns.is_bits:
        return None
    field = match["dotted"] or match["field"]
    is_long = len(columns.texts[columns.number]) >= _FEWEST_VALUES
    if _has_event_numbers(columns) or (topics.event_field.fullmatch(field) and is_long):
        return None
    return f"it gives the values of the field {field}, which is not shown to select events"


def _other_things(table: Candidate, columns: Columns) -> str | None:
    headings, first = columns.headings, columns.texts[0]
    if topics.signal_heading.match(headings[0]) and share(first, topics.wire.fullmatch) > _MOST:
        return "it lists signals"
    if not columns.is_bits and words.bit.fullmatch(headings[0]) and _is_bitmap(table, columns):
        return "it gives the bits of a register"
    telling = columns.prose[:1] if columns.mnemonic is None else [columns.mnemonic]
    if any(share(columns.texts[column], topics.register_name.fullmatch) > _MANY for column in (0, *telling)):
        return "it lists registers or counters"
    if _has_event_numbers(columns) or columns.is_bits:
        return None
    if any(map(topics.register_heading.fullmatch, headings)):
        return "it lists registers or counters"
    return (
        "its numbers count something else" if topics.other_number.search(headings[columns.number]) else None
    )


def _is_bitmap(table: Candidate, columns: Columns) -> bool:
    """Whether the numbers only say which event each bit of a register stands for."""
    pairs = [(row.texts[0].strip("[]"), numbers.parse(row.texts[columns.number])) for row in table.rows]
    places = ((bit, spans[0][0] % _WORD_BITS) for bit, spans in pairs if spans)
    in_step = sum(bit in (str(place), str(place + _WORD_BITS)) for bit, place in places)
    return in_step > _MOST * len(pairs) or not _has_event_numbers(columns)


def _has_event_numbers(columns: Columns) -> bool:
    return bool(words.event_number.search(spaced(columns.headings[columns.number])))


def _has_other_subject(table: Candidate) -> bool:
    title = table.title or table.section
    return bool(topics.other_subject.search(title)) and is_about_something_else(title)


def _is_in_other_chapter(table: Candidate, document: str) -> bool:
    """A running head may also hold the product's name, such as that of an interrupt controller."""
    subjects = (
        each for each in topics.other_subject.findall(table.chapter) if each.lower() not in document.lower()
    )
    return any(subjects) and not topics.monitoring.search(table.chapter)


def _goes_with(table: Candidate, verdict: Verdict, document: str, alike: int, *, beside: bool) -> bool:
    """Whether it adds to the event tables, `alike` of which have its headings, PMU named or not."""
    assert table.columns
    if not (alike or beside) or topics.signals.search(table.title):
        return False
    is_elsewhere = _is_in_other_chapter(table, document)
    is_near = beside or (alike and _has_event_numbers(table.columns) and not is_elsewhere)
    if alike > 1 and is_near:  # in a series of tables, one on each topic, `Debug events` is just another
        return True
    if _has_other_subject(table) or is_elsewhere:
        return False
    is_named = names_events(" ".join((table.title, *table.grid.headings))) or (alike and not table.title)
    return verdict.confidence == Confidence.PLAUSIBLE or bool(is_near and is_named)


def may_add_events(table: Candidate, verdict: Verdict, chosen: list[Candidate]) -> bool:
    """Whether a table that was not chosen is headed as a list is, and has numbers that the list lacks."""
    follows = (each for each in chosen if each.pages.stop == table.pages[0])
    if not table.table.caption.label and any(each.grid.headings == table.grid.headings for each in follows):
        return True
    if table.columns:
        known = {
            text.lower()
            for each in chosen
            if each.columns
            for text in each.columns.texts[each.columns.number]
        }
        is_new = any(text.lower() not in known for text in table.columns.texts[table.columns.number])
        is_listed = names_events(table.title) and _has_event_numbers(table.columns)
        return verdict.confidence >= Confidence.PLAUSIBLE and is_listed and is_new
    numbered = [i for i, each in enumerate(table.grid.headings) if words.event_number.search(spaced(each))]
    is_listed = names_events(table.title) or any(each.grid.headings == table.grid.headings for each in chosen)
    if not (verdict.confidence and numbered and is_listed) or is_about_something_else(
        table.title or table.section
    ):
        return False
    texts = [cell.text for cell in table.grid.cells if cell.columns[0] in numbered]
    has_digits = (
        not texts or share(texts, lambda text: any(map(str.isdigit, text)) and "[" not in text) > _MOST
    )
    return has_digits and bool(topics.pmu.search(f"{table.title} {table.section}"))
