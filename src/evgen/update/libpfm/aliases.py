"""An alias encodes what it leads to, so that is usually the entry to mend."""

import re
from collections.abc import Iterator, Sequence

from evgen.encoding import Encoding
from evgen.formats.libpfm import name_key
from evgen.ingest.libpfm import Header
from evgen.model import Event
from evgen.update.libpfm.proof import is_for
from evgen.update.plan import Wish


def is_alias_fix(wish: Wish) -> bool:
    return wish.action == "fix" and "equiv" in wish.event.details


def resolved(header: Header, wishes: Sequence[Wish]) -> Iterator[Wish]:
    """For each wrong alias, the wish to mend its target or, if that is another event, the alias itself."""
    mended = set()
    for wish in wishes:
        target = _target(header, wish)
        if target is None or not _is_only_known_by(target, wish):
            yield wish
        elif (wish.table, target.name) not in mended:
            mended.add((wish.table, target.name))
            yield wish._replace(event=target, expected=_expected(target, wish))


def _target(header: Header, wish: Wish) -> Event | None:
    """The event that the alias leads to, without any modifiers."""
    words = [each for each in re.split("[:.]", wish.event.details["equiv"]) if "=" not in each]
    rows = (row for table in header.tables if is_for(table, wish) for row in table.rows)
    events = {name_key(row.event.mnemonic or ""): row.event for row in rows}
    names = (name_key(".".join(words[:length])) for length in (2, 1))
    return next((events[name] for name in names if name in events and events[name] != wish.event), None)


def _is_only_known_by(target: Event, alias: Wish) -> bool:
    """Whether the target has a name of libpfm4's own, and the alias says what the vendor calls it."""
    is_listed = any(name_key(each.name) == name_key(target.name) for each in alias.pmu.emitted())
    is_same = target.encoding.replace(ldlat=0) == alias.event.encoding.replace(ldlat=0)
    is_wrong = _expected(target, alias) != target.encoding
    return is_same and is_wrong and not is_listed and "equiv" not in target.details


def _expected(target: Event, alias: Wish) -> Encoding:
    return alias.expected.replace(ldlat=target.encoding.term("ldlat"))
