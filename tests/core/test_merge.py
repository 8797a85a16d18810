from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evgen import Counters, Cpu, Origin, Unit, Workspace, query
from evgen.catalog.merge import merge
from evgen.query.matching import matches
from tests.builders import INTEL, event, pmu, snapshot


def source(kind, *rows, cpu="cortex-a15", **document):
    """Rows are (name, encoding), or (name, encoding, fields)."""
    events = [
        event(name, code, origins=(Origin(kind + document.get("revision", ""), line=line),), **dict(*fields))
        for line, (name, code, *fields) in enumerate(rows, 1)
    ]
    return snapshot(events, cpu, kind, **document)


def table(merged):
    return {each.name: (each.code, *each.aliases) for each in merged.emitted()}


@pytest.mark.parametrize(
    ("cpu", "printed", "code", "expected"),
    [
        ("cortex-a55", "INT_SPEC", 0x1B, {"INST_SPEC": (0x1B,)}),  # INT_SPEC is 0x8040, so no alias
        ("cortex-a76", "L3_CACHE_RD", 0xA0, {"L3D_CACHE_RD": (0xA0, "L3_CACHE_RD")}),
        ("cortex-a78", "COUNTER_OVERFLOW", 0x1E, {"CHAIN": (0x1E, "COUNTER_OVERFLOW")}),
        ("cortex-a72", "L1D_CACHE_LD", 0x40, {"L1D_CACHE_RD": (0x40, "L1D_CACHE_LD")}),
        ("cortex-a55", "STALL_FRONTEND_TLB", 0xE2, {"STALL_FRONTEND_TLB": (0xE2,)}),
        ("cortex-a15", "L1D_CACHE_LD", 0x40, {"L1D_CACHE_LD": (0x40,)}),
        ("cortex-a9", "JAVA_BYTECODES", 0x40, {"JAVA_BYTECODES": (0x40,)}),
        ("a64fx", "OWN_IDEA", 0x40, {"OWN_IDEA": (0x40,)}),
        ("a64fx", "L1D_CACHE_LD", 0x40, {"L1D_CACHE_RD": (0x40, "L1D_CACHE_LD")}),
    ],
)
def test_architectural_names_go_only_where_they_are_true(cpu, printed, code, expected):
    merged = pmu([event(printed, code)], cpu=cpu)
    assert table(merged) == expected
    assert merged.events[0].mnemonic == printed


def test_an_armv8_name_given_by_number_alone_is_not_kept():
    merged = merge(
        [source("arm-data", ("L1D_CACHE_RD", 0x40, {"summary": "Write buffer full"}), cpu="cortex-a8")]
    )
    assert table(merged) == {"WRITE_BUFFER_FULL": (0x40,)}


def test_trace_only_and_unimplemented_events_are_kept_but_not_emitted():
    merged = pmu([event("PMU_OVFS", 0x400D), event("GONE", 0xC0, state="unimplemented")], cpu="neoverse-n2")
    assert [each.state for each in merged.events] == ["unimplemented", "trace-only"]
    assert merged.emitted() == []


MANUAL = source("manual", ("CPU_CYCLES", 0x11), ("L2D_CACHE_ST", 0x51), ("L2D_CACHE_REFILL_LD", 0x52))
OPROFILE = source(
    "oprofile",
    ("CPU_CYCLES", 0xFF, {"counters": Counters(fixed=[0])}),
    ("DREAD", 0x06),
    ("L2D_CACHE_ST", 0x52),
    ("L2D_CACHE_REFILL_LD", 0x52),
)


def test_a_lower_source_never_corrupts_a_higher_one():
    merged = merge([OPROFILE, MANUAL])
    assert table(merged) == {"CPU_CYCLES": (0x11,), "L2D_CACHE_ST": (0x51,), "L2D_CACHE_REFILL_LD": (0x52,)}
    assert not merged.contradictions
    assert [(each.code, each.withheld) for each in merged.events[3:]] == [(6, "the vendor does not list it")]
    claims = query.explain(merged, merged.events[1:2])[0].claims
    assert [(each.gave, each.disagrees) for each in claims] == [
        (("encoding", "name", "state"), ()),
        ((), ("encoding event=0x52",)),
    ]


def test_with_nothing_to_outrank_it_a_clash_is_a_contradiction():
    (contradiction,) = merge([OPROFILE]).contradictions
    assert contradiction.problem == (
        "event=0x52 is both L2D_CACHE_ST (oprofile:3) and L2D_CACHE_REFILL_LD (oprofile:4)"
    )
    assert "new = { code = 0x51 }" in contradiction.correction


@pytest.mark.parametrize(
    ("cpu", "rows", "clashes"),
    [
        ("cortex-a15", [("A", 0xC0), ("A", 0xC1)], 1),
        ("cortex-a15", [("A", 0xC0), ("A", 0xC0)], 0),
        ("cortex-a15", [("BUS_LD", 0xC0), ("BUS_RD", 0xC0)], 0),
        (
            "cortex-a15",
            [("A", 0xC0, {"counters": Counters([0])}), ("B", 0xC0, {"counters": Counters([1])})],
            0,
        ),
        ("neoverse-n1", [("L2D_TLB", 0x2D), ("L2D_TLB_REFILL", 0x2D)], 1),
        (INTEL, [("A.X", "event=1,umask=1"), ("a.x", "event=1,umask=2")], 1),
        (INTEL, [("A.X", "event=1,umask=1"), ("A.TWIN", "event=1,umask=1")], 0),
    ],
)
def test_what_counts_as_a_contradiction(cpu, rows, clashes):
    assert len(merge([source("oprofile", *rows, cpu=cpu)]).contradictions) == clashes


