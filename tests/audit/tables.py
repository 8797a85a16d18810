"""Small made-up tables in each format."""

import json

from evgen.model import Cpu, Unit
from evgen.model.counters import Counters
from tests.builders import event, snapshot

N1 = [
    event("SW_INCR", 0x00),
    event("L1I_CACHE", 0x14, summary="Fetches that look in the first cache"),
    event("CHAIN", 0x1E),
    event("L2D_TLB_REFILL", 0x2D, summary="Refills of the second translation buffer"),
    event("L2D_TLB", 0x2F, summary="Lookups in the second translation buffer"),
    event("L1D_CACHE_RD", 0x40, summary="Loads that look in the first cache"),
    event("TALON_STALL", 0xC0, summary="Cycles in which the talon unit holds up issue"),
]
ALL_OF_N1 = {each.name: each.code for each in N1 if each.name not in ("SW_INCR", "CHAIN")}


def intel(pmu_id, events, **document):
    cpu = Cpu(pmu_id, pmu_id, "x86", "Intel")
    units = [Unit(name, "core" if name == "cpu" else "uncore", 4) for name in {each.unit for each in events}]
    return snapshot(events, cpu, "intel", units, **document)


def fixed(name, encoding, counter):
    return event(name, encoding, counters=Counters(fixed=[counter]))


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


def arm_header(folder, entries, array="arm_n1_pe"):
    """One entry a line, from line 2. `entries` maps names to codes, or to the text of their fields."""
    pairs = entries.items() if isinstance(entries, dict) else entries
    fields = [
        (name, f'.code = {each:#x}, .desc = "{name}"' if isinstance(each, int) else each)
        for name, each in pairs
    ]
    rows = "".join(f'  {{.name = "{name}", {text}}},\n' for name, text in fields)
    return write(folder / "lib/events/table.h", f"static const arm_entry_t {array}[] = {{\n{rows}}};\n")


def arm_descriptor(folder, pmu, array, part, counters):
    """The part number is on line 3, and the count on line 7."""
    text = f"""#include "events/table.h"
static int detect(void *this) {{
  return pfm_arm_cfg.implementer == 0x41 && pfm_arm_cfg.part == {part:#x};
}}
pfmlib_pmu_t support = {{
  .name = "{pmu}", .pe = {array}, .pmu_detect = detect,
  .num_cntrs = {counters},
}};
"""
    return write(folder / "lib/pfmlib_arm_armv8.c", text)


def intel_header(folder, table, name, code, umasks, flags="0", counters=0xF):
    """One unit mask a line, from line 2; the entry is three lines below the last."""
    rows = "".join(
        f'  {{.uname = "{each}", .udesc = "x", .ucode = {value}, .uflags = INTEL_X86_NCOMBO}},\n'
        for each, value in umasks.items()
    )
    text = f"""static const intel_x86_umask_t masks[] = {{
{rows}}};
static const intel_x86_entry_t intel_{table}_pe[] = {{
  {{.name = "{name}", .desc = "x", .code = {code:#x}, .cntmsk = {counters:#x}, .flags = {flags}, .ngrp = 1,
   .numasks = {len(umasks)}, .umasks = masks}},
}};
"""
    return write(folder / f"intel_{table}_events.h", text)


def perf_file(folder, model, entries, name="events.json"):
    """One entry a line, from line 2."""
    rows = ",\n".join(json.dumps(each, ensure_ascii=False) for each in entries)
    return write(folder / "arch" / model / name, f"[\n{rows}\n]\n")


def perf_entry(name, code, **keys):
    return {"EventName": name, "EventCode": hex(code), **keys}


def mapfile(folder, architecture, *rows):
    """One row a line, from line 2."""
    text = "".join(f"{cpu_id},v1,{model},core\n" for cpu_id, model in rows)
    return write(
        folder / "arch" / architecture / "mapfile.csv", f"Family-model,Version,Filename,Type\n{text}"
    )


def oprofile_file(folder, cpu, *lines):
    """A line is text, or a name and its number as written."""
    rows = [
        each if isinstance(each, str) else f"event:{each[1]} um:zero minimum:500 name:{each[0]} :"
        for each in lines
    ]
    return write(folder / "events" / cpu / "events", "\n".join(rows) + "\n")


def gator_file(folder, rows, counter_set="ARMv8_Neoverse_N1"):
    """One event a line, from line 3. A row is a number and a description."""
    events = "".join(
        f'<event event="{code:#x}" title="T" name="{text}" description="{text}"/>\n' for code, text in rows
    )
    text = f"""<counter_set name="{counter_set}_cnt" count="6"/>
<category name="Core" counter_set="{counter_set}_cnt" per_cpu="yes">
{events}</category>
"""
    return write(folder / "events-Core.xml", text)


def arm_json(folder, cpu, events, **keys):
    """One event a line, from line 2."""
    head = json.dumps({"cpu": cpu, **keys})[:-1]
    rows = ",\n".join(map(json.dumps, events))
    return write(folder / "core.json", f'{head}, "events": [\n{rows}\n]}}\n')


def said(findings):
    """The errors and warnings, in short."""
    return [
        (each.rule, each.line, each.event, each.found, each.expected)
        for each in findings
        if each.severity != "note"
    ]
