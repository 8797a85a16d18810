"""Generic event maps."""

import pytest
from msgspec.structs import replace

from evgen.codegen import EmitOptions, kernel_c
from evgen.system import data
from evgen.system.errors import EvgenError
from evgen.vendors import generic_events
from evgen.vendors.arm import arch_events
from tests.builders import event, pmu
from tests.kernel.samples import intel, intel_event

A72 = pmu([event("CPU_CYCLES", 0x11), event("BR_MIS_PRED", 0x10), event("L1D_CACHE", 4), event("MINE", 0xC0)])


def chosen(of):
    return {
        each.generic: (each.event.code, each.loose) for each in generic_events.mappings(of, of.units["cpu"])
    }


def maps(of):
    output = kernel_c.generate(of, EmitOptions())
    return next(text for path, text in output.files.items() if path.endswith("_maps.c")), output.omitted


def test_every_row_of_the_data_is_sound():
    for table in ("arm", "intel"):
        for row in data.toml(f"vendors/{table}/generic-events.toml")["event"]:
            assert row["generic"] in generic_events.HARDWARE | generic_events.CACHE and row["reason"]
            assert ("code" in row) != ("events" in row)
            assert table != "arm" or all(map(arch_events.named, row.get("events", ())))


def test_only_what_the_core_has_is_mapped():
    assert chosen(A72) == {
        "cpu-cycles": (0x11, False),
        "cache-references": (4, True),
        "branch-misses": (0x10, True),
        "L1-dcache-loads": (4, True),
        "branch-load-misses": (0x10, False),
    }


def test_an_exact_event_beats_a_loose_one():
    assert chosen(pmu([event("L1D_CACHE", 4), event("L1D_CACHE_LD", 0x40)]))["L1-dcache-loads"] == (
        0x40,
        False,
    )


def test_a_private_event_on_a_recommended_number_is_not_taken_for_the_recommended_one():
    assert chosen(pmu([event("WRITE_BUFFER_FULL", 0x40)], cpu="cortex-a8")) == {"cpu-cycles": (0xFF, False)}


def test_the_cortex_a9_has_loose_fits_and_says_so():
    listed = [
        event("INST_RETIRED", 8, state="unimplemented"),
        event("PC_WRITE_RETIRED", 0xC),
        event("RENAMED", 0x68),
    ]
    a9 = pmu(listed, cpu="cortex-a9")
    assert chosen(a9) == {
        "cpu-cycles": (0xFF, False),
        "instructions": (0x68, True),
        "branch-instructions": (0xC, True),
    }
    text, _ = maps(a9)
    assert "Loose fit: PC_WRITE_RETIRED counts taken branches, exceptions and other PC writes" in text
    assert "[PERF_COUNT_HW_BRANCH_INSTRUCTIONS] = 0x000c," in text


def test_intel_maps_hold_umask_and_event_with_the_offcore_value_apart():
    offcore = intel_event("OCR.DEMAND_DATA_RD.L3_MISS", "event=0x2a,umask=1,offcore_rsp=0x3fbfc00001")
    core = intel([intel_event("LONGEST_LAT_CACHE.MISS", "event=0x2e,umask=0x41"), offcore])
    text, omitted = maps(core)
    assert "[PERF_COUNT_HW_CACHE_MISSES] = 0x412e," in text and not omitted
    ids, extra = text.split("_hw_cache_extra_regs")
    assert "[C(LL)][C(OP_READ)][C(RESULT_MISS)] = 0x012a," in ids
    assert "[C(LL)][C(OP_READ)][C(RESULT_MISS)] = 0x3fbfc00001," in extra

    text, omitted = maps(replace(core, generic={"cache-misses": offcore.name}))
    assert "PERF_COUNT_HW_CACHE_MISSES" not in text and [each.event for each in omitted] == [offcore.name]


def test_the_user_can_choose_another_event_or_none():
    found = chosen(replace(A72, generic={"branch-misses": "mine", "cycles": "", "node-loads": "MINE"}))
    assert found["branch-misses"] == found["node-loads"] == (0xC0, False)
    assert "cpu-cycles" not in found


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ({"branch-mises": "MINE"}, "did you mean branch-misses"),
        ({"bus-cycles": "MINES"}, "did you mean MINE"),
    ],
)
def test_an_override_that_names_nothing_is_refused(override, message):
    with pytest.raises(EvgenError, match=message):
        chosen(replace(A72, generic=override))


@pytest.mark.parametrize("core", ["arm1176", "cortex-a9", "cortex-r5"])
def test_the_cycle_counter_of_an_old_core_needs_no_listed_event(core):
    assert chosen(pmu([event("MINE", 0xC0)], cpu=core)) == {"cpu-cycles": (0xFF, False)}
