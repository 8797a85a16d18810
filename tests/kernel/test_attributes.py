"""Names, values and options of the kernel-c and sysfs targets."""

import re
from pathlib import PurePosixPath

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from msgspec.structs import replace

from evgen.codegen import EmitOptions, kernel_c, sysfs
from evgen.model import Cpu, Unit
from evgen.system.errors import EvgenError, NotApplicableError
from evgen.vendors.intel import topdown
from tests.builders import EXAMPLES, INTEL, event, pmu, snapshot, stored
from tests.kernel.samples import hostile_text, intel, intel_event, spe

A72 = [event("SW_INCR", 0), event("L1D_CACHE", 4), event("CHAIN", 0x1E), event("L1D_CACHE_LD", 0x40)]
SLOTS = intel_event("TOPDOWN.SLOTS", "event=0,umask=4", "fixed3")


def tree(of):
    """The files below the devices, without their newlines."""
    files = sysfs.generate(of, EmitOptions()).files
    return {
        path.partition("source/devices/")[2]: text.strip() for path, text in files.items() if "bus" in path
    }


def events(of):
    return {path.partition("/events/")[2]: text for path, text in tree(of).items() if "/events/" in path}


def omitted(of):
    return {each.event: each.cause for each in sysfs.generate(of, EmitOptions()).omitted}


def c_text(of, **options):
    return "".join(kernel_c.generate(of, EmitOptions(**options)).files.values())


def test_a_pmuv3_core_is_laid_out_as_its_driver_does():
    assert tree(pmu(A72)) == {
        "armv8_cortex_a72/type": "4242",
        "armv8_cortex_a72/cpus": "0",
        "armv8_cortex_a72/format/event": "config:0-15",
        "armv8_cortex_a72/events/l1d_cache": "event=0x0004",
        "armv8_cortex_a72/events/l1d_cache_rd": "event=0x0040",
    }
    assert set(omitted(pmu(A72))) == {"SW_INCR", "CHAIN"}
    assert "PMU_EVENT_ATTR(l1d_cache, cortex_a72_attr_l1d_cache, ARMV8_PMUV3_PERFCTR_L1D_CACHE," in c_text(
        pmu(A72)
    )


def test_armv7_keeps_sw_incr_uses_strings_and_has_eight_bits():
    a9 = pmu([event("SW_INCR", 0), event("WIDE", 0x100)], cpu="cortex-a9")
    assert events(a9) == {"sw_incr": "event=0x00"}
    assert "wider" in omitted(a9)["WIDE"]
    assert 'PMU_EVENT_ATTR_STRING(sw_incr, cortex_a9_attr_sw_incr, "event=0x00");' in c_text(a9)


def test_a_system_block_keeps_its_drivers_name_and_parameters():
    block = {"kind": "gator", "units": [Unit("uncore", "uncore")]}
    ccn = pmu([event("HNF_MISS", "event=1,type=4", unit="uncore")], cpu="ccn-504", **block)
    assert events(ccn) == {"hnf_miss": "event=0x01,type=0x4,node=?"}
    assert tree(pmu([event("A", 1, unit="uncore")], cpu="cci-400", **block))["CCI_400/cpumask"] == "0"


@pytest.mark.parametrize(
    ("version", "accepted"),
    [
        (None, {"tlb_miss"}),
        ("v1p1", {"tlb_miss", "unaligned"}),
        ("v1p2", {"tlb_miss", "unaligned", "not_taken"}),
    ],
)
def test_spe_offers_only_the_filter_bits_that_the_driver_takes(version, accepted):
    bits = {"tlb_miss": 5, "not_taken": 6, "llc_miss": 9, "remote_access": 10, "unaligned": 11}
    assert events(spe(bits, version)) == {name: f"event_filter={1 << bits[name]:#x}" for name in accepted}
    assert set(omitted(spe(bits, version))) == set(bits) - accepted


@pytest.mark.parametrize(
    ("name", "file"),
    [
        ("A.SCALE", "a_scale"),
        ("../X", "___x"),
        ("PERIOD", "period_event"),
        ("EVENT", "event_event"),
        ("0A", "0a"),
    ],
)
def test_a_name_that_would_mean_something_else_is_changed(name, file):
    assert events(pmu([event(name, 0xC0)])) == {file: "event=0x00c0"}


def test_of_two_events_with_one_file_name_the_one_that_is_really_called_so_stays():
    clash = pmu([event("A B", 0xC0), event("A_B", 0xC1)])
    assert events(clash) == {"a_b": "event=0x00c1"}
    assert list(omitted(clash)) == ["A B"]
    assert [sysfs.speller(clash)(each) for each in clash.events] == [
        None,
        "armv8_cortex_a72/events/a_b: event=0x00c1",
    ]


