"""Values whose meaning is clear, but that stop jevents.py or the C compiler, or that perf cannot use."""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache

from evgen.formats import perf
from evgen.formats.perf.jevents import Hazard

_PLAIN_NUMBER = re.compile(r"0x[0-9a-fA-F]+\s*|\s*\d+\s*")
# jevents.py copies text into a C string, and into a comment beside it.
_BREAKS_C = re.compile(r"""\*/|/\*|\?\?[=/'()!<>-]|\\(?![abfnrtv?']|[0-7]|x[0-9a-fA-F])""")


def hazards(values: Mapping[str, str]) -> Iterator[Hazard]:
    for key, text in values.items():
        if (check := _CHECKS.get(key)) and (found := check(text)):
            yield found[0], f"{key} {found[1]}"


def _text(text: str) -> Hazard | None:
    if ("*" in text or "?" in text or "\\" in text) and (
        found := _BREAKS_C.search(text.replace("\\\\", " "))
    ):
        return "breaks-build", f"holds `{found[0]}`, which jevents.py copies into C as it stands"
    return None


def _unescaped_text(text: str) -> Hazard | None:
    if '"' in text or "\n" in text:
        return "breaks-build", "holds a quote or a line end, which jevents.py copies into a C string"
    return _text(text)


@lru_cache(maxsize=4096)
def _term(text: str) -> Hazard | None:
    if _PLAIN_NUMBER.fullmatch(text):
        return None
    return "breaks-build", f"{text[:40]!r} stops jevents.py, which takes one number, with `0x` in lower case"


def _decimal(text: str) -> Hazard | None:
    return None if text.strip().isdecimal() else ("breaks-build", "stops jevents.py unless it is decimal")


def _digit(text: str) -> Hazard | None:
    if len(text) > 1:
        return "breaks-build", "must be one digit; anything longer corrupts perf's record of the event"
    return None


@lru_cache(maxsize=64)
def _msr_index(text: str) -> Hazard | None:
    if re.match(r"\s*(0[xX])?0+\s*(,|$)", text):
        return "breaks-build", "of zero stops jevents.py; leave the key out"
    return None


def _msr_value(text: str) -> Hazard | None:
    return ("unusable", "needs `0x` in lower case for perf to parse it") if "X" in text else None


@lru_cache(maxsize=256)
def _unit(text: str) -> Hazard | None:
    if not re.fullmatch(r"[\w,]+", perf.pmu_of(text), re.ASCII):
        return "breaks-build", f"{text[:40]!r} becomes part of a C name"
    if text.lower() in ("cpu", "core"):
        return "unusable", f"{text!r} selects `{perf.pmu_of(text)}`, which no kernel has; leave the key out"
    return None


_CHECKS: dict[str, Callable[[str], Hazard | None]] = {
    **dict.fromkeys((*perf.TERMS, "SampleAfterValue"), _term),
    **dict.fromkeys(("BriefDescription", "PublicDescription"), _text),
    **dict.fromkeys(("EventName", "Errata", "Compat", "ScaleUnit"), _unescaped_text),
    **dict.fromkeys(("Deprecated", "PerPkg"), _digit),
    "ExtSel": _decimal,
    "MSRIndex": _msr_index,
    "MSRValue": _msr_value,
    "Unit": _unit,
}
