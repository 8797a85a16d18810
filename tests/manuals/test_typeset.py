"""Lists of made-up events, typeset in random styles, are read back exactly."""

import os
import random
from typing import NamedTuple

from hypothesis import given, settings
from hypothesis import strategies as st

from evgen.ingest import ReadOptions
from evgen.ingest import manual as reader
from tests.manuals.typesetter import Manual, Style, marked

EXAMPLES = int(os.environ.get("EVGEN_TYPESET_EXAMPLES", "120"))
WORDS = (
    "cache", "line", "fill", "snoop", "walk", "stall", "branch", "queue", "victim", "prefetch", "of", "the",
    "for", "each", "request", "that", "misses", "in", "L2", "TLB", "0x1F", "write-back", "(taken)", "64-bit",
)  # fmt: skip
SYLLABLES = ("L1D", "L2", "TLB", "BUS", "ADD", "FACE", "RD", "WR", "STALL", "REFILL", "SPEC", "0")
HEADINGS = {
    "number": [
        "Event number",
        "Event ID",
        "EventID",
        "Number",
        "Code",
        "Event Ref. Value",
        "Encoding",
        "Value",
    ],
    "mnemonic": ["Event mnemonic", "Mnemonic", "Name", "Event name", "Symbol"],
    "bus": ["PMU event bus (to trace)", "EVNTBUS bit position", "Export lines"],
    "text": ["Description", "Event description", "Event definition", "Meaning", "What it counts"],
}
NUMBER_FORMS = ["0x{:02X}", "0x{:04x}", "0x{:X}", "{:03X}h", "12'h{:03X}"]
NOTES = {"a": "This event is not implemented.", "b": "Counts in steps of two.", "ce": "Needs the tracer."}


class Made(NamedTuple):
    code: int
    mnemonic: str | None
    paragraphs: list[str]
    mark: str


def sentence(chance):
    return (
        " ".join([chance.choice(["Counts", "Each", "One"]), *chance.choices(WORDS, k=chance.randint(1, 14))])
        + "."
    )


def make_events(chance, count, prefix=""):
    events = []
    for index, code in enumerate([*sorted(chance.sample(range(0x40, 0x200, 4), count - 1)), 0x3F0]):
        name = prefix + "_".join([*chance.choices(SYLLABLES, k=chance.randint(1, 5)), f"E{index}"])
        paragraphs = [sentence(chance) for _ in range(chance.choice([1, 1, 2, 5]))]
        paragraphs += [f"• {sentence(chance)}" for _ in range(chance.choice([0, 0, 3]))]
        events.append(Made(code, name, paragraphs, chance.choice(["", "", "", *NOTES])))
    return events


def words_of(paragraphs):
    return " ".join(paragraphs).replace("• ", "- ").split()


def add_table(manual, chance, caption, events, roles, headings):
    """Adds the table; returns how many of its rows are reserved."""
    form, rows = chance.choice(NUMBER_FORMS), []
    for event in events:
        number = marked(form.format(event.code), event.mark)
        rows.append(
            {"number": number, "mnemonic": event.mnemonic, "bus": f"[{len(rows)}]", "text": event.paragraphs}
        )
        if chance.random() < 0.1:
            span = f"{form.format(event.code + 1)}-{form.format(event.code + 3)}"
            rows.append({"number": span, "mnemonic": "-", "bus": "-", "text": "Reserved."})
    reserved = len(rows) - len(events)
    rows = [[row[role] for role in roles] for row in rows]
    if manual.style.rules != "header only" and chance.random() < 0.3:
        rows.insert(chance.randrange(len(rows)), "Events of the memory system")
    widths = {"number": 112, "mnemonic": chance.choice([70, 130]), "bus": 66}
    widths["text"] = 480 - sum(widths[role] for role in roles if role != "text")
    manual.table(caption, [headings[role] for role in roles], rows, [widths[role] for role in roles])
    separator = chance.choice(["{}. ", "<super>{}</super> "])
    manual.notes(*(separator.format(mark) + text for mark, text in NOTES.items()))
    return reserved


def add_decoy(manual, kind):
    if kind == "bitmap":
        manual.heading("8.1 PMCEID0, Common Event Identification Register 0", 1)
        rows = [
            [f"[{bit}]", f"{bit:#04x}", f"COMMON_{bit}", "This event is implemented."] for bit in (3, 2, 1)
        ]
        manual.table(
            "Table 8-1 PMU events",
            ["Bit", "Event number", "Event mnemonic", "Description"],
            rows,
            [60, 100, 120, 200],
        )
    elif kind == "activity":
        manual.heading("8.2 Fixed counters", 1)
        rows = [
            [f"AMEVCNTR0{index}", "CORE_TICKS", f"{0x11 + index:#06x}", "Core clock."] for index in range(3)
        ]
        headings = ["Activity monitor counter", "Event", "Event number", "Description"]
        manual.table("Table 8-2 PMU events", headings, rows, [120, 100, 80, 180])
    elif kind == "registers":
        rows = [
            [f"{0x400 + 4 * index:#x}", f"PMEVTYPER{index}", "Selects an event to count."]
            for index in range(3)
        ]
        manual.table(
            "Table 8-3 PMU register summary", ["Offset", "Name", "Description"], rows, [100, 130, 250]
        )
    elif kind == "signals":
        manual.heading("8.4 Performance monitoring signals", 1)
        rows = [[f"PMUEVENT[{index}]", f"{index:#04x}", "Pulses once."] for index in range(3)]
        manual.table(
            "Table 8-4 Event signals", ["Name", "Event number", "Description"], rows, [130, 100, 250]
        )


