"""Generated C on the real kernel: its headers, its style checker, and a booted machine."""

import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from evgen import Workspace
from evgen.codegen import EmitOptions, kernel_c, sysfs
from evgen.model import Origin
from evgen.system import data
from evgen.system.errors import NotApplicableError
from tests.builders import event, pmu
from tests.kernel import intel_files, kbuild
from tests.kernel.samples import hostile_text, intel, intel_event

GENERAL = 0xFFFF_FFFF
KEYWORDS = "if else do for while switch case default return goto sizeof struct enum int long static asm"
REGISTERED = ("cortex-a72", "cortex-a9", "neoverse-n2-spe", "ccn-504", "skylake", "lunarlake")


def write(folder, pmus, **options):
    outputs = {each.id: kernel_c.generate(each, EmitOptions(**options)) for each in pmus}
    paths = []
    for output in outputs.values():
        for name, text in output.files.items():
            (folder / name).parent.mkdir(exist_ok=True, parents=True)
            (folder / name).write_text(text, "ascii")
            paths += [folder / name] * name.endswith(".c")
    return SimpleNamespace(pmus={each.id: each for each in pmus}, outputs=outputs, paths=paths, folder=folder)


@pytest.fixture(scope="session")
def everything(corpus, consumers, tmp_path_factory):
    """The C of every PMU in the corpus's machine-readable sources, and of some that only perf lists."""
    workspace = Workspace(tmp_path_factory.mktemp("workspace"))
    workspace.ingest([corpus / each for each in ("intel", "arm-data", "arm-telemetry", "gator")])
    others = ("x86/amdzen4", "riscv", "powerpc/power10", "s390/cf_z16", "arm64/hisilicon", "arm64/arm/cmn")
    workspace.ingest([consumers / "linux/tools/perf/pmu-events/arch" / each for each in others])
    pmus = []
    for each in workspace.pmus():
        try:
            kernel_c.check_applies(each)
            pmus.append(each)
        except NotApplicableError:
            pass
    return write(tmp_path_factory.mktemp("kernel-c"), pmus)


@pytest.fixture(scope="session")
def hostile(tmp_path_factory):
    """An Arm and an Intel PMU with all the names that hypothesis draws: one build tries them all."""
    texts = ["linux", "current", "a.unix", "x" * 255, "x" * 256, "A.B", "a_b", "a.b", *KEYWORDS.split()]

    @settings(max_examples=30)
    @given(st.lists(hostile_text, min_size=10, max_size=10))
    def draw(drawn):
        texts.extend(drawn)

    draw()
    title = " ".join(texts[-50:])
    names = list(dict.fromkeys(texts))
    arm = pmu([event("X", 0x100)], title=title, licence=title, id=title)
    arm = replace(arm, events=tuple(event(name, 0x100 + n, summary=name) for n, name in enumerate(names)))
    x86 = intel([intel_event("X", 1)])
    events = [
        intel_event(name, f"event={1 + n // 16},umask={n % 16 << 8}", str(n % 3), precise="able", leader=name)
        for n, name in enumerate(names)
    ]
    x86 = replace(x86, events=tuple(replace(each, origins=(Origin(each.name),)) for each in events))
    pmus = [
        replace(each, cpu=replace(each.cpu, id=f"hostile-{n}", name=title), generic={"bus-cycles": names[-1]})
        for n, each in enumerate((arm, x86))
    ]
    return write(tmp_path_factory.mktemp("hostile"), pmus)


def intel_cores(everything):
    for each in everything.pmus.values():
        for unit in each.units.values():
            if each.cpu.architecture == "x86" and unit.kind == "core":
                prefix = each.id.replace("-", "_") + f"_{unit.name}" * (unit.name != "cpu")
                yield each, prefix, [event for event in each.events if event.unit == unit.name]


