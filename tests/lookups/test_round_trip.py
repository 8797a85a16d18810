"""Events of every vendor, spelled in every way, are found again; and the real tools read them alike."""

import os
import random
import re
import shlex
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evgen import Workspace
from evgen.formats.libpfm import shipped
from evgen.model.encoding import pack
from evgen.query import explain
from evgen.query.decoding import ways
from evgen.query.generic import generic_name
from evgen.query.matching import matches
from evgen.query.selectors import parse
from evgen.system.data import PACKAGE
from evgen.vendors import VENDORS, vendor_of
from evgen.vendors.generic_events import CACHE, HARDWARE
from tests.libpfm import list_shipped
from tests.libpfm.library import Library, copy_tree
from tests.perf.real_perf import fake_sysfs, stock_tables

FOLDERS = (
    "x86/skylake", "x86/icelakex", "x86/alderlake", "x86/amdzen3", "arm64/arm/neoverse-n1", "arm64/arm/cmn",
    "powerpc/power10", "riscv/sifive/u74", "s390/cf_z16",
)  # fmt: skip
LIBPFM_MODIFIERS = {"cmask": "c", "inv": "i"}


@pytest.fixture(scope="module")
def published(consumers, tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("published"))
    workspace.ingest([stock_tables(consumers) / each for each in FOLDERS])
    return {each.id: each for each in workspace.pmus()}


def found(pmu, text):
    return matches(pmu, text, parse(text))


def spellings(pmu, event, added):
    """Each way to write the event with the `added` terms."""
    unit, (explanation,) = pmu.units[event.unit], explain(pmu, [event])
    more = "".join(f",{term}={value}" for term, value in added.items())
    config, *others = pack(event.encoding.replace(**added), unit.format)
    yield f"{unit.kernel_name}/{event.encoding}{more}/u"
    yield f"{unit.kernel_name}/config={config:#x},config1={others[0]}/"
    yield f"{event.encoding}{more}"
    if unit.kind == "core" and not any(others):
        control = sum(1 << bit for bit in vendor_of(pmu.cpu).control_bits)
        yield from (f"r{config:04x}:kp", f"{{r{config:x}}}:u", hex(config | control))
    if re.fullmatch(r"[\w.]+", event.name):
        yield f"{unit.kernel_name}/{event.name.lower()}{more}/"
        yield f"{event.name} with {more[1:]}" if added else f"{event.name.lower()}:uk"
    if name := explanation.spellings.get("libpfm4"):
        yield name + "".join(f":{LIBPFM_MODIFIERS[term]}={value}" for term, value in added.items()) + ":u"
    if not added:
        yield from filter(None, (explanation.raw, *explanation.spellings.values()))
        yield from (each.partition(" ")[0] for each in explanation.generic)


def check_found_again(pmus, data):
    assert {vendor_of(each.cpu).name for each in pmus} == {each.name for each in VENDORS[:-1]}
    for pmu in pmus:
        event = data.draw(st.sampled_from([each for each in pmu.emitted() if pmu.config(each)]))
        fields = pmu.units[event.unit].format
        free = {t: st.integers(1, 15 if t == "cmask" else 1) for t in LIBPFM_MODIFIERS if t in fields}
        added = data.draw(st.fixed_dictionaries({}, optional=free))
        added = {} if event.encoding.keys() & free else added
        wanted = {pack(each.replace(**added), fields) for each in ways(event)}
        for text in spellings(pmu, event, added):
            hits = [each for each in found(pmu, text) if each.event and each.unit == event.unit]
            # With its modifiers, it may be another of the vendor's events.
            assert any(each.event == event or added for each in hits), text
            assert wanted & {pack(each.fields or each.event.encoding, fields) for each in hits}, text


@settings(max_examples=15)
@given(st.data())
def test_a_made_up_event_is_found_again(cores, data):
    check_found_again(list(cores.pmus()), data)


@settings(max_examples=15)
@given(st.data())
def test_a_published_event_is_found_again(published, data):
    check_found_again(list(published.values()), data)


@pytest.fixture(scope="module")
def libraries(consumers, tmp_path_factory):
    folder = tmp_path_factory.mktemp("libpfm4")
    architectures = ("x86_64", "arm", "arm64")
    return {each: Library(copy_tree(consumers / "libpfm4", folder / each), each) for each in architectures}


