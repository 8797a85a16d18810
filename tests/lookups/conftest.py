import pytest

from evgen import Cpu, Unit
from evgen.model.counters import Counters
from evgen.vendors import known_cpu
from tests.builders import event, snapshot, stored

OFFCORE = "event=0xb7,umask=0x1,offcore_rsp=0x3fbfc00001"
ICELAKE = [
    event("INST_RETIRED.ANY", "event=0,umask=1", counters=Counters(fixed=[0])),
    event("CPU_CLK_UNHALTED.THREAD_P", 0x3C),
    event("BR_INST_RETIRED.ALL_BRANCHES", 0xC4),
    event("UOPS_RETIRED.SLOTS", "event=0xc2,umask=2"),
    event("UOPS_RETIRED.STALL_CYCLES", "event=0xc2,umask=2,cmask=1,inv=1"),
    event("L2_LINES_OUT.SILENT", "event=0xf2,umask=1"),
    event("L2_LINES_OUT.NON_SILENT", "event=0xf2,umask=2"),
    event("L2_LINES_IN.I", "event=0xf1,umask=1"),
    event("MEM_TRANS_RETIRED.LOAD_LATENCY_GT_4", "event=0xcd,umask=1,ldlat=4"),
    event("OCR.DEMAND_DATA_RD.L3_MISS", OFFCORE),
    event("UNC_CHA_TOR_INSERTS.IA", "event=0x35,umask=0xc001ff01", unit="cha"),
]
ARM = [
    event("CPU_CYCLES", 0x11),
    event("L1D_CACHE", 0x04),
    event("L2D_TLB", 0x2F, summary="An access, which may cause a refill."),
    event("L2D_CACHE_REFILL", 0x17, summary="A line is fetched."),
    event("BUS_ACCESS", 0x19, summary="A beat of a refill of the level 2 cache."),
]


def made_up(pmu_id, events, units=None):
    return snapshot(events, known_cpu(pmu_id), "spreadsheet", units)


@pytest.fixture(scope="session")
def cores(tmp_path_factory):
    """A few made-up lists under the ids of real cores, of every vendor. Tests only read it."""
    hybrid = [Unit("cpu_core"), Unit("cpu_atom")]
    kite = Cpu("kite", "Red Kite", "armv8-a", None, ("0x7f0f0010",))
    return stored(
        tmp_path_factory.mktemp("cores"),
        made_up("icelakex", ICELAKE, [Unit(), Unit("cha", "uncore")]),
        made_up("skylake", [*ICELAKE[:4], event("OWN.THING", "event=0xee,umask=0x77")]),
        made_up("skylakex", ICELAKE[:1]),
        made_up("cascadelakex", ICELAKE[:1]),
        made_up("alderlake", [event("LD.X", 3 + n, unit=u.name) for n, u in enumerate(hybrid)], hybrid),
        made_up("cortex-a55", ARM),
        made_up("cortex-a76", [*ARM, event("LDST_SPEC", 0x72)]),
        made_up("neoverse-n1", [*ARM, event("SAMPLE_POP", 0x4000)]),
        snapshot([event("L2D_CACHE_REFILL", 0x17), event("0 ODD/NAME,1", 0xC0)], kite),
        made_up("amdzen1", [event("ex_ret_instr", 0xC0)]),
        made_up("amdzen3", [event("ex_ret_instr", 0xC0), event("ic_tag.hit", "event=0x18e,umask=7")]),
        made_up("power9", [event("PM_INST_CMPL", 0x500FA)]),
        made_up("bullet", [event("EXCEPTION_TAKEN", 0x100)]),
        made_up("cf_z15", [event("INSTRUCTIONS", 1, unit="cpum_cf")], [Unit("cpum_cf")]),
    )