@pytest.fixture(scope="session")
def booted(everything, hostile, corpus, consumers, tmp_path_factory):
    """One boot: the files in sysfs, and the row that the kernel finds for each Intel event in each table."""
    paths = [path for path in everything.paths if path.name.endswith("_constraints.c")]
    listed = [path for path in everything.paths if path.parent.name in REGISTERED] + hostile.paths
    listed = [path for path in listed if path.name.endswith("_events.c")]
    groups = re.findall(r"\*(\w+)_attr_groups\[", "".join(path.read_text() for path in listed))
    queries = {
        (f"{prefix}{table}_event_constraints", intel_files.config(intel_files.record_of(corpus, each))): None
        for _, prefix, events in intel_cores(everything)
        for each in events
        for table in ("", "_pebs")
    }
    source = kbuild.including(paths + listed)
    source += "static const struct attribute_group *added[] = { &cortex_a72_events_attr_group, NULL };\n"
    source += '#define GROUPS { "probe-merged", cortex_a9_attr_groups, added }, '
    source += ", ".join(f'{{ "probe-{each}", {each}_attr_groups }}' for each in groups)
    source += "\n#define QUERIES " + ", ".join(f"{{ {table}, {config:#x}ULL }}" for table, config in queries)
    source += "\n" + Path(__file__).with_name("probe.c").read_text()
    lines = kbuild.boot(tmp_path_factory.mktemp("qemu"), source, consumers)
    rows = [line.split()[1:] for line in lines if line.startswith("row ")]
    files = dict(line.removeprefix("probe-").split(":", 1) for line in lines if line.startswith("probe-"))
    merged = {
        path.removeprefix("merged/"): files.pop(path) for path in [*files] if path.startswith("merged/")
    }
    return SimpleNamespace(files=files, merged=merged, rows=dict(zip(queries, rows, strict=True)))


def test_all_generated_c_compiles_without_a_warning(everything, hostile, consumers, tmp_path):
    assert len(everything.pmus) > 150
    sources = {"all": kbuild.including(everything.paths + hostile.paths)}
    cflags = kbuild.x86_private_headers(consumers)
    kbuild.compile_alone(tmp_path, sources, consumers / "headers", cflags=cflags)


def test_all_generated_c_compiles_on_the_current_linux(everything, hostile, current, tmp_path):
    (tmp_path / "all.c").write_text(kbuild.including(everything.paths + hostile.paths))
    assert kbuild.check_syntax(current, tmp_path / "all.c") == ""


def test_every_exported_symbol_is_declared_in_a_header(everything, consumers, tmp_path):
    paths = [*everything.folder.glob("cortex-a72/*.c"), *everything.folder.glob("lunarlake/*.c")]
    cflags = kbuild.x86_private_headers(consumers)
    kbuild.compile_alone(tmp_path, {"all": kbuild.including(paths)}, consumers / "headers", cflags=cflags)
    symbols = kbuild.run("nm", "--extern-only", "--defined-only", "-j", tmp_path / "all.o")[1].split()
    headers = "".join(each.read_text() for path in {e.parent for e in paths} for each in path.glob("*.h"))
    declared = re.findall(r"(?m)^extern [\w ]+[ *](\w+)[\[;\n]", headers)
    assert len(symbols) > 20 and set(symbols) <= set(declared)


def test_the_pmuv3_macros_are_those_of_both_kernels(everything, consumers, current):
    ours = dict(
        re.findall(
            r"#define (ARMV8\w+)\s+(\w+)", "".join(map(Path.read_text, everything.folder.glob("*/*.h")))
        )
    )
    for linux in (consumers / "linux", current / "linux"):
        text = (linux / "include/linux/perf/arm_pmuv3.h").read_text()
        assert (
            len(ours) > 150 and ours.items() <= dict(re.findall(r"#define (ARMV8\w+)\s+(\w+)", text)).items()
        )


def test_the_atoms_have_the_current_drivers_rows_for_pseudo_codes(everything, current):
    def rows(text):
        return set(re.findall(r"FIXED_EVENT_CONSTRAINT\(0x0(\d)00, (\d)\)", text))

    driver = (current / "linux/arch/x86/events/intel/core.c").read_text()
    stock = rows(driver.partition("intel_skt_event_constraints[]")[2].partition("};")[0])
    ours = (everything.folder / "lunarlake/lunarlake_cpu_atom_constraints.c").read_text()
    assert ("7", "6") in stock and rows(ours) == stock


def test_each_kind_of_file_compiles_alone(everything, consumers, tmp_path):
    def sources(*stems):
        return {path.stem: f'#include "{path}"\n' for path in everything.paths if path.stem in stems}

    plain = sources("cortex_a72_events", "cortex_a72_maps", "neoverse_n2_spe_events", "skylake_uncore_events")
    private = sources("skylake_events", "skylake_maps", "skylake_constraints")
    assert len(plain) + len(private) == 7
    kbuild.compile_alone(tmp_path / "plain", plain, consumers / "headers")
    cflags = kbuild.x86_private_headers(consumers)
    kbuild.compile_alone(tmp_path / "private", private, consumers / "headers", cflags=cflags)


