import pytest
from msgspec.structs import replace

from evgen.codegen import EmitOptions, libpfm
from evgen.formats.libpfm import name_key
from evgen.ingest import ReadOptions
from evgen.ingest.libpfm import read
from evgen.model import Cpu, Unit
from evgen.model.counters import Counters
from evgen.system.errors import NotApplicableError
from evgen.vendors.arm import cores
from tests.builders import INTEL, event, pmu
from tests.libpfm.samples import INTEL_EVENTS


def generate(model):
    return libpfm.generate(model, EmitOptions())


def read_back(model, folder):
    files = generate(model).files
    for name, text in files.items():
        (folder / name).write_text(text)
    return [
        each for name in files if name[-2:] == ".h" for each in read(folder / name, ReadOptions()).snapshots
    ]


@pytest.mark.parametrize(
    ("cpu", "header", "array", "spelling", "files"),
    [
        ("neoverse-n1", "arm_neoverse_n1_events.h", "arm_n1_pe", "arm_n1", 1),
        ("cortex-a57", "arm_cortex_a57_events.h", "arm_cortex_a57_pe", "arm_ac57", 1),
        ("neoverse-n3", "arm_neoverse_n3_events.h", "arm_n3_pe", "arm_n3", 3),
        ("cortex-a72", "arm_cortex_a72_events.h", "arm_cortex_a72_pe", "arm_ac72", 3),
        (replace(INTEL, id="sapphirerapids"), "intel_spr_events.h", "intel_spr_pe", "spr", 1),
        (replace(INTEL, id="skylakex"), "intel_skx_events.h", "intel_skx_pe", "skx", 1),
        (INTEL, "intel_testlake_events.h", "intel_testlake_pe", "testlake", 1),
    ],
)
def test_names_are_the_library_s_or_follow_its_pattern(tmp_path, cpu, header, array, spelling, files):
    model = pmu([event("L1D_CACHE", 4)], cpu=cpu)
    output = generate(model)
    assert f" {array}[]={{" in output.files[header]
    assert len(output.files) == files
    assert libpfm.speller(model)(model.events[0]) == f"{spelling}::L1D_CACHE"
    assert [each.cpu.id for each in read_back(model, tmp_path)] == [model.id]


def test_a_new_core_s_code_has_its_midr_and_counters(tmp_path):
    cpu = Cpu("own_core", "Own */ core", "armv9-a", "Us", (cores.midr(0x7F, 0x123), cores.midr(0x7E, 1)))
    (snapshot,) = read_back(pmu([event("L1D_CACHE", 4)], cpu=cpu, units=[Unit(counters=9)]), tmp_path)
    assert (snapshot.cpu.id, snapshot.units[0].counters) == ("own_core", 9)
    assert set(snapshot.cpu.cpu_ids) == set(cpu.cpu_ids)


def test_arm_aliases_are_equivalents_and_withheld_events_are_absent(tmp_path):
    events = [event("L1D_CACHE_LD", 0x40), event("INST_RETIRED", 8, state="unimplemented")]
    (snapshot,) = read_back(pmu(events), tmp_path)
    assert [(each.name, each.code, each.alias_of) for each in snapshot.events] == [
        ("L1D_CACHE_RD", 0x40, None),
        ("L1D_CACHE_LD", 0x40, "L1D_CACHE_RD"),
    ]


def test_arm_events_that_do_not_fit_are_reported():
    model = pmu([event("A-B", 0xC0), event("A_B", 0xC1), event("WIDE", 0x1C2)], cpu="cortex-a9")
    assert {each.event for each in generate(model).omitted} == {"A-B", "WIDE"}
    spellings = {each.name: libpfm.speller(model)(each) for each in model.events}
    assert spellings == {"A-B": None, "A_B": "arm_ac9::A_B", "WIDE": None}


def test_intel_spellings():
    model = pmu(INTEL_EVENTS.values(), cpu=INTEL)
    assert {libpfm.speller(model)(each): each.name for each in model.events} == {
        f"testlake::{spelling}": each.name for spelling, each in INTEL_EVENTS.items()
    }


def test_intel_tables_read_back_the_same(tmp_path):
    (snapshot,) = read_back(pmu(INTEL_EVENTS.values(), cpu=INTEL), tmp_path)
    found = {name_key(each.name): each for each in snapshot.events if not each.modifier}
    assert {name: (each.encoding, each.counters, each.precise) for name, each in found.items()} == {
        name_key(each.name): (each.encoding, each.counters or Counters(range(6)), each.precise)
        for each in INTEL_EVENTS.values()
    }


@pytest.mark.parametrize(
    ("name", "encoding", "words"),
    [
        ("OCR.SLOW", "event=0xb7,umask=0x1,offcore_rsp=0x8000000000000001", "56 bits"),
        ("OCR.NEW", "event=0xb7,umask=0x1,offmodule_rsp=0x1", "no field"),
        ("FRONT.WIDE", "event=0xc6,umask=0x101,frontend=0x1", "extended unit mask"),
        ("FRONT.BOTH", "event=0xc6,umask=0x1,frontend=0x1,ldlat=0x4", "one extra MSR"),
        ("WALKS.STARTS", "event=0x5,umask=0x1,edge=0x1", "edge"),
        ("KEPT.A.B", "event=0x1,umask=0x2", "same name"),
    ],
)
def test_intel_events_that_do_not_fit_are_reported(name, encoding, words):
    events = [event(name, encoding), event("KEPT.A_B", "event=0x1,umask=0x1")]
    model = pmu(events, cpu=replace(INTEL, id="skylake") if "edge" in encoding else INTEL)
    (omission,) = generate(model).omitted
    assert omission.event == name
    assert words in omission.cause


def test_each_kind_of_core_gets_a_table_and_uncore_events_are_reported(tmp_path):
    units = [Unit("cpu_core"), Unit("cpu_atom"), Unit("imc", kind="uncore")]
    events = [event("CLOCKS", number, unit=unit.name) for number, unit in enumerate(units, 1)]
    model = pmu(events, cpu=INTEL, units=units)
    found = {each.units[0].name: each.events[0].code for each in read_back(model, tmp_path)}
    assert found == {"cpu_core": 1, "cpu_atom": 2}
    assert [each.event for each in generate(model).omitted] == ["CLOCKS"]


@pytest.mark.parametrize(("cpu", "kind"), [("dsu", "uncore"), (Cpu("power8", "POWER8", "ppc64"), "core")])
def test_other_pmus_have_no_table(cpu, kind):
    with pytest.raises(NotApplicableError):
        libpfm.check_applies(pmu([event("CYCLES", 0x11)], cpu=cpu, units=[Unit(kind=kind)]))
