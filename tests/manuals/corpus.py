"""The real manuals and their keys."""

import csv
import re
import unicodedata

FOLDERS = ("trm", "more-manuals/exact", "more-manuals/exact-or-refused")

# The file, then its PMU, revision, MIDR, counters, document and number of events. None: not stated.
READ = {
    "a64fx_pmu-events_v1.3": ("a64fx", None, None, None, "a64fx-pmu-events 1.3", 183),
    "arm1176jzf-s_ddi0301h_ch3-excerpt": ("arm1176", None, "0x410fb760", 2, "DDI0301 H", 25),
    "cortex-a5_ddi0433a": ("cortex-a5", "r0p0", "0x410fc050", 2, "DDI0433 A", 33),
    "cortex-a9_ddi0388i": ("cortex-a9", "r4p1", "0x410fc090", 6, "DDI0388 I", 64),
    "cortex-a15_ddi0438i": ("cortex-a15", "r4p0", "0x410fc0f0", 6, "DDI0438 I", 67),
    "cortex-a55_100442_0200_00": ("cortex-a55", "r2p0", "0x410fd050", 6, "100442 0200_00", 111),
    "cortex-a72_100095_0001_02": ("cortex-a72", "r0p1", "0x410fd080", 6, "100095 0001_02", 84),
    "cortex-a72_100095_0003_06": ("cortex-a72", "r0p3", "0x410fd080", 6, "100095 0003_06", 84),
    "cortex-a76_100798_0401_00": ("cortex-a76", "r4p1", "0x410fd0b0", 6, "100798 0401_00", 107),
    "cortex-a78_101430_0102_08": ("cortex-a78", "r1p2", "0x410fd410", 6, "101430 0102_08", 118),
    "cortex-m85_101924_0101_07": ("cortex-m85", "r1p1", "0x410fd230", 8, "101924 0101_07", 144),
    "cortex-x2_101803_0200_06": ("cortex-x2", "r2p0", "0x410fd480", None, "101803 0200_06", 151),  # 6 or 20
    "dsu_100453_0401_03": ("dsu", "r4p1", None, 6, "100453 0401_03", 41),
    "neoverse-n2_102099_0000_04": ("neoverse-n2", "r0p0", "0x410fd490", 6, "102099 0000_04", 155),
    "neoverse-n2_pmu-guide_109710_0003_03": (
        "neoverse-n2",
        "r0p3",
        None,
        6,
        "PJDOC-466751330-590448 3.0",
        147,
    ),
    "cv32e40p_um-20230417": ("cv32e40p", None, None, None, "cv32e40p-user-manual-openhw-group None", 16),
    "sifive-fe310-g002_v1p5": ("sifive-fe310-g002", None, None, None, "sifive-fe310-g002-manual 1p5", 23),
    "veer-eh1_prm-1.9": (
        "veer-eh1",
        None,
        None,
        None,
        "risc-v-veer-eh1-programmer-s-reference-manual 1.9",
        50,
    ),
    "xuantie-c910-c920_en-20231106": (
        "xuantie-c910-c920",
        None,
        None,
        None,
        "xuantie-c910-c920-usermanual None",
        25,
    ),
}
# The file, then some of the pages that look most like a list, and the cause.
REFUSED = {
    "cortex-a9-mpcore_ddi0407i": ((60, 62), "found no list of PMU events"),
    "mmu-500_ddi0517f": ((50, 52), "found no list of PMU events"),
    "armv7-a_programmers-guide_den0013d": ((222, 222), "is not the manual of one processor"),
    "intel-e5v3-uncore_331051-002": (
        (174, 175),
        "'Extra Select Bit' .* may be part of each event's selector",
    ),
    "intel-sdm-3b_old-appendix-a": ((334, 336), "the text speaks of 'Umask'"),
    "intel-xeon7500-uncore_323535-001": ((29, 30), "may be part of each event's selector"),
    "loongson-3a1000_part2-en-v1.4": ((69, 70), "lists the events of one counter"),
    "loongson-3a3000_vol2-web-translation": ((130, 132), "found no list of PMU events"),
    "mali-g77_counters_102730_0106": ((24, 26), "found no list of PMU events"),
    "monaka_pmu-errata_v2.0": ((7, 10), "it lists errata"),
    "mpc750_um-1997": ((379, 381), "lists the events of one counter"),
    "ultrasparc_802-7220-02": ((339, 339), "found no list of PMU events"),
}


def pdf_of(corpus, stem):
    (path,) = (path for folder in FOLDERS for path in (corpus / folder).glob(f"{stem}.pdf"))
    return path


def key_of(corpus, stem):
    (path,) = (path for folder in ("keys", *FOLDERS) for path in (corpus / folder).glob(f"{stem}.tsv"))
    with path.open(encoding="utf-8", newline="") as lines:
        return list(csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE))


def letters(text):
    return re.sub(r"[^a-z0-9]", "", unicodedata.normalize("NFKC", text).lower())
