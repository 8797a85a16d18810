"""Users' templates, and the two examples on their real consumers."""

import json
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from lxml import etree

from evgen import Counters, EvgenError, InputError, Workspace
from evgen.codegen import user_template
from tests.builders import EXAMPLES, INTEL, contents, event, snapshot, stored
from tests.perf.real_perf import run

HOSTILE = "a\"b\\c */ ??/ <x>&amp; '\n\t{{ 7*7 }} \u00e9\u202e\U0001f600"
NAMES = "{% for event in pmu.emitted() %}\n{{ event.name }} {{ event.code | hex(2) }}\n{% endfor %}\n"


@pytest.fixture
def workspace(tmp_path):
    events = [event("CPU_CYCLES", 0x11, summary=HOSTILE), event("0 ODD", 0xC0)]
    return stored(tmp_path, snapshot(events), snapshot(events[:1], "cortex-a55"))


def rendered(workspace, text, name="out.txt.j2"):
    (workspace.root / name).write_bytes(text.encode())
    (change,) = workspace.emit(template=workspace.root / name, pmu="a72").emitted[0].changes
    return change.path.read_text()


@pytest.mark.parametrize("configured", [False, True])
def test_a_template_is_a_target_like_any_other(workspace, evgen, tmp_path, configured):
    (tmp_path / "names.txt.j2").write_text(NAMES)
    if configured:
        (tmp_path / "evgen.toml").write_text('[[target]]\ntemplate = "names.txt.j2"\n')
        assert "generated/names/cortex-a55.txt" in evgen("emit", "--target", "names").stdout
    else:
        evgen("emit", "--template", "names.txt.j2")
    assert (tmp_path / "generated/names/cortex-a72.txt").read_text() == "CPU_CYCLES 0x11\n0 ODD 0xc0\n"
    assert workspace.check().ok

    (tmp_path / "names.txt.j2").write_text("# new\n" + NAMES)
    assert "stale     generated/names/cortex-a72.txt" in evgen("check", status=1).stdout
    workspace.sync()
    assert workspace.check().ok

    (tmp_path / "evgen.toml").write_text('[[target]]\nname = "csv"\n')
    workspace.sync()
    assert [each.name for each in (tmp_path / "generated").iterdir()] == ["csv"]


def test_two_templates_share_a_folder_and_a_name_chooses_another(workspace, tmp_path):
    for name in ("events.h.j2", "events.c.j2"):
        (tmp_path / name).write_text(NAMES)
    entry = '[[target]]\ntemplate = "events.{}.j2"\npmus = ["a55"]\n'
    (tmp_path / "evgen.toml").write_text(
        entry.format("h") + entry.format("c") + entry.format("c") + 'name = "x"'
    )
    workspace.sync()
    files = sorted(str(each.relative_to(tmp_path / "generated")) for each in tmp_path.glob("generated/*/c*"))
    assert files == ["events/cortex-a55.c", "events/cortex-a55.h", "x/cortex-a55.c"] and workspace.check().ok


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("{% for %}", "Expected an expression"),
        ("{{ pmu.nmae }}", "no attribute 'nmae'"),
        ("{{ pmu.nmae | c_string }}", "no attribute 'nmae'"),
        ("{{ pmu.nmae | json }}", "no attribute 'nmae'"),
        ("{{ pmu.nmae | hex }}", "no attribute 'nmae'"),
        ("{{ pmu.id | shout }}", "No filter named 'shout'"),
        ("{{ 1 // 0 }}", "by zero"),
        ("{{ pmu.cpu.revision }}", "is none"),
        ("{{ pmu.emitted }}", "call it"),
        ("{{ [1, 2] | random }}", "No filter named"),
        ("{{ pmu.__class__.__mro__ }}", "unsafe"),
        ("{{ omit.__globals__ }}", "unsafe"),
        ("{{ pmu.units.clear() }}", "unsafe"),
        ("{% include 'private.txt' %}", "no `.j2` file"),
        ("{% include '../outside.j2' %}", "no `.j2` file"),
        ("{% include 'link.j2' %}", "no `.j2` file"),
        ("{% macro m() %}{{ m() }}{% endmacro %}{{ m() }}", "recursion"),
    ],
)
def test_an_error_names_its_line_and_changes_nothing(workspace, tmp_path, text, problem):
    folder = tmp_path / "templates"
    folder.mkdir()
    for path in (folder / "private.txt", tmp_path / "outside.j2"):
        path.write_text("private")
    (folder / "link.j2").symlink_to("private.txt")
    (folder / "bad.txt.j2").write_text(f"one\ntwo\n{text}\n")
    before = contents(tmp_path)
    with pytest.raises(InputError, match=re.escape(problem)) as caught:
        workspace.emit("csv", template=folder / "bad.txt.j2")
    assert str(caught.value).startswith(f"{folder}/bad.txt.j2:3: ") and contents(tmp_path) == before


