"""The shape of the constraint tables. test_real_kernel.py tries the real models' on the kernel."""

import re

from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from evgen import Counters
from evgen.codegen import EmitOptions, kernel_c
from evgen.codegen.kernel_c.constraints import counter_table, pebs_table
from evgen.model.encoding import Encoding
from evgen.vendors.intel.needs import CounterNeeds
from tests.builders import INTEL
from tests.kernel.samples import intel, intel_event


def generate(events, **details):
    """The rows of both tables, the whole text, and the names of the events that are reported."""
    output = kernel_c.generate(intel(events, **details), EmitOptions())
    text = next(text for path, text in output.files.items() if path.endswith("_constraints.c"))
    counting, _, pebs = text.partition("_pebs_event_constraints")
    rows = [re.findall(r"^\t(\w+\(.*\)),", part, re.MULTILINE) for part in (counting, pebs)]
    return *rows, text, [each.event for each in output.omitted]


def test_events_that_agree_share_one_row_that_names_them_and_their_source():
    rows, _, text, _ = generate([intel_event(f"A.{n}", f"event=0x48,umask={n}", "2") for n in (1, 2)])
    assert rows == ["INTEL_EVENT_CONSTRAINT(0x48, 0x4)"]
    assert "\t * A.1, A.2\n\t * Source: test:1\n" in text


def test_an_unconstrained_event_keeps_its_neighbours_from_being_folded():
    rows, *_ = generate(
        [intel_event("A", "event=0xa3,umask=1", "0-3"), intel_event("B", "event=0xa3,umask=4")]
    )
    assert rows == ["INTEL_UEVENT_CONSTRAINT(0x01a3, 0xf)"]


def test_specific_rows_come_first():
    rows, *_ = generate(
        [
            intel_event("BROAD", 0x20, "0-3"),
            intel_event("PLAIN", "event=0xc0,umask=1", "1"),
            intel_event("FLAGGED", "event=0xc0,umask=1,inv=1,cmask=10", "0,2-3"),
            intel_event("EXTENDED", "event=0xc0,umask=0x101", "0"),
        ]
    )
    assert rows == [
        "EVENT_CONSTRAINT(0x100000001c0ULL, 0x1, INTEL_EXACT_EVENT_MASK)",
        "INTEL_FLAGS_UEVENT_CONSTRAINT(0xa8001c0, 0xd)",
        "INTEL_UEVENT_CONSTRAINT(0x01c0, 0x2)",
        "INTEL_EVENT_CONSTRAINT(0x20, 0xf)",
    ]


def test_events_that_the_kernel_cannot_tell_apart_get_what_they_share_and_are_reported():
    twins = [intel_event(f"A{n}", f"event=0xb7,umask=1,offcore_rsp={n}", f"0-{n}") for n in (1, 3)]
    rows, _, _, reported = generate(twins)
    assert (rows, reported) == (["INTEL_EVENT_CONSTRAINT(0xb7, 0x3)"], ["A3"])


def test_a_fixed_row_is_used_only_where_the_kernel_may_add_every_general_counter():
    fixed = [intel_event("ANY", 0xC0, "fixed0"), intel_event("REF", "event=0,umask=3", "fixed2")]
    assert generate([*fixed, intel_event("ANY_P", 0xC0)])[0] == [
        "FIXED_EVENT_CONSTRAINT(0x00c0, 0)",
        "FIXED_EVENT_CONSTRAINT(0x0300, 2)",
    ]
    assert (
        "INTEL_UEVENT_CONSTRAINT(0x00c0, 0x100000003ULL)"
        in generate([*fixed, intel_event("P", 0xC0, "0-1")])[0]
    )


def test_twins_on_a_fixed_and_a_general_counter_are_reported():
    events = [intel_event("ANY", 0xC0, "fixed0"), intel_event("ANY_P", 0xC0, "0-7")]
    *_, reported = generate([*events, intel_event("REF", "event=0,umask=3", "fixed2")])
    assert reported == ["ANY", "ANY_P"]


def test_early_atoms_sample_on_the_first_counter_whatever_the_file_says():
    events = [intel_event("TAKEN", "event=0xc4,umask=0x80", "0-1", precise="able")]
    _, pebs, _, reported = generate(events, cpu=replace(INTEL, id="silvermont"))
    assert "INTEL_FLAGS_EVENT_CONSTRAINT(0xc4, 0x1)" in pebs
    assert reported == ["TAKEN"]


