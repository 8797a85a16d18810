import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evgen.catalog.merge import merge
from evgen.ingest import ReadOptions, gator
from evgen.system.errors import InputError, NoEventsError

EXAMPLE = Path(__file__).parents[2] / "examples/gator/events-Kestrel-1.xml"

SPE = """
<spe id="base_spe" name="Base" version="v1p0">
  <event bit="2" name="Looked up"/>
  <event bit="7" filter-bit="7"
         name="Guessed wrong"/>
  <event bit="9" name="Missed the last cache"/>
</spe>
"""
CHILD = '<spe id="arm_wren_spe_pmu" extends="base_spe"><event bit="12" name="Late fetch"/></spe>'


def category(body, name="ARMv8_Cortex_A72", per_cpu="yes"):
    return (
        f'<counter_set name="{name}_cnt" count="4"/>\n'
        f'<category name="Test" counter_set="{name}_cnt" per_cpu="{per_cpu}">\n{body}\n</category>\n'
    )


def options(name, **deltas):
    rows = "".join(f'<option event_delta="{delta:#x}" name="{key}"/>' for key, delta in deltas.items())
    return f'<option_set name="{name}">{rows}</option_set>\n'


ONE = '<event event="0x1b" title="Work" name="Guessed"/>'


@pytest.fixture
def read(tmp_path):
    def run(text, pmu=None, pmus=None):
        if pmus:
            (tmp_path / "pmus.xml").write_text(f"<pmus>{pmus}</pmus>")
        (tmp_path / "events-test.xml").write_bytes(text.encode())
        return gator.read(tmp_path / "events-test.xml", ReadOptions(pmu=pmu))

    return run


def configs(snapshot):
    pmu = merge([snapshot])
    return {event.name: pmu.config(event) and pmu.config(event).config for event in pmu.events}


def test_the_example_describes_the_made_up_core():
    (snapshot,) = gator.read(EXAMPLE, ReadOptions()).snapshots
    assert (snapshot.cpu.id, snapshot.cpu.cpu_ids) == ("kestrel-1", ("0x000f7e10",))
    assert (snapshot.units[0].counters, snapshot.units[0].fixed_counters) == (6, 1)
    assert configs(snapshot).items() >= {"CPU_CYCLES": 0x11, "INST_RETIRED": 8, "PERCH_MISS": 0xC3}.items()
    assert str(snapshot.events[-1].origins[0]) == "events-Kestrel-1.xml:14"
    assert {event.mnemonic for event in snapshot.events} == {None}


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: "\ufeff" + text,
        lambda text: text.replace("0x1b", " 0X1B ").replace('="', ' = "'),
        lambda text: text.replace("0x1b", "27"),
        lambda text: text.replace("0x1b", "033"),
        lambda text: f'<?xml version="1.0" encoding="UTF-8"?><events>{text}</events>',
    ],
)
def test_other_ways_to_save_a_file_give_the_same_events(read, save):
    assert read(save(category(ONE))).snapshots[0].events == read(category(ONE)).snapshots[0].events


@pytest.mark.parametrize(
    ("name", "ids"),
    [
        ("ARMv7_Cortex_A15", ["cortex-a15"]),
        ("ARMv8R_Cortex_R52X", ["cortex-r52-plus"]),
        ("ARM_ARM11", ["arm1136", "arm1156", "arm1176"]),
        ("ARMv9_Wren_2", ["wren-2"]),
    ],
)
def test_without_pmus_xml_the_counter_set_names_the_core(read, tmp_path, name, ids):
    reading = read(category(ONE, name))
    assert [each.cpu.id for each in reading.snapshots] == ids


def test_cores_that_share_a_counter_set_each_get_it(read):
    pmus = """
        <pmu id="ARMv9_Wren" counter_set="ARMv8_Cortex_A72" pmnc_counters="20" profile="9a">
          <cpuid id="0x00111"/><cpuid id="0x00112"/>
        </pmu>
        <pmu id="Renamed" counter_set="ARMv8_Cortex_A72" cpuid="0x41d07"/>
        <pmu id="ARMv8_Cortex_A72" cpuid="0x41c00" pmnc_counters="6"/>"""
    snapshots = read(category(ONE), pmus=pmus).snapshots
    assert [(each.cpu.id, each.cpu.cpu_ids, each.units[0].counters) for each in snapshots] == [
        ("cortex-a72", ("0x410fc000",), 6),  # a wrong id is recorded as it stands
        ("wren", ("0x000f1110", "0x000f1120"), 20),
        ("cortex-a57", ("0x410fd070",), 4),
    ]
    assert [each.cpu.id for each in read(category(ONE), pmu="wren").snapshots] == ["wren"]