def test_an_error_in_an_included_file_names_that(workspace, tmp_path):
    (tmp_path / "part.j2").write_text("\n{{ nothing }}")
    with pytest.raises(InputError, match=r"part\.j2:2: 'nothing' is undefined"):
        rendered(workspace, "{% include 'part.j2' %}")


@pytest.mark.parametrize("name", ["names.j2", "names.txt", "csv.txt.j2", "..txt.j2", "absent.txt.j2"])
def test_a_template_needs_a_name_of_its_own(workspace, evgen, tmp_path, name):
    if "absent" not in name:
        (tmp_path / name).write_text(NAMES)
    assert name in evgen("emit", "--template", name, status=2).stderr


@pytest.mark.parametrize(
    "text",
    ["{{ 'a' * 10**10 }}", "{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}"],
)
def test_a_template_that_runs_away_is_stopped(workspace, monkeypatch, text):
    monkeypatch.setattr(user_template, "MAX_SECONDS", 1)
    with pytest.raises(InputError, match="more than the limit"):
        rendered(workspace, text)


def test_a_template_may_skip_a_pmu(workspace, tmp_path):
    (tmp_path / "one.txt.j2").write_text("{{ skip('too small') if pmu.events | length < 2 else 'fine' }}")
    result = workspace.emit(template=tmp_path / "one.txt.j2")
    assert [each.not_applicable for each in result.emitted] == ["too small", None]


def test_a_template_as_an_editor_saves_it_and_from_a_thread(workspace):
    with ThreadPoolExecutor(1) as pool:
        saved = pool.submit(rendered, workspace, "\ufeff" + NAMES.replace("\n", "\r\n")).result()
    assert saved == rendered(workspace, NAMES)


def test_filters_keep_text_text(workspace):
    start = "{% set e = pmu.emitted()[0] %}\n"
    whole = json.loads(rendered(workspace, start + "{{ e | json }}"))
    assert (whole["summary"], whole["encoding"]) == (HOSTILE, {"event": 0x11})
    for name in ("a.xml.j2", "a.txt.j2"):
        root = etree.fromstring(rendered(workspace, start + "<e a='{{ e.summary | xml }}'/>", name))
        assert root.get("a") == HOSTILE
    assert etree.fromstring(rendered(workspace, start + "<e>{{ e.summary }}</e>", "b.xml.j2")).text == HOSTILE
    assert rendered(workspace, "{{ '0 ODD' | identifier }}") == "_0_ODD"


def test_c_filters_in_the_compiler(workspace, consumers, tmp_path):
    text = "{% set s = pmu.emitted()[0].summary %}\n#include <stdio.h>\n/* {{ s | c_comment }} */\n"
    rendered(workspace, text + "int main(void) { return puts({{ s | c_string }}) < 0; }\n", "main.c.j2")
    run(
        "cc",
        "-Wall",
        "-Werror",
        "-trigraphs",
        tmp_path / "generated/main/cortex-a72.c",
        "-o",
        tmp_path / "main",
    )
    assert run(tmp_path / "main") == rendered(workspace, "{{ pmu.emitted()[0].summary | one_line }}\n")


