"""The vendors' real metrics, against Linux's tables."""

import random
import shutil

import pytest
from msgspec.structs import replace

from evgen import Workspace
from evgen.codegen import EmitOptions, perf_json
from evgen.compare.metrics import differing, resolution
from evgen.formats.perf.formulas import parse, text_of
from evgen.model.expression import Choice, Name, Number, Operation, Query, value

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


@pytest.mark.parametrize("release", ["6.12", "7.3"])
def test_linuxs_metrics_come_back_with_the_same_formulas(linux, consumers, tmp_path, release):
    linux = linux if release == "7.3" else ingested(tmp_path / "old", consumers / ARCH)
    result = linux.emit("perf-json", options=EmitOptions(linux=release))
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
    assert (
        count > 0.99 * sum(len(linux.pmu(each.pmu).metrics) for each in result.emitted if each.share) > 5000
    )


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


def test_linuxs_table_of_neoverse_n2_has_arms_values_in_other_words(vendors, current):
    found = vendors.audit([current / ARCH / "arm64/arm/neoverse-n2-v2"])
    assert [each.event for each in found if each.rule == "metric-differs"] == []


def test_update_brings_a_tables_metrics_up_to_date_and_keeps_intels_aliases(vendors, consumers, tmp_path):
    arch = shutil.copytree(consumers / ARCH / "x86", tmp_path / "arch/x86")
    changes = [
        each
        for pmu_id in ("sapphirerapids", "haswellx")
        for each in vendors.update(arch, pmu=pmu_id, remove=True).changes
    ]
    assert {("fix-metric", "tma_mem_bandwidth"), ("add-metric", "tma_bottleneck_big_code")} <= {
        (e.action, e.event) for e in changes
    }
    assert [each.event for each in changes if each.action == "remove" and each.event.startswith("LLC_")] == []
    found = vendors.audit([arch / "sapphirerapids", arch / "haswellx"])
    assert [each for each in found if each.rule in ("metric-differs", "broken-metric")] == []


def mutant(tree, draw, events):
    """One operand or operator is changed, or the operands of a division or subtraction swap."""
    if isinstance(tree, Choice):
        part = draw.choice(["then", "otherwise"])
        return replace(tree, **{part: mutant(getattr(tree, part), draw, events)})
    if not isinstance(tree, Operation):
        return Number(f"{float(tree.text) + 1:f}") if isinstance(tree, Number) else Name(draw.choice(events))
    if tree.operator in "+-*/" and draw.random() < 0.3:
        if tree.operator in "-/" and draw.random() < 0.5:
            return replace(tree, left=tree.right, right=tree.left)
        return replace(tree, operator=draw.choice("+-*/".replace(tree.operator, "")))
    part = draw.choice(["left", "right"])
    return replace(tree, **{part: mutant(getattr(tree, part), draw, events)})


def test_a_changed_formula_is_noticed(vendors):
    draw, caught, total = random.Random(1), 0, 0
    for pmu in map(vendors.pmu, ("skylake", "icelakex", "meteorlake", "sierraforest", "neoverse-v2")):
        right, mutants = resolution(pmu), []
        for key, (tree, *_) in right.sound.items():
            metric = right.scope.metrics[key]
            events = [each.name for each in pmu.events if each.unit == metric.unit and each.name[0].isalpha()]
            mutants.append(replace(metric, formula=text_of(mutant(tree, draw, events or ["duration_time"]))))
        caught += len(list(differing(resolution(replace(pmu, metrics=tuple(mutants))), right)))
        total += len(mutants)
    assert caught >= 0.99 * total > 900
