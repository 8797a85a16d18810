"""The x86 layouts, against the source of the kernel's drivers."""

import re

import pytest

from evgen.model import Unit
from evgen.vendors.intel import Intel
from evgen.vendors.intel.models import known

# The prefix of each model's lists of boxes in the driver, as uncore.c assigns them.
DRIVERS = {
    "snb": "sandybridge ivybridge haswell broadwell",
    "skl": "skylake",
    "icl": "icelake",
    "tgl": "tigerlake",
    "adl": "alderlake alderlaken",
    "mtl adl_mmio": "meteorlake arrowlake",
    "lnl": "lunarlake",
    "snbep": "jaketown",
    "ivbep": "ivytown",
    "hswep": "haswellx",
    "bdx": "broadwellx broadwellde",
    "knl": "knightslanding",
    "skx": "skylakex cascadelakex",
    "snr": "snowridgex",
    "icx": "icelakex",
    "spr": "sapphirerapids emeraldrapids",
    "gnr": "graniterapids sierraforest grandridge clearwaterforest",
}


@pytest.fixture(scope="module")
def source(consumers):
    folder = consumers / "linux/arch/x86/events/intel"
    return {name: (folder / f"uncore_{name}.c").read_text() for name in ("snb", "snbep")}


def body(text, name):
    return re.search(rf"\b{name}(?:\[\w*\])? = \{{(.*?)\n\}};", text, re.DOTALL)[1]


def boxes(text, prefix):
    """The format of each box in the lists that start with `prefix`."""
    found = {}
    for name in re.findall(rf"intel_uncore_type \*({prefix}_(?:msr_|pci_|mmio_)?uncores)\[", text):
        for box in re.findall(r"&(\w+)", body(text, name)):
            members = body(text, box)
            while (macro := re.search(r"(\w+_COMMON_\w+)\(\)", members)) and "format_group" not in members:
                members = members.replace(
                    macro[0], re.search(rf"#define {macro[1]}\(\)((.*\\\n)+.*)", text)[1]
                )
            found[re.search(r'\.name\s*= "(\w*)"', members)[1]] = format_of(text, members)
    return found


def format_of(text, members):
    # A discovered box without a group of its own has the generic one, which is the same as this.
    group = re.search(r"\.format_group\s*= &(\w+)|$", members)[1] or "snbep_uncore_format_group"
    attributes = re.findall(
        r"format_attr_(\w+)\.attr", body(text, re.search(r"attrs\s*= (\w+)", body(text, group))[1])
    )
    pairs = (re.search(rf'FORMAT_ATTR\({each}, (\w+), "(.*)"', text).groups() for each in attributes)
    return {term: bits for term, bits in pairs if not term.startswith(("match", "mask"))}


@pytest.mark.parametrize("prefixes", DRIVERS)
def test_uncore_formats_are_the_drivers(source, prefixes):
    theirs = {}
    for prefix in prefixes.split():
        theirs |= boxes(source["snb"], prefix) | boxes(source["snbep"], prefix)
    for model in DRIVERS[prefixes].split():
        units = [Intel().with_driver(known()[model].cpu, Unit(name, "uncore")) for name in theirs]
        ours = {unit.name: unit.format for unit in units if unit.format}
        assert len(ours) >= 2
        assert ours == {name: theirs[name] for name in ours}


@pytest.mark.parametrize(
    ("model", "unit", "extras", "umask"),
    [
        ("bonnell", "cpu", "any", "8-15"),
        ("skylake", "cpu", "any offcore_rsp ldlat frontend", "8-15"),
        ("icelakex", "cpu", "offcore_rsp ldlat frontend", "8-15"),
        ("alderlake", "cpu_atom", "offcore_rsp ldlat", "8-15"),
        ("lunarlake", "cpu_core", "eq offcore_rsp ldlat frontend", "8-15,40-47"),
        ("arrowlake", "cpu_lowpower", "offcore_rsp ldlat snoop_rsp", "8-15"),
    ],
)
def test_core_formats_have_only_the_models_fields(model, unit, extras, umask):
    driven = Intel().with_driver(known()[model].cpu, Unit(unit))
    assert set(driven.format) == {"event", "umask", "edge", "pc", "inv", "cmask", *extras.split()}
    assert (driven.kernel_name, driven.format["umask"]) == (unit, f"config:{umask}")
