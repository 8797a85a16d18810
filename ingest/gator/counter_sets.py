"""The events of one counter set."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from msgspec.structs import replace

from evgen.ingest.gator.markup import Element
from evgen.model import Event, Skipped, Unit
from evgen.model.counters import Counters
from evgen.model.diagnostic import Damage
from evgen.model.encoding import Encoding, unpack
from evgen.model.naming import derive_name, make_derived_names_unique, slug
from evgen.system.errors import unknown
from evgen.vendors.arm.arch_events import CYCLE_COUNTER_PSEUDO_CODE

MAX_EVENTS = 1_000_000  # after expansion: events times options


class Variant(NamedTuple):
    """An <event>, or one option of it."""

    element: Element
    code: int
    stem: str  # the name without the option's part
    printed: bool  # whether the stem is a mnemonic from the file
    option: Element | None = None
    suffix: str = ""


def read_events(
    categories: Sequence[Element], unit: Unit, rules: Mapping[str, Any], damage: Damage
) -> tuple[list[Event], list[Skipped]]:
    """The categories' events in the terms of the unit's driver, and the records that are not events."""
    variants: list[Variant] = []
    skipped = []
    for category in categories:
        option_sets = _option_sets(category)
        for element in category.find("event"):
            if "event" not in element.attributes:
                skipped.append(Skipped("has no event number", element.origin))
                continue
            with damage.noted():
                plain = _plain_variant(element, category, unit.kind == "core")
                variants += _variants(plain, option_sets, rules)
            if len(variants) > MAX_EVENTS:
                raise element.error(f"more than the limit of {MAX_EVENTS:,} events")
    # gator lets a label repeat, so a repeated one is not a mnemonic.
    uses = Counter((each.stem.upper(), each.suffix) for each in variants if each.printed)
    events = []
    if "former" in rules and _is_former(variants, unit, rules["former"]):
        rules = rules["former"]
    for each in variants:
        encoding = _encoding(each.code, unit, rules)
        if encoding is None:
            reason = "sets bits that the kernel's driver does not accept"
            skipped.append(Skipped(reason, each.element.origin, hex(each.code)))
        else:
            printed = each.printed and not each.option and uses[each.stem.upper(), ""] == 1
            events.append(_event(each, encoding, unit, printed))
    return make_derived_names_unique(events), skipped


def _option_sets(category: Element) -> dict[str, dict[str, Element]]:
    """Each set's options by the end of their events' names: `HN-F (0,1,p0)` among `HN-F`s is `0_1_P0`."""
    sets: dict[str, dict[str, Element]] = {}
    for option_set in category.find("option_set"):
        options = list(option_set.find("option"))
        name = option_set.require("name")
        if name in sets or not options:
            raise option_set.error(f"the option set {name!r} is {'defined twice' if options else 'empty'}")
        labels = [option.require("name").partition(" ") for option in options]
        shared = len({first for first, _, _ in labels}) == 1 and all(rest for _, _, rest in labels)
        suffixes = [_words(label[2] if shared else "".join(label)) for label in labels]
        if len(set(suffixes)) < len(suffixes):
            suffixes = [f"{suffix}_{index}" for index, suffix in enumerate(suffixes)]
        sets[name] = dict(zip(suffixes, options, strict=True))
    return sets


def _variants(
    plain: Variant, option_sets: Mapping[str, Mapping[str, Element]], rules: Mapping[str, Any]
) -> Iterator[Variant]:
    element = plain.element
    name = element.get("option_set")
    if not name:
        yield plain
    elif name not in option_sets:
        raise element.error(unknown("option set", name, option_sets))
    elif rules.get("options-are-parameters"):
        kind = _words(name.partition("_")[0].replace("-", ""))
        yield plain._replace(stem=f"{kind}_{plain.stem}", printed=False)
    else:
        for suffix, option in option_sets[name].items():
            yield plain._replace(code=plain.code + option.number("event_delta"), option=option, suffix=suffix)


def _plain_variant(element: Element, category: Element, is_core: bool) -> Variant:
    code, title, name = element.number("event"), element.get("title"), element.get("name")
    # The format has no mnemonics, but some files put one in place of the label.
    titled = title != category.get("name")
    is_word = re.fullmatch(r"\w+", name, re.ASCII) is not None
    if is_word and ("_" in name or (name.isupper() and not titled)):
        return Variant(element, code, name, printed=True)
    if element.get("counter").endswith("_ccnt"):
        return Variant(element, code, "CPU_CYCLES" if is_core else "CYCLES", printed=False)
    # A title such as "MMU-600 (Clock)" need not name the PMU again.
    first, _, rest = title.partition(" ")
    label = f"{rest if first == category.get('name').partition(' ')[0] else title} {name}" if titled else name
    return Variant(element, code, derive_name(label, code), printed=False)


def _event(variant: Variant, encoding: Encoding, unit: Unit, printed: bool) -> Event:
    element, option = variant.element, variant.option
    summary = ": ".join(filter(None, (element.get("title"), element.get("name"))))
    description = element.get("description")
    if variant.printed:
        summary, description = description, ""
    if option:
        summary = f"{summary} [{option.get('name')}]"
    # A cycle counter with a real event number counts what any other counter can.
    dedicated = element.get("counter") and variant.code == CYCLE_COUNTER_PSEUDO_CODE
    event = Event(
        "_".join(filter(None, (variant.stem, variant.suffix))),
        encoding,
        (element.origin, option.origin) if option else (element.origin,),
        unit=unit.name,
        summary=summary,
        description=description,
        counters=Counters(fixed=[0]) if dedicated else None,
        dedicated_counter=element.get("counter") or None,
        details={"option_set": element.get("option_set")} if element.get("option_set") else {},
    )
    return replace(event, mnemonic=variant.stem) if printed else replace(event, derived=True)


def _encoding(code: int, unit: Unit, rules: Mapping[str, Any]) -> Encoding | None:
    """gator gives a system block's whole `config` as one number; split it into the driver's terms."""
    if unit.kind == "core" or not unit.format:
        return Encoding(event=code)
    terms, rest = unpack(code, rules.get("layout", unit.format))
    for special in rules.get("layouts-by-type", ()):
        if special["type"] == terms["type"]:
            terms, rest = unpack(code, special["layout"])
    return None if rest else Encoding(**terms, **rules.get("implied", {}))


def _is_former(variants: Sequence[Variant], unit: Unit, former: Mapping[str, Any]) -> bool:
    """Whether, in today's layout, most numbers would name a node that the driver is not told to heed."""
    today = (unpack(each.code, unit.format)[0] for each in variants)
    odd = sum(bool(terms["nodeid"]) and not any(map(terms.get, former["implied"])) for terms in today)
    return odd * 2 > len(variants)


def _words(label: str) -> str:
    return slug(label).upper().replace("-", "_")