def test_the_rust_example_in_rustc(workspace, consumers, tmp_path):
    workspace.ingest(EXAMPLES / "intel")
    workspace.emit(template=EXAMPLES / "templates/events.rs.j2", pmu=["a72", "kestrellake"])
    (tmp_path / "main.rs").write_text(
        '#[path = "generated/events/cortex-a72.rs"] pub mod arm;\n'
        '#[path = "generated/events/kestrellake.rs"] pub mod intel;\n'
        'fn main() { print!("{}", arm::EVENTS[0].summary);\n'
        '  for e in intel::EVENTS { print!("|{} {:x} {:x}", e.name, e.config, e.config1); } }\n'
    )
    run("rustc", "-D", "warnings", "main.rs", cwd=tmp_path)
    summary, *rows = run(tmp_path / "main").split("|")
    assert summary == HOSTILE
    assert {"TALON.STALL_CYCLES 1000171 0", "OCR.DEMAND_DATA_RD.ANY_RESPONSE 12a 10001"} <= set(rows)


def through_likwid(consumers, workspace, pmu_id):
    """name -> (counters, event, umask, options), as LIKWID's own script understands the file."""
    result = workspace.emit(template=EXAMPLES / "templates/likwid.txt.j2", pmu=pmu_id).emitted[0]
    listed, header = (workspace.root / f"perfmon_core_events.{each}" for each in ("txt", "h"))
    listed.write_bytes(result.changes[0].path.read_bytes())
    run("perl", consumers / "likwid/perl/gen_events.pl", listed, header)
    includes = consumers / "likwid/src/includes"
    (workspace.root / "use.c").write_text(
        f'#include <stdint.h>\n#include <perfmon_types.h>\n#include "{header}"\n'
    )
    run("cc", "-fsyntax-only", f"-I{includes}", workspace.root / "use.c")
    rows = re.findall(r'\{"(\w+)", "([\w|]+)", (\w+),(\w+),0,0,\d,[\w|]+,(.*)\}', header.read_text())
    options = ({k: int(v, 16) for k, v in re.findall(r"EVENT_OPTION_(\w+),(\w+)", row[4])} for row in rows)
    found = {
        row[0]: (row[1], int(row[2], 16), int(row[3], 16), own)
        for row, own in zip(rows, options, strict=True)
    }
    return found, [each.event for each in result.omitted]


def test_the_likwid_example_in_gen_events(consumers, tmp_path):
    events = [
        event("A.STALL", "event=0xab,umask=0xc,cmask=10,inv=1", summary="\nUMASK_EVIL 0x01"),
        event("A.STALL_ANY", "event=0xab,umask=0xd", counters=Counters([0, 1])),
        event("CLK.REF", "event=0,umask=3", counters=Counters(fixed=[2])),
        event("OCR.X", "event=0xb7,umask=1,offcore_rsp=1"),
    ]
    assert through_likwid(consumers, stored(tmp_path, snapshot(events, INTEL, "intel")), "testlake") == (
        {
            "A_STALL": ("PMC", 0xAB, 0xC, {"THRESHOLD": 10, "INVERT": 1}),
            "A_STALL_ANY": ("PMC0|PMC1", 0xAB, 0xD, {}),
            "CLK_REF": ("FIXC2", 0, 0, {}),
        },
        ["OCR.X"],
    )


@pytest.mark.parametrize("source", ["intel/SKL/events/skylake_core.json", "arm-data/pmu/neoverse-n1.json"])
def test_the_likwid_example_on_a_vendors_list(consumers, corpus, tmp_path, source):
    workspace = Workspace(tmp_path)
    pmu = workspace.pmu(workspace.ingest(corpus / source).stored[0].cpu.id)
    found, omitted = through_likwid(consumers, workspace, pmu.id)
    assert len(found) + len(omitted) == len(pmu.emitted()) and len(found) > 100
    shifts = {"THRESHOLD": 24, "INVERT": 23, "EDGE": 18, "ANYTHREAD": 21}
    for each in pmu.emitted():
        if each.name not in omitted and not (each.counters and each.counters.dedicated):
            _, code, umask, options = found[each.name.replace(".", "_")]
            config = code | umask << 8 | sum(value << shifts[name] for name, value in options.items())
            assert config == pmu.config(each).config, each.name


def test_an_option_of_another_target_is_refused(workspace, tmp_path):
    (tmp_path / "evgen.toml").write_text('[[target]]\ntemplate = "a.c.j2"\nguard = "CONFIG_X"\n')
    with pytest.raises(EvgenError, match=r"evgen\.toml:1: `guard` is an option of kernel-c"):
        workspace.sync()
