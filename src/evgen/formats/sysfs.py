"""The layout of a sysfs tree, as far as perf reads it."""

DEVICES = "bus/event_source/devices"
CPUS = "devices/system/cpu"
MIDR = "regs/identification/midr_el1"  # below each CPU's folder

# A file in events/ with one of these endings describes another event.
METADATA_SUFFIXES = (".scale", ".unit", ".per-pkg", ".snapshot")

# evgen's own addition, at the top of the trees that it writes: nothing else in them names an Intel model.
PMU_ID_FILE = "evgen-pmu"
