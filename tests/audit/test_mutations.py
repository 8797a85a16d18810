"""One number or modifier at a time is changed in real tables, and the audit must notice."""

import random
import re
import shutil
from collections import Counter

PERF = "linux/tools/perf/pmu-events/arch"
NUMBER = r"(0[xX][0-9a-fA-F]+|\d+)"

# By format: what is changed, and the pattern whose first group is its text.
SITES = {
    "perf-json": {
        "code": rf'"EventCode": "{NUMBER}',
        "umask": rf'"UMask": "{NUMBER}',
        "modifier": rf'"(?:CounterMask|Invert|EdgeDetect|AnyThread|MSRValue)": "{NUMBER}',
        "counters": r'"Counter": "\d((?:,\d)+)"',
    },
    "libpfm": {
        "code": rf"\.code\s*=\s*{NUMBER}",
        "umask": r"\.ucode\s*=\s*(0x[0-9a-fA-F]{1,2})00\b",
        "modifier": r"\.ucode.*?(\| *INTEL_X86_MOD_\w+|\w+(?= *<< *INTEL_X86_CMASK_BIT))",
        "counters": r"\.cntmsk\s*=\s*(0x[0-9a-fA-F]{1,2})(?:ull)?,",
    },
    "oprofile": {
        "code": r"(?m)^event:(0x[0-9a-fA-F]+)",
        "umask": r"(?m)^\t(0x[0-9a-fA-F]+) extra:",
        "modifier": r"extra:\S*?((?<=cmask=)\d|,inv|,edge|,any)\b",
    },
    "gator": {"code": rf'<event event="{NUMBER}"'},
}
TABLES = {
    "perf-json": [
        *(f"{PERF}/x86/{each}" for each in ("skylake", "tigerlake", "goldmont", "sandybridge", "meteorlake")),
        *(f"{PERF}/arm64/{each}" for each in ("arm/cortex-a53", "arm/cortex-a55", "fujitsu/a64fx")),
    ],
    "libpfm": [
        *(f"libpfm4/lib/events/intel_{each}_events.h" for each in ("slm", "knl", "snb")),
        *(f"libpfm4/lib/events/arm_{each}_events.h" for each in ("cortex_a57", "cortex_a15", "neoverse_n2")),
    ],
    "oprofile": [
        *(
            f"oprofile/events/i386/{each}"
            for each in ("goldmont", "goldmontplus", "silvermont", "sandybridge")
        ),
        *(f"oprofile/events/arm/{each}" for each in ("armv8-ca57", "armv8-ca53", "armv7-ca7")),
    ],
    "gator": [
        f"gator/events-{each}.xml" for each in ("Cortex-A72", "Cortex-A55", "Neoverse-V1", "Cortex-A9")
    ],
}
SHARES = {"perf-json": 350, "libpfm": 300, "oprofile": 200, "gator": 150}


def changed(text, chance):
    """A number with one bit flipped; anything else is taken out."""
    if not re.fullmatch(NUMBER, text):
        return ""
    value = int(text, 0)
    value ^= 1 << chance.randrange(
        1 if text == "1" else 3 if text.isdecimal() else max(value.bit_length(), 8)
    )
    return str(value) if text.isdecimal() else hex(value)


def sites(format, table):
    for path in sorted(table.iterdir()) if table.is_dir() else [table]:
        text = path.read_text()
        for kind, pattern in SITES[format].items():
            for match in re.finditer(pattern, text):
                if not (format == "libpfm" and is_in_alias(text, match.start())):
                    yield kind, path, match.span(1)


def is_in_alias(text, position):
    """libpfm4 encodes an alias as its target, so to change its own numbers changes nothing."""
    return "equiv" in text[text.rfind("{", 0, position) : text.find("}", position)]


def claims(findings):
    return Counter((each.severity, each.rule, each.event, each.found, each.expected) for each in findings)


def test_at_least_99_percent_of_1000_mutations_are_flagged(vendors, corpus, consumers, tmp_path):
    for source, name in (
        (consumers, PERF),
        (consumers, "libpfm4/lib"),
        (corpus, "oprofile"),
        (corpus, "gator"),
    ):
        shutil.copytree(source / name, tmp_path / name)
    chance = random.Random(1)
    outcomes, missed = Counter(), []
    for format, names in TABLES.items():
        tables = [tmp_path / name for name in names]
        before = {table: claims(vendors.audit(table)) for table in tables}
        places = {table: list(sites(format, table)) for table in tables}
        for _ in range(SHARES[format]):
            table = chance.choice(tables)
            kind = chance.choice(sorted({each[0] for each in places[table]}))
            path, (start, end) = chance.choice([each[1:] for each in places[table] if each[0] == kind])
            text = path.read_text()
            path.write_text(text[:start] + (new := changed(text[start:end], chance)) + text[end:])
            news = claims(vendors.audit(table)) - before[table]
            path.write_text(text)
            outcome = min((claim[0] for claim in news), default="missed")
            outcomes[format, kind, outcome] += 1
            if outcome == "missed":
                line = text.count("\n", 0, start) + 1
                missed.append(f"{path.relative_to(tmp_path)}:{line}: {kind} {text[start:end]} -> {new!r}")
    print(*sorted(outcomes.items()), *missed, sep="\n")
    assert outcomes.total() == 1000
    assert len(missed) <= 10, missed
    # Another list of counters changes no count, and so is a warning.
    encodings = Counter()
    for (_, kind, outcome), count in outcomes.items():
        encodings[outcome] += count * (kind != "counters")
    assert encodings["error"] >= 0.95 * encodings.total()