def test_a_driver_can_include_guarded_and_prefixed_files(consumers, tmp_path):
    (path,) = write(tmp_path, [pmu([event("SOME_EVENT", 0xC0)])], guard="PMU_NAMES", prefix="my").paths
    driver = f'#include "{path}"\nPMU_FORMAT_ATTR(event, "config:0-7");\nvoid *own = &format_attr_event;\n'
    sources = {"off": driver, "on": "#define CONFIG_PMU_NAMES 1\n" + driver}
    kbuild.compile_alone(tmp_path / "module", sources, consumers / "headers", cflags="-g0")
    assert b"some_event" in (tmp_path / "module/on.o").read_bytes()
    assert b"some_event" not in (tmp_path / "module/off.o").read_bytes()


@pytest.mark.parametrize("release", [".", "current"])
def test_arm_files_compile_on_arm64_and_the_maps_fit_the_driver(
    everything, hostile, consumers, tmp_path, release
):
    paths = [
        path
        for path in everything.paths
        if everything.pmus[path.parent.name].cpu.architecture.startswith("arm")
    ]
    driver = """
        int map(struct perf_event *event);
        int map(struct perf_event *event)
        {
            return armpmu_map_event(event, &cortex_a72_perf_map, &cortex_a72_perf_cache_map, 0xffff);
        }
    """
    paths += hostile.folder.glob("hostile-0/*.c")
    kbuild.compile_for_arm64(tmp_path, {"all": kbuild.including(paths) + driver}, consumers / release)


def test_every_lower_case_macro_of_the_real_headers_is_known(consumers, tmp_path):
    (tmp_path / "macros.c").write_text('#include <linux/module.h>\n#include "perf_event.h"\n')
    (tmp_path / "Kbuild").write_text(
        f"obj-m := macros.o\nccflags-y := -dM {kbuild.x86_private_headers(consumers)}"
    )
    kbuild.run("make", "-s", "-C", consumers / "headers", f"M={tmp_path}", "macros.i")
    text = (tmp_path / "macros.i").read_text()
    macros = re.findall(r"^#define ([a-z][a-z0-9_]*) (.*)", text, re.MULTILINE)
    changing = {name for name, text in macros if text != name}
    assert "current" in changing
    assert changing <= {word for row in data.rows("codegen/kernel_c/macros.txt") for word in row}


def test_checkpatch_finds_no_error(everything, hostile, consumers):
    # It reads about 1,400 lines a second, and the corpus gives a quarter of a million.
    paths = [*everything.paths, *hostile.paths]
    with ThreadPoolExecutor() as pool:
        parts = pool.map(lambda start: kbuild.checkpatch(consumers, paths[start::4]), range(4))
        assert [line for part in parts for line in part if " ERROR:" in line] == []


def test_checkpatch_has_nothing_at_all_to_say_of_an_arm_core(everything, consumers):
    paths = sorted(everything.folder.glob("cortex-a72/*"))
    assert kbuild.checkpatch(consumers, paths, "--strict") == []


def test_sysfs_of_a_booted_kernel_shows_the_right_values(booted):
    expected = {
        "cortex_a72/events/l1d_cache": "event=0x0004",
        "cortex_a72/format/event": "config:0-15",
        "cortex_a9/events/sw_incr": "event=0x00",
        "cortex_a9/format/event": "config:0-7",
        "neoverse_n2_spe/events/tlb_miss": "event_filter=0x20",
        "neoverse_n2_spe/events/branch_miss": "event_filter=0x80",
        "neoverse_n2_spe/format/event_filter": "config1:0-63",
        "skylake/events/inst_retired.total_cycles_ps": "event=0xc0,umask=0x1,cmask=0xa,inv=0x1",
        "lunarlake_cpu_core/events/slots": "event=0x00,umask=0x4",
        "lunarlake_cpu_core/events/topdown-mem-bound": "event=0x00,umask=0x87",
        "lunarlake_cpu_core/events/br_inst_retired.cond_taken_fwd": "event=0xc4,umask=0x100",
        "lunarlake_cpu_atom/events/topdown-fe-bound": "event=0x9c,umask=0x1",
        "hostile_0/events/linux": "event=0x0100",
        "hostile_0/events/current": "event=0x0101",
        "hostile_1/events/a.unix": "event=0x01,umask=0x200",
    }
    assert {path: booted.files.get(path) for path in expected} == expected


