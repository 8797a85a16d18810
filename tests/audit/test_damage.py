"""One bad line hides no other fault of its file."""

from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evgen import Workspace
from evgen.system.errors import InputError
from tests.audit import tables as t
from tests.builders import snapshot, stored

ROWS = [(0x14, "L1I_CACHE"), (0x2D, "L2D_TLB_REFILL"), (0x2E, "L2D_TLB"), (0x40, "L1D_CACHE_RD")]  # 0x2f


def in_libpfm(folder):
    return t.arm_header(folder, [(name, code) for code, name in ROWS])


def in_perf(folder):
    return t.perf_file(folder, "arm64/arm/neoverse-n1", [t.perf_entry(name, code) for code, name in ROWS])


def in_oprofile(folder):
    return t.oprofile_file(folder, "arm/armv8-neoverse-n1", "", *((name, hex(code)) for code, name in ROWS))


def in_gator(folder):
    return t.gator_file(folder, ROWS)


def in_arm_data(folder):
    return t.arm_json(folder, "Neoverse N1", [{"code": hex(code), "name": name} for code, name in ROWS])


@pytest.fixture
def n1(tmp_path):
    return stored(tmp_path, snapshot(t.N1, "neoverse-n1"))


@pytest.mark.parametrize(
    ("make", "old", "new"),
    [
        *((each, "0x2d", "0x2g") for each in (in_libpfm, in_perf, in_oprofile, in_gator, in_arm_data)),
        *((each, "L2D_TLB_REFILL", 'L2D"TLB') for each in (in_libpfm, in_perf, in_gator)),
        *((each, "REFILL", "REFILL\udce9") for each in (in_perf, in_gator)),
        (in_oprofile, "REFILL :", "REFILL : \udce9"),
        (in_libpfm, 'REFILL"},', 'REFILL"}'),
        (in_libpfm, 'REFILL"},', 'REFILL",'),
        (in_libpfm, "0x2d,", "0x2d"),
        (in_libpfm, "0x2d", "UNKNOWN_MACRO"),
        (in_perf, '"0x2d"},', '"0x2d"}'),
        (in_perf, '"0x2d"},', '"0x2d",},'),
        (in_perf, '"0x2d"},', '"0x2d",'),
        (in_oprofile, "0x2d um:zero", "0x2d um:lost"),
        (in_oprofile, "event:0x2d", "include:arm/nowhere\n#"),
        (in_gator, 'REFILL"/>', 'REFILL">'),
        (in_gator, 'name="L2D_TLB_REFILL', 'name="A & B'),
    ],
    ids=lambda each: getattr(each, "__name__", None),
)
def test_a_later_fault_is_found_and_nothing_is_missing(n1, tmp_path, make, old, new):
    path = make(tmp_path)
    line = path.read_text().count("\n", 0, path.read_text().index(old)) + 1
    path.write_text(path.read_text().replace(old, new, 1), errors="surrogateescape")
    damage, wrong = [each for each in n1.audit(path) if each.rule not in ("not-compared", "non-ascii")]
    assert damage.rule in ("unreadable", "breaks-build", "not-checked") and damage.line in (line, line + 1)
    assert (wrong.rule, wrong.event, wrong.expected) == ("wrong-encoding", "L2D_TLB", "0x2f")
    with pytest.raises(InputError):
        Workspace(tmp_path / "other").ingest([path])


@given(
    st.sampled_from([in_libpfm, in_perf, in_oprofile, in_gator, in_arm_data]),
    st.integers(0, 999),
    st.integers(0, 9),
    st.text('"{}[]<>/*,:.\\#\n0x', max_size=4),
)
def test_any_damage_gives_findings_on_real_lines_or_a_message(tmp_path_factory, make, start, length, new):
    path = make(folder := tmp_path_factory.mktemp("damaged"))
    text = path.read_text()
    start %= len(text)
    t.write(path, text := text[:start] + new + text[start + length :])
    with suppress(InputError):
        assert all(1 <= each.line <= text.count("\n") + 1 for each in Workspace(folder).audit(path))


def test_an_alias_of_a_damaged_entry_is_no_second_fault(n1, tmp_path):
    entries = {"TALON_STALL": ".code = 0xcg", "OLD": '.equiv = "TALON_STALL"', "ODD": '.equiv = "GONE"'}
    found = [each for each in n1.audit(t.arm_header(tmp_path, entries)) if each.severity != "note"]
    assert [(each.rule, each.line) for each in found] == [("breaks-build", 2), ("unusable", 4)]


def test_a_damaged_unit_mask_leaves_the_others_of_its_event(tmp_path):
    umasks = {"OTHER": "0x1g00", "ALL_BRANCHES": "0x200"}
    found = Workspace(tmp_path).audit(t.intel_header(tmp_path, "slm", "BR_INST_RETIRED", 0xC4, umasks))
    assert [(each.rule, each.line) for each in found if each.severity != "note"] == [
        ("breaks-build", 2),
        ("wrong-encoding", 3),
    ]


@pytest.mark.parametrize(
    ("header", "first"),
    [
        ("type:exclusive default:other", "0xzz"),
        ("type:exclusiv default:other", "0x1"),
        ("type:exclusive default:gone", "0x1"),
    ],
)
def test_a_damaged_oprofile_mask_leaves_its_other_entries(tmp_path, header, first):
    path = t.oprofile_file(
        tmp_path, "i386/haswell", "event:0xc4 counters:cpuid um:m name:br_inst_retired : x"
    )
    masks = f"name:m {header}\n\t{first} extra: other x\n\t0x2 extra: all_branches x\n"
    t.write(path.with_name("unit_masks"), masks)
    assert [each.rule for each in Workspace(tmp_path).audit(path) if each.severity != "note"] == [
        "unreadable",
        "wrong-encoding",
    ]


@pytest.mark.parametrize(
    "content",
    [
        "",
        "/* Licence; */\n",
        "static const arm_entry_t arm_n1_pe[] = {\n};",
        'intel_x86_umask_t m[] = {{.uname = "A"}};',
    ],
)
def test_a_header_that_has_lost_its_table_fails_the_gate(n1, tmp_path, content):
    t.arm_header(tmp_path, t.ALL_OF_N1)
    t.write(tmp_path / "evgen.toml", '[[downstream]]\npath = "lib"\n')
    t.write(tmp_path / "lib/events/intel_gpu_events.h", "void intel_gpu_init(void);\n")
    assert Workspace(tmp_path).check().ok
    t.write(tmp_path / "lib/events/arm_neoverse_n1_events.h", content)
    (found,) = Workspace(tmp_path).check().findings
    assert (found.rule, found.severity) == ("not-checked", "error") and found.file.endswith("n1_events.h")