def test_the_pmu_option_refiles_one_list_and_will_not_choose_among_several(read):
    (snapshot,) = read(category(ONE) + SPE, pmu="mine").snapshots
    assert (snapshot.cpu.id, snapshot.cpu.cpu_ids, snapshot.events[0].code) == ("mine", (), 0x1B)
    with pytest.raises(InputError, match="choose from cortex-a53, cortex-a72"):
        read(category(ONE) + category(ONE, "ARMv8_Cortex_A53"), pmu="mine")


def test_the_armv7_cycle_counter_is_dedicated(read):
    body = '<event counter="ARMv7_Cortex_A9_ccnt" event="0xff" title="Clock" name="Ticks"/>'
    (event,) = read(category(body, "ARMv7_Cortex_A9")).snapshots[0].events
    assert (event.name, event.code, str(event.counters)) == ("CPU_CYCLES", 0xFF, "fixed0")


def test_repeated_labels_get_names_that_differ(read):
    body = "".join(
        f'<event event="{code}" title="T" name="{name}"/>'
        for code, name in enumerate(["Stall", "Stall", "A_B", "A_B", "C_D"], 1)
    )
    events = read(category(body)).snapshots[0].events
    assert [event.name for event in events] == ["T_STALL_01", "T_STALL_02", "A_B_03", "A_B_04", "C_D"]
    assert [event.mnemonic for event in events] == [None, None, None, None, "C_D"]


def test_options_expand_into_the_drivers_terms(read):
    body = options("In", S0=0, S1=0x20) + options("Out", M0=0x100)
    body += '<event event="1" option_set="In" name="Read"/><event event="1" option_set="Out" name="Beat"/>'
    (snapshot,) = read(category(body, "CCI_500", "no")).snapshots
    assert configs(snapshot) == {"READ_S0": 0x1, "READ_S1": 0x21, "BEAT_M0": 0x101}
    assert str(snapshot.events[2].encoding) == "event=0x1,source=0x8"
    assert snapshot.units[0].kind == "uncore"


def test_ccn_numbers_are_moved_to_where_the_kernel_wants_them(read):
    body = options("XP_Region", XP0=0x400000) + options("HN-F_Region", HNF3=0x200000)
    body += """<event event="0x082b" option_set="XP_Region" name="Spin"/>
        <event event="0x0871" option_set="XP_Region" name="Eighth channel"/>
        <event event="0x040c" option_set="HN-F_Region" name="Retry"/>"""
    (snapshot,) = read(category(body, "CCN-504", "no")).snapshots
    assert configs(snapshot) == {"XP_SPIN": 2 << 26 | 1 << 24 | 3 << 16 | 8 << 8, "HNF_RETRY": 0xC0400}
    assert [each.code for each in snapshot.skipped] == ["0x871"]
    assert merge([snapshot]).units["uncore"].parameters == ("node",)


@given(st.integers(0, (1 << 48) - 1).map(lambda code: code | bool(code >> 32) << 31))  # a node needs bynodeid
def test_a_mesh_event_packs_back_to_its_number(tmp_path_factory, code):
    path = tmp_path_factory.mktemp("cmn") / "events-cmn.xml"
    path.write_text(category(f'<event event="{code:#x}" name="Flit"/>', "CMN_600", "no"))
    assert configs(gator.read(path, ReadOptions()).snapshots[0]) == {"FLIT": code}


def test_an_unknown_block_has_no_config(read):
    assert configs(read(category(ONE, "Mystery", "no")).snapshots[0]) == {"WORK_GUESSED": None}


