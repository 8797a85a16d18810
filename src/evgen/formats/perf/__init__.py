"""How jevents.py, the script that builds perf's event tables, understands an entry in any release."""

import re
from collections.abc import Mapping
from functools import cache, lru_cache

from evgen.formats import releases
from evgen.model import Unit
from evgen.model.encoding import Encoding
from evgen.system import data

# The keys that each hold one term. Other terms go in `EventCode`, `ExtSel`, `MSRValue` or `Filter`.
TERMS = {
    "AnyThread": "any",
    "CounterMask": "cmask",
    "EdgeDetect": "edge",
    "EnAllCores": "enallcores",
    "EnAllSlices": "enallslices",
    "FCMask": "fc_mask",
    "Invert": "inv",
    "NodeType": "type",
    "PortMask": "ch_mask",
    "RdWrMask": "rdwrmask",
    "SliceId": "sliceid",
    "ThreadMask": "threadmask",
    "UMask": "umask",
}
# The term that `MSRValue` fills, by `MSRIndex`. Any other index stops the script.
MSR_TERMS = {0x1A6: "offcore_rsp", 0x1A7: "offcore_rsp", 0x3F6: "ldlat", 0x3F7: "frontend"}
# Later releases take these too. They write `offcore_rsp` for them, which the driver calls otherwise.
LATER_MSR_TERMS = dict.fromkeys(range(0x3E0, 0x3E4), "offmodule_rsp")
# The keys that stand in for `EventCode`, the first of them winning, and their terms.
SELECTORS = {
    "ConfigCode": "config",
    "EventidCode": "eventid",
    "LegacyConfigCode": "legacy_hardware_config",
    "LegacyCacheCode": "legacy_cache_config",
}
PEBS = {"able": "1", "only": "2"}

DEFAULT_CORE = "default_core"
_CORE_PMUS = frozenset({"cpu_core", "cpu_atom", "cpu_lowpower", "cpum_cf"})
_RENAMED_UNITS = {
    "CBO": "uncore_cbox",
    "SBO": "uncore_sbox",
    "QPI LL": "uncore_qpi",
    "UPI LL": "uncore_upi",
    "iMPH-U": "uncore_arb",
    "CPU-M-CF": "cpum_cf",
    "CPU-M-SF": "cpum_sf",
    "PAI-CRYPTO": "pai_crypto",
    "PAI-EXT": "pai_ext",
    "L3PMC": "amd_l3",
    "DFPMC": "amd_df",
    "UMCPMC": "amd_umc",
}
_LITERAL_UNITS = frozenset(
    {"cpu_core", "cpu_atom", "ali_drw", "arm_cmn", "imx8_ddr", "imx9_ddr"}
    | {"hisi_sicl,cpa", "hisi_sccl,ddrc", "hisi_sccl,hha", "hisi_sccl,l3c"}
)

# Names whose encoding the script replaces: what it programs, then vendors' codes for the same count.
_INSTRUCTIONS = ("event=0xc0", "event=0,umask=1")
_CYCLES = ("event=0x3c", "event=0,umask=2")
_FORCED = {
    "inst_retired.any": _INSTRUCTIONS,
    "inst_retired.any_p": (*_INSTRUCTIONS, "event=0xc0,umask=1"),  # as Nehalem and Westmere list it
    "cpu_clk_unhalted.thread": _CYCLES,
    "cpu_clk_unhalted.core": _CYCLES,
    "cpu_clk_unhalted.thread_any": tuple(f"{each},any=1" for each in _CYCLES),
    "cpu_clk_unhalted.ref": ("event=0,umask=3", "event=0x3c,umask=1"),  # as the Atoms list it
}


def pmu_of(unit: str | None) -> str:
    """The name of the kernel PMUs that a `Unit` selects, without an instance number."""
    if not unit:
        return DEFAULT_CORE
    return unit if unit in _LITERAL_UNITS else _RENAMED_UNITS.get(unit) or f"uncore_{unit.lower()}"


@lru_cache(maxsize=256)
def unit_of(label: str | None) -> Unit:
    """The unit that a `Unit` key selects, under its kernel PMU's name."""
    pmu = pmu_of(label)
    name = re.sub(r"[^a-z0-9]+", "_", pmu.removeprefix("uncore_"))
    if pmu == DEFAULT_CORE or name in ("cpu", "core"):
        return Unit()
    return Unit(name, "core") if name in _CORE_PMUS else Unit(name, "uncore", label=label)


def label_of(unit: Unit) -> str | None:
    """The `Unit` that selects a unit's kernel PMU: the source's own, if jevents.py understands that."""
    if unit.kind == "core" and unit.name == "cpu":
        return None
    if unit.label and unit_of(unit.label).name == unit.name:
        return unit.label
    known = {unit_of(label).name: label for label in (*_RENAMED_UNITS, *_LITERAL_UNITS)}
    return known.get(unit.name)


def forced_encoding(name: str) -> Encoding | None:
    """What perf programs for this name whatever its entry says; None for all but six names."""
    codes = _FORCED.get(name.lower())
    return Encoding.parse(codes[0]) if codes else None


def pseudo_code(name: str) -> Encoding | None:
    """How the kernel's tables write such a name's fixed counter: event 0 with the counter's number plus 1."""
    codes = map(Encoding.parse, _FORCED.get(name.lower(), ()))
    return next((each for each in codes if each.event == 0), None)


def keeps_meaning(name: str, encoding: Encoding) -> bool:
    """Whether an entry with this name and encoding makes perf count what the encoding counts."""
    codes = _FORCED.get(name.lower())
    return codes is None or encoding in map(Encoding.parse, codes)


def substitute(name: str, encoding: Encoding) -> Encoding | None:
    """What perf programs for this name in place of the encoding, if that counts the same."""
    return forced_encoding(name) if keeps_meaning(name, encoding) else None


@cache
def standard_events(architecture: str, linux: str | None = None) -> Mapping[str, int]:
    """The code of each upper-case name that `ArchStdEvent` can refer to in that release, or in every one."""
    name = f"formats/perf/{architecture}-standard.txt"
    rows = data.rows(name) if (data.PACKAGE / name).exists() else []
    wanted = {each["version"] for each in releases.chosen("linux", linux)}
    return {event.upper(): int(code, 16) for code, event, *versions in rows if wanted.issubset(versions)}