@st.composite
def styles(draw):
    rules = draw(st.sampled_from(["grid", "boxed", "horizontal", "open", "striped", "header only"]))
    ruled_rows = rules != "header only"
    split_rows = ruled_rows and draw(st.booleans())
    return Style(
        rules=rules,
        font=draw(st.sampled_from(["Helvetica", "Times-Roman"])),
        size=draw(st.sampled_from([8, 9, 10])),
        padding=draw(st.sampled_from([4, 6])),
        centred_headings=draw(st.booleans()),
        middle=ruled_rows and not split_rows and draw(st.booleans()),
        repeat_header=rules in ("open", "striped", "header only") or draw(st.booleans()),
        split_rows=split_rows,
        landscape=draw(st.booleans()),
        outline=draw(st.booleans()),
        footer_rule=draw(st.booleans()),
    )


def check(snapshot, expected, with_mnemonics=True, with_notes=True):
    found = [(event.unit, event.code, event.mnemonic) for event in snapshot.events]
    assert found == [(unit, made.code, made.mnemonic if with_mnemonics else None) for unit, made in expected]
    for event, (_, made) in zip(snapshot.events, expected, strict=True):
        assert event.text.split() == words_of(made.paragraphs)
        mark = made.mark if with_notes else ""
        assert event.notes == ((NOTES[mark],) if mark else ())
        assert event.state == ("unimplemented" if mark == "a" else "ok")
    assert len({(event.unit, event.name) for event in snapshot.events}) == len(expected)


DECOYS = st.sampled_from([None, "bitmap", "activity", "registers", "signals"])


@settings(max_examples=EXAMPLES)
@given(styles(), st.integers(0, 1 << 30), st.booleans(), DECOYS, DECOYS)
def test_tables_in_any_style_read_back_exactly(tmp_path, style, seed, two_pmus, first_decoy, last_decoy):
    chance = random.Random(seed)
    roles = ["number", "text", *chance.sample(["mnemonic", "bus"], chance.randint(0, 2))]
    chance.shuffle(roles)
    headings = {role: chance.choice(choices) for role, choices in HEADINGS.items()}
    manual = Manual(style=style).heading("7 Performance Monitoring Unit")
    add_decoy(manual, first_decoy)
    events = make_events(chance, chance.randint(2, 30))
    expected = [("cpu", event) for event in events]
    manual.heading("7.2 Events", 1).text("The table lists what the counters can count.")
    skipped = add_table(manual, chance, "Table 7-1 PMU events", events, roles, headings)
    if two_pmus:
        events = make_events(chance, chance.randint(2, 8), "RING_")
        expected += [("ring", event) for event in events]
        manual.heading("7.3 Ring PMU events", 1)
        skipped += add_table(manual, chance, "Table 7-2 Ring PMU events", events, roles, headings)
    add_decoy(manual, last_decoy)
    manual.new_page().heading("9 Revisions")

    (snapshot,) = reader.read(manual.save(tmp_path / "manual.pdf"), ReadOptions()).snapshots

    check(snapshot, expected, with_mnemonics="mnemonic" in roles)
    assert sum(skip.reason == "reserved" for skip in snapshot.skipped) == skipped


HEAD_FORMS = [
    "{code:#06x}, {name}", "4.1.{index} {code:#04x}, {name}, {title}", "{code:#06x} {name}, {title}",
    "{name} ({code:#x})", "Event {code:#x}: {name}", "{code:#05x} - {name} - {title}",
]  # fmt: skip


@settings(max_examples=EXAMPLES // 3)
@given(styles(), st.integers(0, 1 << 30), st.sampled_from(HEAD_FORMS), st.sampled_from([0, 2]), st.booleans())
def test_guides_in_any_style_read_back_exactly(tmp_path, style, seed, form, larger, with_index):
    chance = random.Random(seed)
    manual = Manual("Osprey-2<br/>PMU Events", style=style)
    chapters = {"cpu": "Core events", "mac": "MAC PMU Events", "ring": "Ring events"}
    events = [
        (unit, made) for unit in chapters for made in make_events(chance, chance.randint(3, 14), unit.upper())
    ]
    heads = [
        form.format(code=made.code, name=made.mnemonic, title=made.paragraphs[0], index=index)
        for index, (_, made) in enumerate(events)
    ]
    if with_index:
        manual.heading("Contents").text(*(f"{head[:50]} {'.' * 20} 9" for head in heads)).new_page()
    indent = chance.choice([0, 14])
    for unit, chapter in chapters.items():
        manual.heading(chapter).text("Software selects these by number.")
        for head, made in (
            (head, made) for head, (owner, made) in zip(heads, events, strict=True) if owner == unit
        ):
            made.paragraphs.append("It counts once.")
            manual.section(head, *made.paragraphs["title" in form :], larger=larger, indent=indent)
    manual.heading("Events by number")
    if with_index:
        rows = [[f"{made.code:#x}", made.mnemonic] for _, made in events]
        manual.table("Table 9-1 PMU events", ["Event number", "Mnemonic"], rows, [100, 380])
    manual.new_page().heading("Revisions")

    (snapshot,) = reader.read(manual.save(tmp_path / "guide.pdf"), ReadOptions()).snapshots

    check(snapshot, events, with_notes=False)
    assert snapshot.document.kind == "guide"
    assert [(unit.name, unit.kind) for unit in snapshot.units] == [
        ("cpu", "core"),
        ("mac", "uncore"),
        ("ring", "uncore"),
    ]