@given(st.lists(hostile_text, min_size=1, max_size=6, unique=True), hostile_text)
@example(["a"], "-")
def test_no_name_leaves_the_folder_or_is_lost_silently(names, unit):
    units = {unit: Unit(unit, "uncore", kernel_name=unit, format={"event": "config:0-7"})}
    listed = tuple(event(name, number, unit=unit) for number, name in enumerate(names))
    hostile = replace(pmu(A72), units=units, events=listed)
    for target in (sysfs, kernel_c):
        for path, text in target.generate(hostile, EmitOptions()).files.items():
            assert re.fullmatch(r"cortex-a72(/\w[\w.-]*)+", path, re.ASCII) and text.isascii()
            assert ".." not in PurePosixPath(path).parts
    assert len(events(hostile)) + len(omitted(hostile)) == len(names)


@pytest.mark.parametrize(("pmu_id", "metrics"), [("icelakex", 4), ("sapphirerapids", 8)])
def test_a_slots_counter_brings_the_topdown_events(pmu_id, metrics):
    core = intel([SLOTS], cpu=replace(INTEL, id=pmu_id))
    assert len(events(core)) == 2 + metrics
    assert events(core)["slots"] == "event=0x00,umask=0x4"
    assert events(core)["topdown-be-bound"] == "event=0x00,umask=0x83"
    assert [each.leader for each in topdown.with_topdown(core).events] == [None, None] + ["slots"] * metrics


def test_an_atom_gives_the_topdown_names_to_ordinary_events():
    added = topdown.with_topdown(intel([intel_event("TOPDOWN_FE_BOUND.ALL", 0x71)])).events[1:]
    assert [(each.name, each.code, each.leader) for each in added] == [("topdown-fe-bound", 0x71, None)]


def test_architectural_only_drops_recommended_and_private_events_from_attributes_and_maps():
    text = c_text(pmu([*A72, event("PRIVATE", 0xC0)]), architectural_only=True).lower()
    assert "l1d_cache," in text and "l1d_cache_rd" not in text and "private" not in text
    core = intel([intel_event("INST_RETIRED.ANY_P", 0xC0), intel_event("OTHER", 0x11, "0")])
    text = c_text(core, architectural_only=True)
    assert "(inst_retired.any_p," in text and "(other," not in text and "CONSTRAINT(0x11, 0x1)" in text


def test_a_prefix_starts_every_symbol():
    text = c_text(pmu(A72), prefix="mine_")
    assert (
        "cortex_a72" not in text.replace("cortex_a72_pmu.h", "")
        and "PMU_FORMAT_ATTR" not in text
        and "mine_events_attr_group" in text
    )


@pytest.mark.parametrize("options", [{"guard": "A B"}, {"guard": ""}, {"prefix": "1a"}, {"prefix": "a;"}])
def test_an_option_that_is_not_a_symbol_is_refused(options):
    with pytest.raises(EvgenError, match="is not"):
        c_text(pmu(A72), **options)


@pytest.mark.parametrize("target", [kernel_c, sysfs])
def test_a_pmu_without_a_known_driver_is_not_applicable(target):
    with pytest.raises(NotApplicableError):
        target.check_applies(pmu([event("A", 1)], cpu=Cpu("power7", "POWER7", "ppc64")))


def test_the_command_passes_the_options_on(evgen, tmp_path):
    stored(tmp_path, snapshot(A72))
    evgen("emit", "--target", "kernel-c", "--guard", "PMU_NAMES", "--prefix", "a72")
    text = (tmp_path / "generated/kernel-c/cortex-a72/cortex_a72_events.c").read_text()
    assert "#ifdef CONFIG_PMU_NAMES" in text and "a72_attr_groups" in text


@pytest.mark.parametrize(
    ("pmu_id", "linux", "is_offered"),
    [("n2-spe", None, False), ("n2-spe", "6.18", False), ("n2-spe", "7.3", True), ("c1-pro-spe", None, True)],
)
def test_spe_filters_follow_the_release(pmu_id, linux, is_offered):
    events = [event("llc_miss", "event_filter=0x200", unit="spe")]
    model = pmu(events, cpu=Cpu(pmu_id, pmu_id, "arm"), units=[Unit("spe", "spe", version="v1p2")])
    output = kernel_c.generate(model, EmitOptions(linux=linux))
    assert ("llc_miss" in "".join(output.files.values())) == is_offered != bool(output.omitted)


def test_the_banner_does_not_quote_a_licence_of_text_that_the_file_lacks():
    text = c_text(pmu([event("L1D_CACHE", 4)], licence="Arm, all rights reserved"))
    assert "rights reserved" not in text and "Only event numbers and names" in text


def test_a_release_before_the_oldest_is_refused(evgen):
    evgen("ingest", EXAMPLES / "arm-data")
    assert "6.12" in evgen("emit", "-t", "kernel-c", "--linux", "5.10", status=2).stderr
    assert "not of gator" in evgen("emit", "-t", "gator", "--linux", "7.3", status=2).stderr
