import json
import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evgen import EvgenError, InputError, Workspace
from tests.builders import event, snapshot, stored

EVENTS = [event("CPU_CYCLES", 0x11), event("ALPHA", 0xC0, summary="First"), event("BETA", 0xC1)]
SET = '[[set]]\nevent = "ALPHA"\nold = { code = 0xc0 }\nnew = { code = 0xc8 }\nreason = "Erratum 1"\n'
ADD = '[[add]]\nevent = "GAMMA"\nnew = { code = 0xc2, summary = "Third" }\nreason = "New in RTL"\n'


def corrected(root, text, events=EVENTS, pmu="cortex-a72"):
    workspace = stored(root, snapshot(events))
    (root / "sources" / pmu).mkdir(exist_ok=True)
    (root / "sources" / pmu / "corrections.toml").write_bytes(text.encode(errors="surrogatepass"))
    return workspace.pmu(pmu)


def table(pmu):
    return {each.name: (each.code, *each.aliases) for each in pmu.emitted()}


@pytest.mark.parametrize("save", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_each_kind_of_correction(tmp_path, save):
    rename = '[[rename]]\nevent = "beta"\nold = { code = 0xc1 }\nto = "B"\nreason = "Shorter"\n'
    drop = '[[drop]]\nevent = "CPU_CYCLES"\nold = { state = "ok" }\nreason = "Miscounts"\n'
    pmu = corrected(tmp_path, save(SET + ADD + rename + drop))
    assert table(pmu) == {"ALPHA": (0xC8,), "B": (0xC1, "BETA"), "GAMMA": (0xC2,)}
    assert [str(each.origins[-1]) for each in pmu.emitted()] == [
        f"cortex-a72/corrections.toml:{line}" for line in (1, 10, 6)
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (SET.replace("0xc0", "0xbf"), ":1: the code of ALPHA is now 0xc0, not 0xbf"),
        (ADD + SET.replace("ALPHA", "ALPHO"), ":5: unknown event 'ALPHO'; did you mean ALPHA"),
        (SET.replace("new = { code = 0xc8", 'new = { summary = "x"'), ":1: `old` must state the summary"),
        (SET.replace("old = { code = 0xc0 }", "old = {}"), ":1: `old` must state a value"),
        (SET.replace('reason = "Erratum 1"', ""), ":1: missing key `reason`"),
        (SET.replace("Erratum 1", " "), ":5: empty text in set[0].reason"),
        (SET + "raeson = 1", ":6: unknown key `raeson`"),
        (SET.replace("0xc8", '"c8"'), ":4: expected `int"),
        (SET.replace("0xc8", "0xZZ"), ":4: not valid TOML"),
        (ADD.replace("0xc2", "0xc1"), ":1: test:1 already lists BETA"),
        (SET + 'revisions = ["r0p1"]', ":1: this holds for some revisions only"),
        ('[pmu]\nparent = "cortex-a72"', ":1: cortex-a72 now has documents of its own"),
        ('[pmu]\ncpu-ids = ["0x41d08"]', ":1: `cpu-ids` of an Arm core are MIDR values"),
    ],
)
def test_a_correction_that_does_not_fit_is_an_error(tmp_path, text, message):
    with pytest.raises(InputError) as raised:
        corrected(tmp_path, text)
    assert f"corrections.toml{message}" in str(raised.value)


def test_a_correction_for_some_revisions(tmp_path):
    text = '[pmu]\nrevision = "r0p3"\n' + SET + 'revisions = ["r0p0", "r0p1"]'
    assert table(corrected(tmp_path, text))["ALPHA"] == (0xC0,)
    (tmp_path / "evgen.toml").write_text('[revisions]\ncortex-a72 = "r0p1"')
    assert table(corrected(tmp_path, text))["ALPHA"] == (0xC8,)


def test_a_correction_cannot_hide_the_clash_that_it_makes(tmp_path):
    assert corrected(tmp_path, SET.replace("0xc8", "0xc1")).contradictions


def test_a_new_core_inherits_from_its_parent(tmp_path, evgen):
    head = '[pmu]\nparent = "cortex-a72"\nname = "Osprey"\ncpu-ids = ["0x001f7e20"]\ncounters = 8\n'
    pmu = corrected(tmp_path, head + ADD, pmu="osprey")
    assert list(table(pmu)) == ["CPU_CYCLES", "ALPHA", "BETA", "GAMMA"]
    unit = pmu.units["cpu"]
    assert (pmu.cpu.cpu_ids, unit.counters, unit.kernel_name) == (("0x000f7e20",), 8, "armv8_osprey")
    evgen("emit", "--target", "all", "--pmu", "osprey")
    assert "0x00000000000f7e20" in (tmp_path / "generated/perf-json/arm64/mapfile.csv").read_text()


