"""The encodings that count the same as one of Intel's, although they differ from it."""

import re
from collections.abc import Iterator, Sequence
from functools import cache

from evgen.model import Event, Origin, Pmu
from evgen.model.encoding import Encoding
from evgen.model.traits import Traits
from evgen.system import data
from evgen.system.data import fits

ARCHITECTURE = Origin("Intel's architectural events")
_FE_THRESHOLD = 0xFFF << 8


def ways(event: Event) -> tuple[Encoding, ...]:
    return (event.encoding, *event.alternatives)


def selector(encoding: Encoding) -> Encoding:
    return Encoding(event=encoding.event, umask=encoding.umask)


def pseudo_codes(event: Event) -> list[Encoding]:
    """Intel's own way to name a fixed counter: event 0, with the counter's number plus 1."""
    is_core_fixed = event.counters and event.counters.dedicated and event.encoding.event != 0xFF
    fixed = event.counters.fixed if event.counters and is_core_fixed else ()
    return [event.encoding.replace(event=0, umask=counter + 1) for counter in fixed]


def architectural(name: str) -> Sequence[Encoding]:
    """The encodings that count what the name says on every model; none for most names."""
    return _architectural().get(name.upper(), ())


@cache
def _architectural() -> dict[str, list[Encoding]]:
    rows = data.toml("vendors/intel/equivalents.toml")["architectural"]
    return {
        name: [Encoding.parse(each) for each in row["encodings"]] for row in rows for name in row["names"]
    }


def pseudo_counter(encoding: Encoding) -> int | None:
    """The fixed counter that the encoding is the pseudo-code of."""
    is_pseudo_code = encoding.event == 0 and 0 < encoding.umask <= len(_fixed_counter_names())
    return encoding.umask - 1 if is_pseudo_code else None


def is_own_pseudo_code(entry: Event) -> bool:
    """Whether the entry selects a fixed counter that counts what its name says."""
    counter, name = pseudo_counter(entry.encoding), re.sub(r"[\W_]+", "_", entry.name.upper()).strip("_")
    return counter is not None and re.search(_fixed_counter_names()[counter], name) is not None


def _fixed_counter_names() -> list[str]:
    return list(data.toml("vendors/intel/equivalents.toml")["fixed-counters"])


def architectural_encoding(entry: Event) -> Encoding | None:
    """The encoding that goes with a core event's name, if the entry counts something else."""
    right = architectural(entry.name)
    return right[0] if right and entry.encoding not in right and not is_own_pseudo_code(entry) else None


def known_faults(pmu: Pmu) -> Iterator[tuple[Event, Encoding, str]]:
    rows = data.toml("vendors/intel/equivalents.toml")["also-right"]
    faults = {row["event"]: row for row in rows if "wrong" in row and fits(row, pmus=pmu.id)}
    for event in pmu.emitted() if faults else ():
        if (row := faults.get(event.name)) and event.encoding == Encoding.parse(row["wrong"]):
            yield event, Encoding.parse(row["encoding"]), row["reason"]


def doubt(found: Encoding, truth: Event, pmu_id: str) -> str | None:
    for row in data.toml("vendors/intel/equivalents.toml")["doubtful"]:
        flipped = {term: found.term(term) ^ bits for term, bits in row["flipped"].items()}
        if fits(row, pmus=pmu_id, events=truth.name) and found.replace(config1=0, **flipped) in ways(truth):
            return str(row["reason"])
    return None


def twin_names(event: Event) -> list[str]:
    """The names under which Intel lists the same count for PEBS, or for a general counter."""
    stem = re.sub(r"_(PEBS|PS)$", "", event.name)
    names = [stem, f"{stem}_PEBS", f"{stem}_PS"]
    # REF_P counts another clock than REF does.
    return [*names, f"{stem}_P"] if pseudo_codes(event) and not stem.endswith(".REF") else names


def with_edge_threshold(encoding: Encoding) -> Encoding:
    """libpfm4 demands a counter mask with `edge`, and 1 detects the same edges as none."""
    return encoding.replace(cmask=1) if "edge" in encoding and "cmask" not in encoding else encoding


def equivalents(
    entry: Event,
    truth: Event,
    twins: Sequence[Event],
    offcore: Sequence[Encoding],
    pmu_id: str,
    traits: Traits,
) -> Iterator[Encoding]:
    """What else the entry may encode. `offcore` holds the unit's codes that use an offcore MSR."""
    right, own = truth.encoding, entry.encoding
    yield from pseudo_codes(truth)
    yield from architectural(truth.name)[:1]
    yield from (twin.encoding for twin in twins if twin is not truth)
    if traits.substitute and (forced := traits.substitute(entry.name, right)):
        yield forced
    if traits.edge_needs_cmask:
        yield with_edge_threshold(right)
    if "offcore_rsp" in own and offcore and selector(right) not in offcore:
        yield right.replace(offcore_rsp=own["offcore_rsp"])  # the kernel sets the MSR for its own codes alone
    if (truth.filter_register or entry.modifier == "config1") and "config1" not in right:
        # Intel names a filter register, and leaves its value to the user.
        filters = (term for term in (*right, *own) if term.startswith(("filter_", "config1")))
        yield right.replace(**{term: own.term(term) for term in filters})
    if entry.modifier == "ldlat":
        yield right.replace(ldlat=own.term("ldlat"))
    if entry.modifier == "fe_thres":
        yield right.replace(
            frontend=right.term("frontend") & ~_FE_THRESHOLD | own.term("frontend") & _FE_THRESHOLD
        )
    for row in data.toml("vendors/intel/equivalents.toml")["also-right"]:
        if row["event"] == truth.name and fits(row, pmus=pmu_id) and pmu_id not in row.get("except", ()):
            yield Encoding.parse(row["encoding"])