def test_counters_that_appear_without_hyper_threading_are_kept_from_events_that_cannot_use_them():
    events = [intel_event("FREE", 0x10, "0-3", counters_smt_off="0-7"), intel_event("BOUND", 0xC6, "0-3")]
    assert generate(events, counters=4)[0] == ["INTEL_EVENT_CONSTRAINT(0xc6, 0xf)"]


def test_an_alternative_encoding_is_constrained_too():
    offcore = intel_event("OCR", "event=0x2a,umask=1", "0-3", alternatives=(Encoding(event=0x2B, umask=1),))
    assert generate([offcore])[0] == [
        "INTEL_EVENT_CONSTRAINT(0x2a, 0xf)",
        "INTEL_EVENT_CONSTRAINT(0x2b, 0xf)",
    ]
    paired = replace(offcore, counters_by_way=(Counters([0]), Counters([1])))
    assert generate([paired])[0] == ["INTEL_EVENT_CONSTRAINT(0x2a, 0x1)", "INTEL_EVENT_CONSTRAINT(0x2b, 0x2)"]


def test_pebs_rows_carry_the_drivers_flags_and_admit_no_other_event():
    memory = {"precise": "able", "data_address": True}
    events = [
        intel_event("MEM_TRANS_RETIRED.LOAD_LATENCY_GT_4", "event=0xcd,umask=1,ldlat=4", "3", **memory),
        intel_event("MEM_UOPS_RETIRED.ALL_STORES", "event=0xd0,umask=0x82", "0-3", **memory),
        intel_event("MEM_UOPS_RETIRED.OTHER", "event=0xd0,umask=1", "0-3"),
        intel_event("BR.PRECISE", "event=0xc4,umask=4", precise="only", precise_counters="0"),
        intel_event("BR.PLAIN", 0xC4),
    ]
    counting, pebs, *_ = generate(events, cpu=replace(INTEL, id="haswell"))
    assert "INTEL_EXCLEVT_CONSTRAINT(0xd0, 0xf)" in counting
    assert pebs == [
        "INTEL_FLAGS_UEVENT_CONSTRAINT(0x108001c0, 0x2)",
        "INTEL_FLAGS_UEVENT_CONSTRAINT(0x108001c2, 0xf)",
        "INTEL_FLAGS_UEVENT_CONSTRAINT(0x04c4, 0x1)",
        "INTEL_PLD_CONSTRAINT(0x01cd, 0x8)",
        "INTEL_FLAGS_UEVENT_CONSTRAINT_DATALA_XST(0x82d0, 0xf)",
    ]


_ENCODINGS = st.builds(
    Encoding,
    event=st.sampled_from([0x3C, 0xC0]),
    umask=st.sampled_from([0, 1, 0x100]),
    cmask=st.integers(0, 1),
    any=st.integers(0, 1),
    eq=st.integers(0, 1),
)
_COUNTERS = st.sampled_from(["0", "0-3", "1-7", "0-7", "fixed1"])


@settings(max_examples=200)
@given(st.dictionaries(_ENCODINGS, st.tuples(_COUNTERS, st.sampled_from(["no", "able"])), min_size=1))
def test_the_first_matching_row_gives_every_distinct_event_its_own_counters(wishes):
    events = [
        intel_event(f"E{number}", str(encoding), counters, precise=precise)
        for number, (encoding, (counters, precise)) in enumerate(wishes.items())
    ]
    core = intel(events)
    demands = CounterNeeds(core, core.units["cpu"], events)
    counting, pebs = (
        counter_table(demands.counting(), 0xFF),
        pebs_table(demands.sampling(), demands.without_pebs()),
    )

    def lookup(table, config, default):
        return next(
            (row.mask.counters for row in table.rows if config & row.match.value == row.code), default
        )

    assert not counting.narrowed and not pebs.narrowed
    for each in events:
        config, wanted = core.config(each).config, each.counters.mask
        assert lookup(counting, config, 0xFF) == wanted | 0xFF * each.counters.dedicated
        assert lookup(pebs, config, 0) == wanted * (each.precise == "able")
