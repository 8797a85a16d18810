"""Look-ups beside `import typer`, and the cost of templates and CSV."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.commands import Use, measure
from benchmarks.peers import Comparison
from benchmarks.timing import Work, evgen, python, run, side_by_side
from benchmarks.workspaces import whole_corpus

_EXAMPLES = Path(__file__).resolve().parent.parent / "examples"
_LOOK_UPS = (
    ("show", "0x35", "--pmu", "icelakex"),
    ("show", "r20002c2", "--pmu", "icx"),
    ("show", "icx::UNHALTED_CORE_CYCLES"),
    ("show", "LLC-load-misses", "--pmu", "cascadelakex"),
    ("list", "L2 miss", "--pmu", "icx"),
)


def on_one_pmu(corpus: Path, scratch: Path, rounds: int) -> Iterator[Comparison]:
    folder = whole_corpus(corpus, scratch / "corpus")
    works = [Work(folder, [each]) for each in (python("import typer"), *(evgen(*each) for each in _LOOK_UPS))]
    theirs, *timings = side_by_side(works, rounds)
    for arguments, ours in zip(_LOOK_UPS, timings, strict=True):
        yield Comparison(f"`{' '.join(arguments)}`", "`import typer`", ours, theirs, 1 / 3)


def rows(corpus: Path, scratch: Path) -> Iterator[tuple[str, ...]]:
    """With the headings of `commands`."""
    small, large = scratch / "look-ups", whole_corpus(corpus, scratch / "corpus")
    run(Work(small, [evgen("ingest", _EXAMPLES / "kestrel-1_trm.pdf")]))
    template = str(_EXAMPLES / "templates/likwid.txt.j2")
    for name, command, call in (
        ("`show`, a generic event", ("show", "cycles"), "look_up('cycles')"),
        ("`list` words", ("list", "L2 refill"), "events('L2 refill')"),
        (
            "`emit --template`",
            ("emit", "--template", template, "--out", "out"),
            f"emit(template={template!r}, out='out')",
        ),
        ("`emit` csv", ("emit", "-t", "csv", "--out", "out"), "emit('csv', out='out')"),
    ):
        yield _row(name, *(Use(folder, command, call, ("out",)) for folder in (small, large)))
    for folder in (small, large):
        run(Work(folder, [evgen("emit", "-t", "csv", "--out", "out")]))
    files = small / "out/csv/kestrel-1.csv", large / "out/csv/icelakex.csv"
    reads = (
        Use(scratch / "fresh", ("ingest", each), f"ingest({str(each)!r})", ("sources",)) for each in files
    )
    yield _row("`ingest` csv", *reads)


def _row(name: str, small: Use, large: Use) -> tuple[str, ...]:
    return name, *measure(small)[:2], *measure(large)
