"""The tables that evgen only reads: Intel's uncore, AMD and POWER."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evgen.formats.libpfm import macros
from evgen.ingest import ReadOptions, libpfm
from evgen.model.encoding import pack
from evgen.system.errors import InputError
from evgen.vendors import vendor_of
from tests.libpfm.library import Library, copy_tree, run

AMD = """\
#define PORT(n, g) \\
  { .uname = "PORT_"#n, .udesc = "Port "#n" of two", /* a, b) */ \\
    .ucode = 1 << (n), .grpid = g }
#define PORTS(g) PORT(0, g), PORT(1,g)
static const amd64_umask_t ports[] = {
  PORTS(0),
  { .uname = "OLD", .ucode = 0x4, .uflags = AMD64_FL_TILL_K8_REV_C },
  { .uname = "WIDE", .ucode = 0x100 },
  { .uname = "ANY_CORE", .ucode = 0xf0, .grpid = 1, .uflags = AMD64_FL_DFL },
};
static const amd64_entry_t amd64_fam19h_zen3_l3_pe[] = {
  { .name = "FILLS", .code = 0x1c2, .ngrp = 2, .numasks = LIBPFM_ARRAY_SIZE(ports), .umasks = ports },
};
"""
POWER = """\
#define FIRST 0
#define SECOND 1
static const pme_power_entry_t power9_pe[] = {
[ SECOND ] = { .pme_name = "PM_WIDE", .pme_code = 0x67200201e6, .pme_short_desc = "Wide" },
[ FIRST ] = { .pme_name = "PM_CYC", .pme_code = 0x1e },
};
"""


def read(folder, text):
    (folder / "table.h").write_text(text)
    return libpfm.read(folder / "table.h", ReadOptions())


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_an_amd_table_with_macros_groups_and_revisions(tmp_path, newline):
    reading = read(tmp_path, AMD.replace("\n", newline))
    (snapshot,) = reading.snapshots
    assert (snapshot.cpu.id, snapshot.units[0].name) == ("amdzen3", "amd_l3")
    assert [(e.name, str(e.encoding), e.summary, e.origins[0].line) for e in snapshot.events] == [
        ("FILLS.PORT_0", "event=0x1c2,umask=0xf1", "Port 0 of two", 6),
        ("FILLS.PORT_1", "event=0x1c2,umask=0xf2", "Port 1 of two", 6),
    ]
    assert [(each.event, each.place.line) for each in reading.diagnostics] == [
        ("FILLS.WIDE", 8),
        ("FILLS.ANY_CORE", 9),
    ]


def test_a_power_table_keeps_wide_codes_and_needs_every_index(tmp_path):
    (snapshot,) = read(tmp_path, POWER).snapshots
    assert (snapshot.cpu.id, [each.code for each in snapshot.events]) == ("power9", [0x67200201E6, 0x1E])
    for index in "02":
        with pytest.raises(InputError, match="taken, or leaves a gap"):
            read(tmp_path, POWER.replace("SECOND 1", f"SECOND {index}"))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("#define A(x) A(x)\n\nA(1)", "nest"),
        ("#define A(x) x x x x x x x x\n\n" + "A(" * 12 + "word" + ")" * 12, "MiB|times"),
        ("#define A(x) x\n\nA(1, 2)", "takes 1"),
        ("#define A(x) x\n\nA(1", "not closed"),
    ],
    ids=lambda value: value[:18],
)
def test_a_macro_that_cannot_be_expanded_is_refused_at_its_use(tmp_path, text, words):
    with pytest.raises(InputError, match=words) as error:
        macros.expanded(text.encode(), tmp_path)
    assert error.value.line == 3


@given(
    st.sampled_from([AMD, POWER]), st.integers(0, len(AMD)), st.integers(0, 9), st.text('"{}()[],.\\#\n0<')
)
def test_damage_gives_findings_or_a_message(tmp_path_factory, sample, start, length, text):
    start %= len(sample)
    damaged = sample[:start] + text + sample[start + length :]
    path = tmp_path_factory.getbasetemp() / "damaged.h"
    path.write_text(damaged)
    try:
        lines = [each.place.line for each in libpfm.read(path, ReadOptions(audit=True)).diagnostics]
    except InputError as error:
        lines = [error.line or 1]
    assert all(1 <= line <= damaged.count("\n") + 1 for line in lines)


@pytest.fixture(params=["4.13", "2026"])
def tree(request, consumers, corpus):
    return consumers / "libpfm4" if request.param == "4.13" else corpus / "libpfm4-2026"


def registers(snapshot, event):
    """As the library gives them. It knows nothing of the kernel's fields."""
    unit = vendor_of(snapshot.cpu).with_driver(snapshot.cpu, snapshot.units[0])
    code, fields = event.code, unit.format or {"umask": "config:8-15"}
    high = code >> 8 << (21 if snapshot.cpu.vendor == "Intel" else 32)
    config, config1, *_ = pack(event.encoding.replace(event=code & 0xFF), {**fields, "event": "config:0-7"})
    return (config | high) & ~(0x53 << 16), config1


