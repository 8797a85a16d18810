"""Short ways to generate and look into perf's tables in tests."""

import json

from evgen.codegen import EmitOptions, perf_json

HOSTILE = [
    *('"', "\\", '\\"', "\\n", "\\000", "a\\", "*/", "/*", "/*/", "??/", "??)", "%s", "<b>&", "../..", ","),
    *("\n", "\r", "\t", "\0", "\x1b[2J", "\x7f", "\u00e9", "\u4e2d", "\uff0a\uff0f", "\uff02", "\U0001f600"),
]


def generate(pmu):
    return perf_json.generate(pmu, EmitOptions())


def entries(pmu):
    """The generated entries by name."""
    files = (text for name, text in generate(pmu).files.items() if not name.endswith("/counter.json"))
    found = [entry for text in files for entry in json.loads(text)]
    return {entry.get("EventName") or entry["ArchStdEvent"]: entry for entry in found}


def write_files(folder, files):
    """`files` maps paths to text, bytes, or values to be written as JSON."""
    for path, content in files.items():
        text = content if isinstance(content, str | bytes) else json.dumps(content, indent=4)
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(text.encode() if isinstance(text, str) else text)
    return folder


def write_tree(folder, pmus):
    """What `evgen emit --target perf-json` writes for the PMUs."""
    mapfiles = {}
    for output in map(generate, pmus):
        write_files(folder, output.files)
        for path, rows in output.shared.items():
            mapfiles.setdefault(path, []).extend(rows)
    return write_files(folder, {path: perf_json.join(path, rows) for path, rows in mapfiles.items()})
