"""How a wrong encoding is put into words."""

from collections.abc import Mapping

from evgen.compare.subject import Subject
from evgen.model import Origin
from evgen.model.diagnostic import Finding, Place
from evgen.model.encoding import Config, Encoding, EncodingError, pack


def spelled(encoding: Encoding) -> str:
    """A lone event number as a number, and anything else as perf's terms."""
    return hex(encoding.event) if list(encoding) == ["event"] else str(encoding)


def misencoded(
    subject: Subject,
    expected: Encoding,
    evidence: Origin,
    fields: Mapping[str, str],
    number_place: Place,
    *,
    rule: str = "wrong-encoding",
    right_name: str = "",
) -> Finding:
    """`number_place` is blamed if the event number alone is wrong, and otherwise the entry itself is."""
    entry = subject.event
    if entry.encoding == expected:
        listed = "; ".join(map(str, (entry.encoding, *entry.alternatives)))
        problem = (
            "not all of which count it" if entry.alternatives else "which the format puts in the wrong bits"
        )
        return subject.finding(rule, f"is {listed}, {problem}", evidence, found=listed)
    field, found, right = _difference(entry.encoding, expected, fields)
    verb = "should be" if rule == "wrong-encoding" else "is elsewhere"
    if right_name and right_name.upper() != entry.name.upper():
        verb = f"as {right_name} {verb}"
    problem = f"is {_with_config(entry.encoding, fields)}, but {verb} {_with_config(expected, fields)}"
    written = entry.bare_numbers.get(field, "") if field else ""
    if rule == "wrong-encoding" and written.isdecimal() and hex(int(written)) == right:
        rule, problem = "ambiguous-radix", f"{problem}: `{written}` is read as hexadecimal"
    place = number_place if field == "event" else None
    return subject.finding(rule, problem, evidence, found=found, expected=right, field=field, place=place)


def _difference(found: Encoding, right: Encoding, fields: Mapping[str, str]) -> tuple[str | None, str, str]:
    """The one term that differs, else the one word of `perf_event_attr`, else all; with both values."""
    differing = [(term, found.term(term), right.term(term)) for term in {**found, **right}]
    differing = [each for each in differing if each[1] != each[2]]
    if len(differing) > 1:
        try:
            ours, theirs = pack(found, fields), pack(right, fields)
            differing = [each for each in zip(ours._fields, ours, theirs, strict=True) if each[1] != each[2]]
        except EncodingError:
            pass
    if len(differing) != 1:
        return None, str(found), str(right)
    name, value, right_value = differing[0]
    return name, hex(value), hex(right_value)


def _with_config(encoding: Encoding, fields: Mapping[str, str]) -> str:
    try:
        config = pack(encoding, fields) if fields else Config(encoding.event)
    except EncodingError:
        return f"{spelled(encoding)} (which the kernel's driver cannot hold)"
    words = ", ".join(f"{name} {value:#x}" for name, value in config._asdict().items() if value)
    return spelled(encoding) + (f" ({words})" if config != Config(encoding.event) else "")
