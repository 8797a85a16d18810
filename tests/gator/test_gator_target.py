import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from evgen import Workspace
from evgen.catalog.merge import merge
from evgen.codegen import EmitOptions
from evgen.codegen import gator as target
from evgen.ingest import ReadOptions, gator
from evgen.model import Cpu, Unit
from evgen.model.naming import slug
from evgen.system import data
from evgen.system.errors import NoEventsError, NotApplicableError
from evgen.vendors.arm import cores
from tests.builders import INTEL, event, pmu, snapshot, stored

PIECES = [
    '"',
    "'",
    "\\",
    "*/",
    "??/",
    "\n",
    "\0",
    "<b>",
    "&amp;",
    "--",
    "-->",
    "]]>",
    "../",
    "é",
    "☃",
    "a",
    " ",
]
HOSTILE = st.lists(st.sampled_from(PIECES), min_size=1, max_size=8).map("".join)


def read_back(source, folder, with_pmus_xml=True):
    output = target.generate(source, EmitOptions())
    ((name, text),) = output.files.items()
    assert "/" not in name
    assert text.isascii()
    (folder / name).write_text(text)
    for path, rows in output.shared.items() if with_pmus_xml else ():
        (folder / path).write_text(target.join(path, rows))
        etree.parse(folder / path)
    return merge(gator.read(folder / name, ReadOptions()).snapshots)


def encodings(source):
    return {each.name: each.encoding for each in source.emitted()}


@pytest.mark.parametrize("with_pmus_xml", [True, False])
def test_every_known_core_reads_back_under_its_id(tmp_path_factory, with_pmus_xml):
    for name, _, architecture, *_ in data.rows("vendors/arm/cores.txt"):
        if architecture != "arm":
            source = pmu([event("CPU_CYCLES", 0x11), event("TALON", 0xC0)], cpu=cores.by_id(slug(name)))
            back = read_back(source, tmp_path_factory.mktemp("core"), with_pmus_xml)
            assert (back.cpu, encodings(back)) == (source.cpu, encodings(source))


@pytest.mark.parametrize(("core", "code"), [("cortex-a72", "0x11"), ("cortex-a15", "0xff")])
def test_the_cycle_counter_comes_first_with_the_number_that_selects_it(core, code):
    source = pmu([event("SW_INCR", 0), event("CPU_CYCLES", 0x11)], cpu=core)
    (text,) = target.generate(source, EmitOptions()).files.values()
    first, *rest = etree.fromstring(f"<events>{text}</events>").iter("event")
    assert (first.get("counter")[-5:], first.get("event")) == ("_ccnt", code)
    assert not any(each.get("counter") for each in rest)


def test_what_gator_cannot_express_is_reported():
    source = pmu([event("WIDE", 0x1C0), event("MASKED", "event=0xc1,umask=0x1")], cpu="cortex-a9")
    output = target.generate(source, EmitOptions())
    assert sorted(each.event for each in output.omitted) == ["MASKED", "WIDE"]
    assert "<event " not in "".join(output.files.values())
    with pytest.raises(NotApplicableError):
        target.check_applies(pmu([event("A.B", 1)], cpu=INTEL))


@given(st.lists(st.tuples(HOSTILE, HOSTILE), min_size=1, max_size=5), HOSTILE)
def test_hostile_text_stays_text(tmp_path_factory, rows, title):
    cpu = Cpu("my_core--1", title, "armv8.2-a", title, ("0x000f7e10",))
    events = [event(name, 0xC0 + n, description=text) for n, (name, text) in enumerate(rows)]
    source = pmu(events, cpu=cpu, title=title, licence=title)
    back = read_back(source, tmp_path_factory.mktemp("hostile"))
    assert back.cpu == cpu
    assert [each.code for each in back.events] == [each.code for each in events]


def test_gators_own_cores_read_back(corpus, tmp_path_factory):
    checked = 0
    for path in sorted((corpus / "gator").glob("events-*.xml")):
        try:
            source = merge(gator.read(path, ReadOptions()).snapshots[:1])
            target.check_applies(source)
        except (NoEventsError, NotApplicableError):
            continue
        back = read_back(source, tmp_path_factory.mktemp("core"))
        omitted = {each.event for each in target.generate(source, EmitOptions()).omitted}
        assert back.cpu == source.cpu
        assert encodings(back) == {key: each for key, each in encodings(source).items() if key not in omitted}
        checked += 1
    assert checked > 50


@pytest.mark.parametrize(("core", "counters"), [("a64fx", 8), ("cortex-a5", 2), ("cortex-r52", None)])
def test_a_number_of_counters_that_no_source_gives_is_the_known_one_or_stays_unknown(
    tmp_path, core, counters
):
    source = pmu([event("MINE", 0xC0)], cpu=core, units=[Unit()])
    assert read_back(source, tmp_path).units["cpu"].counters == counters


def test_every_core_with_a_known_number_of_counters_is_a_known_core():
    assert all(cores.by_id(each) for _, *pmu_ids in data.rows("vendors/arm/counters.txt") for each in pmu_ids)


def test_gators_counter_sets_and_spe_descriptions_are_kept(corpus):
    def parts(text):
        root = etree.fromstring(f"<events>{re.sub(r'<[?]xml.*', '', text)}</events>")
        spe = [
            (e.tag, {k: v.split() for k, v in e.items()})
            for top in root.iter("spe")
            for e in top.iter("{*}*")
        ]
        return {each.get("counter_set") for each in root.iter("category")}, spe

    checked = []
    for path in sorted((corpus / "gator").glob("events-*.xml")):
        try:
            source = merge(gator.read(path, ReadOptions()).snapshots[:1])
            target.check_applies(source)
        except (NoEventsError, NotApplicableError):
            continue
        if text := target.generate(source, EmitOptions()).files.get(path.name):
            assert parts(text) == parts(path.read_text()), path.name
            checked.append(source.id)
    assert {"neoverse-n2", "cortex-a510", "cortex-x2", "scorpion", "arm11mpcore", "krait"} <= set(checked)


def test_no_number_of_counters_is_made_up():
    output = target.generate(pmu([event("MINE", 0xC0)], cpu="cortex-r52", units=[Unit()]), EmitOptions())
    (text,) = output.files.values()
    assert (
        "MINE" in text and "count=" not in text and not output.shared and "`counters = N`" in output.notes[0]
    )


@pytest.mark.parametrize("name", ["gator", "oprofile"])
def test_a_deprecated_name_does_not_pass_for_a_second_event(tmp_path, name):
    old = [event("OLD_NAME", 0xC0, state="deprecated"), event("OLD_EVENT", 0xC1, state="deprecated")]
    stored(tmp_path, snapshot([event("NEW_NAME", 0xC0), *old]))
    workspace = Workspace(tmp_path)
    (emitted,) = workspace.emit(name).emitted
    assert [each.event for each in emitted.omitted] == ["OLD_NAME"]
    assert any("OLD_EVENT" in each.path.read_text() for each in emitted.changes)
    assert not workspace.audit(tmp_path / "generated")
