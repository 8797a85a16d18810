"""Made-up events, and small headers in the ways that libpfm4's own are written."""

from evgen.model.counters import Counters
from tests.builders import event

# Each of the cases that an Intel table has a special form for, under its spelling in libpfm4.
INTEL_EVENTS = {
    "CLOCKS": event("CLOCKS", "event=0x3c"),
    "CYCLES": event("CYCLES", "event=0x3c"),
    "TICKS:REF": event("TICKS.REF", "event=0x0,umask=0x3", counters=Counters(fixed=[2])),
    "TICKS:ANY": event("TICKS.ANY", "event=0x3c,umask=0x1,any=0x1"),
    "TOCKS:ONE": event("TOCKS.ONE", "event=0x3c,umask=0x2"),
    "UOPS": event("UOPS", "event=0xc2,umask=0x1", precise="able"),
    "UOPS:MANY": event("UOPS.MANY", "event=0xc3,umask=0x1,cmask=0xc8,inv=0x1,edge=0x1"),
    "UOPS:A_B": event("UOPS.A.B", "event=0xc2,umask=0x102,eq=0x1", counters=Counters([0, 1])),
    "UOPS:_U": event("UOPS.U", "event=0xc2,umask=0x8"),
    "UOPS:_0X1": event("UOPS.0X1", "event=0xc2,umask=0x10"),
    "UOPS:I": event("UOPS.I", "event=0xc2,umask=0x20"),
    "UOPS_04C2:MS": event("UOPS.MS", "event=0xc2,umask=0x4,frontend=0x8"),
    "OCR": event("OCR", "event=0xb7,umask=0x1"),
    "OCR:FAR": event("OCR.FAR", "event=0xb7,umask=0x1,offcore_rsp=0xff003fc0008001"),
    "OCR_02B7:SECOND": event("OCR.SECOND", "event=0xb7,umask=0x2,offcore_rsp=0x1"),
    "LOADS:GT_4": event("LOADS.GT_4", "event=0xcd,umask=0x1,ldlat=0x4", precise="able"),
    "LOADS:GT_4096": event("LOADS.GT_4096", "event=0xcd,umask=0x1,ldlat=0x1000", precise="able"),
    "LOADS:LOAD_LATENCY": event("LOADS.LOAD_LATENCY", "event=0xcd,umask=0x2"),
    "SLOW:DEFAULT": event("SLOW", "event=0xd0,umask=0x5,ldlat=0x10"),
    "PE": event("PE", "event=0x11,umask=0x100"),
}

ARM = """\
/* A comment with a "quote and a { brace. */
#define BASE 0x4000
static const arm_entry_t arm_cortex_a57_pe[]={
    {.name = "L1D_CACHE",
     .modmsk = ARMV8_ATTRS,
     .code = 0x04, /* the usual */
     .desc = "Looks at the \\"first\\" "
         "cache\\x21"
    },
    {.name = "OLD_NAME", .equiv = "l1d_cache", .code = 0x99, .desc = "An alias"},
#if 0
    {.name = "DISABLED", .code = 0x05, .desc = "Not compiled"},
#endif
    {.name = "SAMPLE_POP", .code = BASE | 010, .desc = "Octal"},
    {.name = "L1D_CACHE", .code = 0x07, .desc = "Again"},
};
"""

INTEL = """\
static const intel_x86_umask_t uops[]={
  { .uname = "ANY", .udesc = "All", .ucode = 0x100, .uflags = INTEL_X86_DFL | INTEL_X86_PEBS },
  { .uname = "STALLS", .udesc = "None", .uequiv = "ANY:c=1:i", .ucode = 0x7700 },
  { .uname = "MANY", .udesc = "Overflows", .ucode = 0x100 | (200 << INTEL_X86_CMASK_BIT) },
  { .uname = "WIDE", .udesc = "Does not", .ucode = 0x100 | (200ULL << INTEL_X86_CMASK_BIT) },
  { .uname = "MOVED", .udesc = "Elsewhere", .ucode = 0x2a4, .ucntmsk = 0x100000001ull,
    .uflags = INTEL_X86_CODE_OVERRIDE },
  { .uname = "SERVER", .udesc = "Not everywhere", .ucode = 0x800, .umodel = PFM_PMU_INTEL_SKX },
};
static const intel_x86_umask_t loads[]={
  { .uname = "SLOW", .udesc = "Any", .ucode = 0x100, .uflags = INTEL_X86_LDLAT | INTEL_X86_NCOMBO },
  { .uname = "OVER_32", .udesc = "Some", .uequiv = "SLOW:ldlat=32" },
};
static const intel_x86_umask_t offcore[]={
  { .uname = "READ", .udesc = "Request", .ucode = 1ULL << (0 + 8), .grpid = 0 },
  { .uname = "ALL", .udesc = "Requests", .ucode = 0x300, .uflags = INTEL_X86_DFL },
  { .uname = "ANY_RESPONSE", .udesc = "Response", .ucode = 1ULL << (16 + 8), .grpid = 1,
    .uflags = INTEL_X86_DFL | INTEL_X86_EXCL_GRP_GT },
  { .uname = "HIT", .udesc = "Supplier", .ucode = 1ULL << (18 + 8), .grpid = 1 },
  { .uname = "SNOOP", .udesc = "Snoop", .ucode = 1ULL << (31 + 8), .grpid = 2, .uflags = INTEL_X86_DFL },
};
static const intel_x86_umask_t frontend[]={
  { .uname = "BUBBLES", .udesc = "Any", .ucode = 0x400006 << 8, .uflags = INTEL_X86_FETHR },
  { .uname = "MISS", .udesc = "One", .ucode = 0x11 << 8 },
};
static const intel_x86_entry_t intel_skl_pe[]={
  { .name = "UOPS", .desc = "Uops", .code = 0x0e, .cntmsk = 0xf, .modmsk = INTEL_V4_ATTRS, .ngrp = 1,
    .flags = INTEL_X86_PEBS, .numasks = LIBPFM_ARRAY_SIZE(uops), .umasks = uops },
  { .name = "IDLE", .desc = "Alias", .equiv = "UOPS:STALLS", .code = 0x55, .cntmsk = 0xf },
  { .name = "REF", .desc = "Fixed", .code = 0x0300, .cntmsk = 0x400000000ull },
  { .name = "LOADS", .desc = "Loads", .code = 0xcd, .cntmsk = 0x8, .ngrp = 1,
    .modmsk = INTEL_V4_ATTRS | _INTEL_X86_ATTR_LDLAT, .numasks = 2, .umasks = loads },
  { .name = "OFFCORE", .desc = "Offcore", .code = 0x1b7, .cntmsk = 0xf, .ngrp = 3,
    .flags = INTEL_X86_NHM_OFFCORE, .numasks = sizeof(offcore) / sizeof(offcore[0]), .umasks = offcore },
  { .name = "FRONT", .desc = "Frontend", .code = 0x1c6, .cntmsk = 0xf, .ngrp = 1,
    .flags = INTEL_X86_FRONTEND, .numasks = LIBPFM_ARRAY_SIZE(frontend), .umasks = frontend },
};
"""
