"""Generated tables in the real libpfm4, and the reader beside it."""

import csv
import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evgen import Workspace
from evgen.codegen import EmitOptions, libpfm
from evgen.codegen.libpfm import new_core
from evgen.formats import releases
from evgen.formats.libpfm import name_key, names
from evgen.ingest import ReadOptions
from evgen.ingest.libpfm import read, read_header
from evgen.model import Cpu
from evgen.model.encoding import pack
from evgen.vendors import vendor_of
from tests.builders import INTEL, event, pmu
from tests.libpfm import samples
from tests.libpfm.library import Library, compile_source, copy_tree

MANUALS = {"cortex-a72": "cortex-a72_100095_0003_06", "neoverse-n2": "neoverse-n2_102099_0000_04"}
# Intel prints a placeholder for a fixed counter's event; these are the codes that Linux schedules there.
FIXED_CODES = {0: {0x00C0, 0x0100}, 1: {0x003C}, 2: {0x0300}, 3: {0x0400}}
ANY_THREAD = 1 << 21
HOSTILE = st.lists(
    st.sampled_from(
        ['"', "\\", "*/", "/*", "??/", "??!", "\n", "<b>", "é", "\u4e2d", "\0", "../", *"A.: u0x"]
    ),
    min_size=1,
    max_size=5,
).map("".join)


@pytest.fixture(scope="module")
def stock(consumers, tmp_path_factory):
    """Debian's library, built for each architecture."""
    folder = tmp_path_factory.mktemp("stock")
    return {
        arch: Library(copy_tree(consumers / "libpfm4", folder / arch), arch)
        for arch in ("x86_64", "arm", "arm64")
    }


@pytest.fixture(scope="module")
def vendors(corpus, tmp_path_factory):
    """A workspace with every Arm and Intel core, and its libpfm tables."""
    root = tmp_path_factory.mktemp("vendors")
    workspace = Workspace(root)
    manuals = [corpus / "trm" / f"{each}.pdf" for each in MANUALS.values()]
    manuals += [*corpus.glob("trm/a64fx*"), *corpus.glob("trm/cortex-m85*")]
    lists = [*corpus.glob("arm-data/pmu/arm*"), *corpus.glob("arm-data/pmu/*-[aenrvx][0-9]*")]
    others = [each for each in lists if each.stem not in MANUALS]
    workspace.ingest([*manuals, *others, *corpus.glob("intel/*/events/*_core.json")])
    workspace.emit(["libpfm"])
    return workspace, root / "generated/libpfm"


def install(model, generated, tree):
    """Copy a PMU's files into a tree and register it, as its instructions say."""
    chosen = names(model.cpu, "cpu")
    (tree / "lib/events" / chosen.header).write_text((generated / chosen.header).read_text())
    if not chosen.stock_in(releases.known("libpfm")[0]):
        source = new_core.source_name(chosen)
        (tree / "lib" / source).write_text((generated / source).read_text())
        for each in new_core.registrations(model.cpu, chosen):
            content = (tree / each.file).read_bytes()
            offset = each.offset(content)
            (tree / each.file).write_bytes(content[:offset] + each.text.encode() + content[offset:])


def rebuilt(library, vendors, pmu_ids, folder):
    workspace, generated = vendors
    tree = copy_tree(library.tree, folder / "tree")
    for pmu_id in pmu_ids:
        install(workspace.pmu(pmu_id), generated, tree)
    for stale in [*tree.glob("lib/pfmlib_arm_armv*.o"), *tree.glob("lib/pfmlib_intel_s[kp][lr].o")]:
        stale.unlink()
    return Library(tree, library.arch)


def encode_all(library, model, unit="cpu", behind=None):
    """Event name -> registers, for each event that `spell` has a name for."""
    spell = libpfm.speller(model)
    spelled = {each.name: spell(each) for each in model.events if each.unit == unit}
    typed = {name: spelling.partition("::")[2] for name, spelling in spelled.items() if spelling}
    pmu_name = behind or names(model.cpu, unit).pmu
    library.validate(pmu_name)
    codes = library.encode(pmu_name, typed.values())
    return {name: codes[spelling] for name, spelling in typed.items()}


