"""The audit of the C tables in real Linux trees."""

import random
import re
import shutil

import pytest

from evgen import Workspace
from evgen.formats import kernel
from evgen.ingest import kernel_c
from evgen.vendors.intel import models

INTEL = "arch/x86/events/intel"


@pytest.fixture(scope="module")
def workspace(corpus, tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("workspace"))
    for name in ("SPR/events/sapphirerapids", "HSW/events/haswell", "BDW/events/broadwell"):
        workspace.ingest(corpus / f"intel/{name}_core.json")
    return workspace


@pytest.fixture(params=["linux", "current/linux"])
def linux(consumers, request):
    return consumers / request.param


def errors(workspace, path):
    return {(each.pmu, each.event) for each in workspace.audit(path) if each.severity == "error"}


def test_golden_coves_fault_is_in_6_12_alone(workspace, consumers, current):
    names = (f"CYCLE_ACTIVITY.STALLS_{each}_MISS" for each in ("L1D", "L2", "L3"))
    assert errors(workspace, consumers / "linux" / INTEL) == {("sapphirerapids", each) for each in names}
    assert not errors(workspace, current / "linux" / INTEL)


def test_every_table_is_followed_and_arms_are_right(workspace, linux):
    readings = [kernel_c.read(each) for each in kernel.find(linux)]
    assert len(readings) == 6
    assert not [each for reading in readings for each in reading.diagnostics]
    assert not errors(workspace, linux / "drivers/perf") | errors(workspace, linux / "include/linux/perf")


def tables(drivers):
    """Each PMU's and unit's tables and attributes, without their places."""
    found = set()
    for driver in drivers:
        pmus = [
            key
            for key, each in models.known().items()
            if any(i.startswith(driver.cpu) for i in each.cpu.cpu_ids)
        ]
        parts = [(each.name, *(row[1:] for row in each.rows)) for each in driver[4:7] if each]
        parts += [each[1:] for each in driver.attributes]
        found |= {(pmu, driver.unit, part) for pmu in pmus or [driver.cpu] for part in parts}
    return found


def test_a_part_without_code_or_headers_is_read_as_in_its_tree(linux, tmp_path):
    text = "".join((linux / INTEL / name).read_text() for name in ("core.c", "ds.c"))
    (tmp_path / "core.c").write_text(text.replace("intel_pmu_init(", "gone("))
    whole = tables(kernel_c.read(*kernel.find(linux / INTEL / "core.c")).drivers)
    known = {(pmu, unit) for pmu, unit, _ in whole}
    part = {each for each in tables(kernel_c.read(*kernel.find(tmp_path)).drivers) if each[:2] in known}
    assert len(part) > 200
    assert {(pmu, unit, each[0]) for pmu, unit, each in part - whole} == set()


@pytest.mark.parametrize(
    ("file", "table", "pattern"),
    [
        (f"{INTEL}/core.c", "intel_glc_extra_regs[]", r"EXTRA_REG\((0x\w+)"),
        (f"{INTEL}/core.c", "intel_glc_event_constraints[]", r"UEVENT_CONSTRAINT\((0x0[148]a[34])"),
        (f"{INTEL}/ds.c", "intel_hsw_pebs_event_constraints[]", r"DATALA_X..\((0x\w+)"),
        (f"{INTEL}/core.c", "intel_hsw_event_constraints[]", r"EXCLEVT_CONSTRAINT\((0x\w+)"),
        ("include/linux/perf/arm_pmuv3.h", "PERFCTR_SW_INCR", r"_PERFCTR_\w+\s+(0x\w+)"),
    ],
)
def test_seeded_mutations_are_errors(workspace, consumers, tmp_path, file, table, pattern):
    for name in {file, f"{INTEL}/core.c"}:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(consumers / "linux" / name, tmp_path / name)
    path, seeded = tmp_path / file, random.Random(1)
    text, before = path.read_text(), errors(workspace, path)
    start = text.index(table)
    end = text.find("};", start) % len(text)
    for match in seeded.sample(list(re.compile(pattern).finditer(text, start, end)), 3):
        path.write_text(
            text[: match.start(1)]
            + hex(int(match[1], 16) ^ 1 << seeded.randrange(3, 8))
            + text[match.end(1) :]
        )
        assert errors(workspace, path) - before, match[0]
