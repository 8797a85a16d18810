"""An alias encodes what it leads to, so that is usually the entry to mend."""

import re
from collections.abc import Iterator, Sequence

from evgen.encoding import Encoding
from evgen.formats.libpfm import name_key
from evgen.ingest.libpfm import Header
from evgen.model import Event
from evgen.update.libpfm.proof import is_for
from evgen.update.plan import Wish


def resolved(header: Header, wishes: Sequence[Wish]) -> Iterator[Wish]:
    """The wishes, less those that come true with another. An alias of an event that is right stays."""
    mended = {(each.table, each.event.name): each for each in wishes if each.action == "fix"}
    for wish in wishes:
        target = _target(header, wish) if wish.action == "fix" and "equiv" in wish.event.details else None
        if target is None:
            yield wish
        elif other := mended.get((wish.table, target.name)):
            if not _follows(wish, other):
                yield wish
        elif _is_only_known_by(target, wish):
            redirected = wish._replace(event=target, expected=_expected(target, wish))
            mended[wish.table, target.name] = redirected
            yield redirected
        else:
            yield wish


def _target(header: Header, wish: Wish) -> Event | None:
    """The event that the alias leads to, without any modifiers."""
    words = [each for each in re.split("[:.]", wish.event.details["equiv"]) if "=" not in each]
    rows = (row for table in header.tables if is_for(table, wish) for row in table.rows)
    events = {name_key(row.event.mnemonic or ""): row.event for row in rows}
    names = (name_key(".".join(words[:length])) for length in (2, 1))
    return next((events[name] for name in names if name in events and events[name] != wish.event), None)


def _follows(alias: Wish, target: Wish) -> bool:
    """Whether mending the target gives the alias every term that it should have."""
    own, old = alias.event.encoding, target.event.encoding
    modifiers = {term: own.term(term) for term in {*own, *old} if own.term(term) != old.term(term)}
    return target.expected.replace(**modifiers) == alias.expected


def _is_only_known_by(target: Event, alias: Wish) -> bool:
    """Whether the target has a name of libpfm4's own, and the alias says what the vendor calls it."""
    is_listed = any(name_key(each.name) == name_key(target.name) for each in alias.pmu.emitted())
    is_same = target.encoding.replace(ldlat=0) == alias.event.encoding.replace(ldlat=0)
    is_wrong = _expected(target, alias) != target.encoding
    return is_same and is_wrong and not is_listed and "equiv" not in target.details


def _expected(target: Event, alias: Wish) -> Encoding:
    return alias.expected.replace(ldlat=target.encoding.term("ldlat"))
