"""From the words of `perf_event_attr` back to fields, and to the events that they select."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from operator import and_, or_

from evgen.formats import perf
from evgen.model import Event, Pmu, Unit
from evgen.model.encoding import Config, Encoding, misfit, pack, parse_field, unpack
from evgen.vendors import vendor_of

_NEAREST = 5
_WHOLE = (1 << 64) - 1


def ways(event: Event) -> tuple[Encoding, ...]:
    """Every encoding that counts the event. The first is the one to give perf."""
    forced = perf.substitute(event.name, event.encoding)
    return (*filter(None, [forced]), event.encoding, *event.alternatives)


def joined(first: Config, second: Config) -> Config:
    return Config(*map(or_, first, second))


class Decoder:
    """For one unit whose layout is known. It compares bits, as fields may overlap or have two names."""

    def __init__(self, pmu: Pmu, unit: Unit) -> None:
        self._pmu, self.unit = pmu, unit
        self.fields = {**vendor_of(pmu.cpu).modifier_fields(pmu.cpu, unit), **unit.format}
        self._by_value: dict[Config, list[tuple[Event, Encoding, Config]]] = {}
        self._masks: dict[tuple[str, ...], Config] = {}

    def pack(self, terms: Mapping[str, int]) -> Config:
        """Raises EncodingError."""
        return pack(Encoding(**terms), self.fields)

    def without_control_bits(self, config: Config) -> tuple[Config, list[str]]:
        """The value as perf_events would take it, and the names of the bits that are gone."""
        named = vendor_of(self._pmu.cpu).control_bits if self.unit.kind == "core" else {}
        control = config.config & ~self._mask(*self.fields).config
        found = {bit: name for bit, name in named.items() if control >> bit & 1}
        return config._replace(config=config.config - sum(1 << bit for bit in found)), list(found.values())

    def terms(self, config: Config, preferred: Iterable[str] = ()) -> dict[str, int]:
        """The fields that are not zero. Bits that no field has stay under their word's name."""
        order = dict.fromkeys([*preferred, *self.unit.format, *self.fields])
        found: dict[str, int] = {}
        for word, value in config._asdict().items():
            own = {
                term: self.fields[term].replace(word, "config")
                for term in order
                if self.fields.get(term, "").startswith(f"{word}:")
            }
            terms, rest = unpack(value, own)
            found |= terms | {word: rest}
        return {term: value for term, value in found.items() if value}

    def usual_terms(self, config: Config) -> list[str]:
        """Those of the events with the value's number, which tell what its shared words mean."""
        return list(dict.fromkeys(term for _, encoding, _ in self._candidates(config) for term in encoding))

    def selected(self, config: Config, preferred: Iterable[str] = ()) -> list[tuple[Event, dict[str, int]]]:
        """The events that explain most of the value, each with the terms that are added to it."""
        fitting: dict[int, list[tuple[Event, dict[str, int]]]] = {}
        for event, encoding, own in self._candidates(config):
            mask = self._mask(encoding.code_term, "umask", *encoding)
            if Config(*map(and_, config, mask)) == own:
                added = self.terms(Config(*(a & ~b for a, b in zip(config, mask, strict=True))), preferred)
                if added.keys().isdisjoint(Config._fields):
                    fitting.setdefault(len(added), []).append((event, added))
        return list({id(each[0]): each for each in fitting[min(fitting)]}.values()) if fitting else []

    def incomplete(self, config: Config) -> list[Event]:
        """The events that have this `config`, and need another word beside it."""
        alike = (event for event, _, own in self._candidates(config) if Config(own.config) == config)
        return list({id(each): each for each in alike}.values())

    def nearest(self, config: Config) -> list[Event]:
        """Of those with the same number, by the bits that differ; failing those, by their number."""
        if alike := list(self._candidates(config)):
            alike.sort(key=lambda row: sum((a ^ b).bit_count() for a, b in zip(row[2], config, strict=True)))
            events = [event for event, _, _ in alike]
        else:
            terms = self.terms(config)
            events = sorted(self._events, key=lambda e: abs(e.code - terms.get(e.encoding.code_term, 0)))
        return list({id(each): each for each in events if not each.withheld}.values())[:_NEAREST]

    @cached_property
    def _events(self) -> Sequence[Event]:
        return [each for each in self._pmu.events if each.unit == self.unit.name]

    def _candidates(self, config: Config) -> list[tuple[Event, Encoding, Config]]:
        """Those with the value's event number, which spares packing the others."""
        if config not in self._by_value:
            found = self._by_value[config] = []
            numbers: dict[str, int] = {}
            for event in self._events:
                for encoding in ways(event) if self.unit.kind == "core" else (event.encoding,):
                    term = "event" if "event" in encoding else encoding.code_term
                    if term not in numbers:
                        numbers[term] = (self.terms(config, [term]) | config._asdict()).get(term, 0)
                    if encoding.term(term) == numbers[term] and not misfit(encoding, self.fields):
                        found.append((event, encoding, pack(encoding, self.fields)))
        return self._by_value[config]

    def _mask(self, *terms: str) -> Config:
        if terms not in self._masks:
            words = [_WHOLE * (word in terms) for word in Config._fields]
            for word, spans in (parse_field(self.fields[term]) for term in terms if term in self.fields):
                words[word] |= sum(((1 << width) - 1) << low for low, width in spans)
            self._masks[terms] = Config(*words)
        return self._masks[terms]

    def replaced(self, config: Config, terms: Mapping[str, int]) -> Config:
        """The value with these fields set, whatever they held. Raises EncodingError."""
        kept = Config(*(a & ~b for a, b in zip(config, self._mask(*terms), strict=True)))
        return joined(kept, self.pack(terms))
