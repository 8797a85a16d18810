"""A look-up across a workspace's PMUs."""

from collections.abc import Iterable, Sequence

from evgen.catalog import Catalog
from evgen.query.generic import SOFTWARE
from evgen.query.library_names import library_units
from evgen.query.match import Match
from evgen.query.matching import matches
from evgen.query.selectors import Selector, parse
from evgen.system.errors import EvgenError, unknown

_MOST_MISSES = 4  # PMUs, for which a value that none defines is still worth decoding


def look_up(catalog: Catalog, text: str, pmus: str | Iterable[str] | None) -> list[Match]:
    """Never none. Matches without an event are kept for PMUs that were named, or where there is no other."""
    try:
        selectors, fault = parse(text), None
    except EvgenError as error:
        selectors, fault = [], error  # it may still be an event's name
    ids = catalog.chosen(pmus) if pmus else _implied(catalog, selectors)
    keeps_misses = bool(pmus) or len(ids) <= _MOST_MISSES
    found: list[Match] = []
    known, prefixes, is_decoded = set[str](), {each.library_pmu for each in selectors} - {None}, False
    for pmu in map(catalog.load, ids):
        own = matches(pmu, text, selectors)
        found += [each for each in own if each.event or keeps_misses]
        is_decoded |= bool(own)
        prefixes = {each for each in prefixes if each and not library_units(pmu, each)}
        if not found:
            known.update(metric.name for metric in pmu.metrics)
            known.update(name for event in pmu.events for name in (event.name, *event.aliases))
    if fault and not found:
        raise fault
    if prefixes and not found:
        where = " or ".join(ids) if pmus else f"any PMU in {catalog.sources}/"
        raise EvgenError(f"`{prefixes.pop()}::` is not libpfm4's name for {where}")
    if is_decoded and not found:
        raise EvgenError(f"unknown event {text!r} on all {len(ids)} PMUs; name one with --pmu to see why")
    answered = {each.asked for each in found}
    if lacking := [each for each in selectors if answered.isdisjoint([each.text, text.strip()])]:
        raise EvgenError(_unknown(lacking[0], known))
    hits = [each for each in found if each.event]
    return found if pmus or len({each.asked for each in hits}) < len(answered) else hits


def check_found(found: Sequence[Match]) -> None:
    """Raise EvgenError if one of the spellings stands for no event anywhere."""
    answered = {each.asked for each in found if each.event}
    for miss in (each for each in found if each.asked not in answered):
        fields = miss.fields and f"its fields are {miss.fields}"
        nearest = miss.nearest and f"the nearest is {miss.nearest[0].name}"
        why = "; ".join(str(each) for each in (miss.remark, fields, nearest) if each)
        raise EvgenError(f"unknown event {miss.asked!r} on {miss.pmu.id}: {why}")


def _implied(catalog: Catalog, selectors: Sequence[Selector]) -> list[str]:
    """The PMUs that `pmu::` names, if each event has one that the workspace knows; else all."""
    if selectors and all(each.library_pmu for each in selectors):
        from evgen.formats.cpu_names import known_as

        named = [known_as((each.library_pmu or "").partition("_unc")[0]) for each in selectors]
        ids = [cpu.id for cpus in named for cpu in cpus]
        if all(named) and all(map(catalog.has, ids)):
            return list(dict.fromkeys(ids))
    return catalog.chosen(None)


def _unknown(selector: Selector, known: Iterable[str]) -> str:
    if selector.head.partition(":")[0] in SOFTWARE:
        return f"unknown event {selector.text!r}: the kernel or perf counts that itself, with no PMU"
    if selector.has_slashes and not selector.words:
        return f"unknown event {selector.text!r}: no unit or event here is called {selector.head!r}"
    name = selector.words[0] if selector.has_slashes else selector.head.replace(":", ".")
    return unknown("event", name, known).replace(repr(name), repr(selector.text), 1)