def test_the_list_of_shipped_names_is_the_librarys(libraries):
    assert list_shipped.text(libraries.values()) == (PACKAGE / "formats/libpfm/shipped.txt").read_text()


@pytest.mark.parametrize(
    ("pmu_id", "architecture"),
    [("skylake", "x86_64"), ("icelakex", "x86_64"), ("amdzen3", "x86_64"), ("neoverse-n1", "arm64")],
)
def test_libpfm4_agrees(published, libraries, pmu_id, architecture):
    pmu, library = published[pmu_id], libraries[architecture]
    unit = pmu.units["cpu"]
    name = shipped.table_of(pmu.cpu, unit).pmu

    def encoded(texts):
        found = library.encode(name, texts)
        return {text: (each[0] & ~list_shipped.AMD_CONTROL, each[1]) for text, each in found.items() if each}

    everything = explain(pmu, [each for each in pmu.emitted() if each.unit == "cpu"])
    printed = {
        each.spellings["libpfm4"].partition("::")[2]: each.event
        for each in everything
        if "libpfm4" in each.spellings and "libpfm4" not in each.caveats
    }
    real = encoded(printed)
    assert len(printed) > 100
    for text, event in printed.items():
        assert real[text] in [pack(each, unit.format)[:2] for each in ways(event)], text

    chance = random.Random(17)
    endings = ["", ":u", ":c=3", ":c=2:i", ":e:c=1"]
    real = encoded(each + chance.choice(endings) for each in library.names(name))
    for text in chance.sample(sorted(real), 40):
        meanings = [each.fields or each.event.encoding for each in found(pmu, f"{name}::{text}")]
        assert real[text] in [pack(each, unit.format)[:2] for each in meanings], text


def perf_attributes(selectors, sysfs, cpu_id):
    """(type, config, config1) of each event in Debian's perf."""
    machine = os.environ | {"SYSFS_PATH": str(sysfs), "PERF_CPUID": cpu_id, "PERF_CONFIG": os.devnull}
    command = ["perf", "stat", "-vv", "-e"]
    for selector in selectors:
        log = subprocess.run([*command, selector, "true"], env=machine, capture_output=True, text=True).stderr
        block = re.search(r"perf_event_attr:\n(.*?)\n-{10}", log, re.DOTALL)
        assert block, log
        words = (re.search(rf"\b{word}\b[ }}]+(\w+)", block[1]) for word in ("type", "config", "config1"))
        yield tuple(int(each[1], 0) if each else 0 for each in words)


@pytest.mark.parametrize("pmu_id", ["icelakex", "amdzen3", "neoverse-n1"])
def test_perf_agrees(published, tmp_path, pmu_id):
    pmu, chance = published[pmu_id], random.Random(17)
    sysfs = fake_sysfs(tmp_path, {e.kernel_name: e.format for e in pmu.units.values() if e.format})
    cores = [each for each in pmu.emitted() if each.unit == "cpu"]
    for event in chance.sample(cores, 6) + chance.sample([e for e in pmu.emitted() if pmu.config(e)], 4):
        unit = pmu.units[event.unit]
        printed = shlex.split(explain(pmu, [event])[0].raw)[-1]
        modified = f"{unit.kernel_name}/{event.encoding}{',cmask=2,inv' * ('cmask' in unit.format)}/"
        (_, *own), (_, *changed) = perf_attributes([printed, modified], sysfs, "none")
        assert tuple(own) in [pack(each, unit.format)[:2] for each in ways(event)], printed
        assert {pack(each.fields, unit.format)[:2] for each in found(pmu, modified)} == {tuple(changed)}


def test_perf_agrees_on_the_generic_names(consumers, tmp_path):
    names = ["cycles", "branches", "idle-cycles-backend", "ref-cycles", "branch-misses", "l1d", "L2-miss"]
    names += ["Data-TLB-write-misses", "bpu-read", "L1-instruction-speculative-load", "node-access-stores"]
    for name, (kind, config, _) in zip(
        names, perf_attributes(names, fake_sysfs(tmp_path, {}), "none"), strict=True
    ):
        index = (config & 0xFF) * 6 + (config >> 8 & 0xFF) * 2 + (config >> 16)
        assert generic_name([name]) == ([*CACHE][index] if kind else [*HARDWARE][config])
