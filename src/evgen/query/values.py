"""The events that terms and raw values select, and what a modifier makes of an event."""

import re
from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from evgen.model import Pmu, Unit
from evgen.model.encoding import Config, Encoding, EncodingError
from evgen.query.decoding import Decoder, joined, ways
from evgen.query.match import Match, plain
from evgen.query.names import preferred

_FE_THRESHOLD = 8, 0xFFF  # where libpfm4's `fe_thres` lies in the `frontend` field, and its mask


def with_fields(pmu: Pmu, unit: Unit, terms: Mapping[str, int]) -> list[Match]:
    if not unit.format:
        return _without_layout(pmu, unit, terms)
    decoder = Decoder(pmu, unit)
    try:
        return decoded(pmu, decoder, decoder.pack(terms), list(terms))
    except EncodingError as error:
        return _without_layout(pmu, unit, terms, str(error))


def _without_layout(pmu: Pmu, unit: Unit, terms: Mapping[str, int], remark: str = "") -> list[Match]:
    """Terms that cannot be packed can still be compared."""
    fields = Encoding(**terms)
    is_number = list(terms) == ["config"]
    events = [
        each
        for each in pmu.events
        if each.unit == unit.name
        and (fields in ways(each) or (is_number and len(each.encoding) == 1 and each.code == terms["config"]))
    ]
    remark = remark or "evgen does not know the bit layout of its Linux driver"
    return plain(pmu, preferred(events)) or [Match(pmu, unit.name, None, fields=fields, remark=remark)]


def decoded(pmu: Pmu, decoder: Decoder, value: Config, named: Sequence[str] = ()) -> list[Match]:
    config, setup = decoder.without_control_bits(value)
    named = [*named, *decoder.usual_terms(config)]
    fields = _encoding(decoder, config, named)
    blank = Match(pmu, decoder.unit.name, None, fields=fields, setup=setup)
    if selected := decoder.selected(config, named):
        listed = [each for each in selected if not each[0].withheld] or selected
        return [
            replace(
                blank,
                event=event,
                modifiers=added,
                fields=_encoding(decoder, config, [*named, *event.encoding]),
            )
            for event, added in listed
        ]
    if events := preferred(decoder.incomplete(config)):
        remark = "it needs more than `config`, so this value alone does not count it"
        return [replace(blank, event=each, remark=remark) for each in events]
    strays = [f"{bits:#x} in {word}" for word, bits in fields.items() if word in Config._fields]
    remark = f"no field has the bits {' and '.join(strays)}" if strays else ""
    return [replace(blank, remark=remark, nearest=decoder.nearest(config))]


def modified(pmu: Pmu, match: Match, added: Mapping[str, int], replaced: Mapping[str, int]) -> list[Match]:
    """perf adds a term's bits to those of the event, and libpfm4 replaces them."""
    base = match.fields or (match.event and match.event.encoding)
    if not base or not (added or replaced):
        return [match]
    decoder, replaced = Decoder(pmu, pmu.units[match.unit]), dict(replaced)
    if "fe_thres" in replaced and "frontend" in base:
        low, mask = _FE_THRESHOLD
        replaced["frontend"] = base["frontend"] & ~(mask << low) | replaced.pop("fe_thres") << low
    try:
        config = decoder.replaced(joined(decoder.pack(base), decoder.pack(added)), replaced)
    except EncodingError as error:
        is_same = not replaced and all(base.term(term) == value for term, value in added.items())
        return [match if is_same else Match(pmu, match.unit, None, remark=str(error))]
    named = [*added, *replaced, *base]
    fields, own = _encoding(decoder, config, named), match.event and match.event.encoding
    if not own or (fields.code, fields.umask) != (base.code, base.umask):
        return decoded(pmu, decoder, config, named)
    before, after = decoder.terms(decoder.pack(base), named), decoder.terms(config, named)
    changed = {term: after.get(term, 0) for term in after | before if after.get(term) != before.get(term)}
    if not changed:
        return [match]
    twins = [each.name for each, more in decoder.selected(config, named) if not more]
    if twins and match.event and match.event.withheld:
        return decoded(pmu, decoder, config, named)
    remark = f"that is the encoding of {' and '.join(twins)}" if twins else match.remark
    return [replace(match, modifiers={**match.modifiers, **changed}, fields=fields, remark=remark)]


def _encoding(decoder: Decoder, config: Config, named: Sequence[str]) -> Encoding:
    number_terms = [term for term in decoder.fields if re.search("event(id)?$", term)]
    return Encoding(**dict.fromkeys(number_terms[:1], 0) | decoder.terms(config, named))
