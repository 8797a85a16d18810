"""What Intel's JSON says of an event, worked out without evgen."""

import json
from functools import cache

_FIXED_CODES = {0: 0x00C0, 1: 0x003C, 2: 0x0300, 3: 0x0400, 4: 0x0073, 5: 0x019C, 6: 0x02C2}
_FIXED_BY_NAME = {"INST_RETIRED.ANY": 0, "CPU_CLK_UNHALTED.REF": 2, "CPU_CLK_UNHALTED.REF_TSC": 2}
_SHIFTS = {"EdgeDetect": 18, "AnyThread": 21, "Invert": 23, "CounterMask": 24, "Equal": 36, "UMaskExt": 40}


@cache
def core_files(corpus):
    paths = corpus.glob("intel/*/events/*_core.json")
    return {path.name.lower(): json.loads(path.read_text())["Events"] for path in paths}


def record_of(corpus, event):
    origin = event.origins[0]
    return core_files(corpus)[origin.document.lower()][int(origin.pointer.rpartition("/")[2])]


def fixed_counter(record):
    """As the kernel numbers it. Some files count from 1, so the three oldest go by their names."""
    if not record["Counter"].startswith("Fixed"):
        return None
    name = record["EventName"]
    return _FIXED_BY_NAME.get(name, 1 if name.startswith("CPU_CLK") else int(record["Counter"][-1]))


def config(record):
    flags = sum(_number(record.get(field, "0")) << shift for field, shift in _SHIFTS.items())
    if (counter := fixed_counter(record)) is not None:
        return flags | (0x0100 if record["EventName"].endswith("PREC_DIST") else _FIXED_CODES[counter])
    return flags | _number(record["EventCode"].split(",")[0]) | _number(record["UMask"].split(",")[0]) << 8


def mask(counters):
    return sum(1 << int(number) for number in counters.split(","))


def is_precise(record):
    return record.get("PEBS", "0") != "0" or record.get("Precise", "0") != "0"


def _number(text):
    return int(text, 16 if "x" in text.lower() else 10)
