"""Made-up sources that have what a report must get right."""

from msgspec.structs import replace

from evgen import Origin
from evgen.model import Metric
from tests.builders import event, snapshot
from tests.manuals.samples import chapter

HOSTILE = (
    "</script></style><!--\"'><img src=x onerror=window.hacked=1><script>window.hacked=1</script>{{7*7}}&lt;"
)
MANY = 1000

_EVENTS = [
    ("L1D_CACHE", 0x04, "Look-up at level 1."),
    ("LD_RETIRED", 0x06, "Load, finished."),
    ("CPU_CYCLES", 0x11, "Tick."),
    ("L2D_CACHE_REFILL", 0x17, "Miss at level 2, served over the bus."),
    ("BUS_ACCESS", 0x19, "Transfer."),
    ("INST_SPEC", 0x1B, "Anything begun."),
    ("L2D_CACHE_WR", 0x51, "Store at level 2."),
    ("BUS_ACCESS_RD", 0x60, "Transfer, to read."),
    ("ST_SPEC", 0x71, "Store begun."),
    ("WAIT_GT_128", 0xC0, "Long wait of a robust thread."),
]
_METRICS = [
    ("slow", None, "L1D_CACHE / CPU_CYCLES"),
    ("slow_memory", "slow", "min(L2D_CACHE_REFILL, BUS_ACCESS) / CPU_CYCLES"),
    ("slow_bus", "slow_memory", "BUS_ACCESS_RD / CPU_CYCLES"),
    ("slow_core", "slow", "slow - slow_memory"),
    ("useful", None, "1 - slow"),
    ("loads", None, "LD_RETIRED / MISSING"),
]


def a72():
    """A vendor's file with a tree of metrics, and a copy that has two numbers wrong."""

    def events(document, wrong):
        return [
            event(name, wrong.get(name, code), summary=text, origins=(Origin(document, line=line),))
            for line, (name, code, text) in enumerate(_EVENTS, 15)
        ]

    origin = (Origin("vendor.json", line=1),)
    metrics = [
        Metric(name, formula, origin, parent=parent, groups=("TopdownL1",) * (name == "useful"))
        for name, parent, formula in _METRICS
    ]
    listed = [replace(each, details={"Event bus": "[17]"}) for each in events("bus/vendor.json", {})]
    copy = events("arm/events", {"L2D_CACHE_WR": 0x52, "LD_RETIRED": 0x07})
    return replace(snapshot(listed, kind="arm-data"), metrics=tuple(metrics)), snapshot(copy, kind="oprofile")


def refused_manual(path):
    """Nothing says what its first table lists, and its second lists errata."""
    rows = [["10", "PECK", "A peck."], ["11", "FLAP", "A flap."], ["12", "DIVE", "A dive."]]
    errata = [["0x00", "PERCH", "Counts too many."], ["0x04", "ROOST", "Counts too few."]]
    manual = chapter().table("Table 7-1 Things", ["Foo", "Bar", "Baz"], rows, [100, 140, 240])
    manual.table(
        "Table 7-2 PMU event errata", ["Event number", "Name", "Description"], errata, [100, 140, 240]
    )
    return manual.save(path)
