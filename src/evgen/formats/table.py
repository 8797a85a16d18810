"""The table of formats that evgen reads: how each is told, who reads it, and its traits.

The order is the default rank, the highest first, and the order in which signatures are tried.
"""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from evgen.formats import perf, sysfs, trees
from evgen.model import Document
from evgen.model.traits import Traits


class Format(NamedTuple):
    name: str
    reader: str  # its module in `evgen.ingest`
    traits: Traits
    other_kinds: tuple[str, ...] = ()  # of document that the reader gives, beside the format's name
    # A file is told by its name if that is enough, as the reader then best explains damaged content.
    suffixes: tuple[str, ...] = ()  # of the files to try in a tree
    named: str | None = None  # a pattern for names, in lower case, that are enough
    claims: Callable[[Path, bytes], bool] | None = None  # by a file's path and head, before any signature
    signature: bytes | None = None  # a pattern for the head of a file
    json_key: str | None = None  # at the top level, for a JSON file whose head does not tell
    shares_suffix: bool = (
        False  # most files with its suffix are something else, and the signature may come late
    )
    fixed_names: tuple[str, ...] = ()  # of files that the reader looks for, and so finds under no other
    is_tree: Callable[[Path], bool] | None = None  # whether the reader's `find` knows the way in a folder
    has_tables: bool = False  # whose columns the user can explain
    failure: str = "unreadable"  # the rule under which an audit reports a file that the reader refuses


_JSON = (".json",)
_ALL = (
    Format(
        "manual",
        "manual",
        Traits(by_vendor=True, typeset=True),
        other_kinds=("guide",),
        suffixes=(".pdf",),
        named=r".*\.pdf",
        signature=rb"\A.{0,1024}?%PDF-\d",
        has_tables=True,
    ),
    # It has no suffixes, as a tree's spreadsheets are about anything, and name no CPU.
    Format(
        "spreadsheet", "spreadsheet", Traits(by_vendor=True), named=r".*\.(csv|tsv|xlsx)", has_tables=True
    ),
    Format(
        "intel",
        "intel",
        Traits(by_vendor=True, keeps_spelling=True, infers_counters=True, numbers_releases=True),
        suffixes=_JSON,
        claims=trees.is_intels_array,
        signature=rb'\A\s*(\{(?!.*"product_configuration").*"(Header|Events)"'
        rb'|\[.*"(TakenAlone|PEBScounters|CounterHTOff|MATRIX_REQUEST|CounterType)")\s*:'
        rb'|\A\s*\[.*"(Offcore|AnyThread|ExtSel)"\s*:\s*"0"',  # perf's tables leave out what is zero
        json_key="Events",
        fixed_names=(trees.MAPFILE,),
        is_tree=trees.is_intels,
    ),
    Format(
        "arm-telemetry",
        "arm_telemetry",
        Traits(by_vendor=True),
        suffixes=_JSON,
        signature=rb'\A\s*\{.*"product_configuration"\s*:',
        json_key="product_configuration",
    ),
    Format(
        "arm-data",
        "arm_data",
        Traits(by_vendor=True, names_by_number=True),
        suffixes=_JSON,
        signature=rb'\A\s*\{.*"(_type|cpu|cpus|events)"\s*:',
        json_key="events",
    ),
    Format(
        "gator",
        "gator",
        Traits(plain_aliases=False),  # it has no names to tell an alias by
        suffixes=(".xml",),
        named=r"events-.*\.xml",
        signature=rb"\A\s*<.*<(counter_set|category|spe|pmus|events?)[\s>]",
        fixed_names=("pmus.xml",),
    ),
    Format(
        "oprofile",
        "oprofile",
        Traits(
            invents_names=True,
            case_sensitive=True,
            has_includes=True,
            flags_precise=("only",),
            counters_by_line=True,
        ),
        named="events|unit_masks",
        signature=rb"(?m)^[ \t]*(include:|(event|name|counters|um|minimum):[^\s:]+[ \t]+\w+:)",
        fixed_names=("events", "unit_masks"),
    ),
    Format(
        "perf-json",
        "perf_json",
        Traits(
            numbers_releases=True,
            keeps_spelling=True,
            ends_name=r"[\s/,{}=:]",
            repeat_breaks="jevents.py",
            feeds_perf=True,
            substitute=perf.substitute,
            has_long_text=True,
            has_units=True,
        ),
        suffixes=_JSON,
        claims=trees.is_perfs_array,
        signature=rb'\A\s*\[.*"(EventName|ArchStdEvent|MetricName)"\s*:',
        is_tree=trees.is_perfs,
    ),
    Format(
        "libpfm",
        "libpfm",
        Traits(
            ends_name=r"[\s,:=]|\.[^.]*\.",  # the reader puts one dot before a unit mask
            ends_plain_name=r"\.",
            plain_aliases=False,
            declares_aliases=True,
            feeds_perf=True,
            flags_precise=("able", "only"),
            edge_needs_cmask=True,
            counters_by_family=True,
            splits_cpu_ids=True,
        ),
        suffixes=(".h",),
        named=r"((arm|intel)_\w+|power\d+\+?)_events\.h|amd64_events_\w+\.h",  # even if it was emptied
        signature=rb"\b(arm_entry|(intel_x86|amd64)_(entry|umask)|pme_power_entry)_t\s+\w+\s*\[",
        shares_suffix=True,
        failure="not-checked",  # it may be good C that evgen cannot follow
    ),
    Format(
        "sysfs",
        "sysfs",
        Traits(lists_driver_events=True, ends_name=r"[\s,{}=:]", feeds_perf=True),
        is_tree=sysfs.is_tree,
    ),
)

FORMATS = {each.name: each for each in _ALL}
BY_KIND = {kind: each for each in _ALL for kind in (each.name, *each.other_kinds)}
DEFAULT_RANK = tuple(BY_KIND)
VENDOR_KINDS = tuple(kind for kind, each in BY_KIND.items() if each.traits.by_vendor)
PDF_KINDS = tuple(kind for kind, each in BY_KIND.items() if each.traits.typeset)


def traits_of(document: Document) -> Traits:
    return BY_KIND[document.kind].traits
