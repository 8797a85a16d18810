"""PMUs that several test files use."""

from hypothesis import strategies as st

from evgen.model import Cpu, Unit
from evgen.model.counters import Counters
from tests.builders import INTEL, event, pmu

SPE = Cpu("test-spe", "Test SPE", "arm")

_PIECES = [
    *(
        '"',
        "'",
        "\\",
        "*/",
        "/*",
        "//",
        "??/",
        "??=",
        "\n",
        "\r",
        "\0",
        "<b>",
        "&",
        "%n",
        "{{ x }}",
        "#",
        ",",
    ),
    *("(", ")", "é", "名", "\u202e", "/", "..", ".", "-", " ", "_", "0", "1e", "a", "A", ".scale", ".unit"),
    *(
        "linux",
        "current",
        "unix",
        "inline",
        "__LINE__",
        "if",
        "else",
        "return",
        "int",
        "struct",
        "event",
        "name",
    ),
]
hostile_text = st.lists(st.sampled_from(_PIECES), min_size=1, max_size=4).map("".join)


def intel_event(name, encoding, counters="0-7", **fields):
    for key in ("counters_smt_off", "precise_counters"):
        if key in fields:
            fields[key] = Counters.parse(fields[key])
    return event(name, encoding, counters=Counters.parse(counters), **fields)


def intel(events, cpu=INTEL, counters=8):
    return pmu(events, cpu=cpu, kind="intel", units=[Unit(counters=counters)])


def spe(bits, version):
    events = [event(name, f"event_filter={1 << bit}", unit="spe") for name, bit in bits.items()]
    return pmu(events, cpu=SPE, kind="gator", units=[Unit("spe", "spe", version=version)])