def test_uncore_and_amd_encodings_are_the_librarys(tree, tmp_path, monkeypatch):
    monkeypatch.setenv("LIBPFM_ENCODE_INACTIVE", "1")  # this machine has no such boxes
    library = Library(copy_tree(tree, tmp_path / "libpfm4"), "x86_64")
    pmus = [each for each in library.pmus() if re.search(r"^amd|_unc(_\w*\D[01]?)?$", each)]
    offered = {pmu: set(library.names(pmu)) for pmu in pmus}
    compared = 0
    for header in [*tree.glob("lib/events/intel*_unc_*.h"), *tree.glob("lib/events/amd*.h")]:
        for view in libpfm.read_header(header, ReadOptions()).views:
            events = {each.mnemonic.replace(".", ":"): each for each in view.snapshot.events[::-1]}
            refused = {each.name.replace(".", ":") for each in view.unusable} - set(events)
            model = view.array.name.removeprefix("intel_").partition("_")[0]
            pmu = next(e for e in offered if e.startswith(model) and offered[e] == {*events, *refused})
            for name, found in library.encode(pmu, events).items():
                # The library wants a node, an opcode or a frequency with some events.
                if found or not events[name].modifier:
                    assert found == registers(view.snapshot, events[name]), (pmu, name)
                    compared += 1
            narrowed = {each.name.replace(".", ":") for each in view.unusable if "bits" in each.reason}
            assert not any(library.encode(pmu, refused - narrowed).values()), pmu
    assert compared > 12_000


def test_power_codes_are_the_compilers(tree, tmp_path):
    headers = [*tree.glob("lib/events/power[0-9]*.h"), *tree.glob("lib/events/ppc*.h")]
    views = [libpfm.read_header(each, ReadOptions()).views[0] for each in headers]
    loops = "".join(
        f'for (unsigned i = 0; i < sizeof({name}) / sizeof(*{name}); i++) printf("%s %lx\\n", '
        f"{name}[i].pme_name, {name}[i].pme_code);"
        for name in (each.array.name for each in views)
    )
    (tmp_path / "codes.c").write_text(
        "#include <stdio.h>\n"
        "typedef struct { long pme_code; char *pme_name, *pme_short_desc, *pme_long_desc; }"
        " pme_power_entry_t;\n"
        + "".join(f'#include "{each}"\n' for each in headers)
        + f"int main(void) {{ {loops} }}"
    )
    run("cc", tmp_path / "codes.c", "-o", tmp_path / "codes")
    ours = [f"{each.name} {each.code:x}" for view in views for each in view.snapshot.events]
    assert sorted(ours) == sorted(run(tmp_path / "codes").splitlines())
