"""Every difference from Linux 6.12's own x86 tables has a known cause.

- ExtSel lost: the kernel's entry lacks the key, so perf counts another event. Ours is right.
- Needs a match register: only we have the event. It depends on a register that perf has no term for.
"""

import json
from collections import Counter

import pytest

from evgen import Workspace
from evgen.ingest import ReadOptions
from evgen.ingest.perf_json import read
from tests.perf.real_perf import stock_tables

MODELS = {"skylake": "SKL", "broadwell": "BDW", "haswellx": "HSX", "skylakex": "SKX"}
EXPLAINED = {
    "skylake": {"same": 587},
    "broadwell": {"same": 767},
    "haswellx": {"same": 1558, "ExtSel lost": 120, "needs a match register": 7},
    "skylakex": {"same": 3783},
}


@pytest.fixture(scope="module")
def tables(corpus, tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("workspace"))
    workspace.ingest([corpus / "intel" / folder for folder in MODELS.values()])
    workspace.emit(["perf-json"])
    return workspace.root / "generated/perf-json"


def events(folder):
    (snapshot,) = read(folder, ReadOptions()).snapshots
    return {(each.unit, each.name): each for each in snapshot.events}


def classify(ours, theirs, record):
    if ours is None:
        return theirs.name
    if theirs is None:
        return "needs a match register" if record["Filter"].startswith(("HA_", "IRPFilter")) else ours.name
    if ours.origins[0].document != theirs.origins[0].document:
        return f"{ours.name} is in another topic"
    kinds = {
        ours.encoding.replace(event=ours.encoding.event & 0xFF): "ExtSel lost",
        ours.encoding: "same",
    }
    return kinds.get(theirs.encoding, ours.name)


@pytest.mark.parametrize("model", MODELS)
def test_differences_from_the_kernels_tables(tables, corpus, consumers, model):
    ours, theirs = (events(root / "x86" / model) for root in (tables, stock_tables(consumers)))
    files = (corpus / "intel" / MODELS[model]).glob("events/*core*.json")
    source = {each["EventName"]: each for path in files for each in json.loads(path.read_text())["Events"]}
    kinds = Counter(classify(ours.get(key), theirs.get(key), source.get(key[1])) for key in ours | theirs)
    assert kinds == EXPLAINED[model]
