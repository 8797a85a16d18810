"""An alias encodes what it leads to, so that is usually the entry to mend."""

import re
from collections.abc import Iterator, Mapping, Sequence

from evgen.formats.libpfm import name_key
from evgen.ingest.libpfm import CpuArray, Header
from evgen.model import Event
from evgen.model.encoding import Encoding
from evgen.update.libpfm.proof import is_for
from evgen.update.plan import Proposal


def is_alias_fix(proposal: Proposal) -> bool:
    return proposal.action == "fix" and proposal.event.alias_of is not None


def resolved(header: Header, proposals: Sequence[Proposal]) -> Iterator[Proposal]:
    """For each wrong alias, the proposal to mend its target or, if that is another event, the alias."""
    for table in header.views:
        if own := [each for each in proposals if is_for(table, each)]:
            yield from _resolved(table, own)


def _resolved(table: CpuArray, proposals: Sequence[Proposal]) -> Iterator[Proposal]:
    events = {name_key(row.event.mnemonic or ""): row.event for row in table.rows}
    vendors_names = {name_key(each.name) for each in proposals[0].pmu.emitted()}
    mended = set()
    for proposal in proposals:
        target = _target(events, proposal.event)
        # Under a name of libpfm4's own, only the alias says which of the vendor's events the target is.
        if target is None or name_key(target.name) in vendors_names or not _shares_fault(target, proposal):
            yield proposal
        elif target.name not in mended:
            mended.add(target.name)
            yield proposal._replace(event=target, expected=_expected(target, proposal))


def _target(events: Mapping[str, Event], alias: Event) -> Event | None:
    """The event that the alias leads to, without any modifiers."""
    words = [each for each in re.split("[:.]", alias.alias_of or "") if "=" not in each]
    names = (name_key(".".join(words[:length])) for length in (2, 1))
    return next((events[name] for name in names if name in events and events[name] != alias), None)


def _shares_fault(target: Event, alias: Proposal) -> bool:
    is_same = target.encoding.replace(ldlat=0) == alias.event.encoding.replace(ldlat=0)
    return is_same and _expected(target, alias) != target.encoding and not target.alias_of


def _expected(target: Event, alias: Proposal) -> Encoding:
    return alias.expected.replace(ldlat=target.encoding.term("ldlat"))
