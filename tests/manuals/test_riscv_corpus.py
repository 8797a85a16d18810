"""Real RISC-V manuals become perf's tables, and agree with those of Linux."""

import json
import re

import pytest

from evgen import Workspace
from tests.manuals.corpus import pdf_of
from tests.perf.real_perf import jevents, stock_tables

# The manual, an id that has a mapfile row, the folder in Linux, and the numbers whose words differ.
CORES = [
    # Linux has the later U74, whose first interlock is address generation, and not load-use.
    ("sifive-fe310-g002_v1p5", "bullet", "sifive/u74", {0x101}),
    # The same events in other words: "jmp" for an indirect branch, and two that Linux spells out.
    ("xuantie-c910-c920_en-20231106", "c900-legacy", "thead/c900-legacy", {0x9, 0x14, 0x17}),
]
SYNONYMS = {"icache": "instruction cache", "dcache": "data cache", "utlb": "tlb", "jtlb": "tlb"}
FILLER = {"counter", "instruction", "retired", "from", "the", "of"}


def descriptions(folder):
    entries = (each for path in folder.glob("*.json") for each in json.loads(path.read_text()))
    return {int(each["EventCode"], 16): each["BriefDescription"] for each in entries if "EventCode" in each}


def words(text):
    found = " ".join(SYNONYMS.get(each, each) for each in re.findall(r"[a-z0-9]+", text.lower()))
    return {each[:5] for each in found.split() if each not in FILLER}


def likeness(one, other):
    return len(words(one) & words(other)) / len(words(one) | words(other))


@pytest.mark.parametrize(("stem", "pmu", "folder", "different"), CORES)
def test_a_manual_becomes_tables_that_jevents_accepts(
    corpus, consumers, tmp_path, stem, pmu, folder, different
):
    workspace = Workspace(tmp_path)
    workspace.ingest(pdf_of(corpus, stem), pmu=pmu)
    workspace.emit("perf-json")
    tables = tmp_path / "generated/perf-json/riscv"
    ours, theirs = (
        descriptions(next(tables.glob(f"*/{pmu}"))),
        descriptions(stock_tables(consumers) / "riscv" / folder),
    )

    source = jevents(tables.parent, consumers, tmp_path / "scratch").read_text()
    assert ours and all(re.search(rf"event={code:#x}\\|event={code}\\", source) for code in ours)
    assert ours.keys() <= theirs.keys()
    # No other event of Linux's is described more alike than the one on the same number.
    best = {code: max(likeness(text, each) for each in theirs.values()) for code, text in ours.items()}
    assert {code for code, text in ours.items() if likeness(text, theirs[code]) < best[code]} == different
