"""What every vendor's entries have in common: names, descriptions and the lesser keys."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from evgen.formats import perf
from evgen.formats.perf import words
from evgen.formats.perf.keys import meant
from evgen.model import Cpu, Event, Unit
from evgen.model.event import was_corrected
from evgen.vendors import vendor_of


def name_of(event: Event, cpu: Cpu) -> str:
    """Users type the names of perf's tables, so one stays even where the architecture has another."""
    if event.perf_entry and event.mnemonic and event.mnemonic != event.name and not was_corrected(event):
        defined = vendor_of(cpu).named(event.name, cpu)
        if defined and defined.code == event.code:
            return words.event_name(event.mnemonic)
    return words.event_name(vendor_of(cpu).perf_name(event, cpu))


def descriptions(event: Event, name: str) -> tuple[str | None, str | None]:
    """`BriefDescription` and `PublicDescription`. Text from perf's tables goes back as it was."""
    if event.perf_entry:
        text = event.text if event.perf_entry.repeats else event.description
        return words.unchanged(event.summary) or None, words.unchanged(text) or None
    brief = words.description(event.summary) or name
    text = event.description and words.description(event.description)
    return brief, text if text and text != brief else None


def further_keys(event: Event, unit: Unit) -> Mapping[str, Any]:
    """The keys beside the name, the text, the unit and the encoding. jevents.py acts even on a "0"."""
    errata = event.errata + event.revision_faults
    facts = errata, event.state, event.period, event.precise, event.data_address, event.experimental
    keys = _modelled_keys(*facts, event.scale, unit.kind, unit.compat)
    if not (event.perf_entry and event.perf_entry.carried):
        return keys
    carried = {key: value for key, value in event.perf_entry.carried.items() if not meant(key)}
    if was_corrected(event):
        carried.pop("MSRIndex", None)  # carried only where it had no value
    return _as_written({**keys, **carried})


@lru_cache(maxsize=1 << 10)  # tens of thousands of events have a few hundred mixtures of these
def _modelled_keys(
    errata: tuple[str, ...], state: str, period: int | None, precise: str, data_address: bool,
    experimental: bool, scale: str | None, kind: str, compat: str | None,
) -> Mapping[str, Any]:  # fmt: skip
    return _as_written(
        {
            "Errata": ", ".join(errata),
            "Deprecated": "1" * (state == "deprecated"),
            "SampleAfterValue": str(period or ""),
            "PEBS": perf.PEBS.get(precise, ""),
            "Data_LA": "1" * data_address,
            "Experimental": "1" * experimental,
            "ScaleUnit": scale or "",
            "PerPkg": "1" * (kind == "uncore"),
            "Compat": compat or "",
        }
    )


def _as_written(keys: Mapping[str, Any]) -> dict[str, Any]:
    return {
        key: words.value(each) if isinstance(each, str) else each for key, each in keys.items() if each != ""
    }


def filter_of(terms: Mapping[str, int]) -> str:
    """Terms with no key of their own; jevents.py hands `Filter` to perf as it stands."""
    return ",".join([f"{term}={value:#x}" for term, value in terms.items()])


def topic(written: str) -> str:
    """The source's topic, as a name that is safe for a file and for the C string that it becomes."""
    name = re.sub(r"[^A-Za-z0-9_-]", "-", written)[:100]
    return "other" if not name or name.endswith("metricgroups") else name
