import pytest
from hypothesis import given
from hypothesis import strategies as st

from evgen.catalog.merge import merge
from evgen.codegen import EmitOptions
from evgen.codegen import oprofile as target
from evgen.ingest import ReadOptions, intel, oprofile
from evgen.model import Cpu, Unit
from evgen.model.counters import Counters
from evgen.model.encoding import Encoding
from evgen.model.naming import slug
from evgen.system import data
from evgen.vendors.arm import cores
from tests.builders import INTEL, event, pmu

PIECES = [
    '"',
    "\\",
    "*/",
    "??/",
    "\n",
    "\r",
    "\0",
    "<b>",
    "../",
    "é",
    "☃",
    "a",
    "A",
    " ",
    "\t",
    ".",
    " :",
    "#",
]
HOSTILE = st.lists(st.sampled_from([*PIECES, "zero", "extra:", "\ninclude:x"]), min_size=1, max_size=6).map(
    "".join
)
ENCODINGS = st.builds(
    Encoding,
    event=st.integers(1, 3),
    umask=st.integers(0, 255),
    cmask=st.integers(0, 255),
    **dict.fromkeys(("inv", "edge", "any"), st.integers(0, 1)),
)


def read_back(source, folder):
    output = target.generate(source, EmitOptions())
    for name, text in output.files.items():
        assert (folder / name).resolve().parents[2] == folder
        assert text.isascii()
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    paths = [folder / name for name in output.files if name.endswith("/events")]
    back = merge(oprofile.read(path, ReadOptions()).snapshots[0] for path in paths)
    assert back.id == source.id
    return back, {each.event for each in output.omitted}


def encodings(source, without=()):
    return {(e.unit, e.name.upper(), e.encoding) for e in source.emitted() if e.name not in without}


def test_every_known_core_reads_back(tmp_path_factory):
    events = [event("CPU_CYCLES", 0x11), event("TALON", 0xC0)]
    for name, _, architecture, *_ in data.rows("vendors/arm/cores.txt"):
        if architecture != "arm":
            source = pmu(events, cpu=cores.by_id(slug(name)))
            back, _ = read_back(source, tmp_path_factory.mktemp("core"))
            assert (back.cpu, encodings(back)) == (source.cpu, encodings(source))


def test_armv7_counters_start_after_the_cycle_counter():
    events = [event("TALON", 0xC0), event("CPU_CYCLES", 0xFF, counters=Counters(fixed=[0]))]
    files = target.generate(pmu(events, cpu="cortex-a9", kind="gator"), EmitOptions()).files
    assert files["arm/armv7-ca9/events"].splitlines()[-2:] == [
        "event:0xc0 counters:1,2,3,4,5,6 um:zero minimum:500 name:TALON :",
        "event:0xff counters:0 um:zero minimum:100000 name:CPU_CYCLES :",
    ]


def test_a_family_keeps_its_names_codes_and_counters(tmp_path):
    events = [
        event("UOPS.SOME", "event=0xc2,umask=0x2"),
        event("UOPS.ALL", "event=0xc2,umask=0x1,cmask=16,inv=1"),
        event("UOPS.ELSEWHERE", "event=0xc3,umask=0x1"),
        event("UOPS.PINNED", "event=0xc2,umask=0x4", counters=Counters([2])),
        event("UOPS", "event=0xc2,edge=1"),
        event("SAME.SAME", "event=0x1"),
        *(event(f"LONG.N{n}", f"event=0x2,umask={n}") for n in range(40)),
    ]
    source = pmu(events, cpu=INTEL)
    back, omitted = read_back(source, tmp_path)
    assert (encodings(back), omitted) == (encodings(source), set())
    assert {each.name: str(each.counters) for each in back.events if each.counters} == {"UOPS.PINNED": "2"}
    masks = (tmp_path / "i386/testlake/unit_masks").read_text()
    assert (
        "name:uops type:exclusive default:all\n\t0x02 extra: some\n\t0x01 extra:cmask=10,inv all\n" in masks
    )


@pytest.mark.parametrize(
    ("encoding", "fields", "cause"),
    [
        ("event=0xb7,umask=0x1,offcore_rsp=0x10001", {}, "`offcore_rsp`"),
        ("event=0xc4,umask=0x100", {}, "extended umask"),
        ("event=0x1c4", {}, "does not fit"),
        ("event=0x0,umask=0x3", {"counters": Counters(fixed=[2])}, "fixed counter"),
        ("event=0x1", {"unit": "imc"}, "only a core's"),
    ],
)
def test_what_oprofile_cannot_express_is_reported(encoding, fields, cause):
    source = pmu([event("A.B", encoding, **fields)], cpu=INTEL, units=[Unit(), Unit("imc", "uncore")])
    output = target.generate(source, EmitOptions())
    assert cause in output.omitted[0].cause
    assert "event:" not in output.files["i386/testlake/events"]


@given(
    st.lists(st.tuples(HOSTILE, HOSTILE, ENCODINGS), min_size=1, unique_by=lambda row: row[0].upper()),
    HOSTILE,
)
def test_hostile_text_stays_text(tmp_path_factory, rows, title):
    events = [event(name, str(encoding), description=text) for name, text, encoding in rows]
    source = pmu(events, cpu=Cpu("my_lake-common", title, "x86", title), title=title, licence=title)
    back, _ = read_back(source, tmp_path_factory.mktemp("hostile"))
    assert sorted(str(each.encoding) for each in back.events) == sorted(str(each.encoding) for each in events)
    assert not back.contradictions


def test_oprofiles_own_cpus_read_back(corpus, tmp_path_factory):
    paths = [
        each for each in (corpus / "oprofile").glob("events/*/*/events") if "-common" not in each.parent.name
    ]
    assert paths
    for path in paths:
        source = merge(oprofile.read(path, ReadOptions()).snapshots)
        back, omitted = read_back(source, tmp_path_factory.mktemp("cpu"))
        assert encodings(back) == encodings(source, omitted), path


def test_intels_models_read_back(corpus, tmp_path_factory):
    models = {}
    for path in (corpus / "intel").glob("*/events/*_core.json"):
        for snapshot in intel.read(path, ReadOptions()).snapshots:
            models.setdefault(snapshot.cpu.id, []).append(snapshot)
    assert len(models) > 35
    for source in map(merge, models.values()):
        back, omitted = read_back(source, tmp_path_factory.mktemp("model"))
        assert encodings(back, omitted) == encodings(source, omitted), source.id
        assert len(back.events) > 30


def test_no_list_of_counters_is_made_up():
    source = pmu([event("MINE", 0xC0)], cpu=Cpu("wren", "Wren", "armv7-a"), units=[Unit()])
    output = target.generate(source, EmitOptions())
    assert "counters:" not in output.files["arm/armv7-wren/events"].partition("\n")[2]
    assert "`counters = N`" in output.omitted[0].cause