def test_the_vendors_documents_add_events_and_the_highest_decides_the_state():
    manual = source("manual", ("INST_RETIRED", 8, {"state": "unimplemented"}))
    merged = merge([manual, source("arm-data", ("INST_RETIRED", 8), ("EXTRA", 0xC0))])
    assert table(merged) == {"EXTRA": (0xC0,)}


def test_tools_add_events_where_the_vendor_lists_none():
    merged = merge([source("gator", ("A", 0xC0)), source("oprofile", ("OTHER_A", 0xC0), ("B", 0xC1))])
    assert table(merged) == {"A": (0xC0, "OTHER_A"), "B": (0xC1,)}


def test_the_rank_can_be_changed():
    sources = [source("manual", ("A", 0xC0)), source("gator", ("B", 0xC0))]
    assert table(merge(sources, ["gator"])) == {"B": (0xC0, "A")}


def test_a_newer_revision_decides_and_can_withdraw_an_event():
    old = source("intel", ("A.X", "event=9"), ("A.GONE", "event=3"), cpu=INTEL, revision="1.9")
    new = source("intel", ("A.X", "event=10"), cpu=INTEL, revision="1.10")
    merged = merge([old, new])
    assert table(merged) == {"A.X": (10,)}
    assert len(merged.events) == len(merged.events[0].origins) == 2


def test_an_alias_that_two_events_claim_goes_to_neither():
    merged = merge([source("manual", ("A", 0xC0), ("B", 0xC1)), source("oprofile", ("X", 0xC0), ("X", 0xC1))])
    assert table(merged) == {"A": (0xC0,), "B": (0xC1,)}


def test_a_core_of_unknown_version_keeps_its_printed_names():
    assert table(pmu([event("TICKS", 0x11)], cpu=Cpu("new", "New", "arm"))) == {"TICKS": (0x11,)}


rows = st.tuples(st.sampled_from(["A", "B", "C", "CPU_CYCLES"]), st.sampled_from([0x11, 0xC0, 0xC1, 0xC2]))


@given(st.lists(rows, min_size=1, max_size=4), st.lists(rows, max_size=5), st.lists(rows, max_size=5))
def test_order_never_matters_and_copies_never_change_the_vendors_numbers(manual, gator, oprofile):
    sources = [source("manual", *manual), source("gator", *gator), source("oprofile", *oprofile)]
    merged, *others = map(merge, permutations(sources))
    assert all(other == merged for other in others)
    alone = merge(sources[:1])
    assert [(e.name, e.code) for e in merged.emitted()] == [(e.name, e.code) for e in alone.emitted()]
    origins = {origin for each in merged.events for origin in each.origins}
    assert origins == {origin for each in sources for row in each.events for origin in row.origins}
    aliases = [alias for each in merged.emitted() for alias in each.aliases]
    assert len(aliases) == len(set(aliases) - {each.name for each in merged.emitted()})


def test_the_cortex_a15_from_four_real_sources(corpus, tmp_path):
    files = [
        corpus / "trm/cortex-a15_ddi0438i.pdf",
        corpus / "gator/events-Cortex-A15.xml",
        corpus / "oprofile/events/arm/armv7-ca15/events",
        corpus / "arm-data/pmu/cortex-a15.json",
    ]
    results = []
    for name, order in (("forward", files), ("backward", files[::-1])):
        (tmp_path / name).mkdir()
        workspace = Workspace(tmp_path / name)
        for file in order:
            workspace.ingest(file)
        results += workspace.pmus()
    merged, again = results
    assert merged == again and all(merge(each) == merged for each in permutations(merged.sources))
    assert len(merged.sources) == 4 and len(merged.emitted()) == 67 and not merged.contradictions
    assert [each.event.code for each in matches(merged, "L2D_CACHE_ST", [])] == [0x51]


def test_an_architectural_name_on_the_wrong_number_disagrees_with_that_names_event():
    manual = source("manual", ("L1D_CACHE", 0x04), ("L1D_TLB_REFILL", 0x05))
    cache, refill = merge([manual, source("libpfm", ("L1D_CACHE", 0x05))]).events
    assert (len(cache.origins), len(refill.origins), refill.aliases) == (2, 1, ())


@pytest.mark.parametrize(
    ("block", "kind", "config"), [("cci-400", "manual", None), ("cci-400", "gator", 3), ("dsu", "manual", 3)]
)
def test_a_manuals_number_alone_is_no_config_where_the_driver_wants_a_port(block, kind, config):
    merged = pmu([event("READS", 3, unit="uncore")], cpu=block, kind=kind, units=[Unit("uncore", "uncore")])
    assert (merged.config(merged.events[0]) or [None])[0] == config


def test_an_underscore_for_intels_dot_is_another_spelling():
    vendor = source("intel", ("L1D.REPLACEMENT", "event=0x51,umask=1"), ("A.B", "event=1"), cpu=INTEL)
    tool = source("oprofile", ("L1D_REPLACEMENT", "event=0x51,umask=1"), ("A_B", "event=2"), cpu=INTEL)
    merged = merge([vendor, tool])
    assert table(merged) == {"L1D.REPLACEMENT": (0x51, "L1D_REPLACEMENT"), "A.B": (1,)}
    assert [len(each.origins) for each in merged.events] == [2, 2]
