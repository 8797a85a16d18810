"""Prints, as JSON, the events that one release's jevents.py sees in a tree.

usage: seen_by_jevents.py PMU-EVENTS-FOLDER TREE
The standard events always come from the release, as they do when generated tables are copied into it.
"""

import csv
import json
import sys
from pathlib import Path

FIELDS = (
    "event", "topic", "desc", "long_desc", "compat", "unit", "perpkg", "deprecated",
    "retirement_latency_mean", "retirement_latency_min", "retirement_latency_max",
)  # fmt: skip


def main(release, tree):
    sys.path.insert(0, str(release))
    import jevents

    events, rows = {}, {}
    for architecture in sorted(each for each in tree.iterdir() if each.is_dir() and each.name != "test"):
        jevents.preprocess_arch_std_files(str(release / "arch" / architecture.name))
        for path in sorted(architecture.glob("*/**/*.json")):
            if not path.name.endswith("metricgroups.json"):
                table = events.setdefault(str(path.parent.relative_to(tree)), {})
                for event in jevents.read_json_events(str(path), jevents.get_topic(path.name)):
                    if event.name:
                        table[f"{event.pmu}/{event.name}"] = {
                            key: getattr(event, key, None) for key in FIELDS
                        }
        if (mapfile := architecture / "mapfile.csv").exists():
            listed = list(csv.reader(mapfile.read_text().splitlines()))[1:]
            rows[architecture.name] = [row[:3] for row in listed if row and not row[0].startswith("#")]
    json.dump({"events": events, "rows": rows}, sys.stdout)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
