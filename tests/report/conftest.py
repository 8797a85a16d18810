"""One browser and one made-up report for all tests."""

import re
import shutil

import pytest
from msgspec.structs import replace

from evgen import Cpu, Origin, Unit, Workspace
from evgen.model import Metric, Skipped
from tests.builders import EXAMPLES, INTEL, event, snapshot, stored
from tests.report.browser import Browser
from tests.report.samples import HOSTILE, MANY, a72, refused_manual


@pytest.fixture(scope="session")
def chromium(tmp_path_factory):
    if not (program := shutil.which("chromium")):
        pytest.skip("needs chromium on PATH")
    browser = Browser(program, tmp_path_factory.mktemp("profile"))
    yield browser
    browser.close()


@pytest.fixture
def browser(chromium):
    chromium.resize(1280, 800)
    chromium.scheme("light")
    yield chromium
    assert chromium.complaints == []


def _hostile(kind, code):
    origin = Origin(HOSTILE, pointer=HOSTILE + kind)
    texts = {"summary": HOSTILE, "notes": (HOSTILE,), "details": {HOSTILE: HOSTILE}, "errata": (HOSTILE,)}
    one = event(HOSTILE, code, unit=HOSTILE, origins=(origin,), aliases=(HOSTILE + "2",), **texts)
    cpu = Cpu("hostile", HOSTILE, HOSTILE, HOSTILE, (re.sub(r"[\s,]", "/", HOSTILE),), HOSTILE)
    facts = dict.fromkeys(("id", "title", "licence", "revision", "location", "sha256"), HOSTILE)
    made = snapshot([one], cpu, kind, [Unit(HOSTILE)], **facts)
    metric = Metric(HOSTILE, HOSTILE, (origin,), HOSTILE, HOSTILE, groups=(HOSTILE,), threshold=HOSTILE)
    return replace(made, skipped=(Skipped(HOSTILE, origin, HOSTILE),), metrics=(metric,))


@pytest.fixture(scope="session")
def report(tmp_path_factory):
    root = tmp_path_factory.mktemp("work #1 100%")
    Workspace(root).ingest([EXAMPLES / name for name in ("kestrel-1_trm.pdf", "oprofile", "arm-telemetry")])
    many = [
        event(f"MANY.N{n}", f"event={n % 250 + 1},umask={n // 250}", origins=(Origin("many", line=n + 1),))
        for n in range(MANY)
    ]
    hostile = _hostile("manual", 1), _hostile("gator", 2)
    unpictured = snapshot([event("INVENTED", 0xD0)], Workspace(root).pmu("kestrel-1").cpu, "gator")
    workspace = stored(root, unpictured, *hostile, *a72(), snapshot(many, INTEL, "intel"))
    return workspace.report(pdfs=refused_manual(root / "osprey.pdf")).index.parent