def test_a_booted_kernel_shows_exactly_what_the_sysfs_target_writes(booted, everything, hostile):
    expected = {}
    for each in [*(everything.pmus[name] for name in REGISTERED), *hostile.pmus.values()]:
        for path, text in sysfs.generate(each, EmitOptions()).files.items():
            if match := re.search(r"/devices/(\w+)/((?:events|format)/.*)", path):
                suffix = f"_{match[1]}" if match[1].startswith(("cpu_", "uncore_")) else ""
                expected[f"{each.id.replace('-', '_')}{suffix}/{match[2]}"] = text.rstrip("\n")
    assert len(expected) > 1500
    assert booted.files == expected


def test_attr_update_adds_to_a_drivers_own_events(booted):
    def files_of(start):
        return {path.partition("/")[2]: text for path, text in booted.files.items() if path.startswith(start)}

    own, added = files_of("cortex_a9/"), files_of("cortex_a72/events/")
    assert own.keys() & added.keys() and own.keys() - added.keys() and booted.merged == own | added


def reported_as(words, output):
    return {omission.event for omission in output.omitted if words in omission.cause}


def counters_of(row, available):
    """What the kernel makes of a row at boot, where the `available` general counters exist."""
    if row == ["none"]:
        return available
    return int(row[0], 16) & (available | ~GENERAL) | available * int(row[2])


@pytest.mark.parametrize("column", ["Counter", "CounterHTOff"])
def test_the_kernels_rule_gives_each_intel_event_the_vendors_counters(booted, everything, corpus, column):
    checked = 0
    for each, prefix, events in intel_cores(everything):
        reported = reported_as("only some", everything.outputs[each.id])
        records = [intel_files.record_of(corpus, event) for event in events]
        lists = {record.get(column, record["Counter"]) for record in records}
        available = max(intel_files.mask(text) for text in lists if text[0].isdigit())
        available = (1 << available.bit_length()) - 1
        widened = reported_as("may use both", everything.outputs[each.id])
        twins = {intel_files.config(r) for r in records if intel_files.fixed_counter(r) is not None}
        for record in records:
            config, name = intel_files.config(record), record["EventName"]
            found = counters_of(booted.rows[f"{prefix}_event_constraints", config], available)
            if (fixed := intel_files.fixed_counter(record)) is not None:
                assert found >> 32 == 1 << fixed, (each.id, name)
                assert not found & GENERAL or (config & 0xFF and name in widened), (each.id, name)
                continue
            assert found <= GENERAL or (config in twins and name in widened), (each.id, name)
            wanted = intel_files.mask(record.get(column, record["Counter"]))
            assert found & GENERAL and not found & GENERAL & ~wanted, (each.id, name)
            assert found & GENERAL == wanted or name in reported, (each.id, name)
        checked += len(records)
    assert checked >= sum(map(len, intel_files.core_files(corpus).values())) > 15_000


def test_the_kernels_rule_gives_each_precise_event_the_vendors_pebs_counters(booted, everything, corpus):
    checked = 0
    for each, prefix, events in intel_cores(everything):
        reported = reported_as("only some", everything.outputs[each.id])
        for record in filter(intel_files.is_precise, (intel_files.record_of(corpus, e) for e in events)):
            name = record["EventName"]
            row = booted.rows[f"{prefix}_pebs_event_constraints", intel_files.config(record)]
            assert row != ["none"], (each.id, name)
            if (fixed := intel_files.fixed_counter(record)) is not None:
                assert int(row[0], 16) >> 32 == 1 << fixed, (each.id, name)
                continue
            found, wanted = (
                int(row[0], 16) & GENERAL,
                intel_files.mask(record.get("PEBScounters", record["Counter"])),
            )
            assert found == wanted or (name in reported and found and not found & ~wanted), (each.id, name)
            if record["MSRIndex"].lower() == "0x3f6":
                assert int(row[1], 16), f"{each.id}: {name} needs a flag to turn load latency on"
            checked += 1
    assert checked > 3000
