"""The fewest keys that give an entry another encoding."""

from collections.abc import Mapping

from msgspec.structs import replace

from evgen.codegen.perf_json import entry
from evgen.formats import perf
from evgen.formats.perf.encodings import KEYS, encodings
from evgen.model.encoding import Encoding, EncodingError, pack
from evgen.update.plan import CannotError, Proposal

_MSR_KEYS = ("MSRIndex", "MSRValue")
_GROUPS = [_MSR_KEYS, *((key,) for key in sorted(KEYS - {*_MSR_KEYS}))]


def mended(values: Mapping[str, object], proposal: Proposal) -> dict[str, str | None]:
    """The new value of each key that changes; None for one that goes."""
    if perf.forced_encoding(proposal.event.name):
        raise CannotError("jevents.py gives this name an encoding of its own, whatever the entry says")
    old = {key: _text(value) for key, value in values.items() if key in KEYS and value is not None}
    fresh = _fresh_keys(proposal)
    changes: dict[str, str | None] = {}
    for group in _GROUPS:
        before, after = (_meaning(keys, group) for keys in (old, fresh))
        if before != after:
            same_msr = group is _MSR_KEYS and before.keys() == after.keys()
            changes |= {key: fresh.get(key) for key in group[same_msr:]}
    # A filter may spell the same bits with other terms, or hold a value that the vendor leaves to the user.
    with_old_filter = {key: value for key, value in changes.items() if key != "Filter"}
    is_users = proposal.truth.filter_register and "Filter" not in fresh
    for attempt in (with_old_filter, changes):
        keys = {key: value for key, value in (old | attempt).items() if value}
        if _is_expected(_meaning(keys, tuple(KEYS - {"Filter"} if is_users else KEYS)), proposal):
            return attempt
    raise CannotError("perf's keys cannot hold the right encoding")


def _text(value: object) -> str:
    return str(int(value) if isinstance(value, int) else value)


def _fresh_keys(proposal: Proposal) -> dict[str, str]:
    alternatives = proposal.truth.alternatives if proposal.expected == proposal.truth.encoding else ()
    return entry(
        proposal.pmu,
        replace(proposal.truth, encoding=proposal.expected, alternatives=alternatives, counters=None),
        {},
    )


def _meaning(keys: Mapping[str, str], group: tuple[str, ...]) -> Encoding:
    return encodings(tuple((key, keys[key]) for key in group if key in keys))[0]


def _is_expected(encoding: Encoding, proposal: Proposal) -> bool:
    fields = proposal.pmu.units[proposal.truth.unit].format
    try:
        return encoding == proposal.expected or pack(encoding, fields) == pack(proposal.expected, fields)
    except EncodingError:
        return False