def encode_behind_stock_descriptor(stock, model, table, generated):
    arch, descriptor, behind = ("x86_64", "intel_tmt_support", "tmt")
    if model.cpu.architecture.startswith("arm"):
        arch, descriptor, behind = ("arm64", "arm_n1_support", "arm_n1")
    elif table.names.edge_needs_cmask:
        descriptor, behind = ("intel_spr_support", "spr")
    library = stock[arch].with_table(generated / table.names.header, table.names.array, descriptor)
    return encode_all(library, model, table.names.unit, behind)


def assert_every_table_encodes(stock, model, generated):
    for table in libpfm.tables(model):
        left_out = {each.event for each in table.omitted}
        events = [each for each in model.emitted() if each.unit == table.names.unit]
        assert encode_behind_stock_descriptor(stock, model, table, generated) == {
            each.name: (model.config(each) or (each.code, 0))[:2]
            for each in events
            if each.name not in left_out
        }


def write(model, folder):
    for name, text in libpfm.generate(model, EmitOptions()).files.items():
        assert re.fullmatch(r"\w+\.\w+", name)
        (folder / name).write_text(text, encoding="ascii")
    return folder


def registers(record):
    """The values that Intel's record allows, worked out without evgen."""

    def number(key):
        return int(record.get(key, "0").split(",")[0], 0)

    if record["Counter"].startswith("Fixed"):
        return {
            (code | number("AnyThread") * ANY_THREAD, 0) for code in FIXED_CODES[int(record["Counter"][-1])]
        }
    shifts = {"EventCode": 0, "UMask": 8, "EdgeDetect": 18, "AnyThread": 21, "Invert": 23, "CounterMask": 24}
    return {(sum(number(key) << shift for key, shift in shifts.items()), number("MSRValue"))}


@pytest.mark.parametrize("arch", ["arm", "arm64"])
def test_the_a72_and_n2_encode_as_their_manuals_say(stock, vendors, corpus, tmp_path, arch):
    library = rebuilt(stock[arch], vendors, MANUALS, tmp_path)
    for pmu_id, manual in MANUALS.items():
        model = vendors[0].pmu(pmu_id)
        with (corpus / "keys" / f"{manual}.tsv").open() as key:
            rows = list(csv.DictReader(key, delimiter="\t", quoting=csv.QUOTE_NONE))
        trace_only = {each.code for each in model.events if each.state == "trace-only"}
        printed = {row["mnemonic"]: int(row["code"], 16) for row in rows if row["state"] == "ok"}
        expected = {name: (code, 0) for name, code in printed.items() if code not in trace_only}
        assert len(expected) >= 84
        assert set(encode_all(library, model).values()) == set(expected.values())
        assert library.encode(names(model.cpu, "cpu").pmu, expected) == expected


def test_skylake_and_sapphire_rapids_encode_as_intel_says(stock, vendors, corpus, tmp_path):
    models = {"skylake": "SKL", "sapphirerapids": "SPR"}
    library = rebuilt(stock["x86_64"], vendors, models, tmp_path)
    for pmu_id, folder in models.items():
        records = json.loads((corpus / f"intel/{folder}/events/{pmu_id}_core.json").read_text())["Events"]
        found = encode_all(library, vendors[0].pmu(pmu_id))
        assert len(found) == len(records)
        assert [
            each["EventName"] for each in records if found[each["EventName"]] not in registers(each)
        ] == []


def test_every_core_s_table_compiles_validates_and_encodes(stock, vendors):
    workspace, generated = vendors
    models = [each for each in workspace.pmus() if libpfm.tables(each)]
    assert len(models) >= 85
    for model in models:
        assert_every_table_encodes(stock, model, generated)


