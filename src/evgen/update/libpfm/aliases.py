"""An alias encodes what it leads to, so that is usually the entry to mend."""

import re
from collections.abc import Iterator, Mapping, Sequence

from evgen.formats.libpfm import name_key
from evgen.ingest.libpfm import Header, View
from evgen.model import Event
from evgen.model.encoding import Encoding
from evgen.update.libpfm.proof import is_for
from evgen.update.plan import Wish


def is_alias_fix(wish: Wish) -> bool:
    return wish.action == "fix" and wish.event.alias_of is not None


def resolved(header: Header, wishes: Sequence[Wish]) -> Iterator[Wish]:
    """For each wrong alias, the wish to mend its target or, if that is another event, the alias itself."""
    for table in header.views:
        if own := [each for each in wishes if is_for(table, each)]:
            yield from _resolved(table, own)


def _resolved(table: View, wishes: Sequence[Wish]) -> Iterator[Wish]:
    events = {name_key(row.event.mnemonic or ""): row.event for row in table.rows}
    vendors_names = {name_key(each.name) for each in wishes[0].pmu.emitted()}
    mended = set()
    for wish in wishes:
        target = _target(events, wish.event)
        # Under a name of libpfm4's own, only the alias says which of the vendor's events the target is.
        if target is None or name_key(target.name) in vendors_names or not _shares_fault(target, wish):
            yield wish
        elif target.name not in mended:
            mended.add(target.name)
            yield wish._replace(event=target, expected=_expected(target, wish))


def _target(events: Mapping[str, Event], alias: Event) -> Event | None:
    """The event that the alias leads to, without any modifiers."""
    words = [each for each in re.split("[:.]", alias.alias_of or "") if "=" not in each]
    names = (name_key(".".join(words[:length])) for length in (2, 1))
    return next((events[name] for name in names if name in events and events[name] != alias), None)


def _shares_fault(target: Event, alias: Wish) -> bool:
    is_same = target.encoding.replace(ldlat=0) == alias.event.encoding.replace(ldlat=0)
    return is_same and _expected(target, alias) != target.encoding and not target.alias_of


def _expected(target: Event, alias: Wish) -> Encoding:
    return alias.expected.replace(ldlat=target.encoding.term("ldlat"))
