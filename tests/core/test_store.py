import json
import pickle

import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evgen import Counters, InputError
from evgen.catalog import store
from tests.builders import ROOT, event, snapshot, stored

SCHEMA = ROOT / "docs/snapshot.schema.json"


@pytest.fixture
def path(tmp_path):
    stored(tmp_path, snapshot([event("CPU_CYCLES", 0x11)]))
    return next(tmp_path.glob("sources/*/*.json"))


@given(st.text(), st.integers(0, 2**64 - 1))
def test_a_snapshot_comes_back_whole_and_fits_the_schema(tmp_path_factory, text, code):
    original = snapshot(
        [event("E", code, description=text, counters=Counters([0, 1], [2]), details={"k": text})]
    )
    workspace = stored(tmp_path_factory.mktemp("store"), original)
    assert workspace.pmu("cortex-a72").sources == (original,)
    assert store.dump(pickle.loads(pickle.dumps(original))) == store.dump(original)  # as from a child process
    jsonschema.validate(json.loads(store.dump(original)), store.schema())


def test_the_published_schema_is_current_and_can_fail(path):
    assert json.loads(SCHEMA.read_text()) == json.loads(json.dumps(store.schema())), "run `make schema`"
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(json.loads(path.read_text().replace("event=0x11", "17")), store.schema())


@pytest.mark.parametrize("shape", ['"version": 3,', '"version": 3, "novelty": [],'])
def test_a_newer_version_is_refused(path, shape):
    path.write_text(path.read_text().replace('"version": 2,', shape))
    with pytest.raises(InputError, match="snapshot version 3, but this evgen reads 2; upgrade evgen"):
        store.load(path)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('  "cpu": {', '<<<<<<< HEAD\n  "cpu": {', r"\.json:3: has git.s conflict markers; keep either side"),
        ("event=0x11", "0x11", r"not an encoding.*events\[0\]"),
        ('"id": "cortex-a72"', '"id": "cortex-a53"', "belongs in the folder of that name"),
        ("0x410fd080", "d08", "'d08' is no CPU id"),
        ('"mnemonic"', '"unit": "gpu", "mnemonic"', "unit 'gpu'"),
    ],
)
def test_damage_is_named(path, old, new, message):
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(InputError, match=message):
        store.load(path)


def test_a_windows_checkout_reads_the_same(path):
    original = store.load(path)
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert store.load(path) == original


@given(st.text(), st.text())
def test_no_document_can_choose_its_folder(tmp_path, name, revision):
    path = store.path_of(tmp_path, snapshot([], id=name, revision=revision))
    assert path.parent == tmp_path / "cortex-a72" and len(path.name) < 255 and path.name.isascii()
