"""What merging and comparing must know of a format, so that neither has to know its name."""

from collections.abc import Callable
from typing import NamedTuple

from evgen.model.encoding import Encoding


class Traits(NamedTuple):
    # Whose word it is
    by_vendor: bool = False  # the vendor's own list, rather than another project's copy
    typeset: bool = False  # a PDF, in which a name is more likely misprinted than a number
    lists_driver_events: bool = (
        False  # it shows what a driver offers: that driver's own events, and no others
    )
    numbers_releases: bool = False  # its revision is the version that perf's mapfile gives

    # Names
    keeps_spelling: bool = False  # it has the vendor's names letter for letter
    invents_names: bool = False  # where names tell events apart, its own need not mean what the vendor's do
    names_by_number: bool = False  # it gives a number the name that later cores have for it
    case_sensitive: bool = False
    ends_name: str | None = None  # a pattern for what ends a name in the tool's event syntax
    ends_plain_name: str | None = None  # and for what else does, on a CPU without unit masks
    repeat_breaks: str | None = None  # the program that a repeated name stops
    has_includes: bool = False
    plain_aliases: bool = True  # a second name may simply repeat a number
    declares_aliases: bool = False  # a number has one entry, and any other or older name must refer to that

    # Encodings and counters
    feeds_perf: bool = False  # its encodings reach the kernel's driver as they stand
    # What the tool programs for a name instead of the given encoding, if that counts the same.
    substitute: Callable[[str, Encoding], Encoding | None] | None = None
    flags_precise: tuple[str, ...] = ()  # the values of `Event.precise` for which its entries need a flag
    edge_needs_cmask: bool = False
    infers_counters: bool = False  # it states no count, and shows only the counters that its events use
    counters_by_line: bool = False  # one list, by default of all counters, serves all of an event's masks
    counters_by_family: bool = False  # one mask serves a family, fixed counters' events included
    splits_cpu_ids: bool = False  # it states a part number apart from its maker
    has_long_text: bool = False
    has_units: bool = False  # each entry names its unit, so that one table holds them all