def test_parents_cannot_form_a_cycle(tmp_path):
    with pytest.raises(InputError, match="cycle"):
        corrected(tmp_path, '[pmu]\nparent = "osprey"', pmu="osprey")


@given(st.lists(st.tuples(st.sampled_from(["A", "B", "L2D_CACHE_ST"]), st.sampled_from([0xC0, 0xC1, 0xC2]))))
def test_the_drafted_corrections_settle_every_contradiction(tmp_path_factory, rows):
    events = [event(*row) for row in [("CPU_CYCLES", 0x11), *rows]]
    root = tmp_path_factory.mktemp("drafts")
    drafts = "\n".join(each.correction for each in corrected(root, "", events).contradictions)
    assert not corrected(root, drafts, events).contradictions


@given(st.integers(0, len(SET + ADD)), st.integers(0, 8), st.text(max_size=4))
def test_a_mangled_file_gives_an_error_or_the_numbers_that_it_states(tmp_path_factory, start, length, noise):
    text = (SET + ADD)[:start] + noise + (SET + ADD)[start + length :]
    try:
        pmu = corrected(tmp_path_factory.mktemp("mangled"), text)
    except EvgenError as error:
        assert "corrections.toml" in str(error)
    else:
        stated = {each["new"].get("code") for kind in tomllib.loads(text).values() for each in kind}
        assert {each.code for each in pmu.events} <= stated | {0x11, 0xC0, 0xC1}


def test_emit_skips_a_contradicted_pmu_and_prints_the_way_out(tmp_path, evgen):
    clash = snapshot(
        [event("L2D_CACHE_ST", 0x52), event("L2D_CACHE_REFILL_LD", 0x52)], "cortex-a15", "oprofile"
    )
    stored(tmp_path, clash, snapshot(EVENTS))
    message = evgen("emit", "--target", "kernel-c", status=1).stderr
    assert [path.name for path in tmp_path.glob("generated/kernel-c/[!.]*")] == ["cortex-a72"]
    (tmp_path / "sources/cortex-a15/corrections.toml").write_text(message[message.index("[[set]]") :])
    evgen("emit", "--target", "kernel-c")
    assert "0x51" in evgen("show", "L2D_CACHE_ST").stdout


EARLY = 'revisions = ["r0p0", "r0p1"]\n'
DROP_EARLY = '[[drop]]\nevent = "ALPHA"\nold = { code = 0xc0 }\nreason = "Counts twice"\n' + EARLY
RATE = '[[add-metric]]\nmetric = "rate"\nnew = { formula = "ALPHA / CPU_CYCLES" }\nreason = "Wanted"\n'


def perf_entries(root):
    Workspace(root).emit("perf-json")
    entries = (each for path in root.glob("generated/**/*.json") for each in json.loads(path.read_text()))
    return {each.get("EventName") or each.get("MetricName"): each for each in entries}


@pytest.mark.parametrize(("revision", "is_there"), [("r0p1", False), ("r0p3", True)])
def test_perf_keeps_an_event_that_only_early_revisions_lack(tmp_path, revision, is_there):
    pmu = corrected(tmp_path, f'[pmu]\nrevision = "{revision}"\n' + DROP_EARLY + RATE)
    assert ("ALPHA" in table(pmu)) == is_there
    entries = perf_entries(tmp_path)
    assert entries["ALPHA"]["Errata"] == "Unusable on r0p0 and r0p1: Counts twice"
    assert entries["rate"]["MetricExpr"] == "ALPHA / CPU_CYCLES"
    workspace, tables = Workspace(tmp_path), tmp_path / "generated/perf-json"
    assert [each for each in workspace.audit([tables]) if each.event == "ALPHA"] == []
    assert workspace.update(tables, remove=True, dry_run=True).patch == b""


def test_an_event_that_every_revision_lacks_is_gone_from_perf(tmp_path):
    always = DROP_EARLY.removesuffix(EARLY)
    for text in (DROP_EARLY + always, always + DROP_EARLY):
        corrected(tmp_path, '[pmu]\nrevision = "r0p0"\n' + text + RATE)
        assert not {"ALPHA", "rate"} & perf_entries(tmp_path).keys()


def test_an_erratum_reaches_perf_and_expires(tmp_path):
    text = '[[erratum]]\nevent = "ALPHA"\nold = { code = 0xc0 }\nid = "E-7"\nreason = "Low"\n' + EARLY
    corrected(tmp_path, text)
    assert perf_entries(tmp_path)["ALPHA"]["Errata"] == "E-7 on r0p0 and r0p1"
    with pytest.raises(InputError, match="is now 0xc0, not 0xbf"):
        corrected(tmp_path, text.replace("0xc0", "0xbf"))
