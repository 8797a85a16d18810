"""The vendors' real metrics, against Linux's tables."""

import random

import pytest
from msgspec.structs import replace

from evgen import Workspace
from evgen.codegen import EmitOptions, perf_json
from evgen.compare.metrics import differing, resolution
from evgen.formats.perf.formulas import parse, text_of
from evgen.model.expression import Name, Number, Query, leaves, substituted, value

ARCH = "linux/tools/perf/pmu-events/arch"


def ingested(root, *paths):
    root.mkdir(exist_ok=True)
    workspace = Workspace(root)
    workspace.ingest(list(paths))
    return workspace


@pytest.fixture(scope="module")
def vendors(corpus, tmp_path_factory):
    return ingested(tmp_path_factory.mktemp("vendors"), corpus / "intel", corpus / "arm-telemetry")


@pytest.fixture(scope="module")
def linux(current, tmp_path_factory):
    return ingested(tmp_path_factory.mktemp("linux"), current / ARCH)


def test_the_vendors_metrics_agree_with_linuxs(vendors, linux):
    total = agreed = 0
    for pmu_id in set(vendors.catalog.ids()) & set(linux.catalog.ids()):
        ours, theirs = resolution(vendors.pmu(pmu_id)), resolution(linux.pmu(pmu_id))
        total += len(theirs.sound)
        agreed += len(theirs.sound.keys() & ours.sound.keys()) - len(list(differing(theirs, ours)))
    assert total > 5000 and agreed / total > 0.9  # Linux moves, and lags behind the vendors


@pytest.mark.parametrize("pmu_id", ["neoverse-n3", "neoverse-v3"])
def test_arms_metrics_are_shown_as_linux_shows_them(vendors, linux, pmu_id):
    ours, theirs = ({each.name: each.scale for each in side.pmu(pmu_id).metrics} for side in (vendors, linux))
    assert len(ours) == 67 and ours.items() <= theirs.items()


def test_linuxs_metrics_come_back_with_the_same_formulas(linux, tmp_path):
    result = linux.emit("perf-json", options=EmitOptions(linux="7.3"))
    back, count = ingested(tmp_path, linux.root / "generated/perf-json"), 0
    for each in result.emitted:
        before = [metric for metric in linux.pmu(each.pmu).metrics if not metric.withheld]
        if not (before and each.share):
            continue
        after = {metric.key: metric for metric in back.pmu(each.pmu).metrics}
        reported = {omission.event for omission in each.omitted if omission.kind == "metric"}
        for metric in before:
            if metric.name in reported:
                continue
            new, count = after[metric.key], count + 1
            assert (new.groups, new.scale, new.constraint) == (metric.groups, metric.scale, metric.constraint)
            assert (metric.threshold and parse(metric.threshold)) == (new.threshold and parse(new.threshold))
            assert metric.standard or text_of(parse(metric.formula)) == new.formula
    assert count > 0.99 * sum(len(pmu.metrics) for pmu in linux.pmus())


def test_what_evgen_writes_passes_its_own_audit(vendors):
    for pmu_id in ("neoverse-n2", "neoverse-v3", "alderlake", "skylakex"):
        vendors.emit("perf-json", pmu=pmu_id)
    assert len(list(vendors.root.glob("generated/**/*metrics.json"))) == 4
    assert [
        each for each in vendors.audit([vendors.root / "generated/perf-json"]) if "metric" in each.rule
    ] == []


def test_one_table_suits_every_revision_of_neoverse_n2(vendors):
    (retiring,) = (each for each in vendors.pmu("neoverse-n2").metrics if each.name == "retiring")
    counts = {"OP_RETIRED": 1, "OP_SPEC": 1, "STALL_SLOT": 30, "CPU_CYCLES": 10, "#slots": 5}

    def on(midr):
        given = lambda leaf: midr >= int(leaf.text, 16) if isinstance(leaf, Query) else counts[leaf.text]  # noqa: E731
        return round(value(parse(retiring.formula), given))

    assert [on(0x410FD490 + revision) for revision in range(5)] == [60, 60, 60, 40, 40]


@pytest.mark.parametrize("name", ["neoverse-n2.json", "neoverse-n2-r0p3.json"])
def test_half_of_neoverse_n2s_revisions_is_not_enough(corpus, tmp_path, name):
    output = perf_json.generate(
        ingested(tmp_path, corpus / "arm-telemetry" / name).pmu("neoverse-n2"), EmitOptions()
    )
    left_out = {each.event for each in output.omitted if "that revision too" in each.cause}
    assert left_out == {"frontend_bound", "retiring", "bad_speculation"}


def test_audit_finds_the_known_faults_of_linux_6_12(vendors, consumers):
    folders = ["powerpc/power9", "arm64/freescale/imx95", "x86/sapphirerapids"]
    found = {(each.rule, each.event) for each in vendors.audit([consumers / ARCH / each for each in folders])}
    assert found >= {
        ("constant-metric", "derat_miss_ratio"),
        ("duplicate-metric", "imx95_ddr_read.jpeg_dec"),
        ("metric-differs", "tma_mem_bandwidth"),
    }


def test_a_changed_operand_is_noticed(vendors):
    pmu, draw = vendors.pmu("skylake"), random.Random(1)
    right, mutants = resolution(pmu), {}
    for metric in pmu.metrics:
        tree = parse(metric.formula)
        victim = draw.choice([each for each in leaves(tree) if isinstance(each, Name | Number)])
        other = (
            Number(f"{float(victim.text) + 1:f}") if isinstance(victim, Number) else Name("ITLB.ITLB_FLUSH")
        )
        mutant = substituted(tree, lambda leaf, old=victim, new=other: new if leaf is old else leaf)
        mutants[metric.key] = replace(metric, formula=text_of(mutant))
    found = list(differing(resolution(replace(pmu, metrics=tuple(mutants.values()))), right))
    assert len(found) >= 0.99 * len(mutants) > 200
