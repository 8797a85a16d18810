"""Puts a comparison's pairs into words."""

from collections.abc import Mapping

from evgen.audit.comparison import Comparison, Pair
from evgen.audit.finding import Finding
from evgen.audit.reference import Standing, evidence
from evgen.audit.table import Table, about
from evgen.counters import Counters
from evgen.encoding import Encoding, EncodingError, pack
from evgen.model import Event, Origin, Snapshot, Unit


def finding_of(table: Table, comparison: Comparison, pair: Pair) -> Finding | None:
    """What is amiss with a pair, if anything is."""
    verdict, entry, truth, expected = pair
    snapshot, reference = comparison.listing.snapshot, comparison.reference
    if reference is None or verdict == "unknown":
        return None
    if entry is None:
        assert truth
        message = f"{truth.name} ({spelled(truth.encoding)}) is missing"
        return about(
            "missing-event", table, snapshot, truth, message,
            expected=spelled(truth.encoding), evidence=evidence(truth), place=table.start,
        )  # fmt: skip
    if verdict == "extra" or truth is None:
        return _extra(table, comparison, entry, truth)
    if expected is not None:
        rule = "wrong-encoding" if verdict == "wrong" else "sources-disagree"
        fields = reference.pmu.units[truth.unit].format
        return misencoded(rule, table, snapshot, entry, expected, fields, truth.name, evidence(truth))
    if verdict == "uncountable":
        return uncountable(table, snapshot, entry, truth.state, evidence(truth))
    if reference.standing(truth) is Standing.ABOVE and not snapshot.cpu.is_arm:
        return _wrong_counters(table, snapshot, entry, truth, reference.pmu.units[truth.unit])
    return None


def spelled(encoding: Encoding) -> str:
    """A lone event number as a number, and anything else as perf's terms."""
    return hex(encoding.event) if list(encoding) == ["event"] else str(encoding)


def misencoded(
    rule: str,
    table: Table,
    snapshot: Snapshot,
    entry: Event,
    expected: Encoding,
    fields: Mapping[str, str],
    name: str,
    proof: Origin | None,
) -> Finding:
    """The finding for an entry that should encode `expected`. `name` is what the proof calls the event."""
    own = entry.encoding
    if own == expected:  # the difference lies in the further codes, or in the device's format
        listed = "; ".join(map(str, (own, *entry.alternatives)))
        how = (
            f"lists {listed}, not all of which count it"
            if entry.alternatives
            else "is packed into the wrong bits"
        )
        return about(rule, table, snapshot, entry, f"{entry.name} {how}", found=listed, evidence=proof)
    field, found, right = _difference(own, expected, fields)
    written = entry.details.get(field, "") if field else ""
    if rule == "wrong-encoding" and written.isdecimal() and hex(int(written)) == right:
        rule = "ambiguous-radix"
    subject = "it" if name.upper() == entry.name.upper() else name
    message = f"{entry.name} is {_with_config(own, fields)}, but {subject} "
    message += (
        f"{'should be' if rule != 'sources-disagree' else 'is elsewhere'} {_with_config(expected, fields)}"
    )
    if rule == "ambiguous-radix":
        message += f": `{written}` is read as hexadecimal"
    place = table.locate(entry)[-1 if field == "event" else 0]
    return about(
        rule,
        table,
        snapshot,
        entry,
        message,
        found=found,
        expected=right,
        field=field,
        evidence=proof,
        place=place,
    )


def uncountable(table: Table, snapshot: Snapshot, entry: Event, state: str, proof: Origin | None) -> Finding:
    code = spelled(entry.encoding)
    if state == "trace-only":
        rule, problem = state, "it goes only to the trace unit, and no counter sees it"
    else:
        rule, problem = "not-implemented", f"the {snapshot.cpu.name} does not implement it"
    message = f"{entry.name} ({code}) is listed, but {problem}"
    return about(rule, table, snapshot, entry, message, found=code, evidence=proof)


def _difference(
    found: Encoding, expected: Encoding, fields: Mapping[str, str]
) -> tuple[str | None, str, str]:
    """The one term that differs, else the one word of `perf_event_attr`, else all; with both values."""
    terms = [term for term in {**found, **expected} if found.term(term) != expected.term(term)]
    if len(terms) == 1:
        return terms[0], hex(found.term(terms[0])), hex(expected.term(terms[0]))
    try:
        ours, theirs = pack(found, fields), pack(expected, fields)
    except EncodingError:
        return None, str(found), str(expected)
    words = [each for each in zip(ours._fields, ours, theirs, strict=True) if each[1] != each[2]]
    if len(words) == 1:
        return words[0][0], hex(words[0][1]), hex(words[0][2])
    return None, str(found), str(expected)


def _with_config(encoding: Encoding, fields: Mapping[str, str]) -> str:
    try:
        config = pack(encoding, fields).config if fields else encoding.event
    except EncodingError:
        return f"{encoding} (which the kernel's driver cannot hold)"
    return (
        spelled(encoding)
        if config == encoding.event and len(encoding) == 1
        else f"{encoding} (config {config:#x})"
    )


def _extra(table: Table, comparison: Comparison, entry: Event, withheld: Event | None) -> Finding:
    assert comparison.reference
    snapshot, code = comparison.listing.snapshot, spelled(entry.encoding)
    lists = [
        each for each in comparison.reference.above if any(unit.name == entry.unit for unit in each.units)
    ]
    first = next((each.origins[0] for source in lists for each in source.events), None)
    proof = first and Origin(first.document, first.page)
    problem = "no higher source lists it"
    if withheld and evidence(withheld) is not withheld.origins[0]:
        problem, proof = withheld.withheld or problem, evidence(withheld)
    message = f"{entry.name} ({code}) is listed, but {problem}"
    return about("extra-event", table, snapshot, entry, message, found=code, evidence=proof)


def _wrong_counters(
    table: Table, snapshot: Snapshot, entry: Event, truth: Event, unit: Unit
) -> Finding | None:
    """Tools list counters with Hyper-Threading on or off, and add the fixed ones that count the same."""
    right, own = truth.counters, entry.counters
    if own is None and table.format == "oprofile" and unit.counters:
        own = Counters(range(unit.counters))
    if right is None or own is None or own in (right, truth.counters_smt_off):
        return None
    if entry.name.upper() != truth.name.upper():
        return None
    if right.dedicated:
        if own.overlaps(right) or (own.general and (entry.encoding.event or table.format == "libpfm")):
            return None
    elif own.general in (right.general, truth.counters_smt_off and truth.counters_smt_off.general):
        return None
    message = f"{entry.name} is on counters {own}, but should be on {right}"
    return about(
        "wrong-counters", table, snapshot, entry, message,
        found=hex(own.mask), expected=hex(right.mask), field="counters", evidence=evidence(truth),
    )  # fmt: skip