def test_spe_inherits_from_another_file(read, tmp_path):
    (tmp_path / "events-base.xml").write_text(SPE)
    reading = read(CHILD)
    (snapshot,) = reading.snapshots
    pmu = merge([snapshot])
    assert (pmu.id, pmu.units["spe"].version) == ("wren-spe", "v1")
    filters = {event.name: pmu.config(event).config1 for event in pmu.events}
    assert filters == {"branch_miss": 0x80, "llc_miss": 0x200, "late_fetch": 0x1000}
    assert str(snapshot.events[0].origins[0]) == "events-base.xml:4"  # where the tag starts
    assert [str(each.origin) for each in snapshot.skipped] == ["events-base.xml:3"]


def test_a_missing_spe_base_does_not_cost_the_core(read):
    reading = read(category(ONE) + CHILD)
    assert [each.cpu.id for each in reading.snapshots] == ["cortex-a72"]
    assert "extends 'base_spe'" in reading.warnings[0]
    assert len(reading.snapshots[0].skipped) == 1


@pytest.mark.parametrize(
    "text",
    [
        '<category name="OS"><event counter="load" name="Load"/></category>',
        category(ONE, "Perf_Hardware"),
        "",
    ],
)
def test_files_without_hardware_numbers_are_not_read(read, text):
    with pytest.raises(NoEventsError, match="no hardware event numbers"):
        read(text)


@pytest.mark.parametrize(
    ("text", "line", "problem"),
    [
        (category('<event event="0xZZ"/>'), 3, "not a number"),
        (category('<event event="09"/>'), 3, "not a number"),
        (category('<event event="-1"/>'), 3, "not a number"),
        (category('<event event=""/>'), 3, "needs a value for `event`"),
        (category('<event event="1" option_set="Nope"/>'), 3, "unknown option set"),
        (category(options("Empty") + ONE), 3, "is empty"),
        (category('<event event="1">'), 4, "malformed XML"),
        (category('<event event="1" name="&secret;"/>'), 3, "malformed XML"),
        ('\n<!DOCTYPE x [<!ENTITY e SYSTEM "pmus.xml">]>' + category(ONE), 2, "no DTD"),
        (f"<category name='x'>\n{ONE}</category>", 2, "counter_set"),
        ('<spe id="a" extends="b"/>\n<spe id="b" extends="a"/>', 2, "cycle"),
        (category(ONE).replace("A72", "A73", 1), 2, "unknown counter set"),
        ('<spe id="a">\n<event bit="64"/></spe>', 2, "0 to 63"),
        ("<a>" * 1000 + "</a>" * 1000, 1, "malformed XML"),
    ],
)
def test_malformed_files_name_the_line(read, text, line, problem):
    with pytest.raises(InputError, match=problem) as caught:
        read(text)
    assert not isinstance(caught.value, NoEventsError)
    assert (caught.value.path.name, caught.value.line) == ("events-test.xml", line)


def test_every_record_of_gators_tree_is_an_event_or_skipped(corpus):
    records, accounted, unread = set(), set(), []
    for path in sorted((corpus / "gator").glob("events-*.xml")):
        text = re.sub(r"(?s)<!--.*?-->", lambda match: "\n" * match[0].count("\n"), path.read_text())
        try:
            snapshots = gator.read(path, ReadOptions()).snapshots
        except NoEventsError:
            unread += [path.name] * bool(re.search(r'\sevent="', text))
            continue
        records |= {(path.name, n) for n, line in enumerate(text.split("\n"), 1) if "<event " in line}
        for snapshot in snapshots:
            origins = [each.origins[0] for each in snapshot.events] + [s.origin for s in snapshot.skipped]
            accounted |= {(origin.document, origin.line) for origin in origins}
    assert accounted == records
    assert len(records) > 8000
    assert unread == ["events-Perf-Hardware.xml"]


@pytest.mark.parametrize(("attribute", "kind"), [("", "core"), ('per_cpu="no"', "uncore")])
def test_an_unknown_set_is_a_core_unless_it_says_otherwise(tmp_path, attribute, kind):
    path = tmp_path / "wren.xml"
    path.write_text(category(ONE, name="Wren").replace('per_cpu="yes"', attribute))
    (snapshot,) = gator.read(path, ReadOptions()).snapshots
    assert snapshot.units[0].kind == kind