def test_every_core_s_table_reads_back_the_same(vendors):
    workspace, generated = vendors
    found = {}
    for header in generated.glob("*.h"):
        reading = read(header, ReadOptions())
        (snapshot,) = reading.snapshots
        assert not reading.warnings
        for each in snapshot.events:
            found[snapshot.cpu.id, each.unit, name_key(each.name)] = each.encoding
    for model in workspace.pmus():
        for each in filter(libpfm.speller(model), model.events):
            assert found[model.id, each.unit, name_key(each.name)] == each.encoding


def test_each_special_form_encodes(stock, tmp_path):
    model = pmu(samples.INTEL_EVENTS.values(), cpu=INTEL)
    assert not libpfm.generate(model, EmitOptions()).omitted
    assert_every_table_encodes(stock, model, write(model, tmp_path))


@settings(max_examples=20)
@given(
    st.booleans(), st.lists(st.tuples(HOSTILE, HOSTILE), max_size=12, unique_by=lambda row: row[0]), HOSTILE
)
def test_hostile_text_stays_text(stock, tmp_path_factory, is_arm, rows, title):
    cpu = Cpu("odd", title, "armv8-a" if is_arm else "x86", title if is_arm else "Intel")
    events = [event(name, 0xC0 + index, summary=text) for index, (name, text) in enumerate(rows)]
    model = pmu([event("PLAIN", 0xBF), *events], cpu=cpu, title=title, licence=title)
    folder = write(model, tmp_path_factory.mktemp("hostile"))
    assert_every_table_encodes(stock, model, folder)
    (header,) = folder.glob("*.h")
    assert not read(header, ReadOptions()).warnings
    if is_arm:
        (folder / "events").symlink_to(".")
        compile_source(stock["arm64"].tree, folder / "pfmlib_arm_odd.c", "-DPFM_PMU_ARM_ODD=1")


def assert_reader_agrees(library, snapshot, pmu_name):
    fields = vendor_of(snapshot.cpu).with_driver(snapshot.cpu, snapshot.units[0]).format
    # Of two entries with one name, the library finds the first.
    expected = {each.mnemonic: pack(each.encoding, fields)[:2] for each in reversed(snapshot.events)}
    assert library.encode(pmu_name, expected) == expected
    listed = library.encode(pmu_name, library.names(pmu_name))
    assert {name.replace(":", ".") for name, codes in listed.items() if codes} == set(expected)


def test_the_reader_agrees_with_the_library_on_its_own_tables(stock):
    checked = 0
    for library in stock.values():
        listed = library.pmus()
        for header in library.tree.glob(
            "lib/events/intel_*" if library.arch == "x86_64" else "lib/events/arm_*"
        ):
            if "_unc_" in header.name or "netburst" in header.name or "x86_arch" in header.name:
                continue
            for table in read_header(header, ReadOptions()).views:
                assert not [each for each in table.unusable if each.is_fault]
                if table.names.pmu in listed:
                    assert_reader_agrees(library, table.snapshot, table.names.pmu)
                    checked += 1
    assert checked >= 50


@pytest.mark.parametrize(
    ("sample", "arch", "stem", "pmu_name"),
    [(samples.ARM, "arm64", "arm_cortex_a57", "arm_ac57"), (samples.INTEL, "x86_64", "intel_skl", "skl")],
    ids=["arm", "intel"],
)
def test_the_reader_agrees_with_the_library_on_the_samples(stock, tmp_path, sample, arch, stem, pmu_name):
    (header := tmp_path / "sample.h").write_text(sample)
    library = stock[arch].with_table(header, f"{stem}_pe", f"{stem}_support")
    (snapshot,) = read(header, ReadOptions(pmu="skylake" if pmu_name == "skl" else None)).snapshots
    assert_reader_agrees(library, snapshot, pmu_name)


def test_a_core_whose_name_starts_anothers_can_be_forced(stock, vendors, tmp_path):
    library = rebuilt(stock["arm"], vendors, ["cortex-a5", "cortex-a72"], tmp_path)
    for name in ("arm_ac5", "arm_ac57", "arm_ac7", "arm_ac72"):
        assert library.encode(name, ["CPU_CYCLES"])["CPU_CYCLES"], name
