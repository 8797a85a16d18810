"""Asks the real library what each of its cores' names encodes to. This writes formats/libpfm/shipped.txt:

python -m tests.libpfm.list_shipped LIBPFM4_TREE > src/evgen/formats/libpfm/shipped.txt
"""

import sys
import tempfile
from itertools import combinations, groupby
from pathlib import Path

from evgen.formats import cpu_names
from tests.libpfm.library import Library, copy_tree

HEAD = """\
# The names that libpfm4 4.13 takes for cores' events, and what it encodes each to, in hex.
# tests/libpfm/list_shipped.py writes this file, and a test holds it against the library.
#
# PMUs  EVENT  UMASK=config[:config1]...
# A bare `=` is the event without a unit mask. `+` marks an event whose unit masks combine by their bits.
"""
AMD_CONTROL = 3 << 40  # guest and host


def text(libraries):
    rows, done = {}, set()
    for library in libraries:
        for pmu in sorted(set(library.pmus()) - done):
            if cpu_names.known_as(pmu):
                done.add(pmu)
                for row in _rows(library, pmu):
                    rows.setdefault(row, []).append(pmu)
    return HEAD + "".join(sorted(f"{','.join(pmus)} {row}\n" for row, pmus in rows.items()))


def _rows(library, pmu):
    names = (name.partition(":")[::2] for name in library.names(pmu))
    families = {event: [u for _, u in own if u] for event, own in groupby(names, lambda name: name[0])}
    asked = [
        ":".join([event, *chosen])
        for event, umasks in families.items()
        for count in (0, 1, 2)
        for chosen in combinations(umasks, count)
    ]
    mask = ~AMD_CONTROL if pmu.startswith("amd") else -1
    found = {name: (each[0] & mask, each[1]) for name, each in library.encode(pmu, asked).items() if each}
    for event, umasks in families.items():
        singles = {u: found[name] for u in ["", *umasks] if (name := f"{event}:{u}".rstrip(":")) in found}
        pairs = [(a, b) for a, b in combinations(umasks, 2) if f"{event}:{a}:{b}" in found]
        combines = bool(pairs) and all(
            a in singles and b in singles and found[f"{event}:{a}:{b}"] == _joined(singles[a], singles[b])
            for a, b in pairs
        )
        cells = [f"{u}={low:x}" + f":{high:x}" * bool(high) for u, (low, high) in singles.items()]
        if cells:
            yield " ".join([event + "+" * combines, *cells])


def _joined(first, second):
    return first[0] | second[0], first[1] | second[1]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        architectures = ("x86_64", "arm", "arm64")
        sys.stdout.write(text(Library(copy_tree(sys.argv[1], Path(folder, a)), a) for a in architectures))
