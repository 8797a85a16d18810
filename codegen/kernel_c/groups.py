"""A unit's `events` and `format` attribute groups, in the style of its driver."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from evgen.codegen.attributes import Attribute, Device, file_name
from evgen.codegen.kernel_c import pmuv3
from evgen.codegen.kernel_c.layout import call
from evgen.codegen.kernel_c.names import distinct, survives_preprocessor
from evgen.codegen.kernel_c.styles import is_x86_core, style_of
from evgen.formats.text import c_comment, c_string, identifier
from evgen.model import Pmu
from evgen.vendors import vendor_of


class Definition(NamedTuple):
    """One attribute: a call of one of the kernel's macros or, where they would mangle its name, a struct."""

    call: str | None
    pointer: str
    variable: str = ""
    name: str = ""
    show: str = ""
    member: str = ""
    comment: str = ""


class Groups(NamedTuple):
    prefix: str
    show_digits: int | None  # None where the attributes are strings and need no show function
    events: Sequence[Definition]
    formats: Sequence[Definition]


def groups(pmu: Pmu, device: Device, prefix: str, private_formats: bool) -> Groups:
    """`private_formats` avoids PMU_FORMAT_ATTR, whose symbols take no prefix and so occur once per file."""
    define: Callable[[Attribute, str, str], Definition] = _string_event
    digits = None
    if is_x86_core(pmu, device.unit):
        define = _x86_event
    elif _has_plain_numbers(pmu, device):
        define = partial(_numbered_event, pmu)
        digits = vendor_of(pmu.cpu).event_digits(pmu.cpu, device.unit)
    companions = [pair for each in device.attributes for pair in each.companions().items()]
    names = [*(each.name for each in device.attributes), *(name for name, _ in companions)]
    symbols = dict(zip(names, distinct(map(identifier, names)), strict=True))
    events = [
        define(each, prefix, symbols[each.name])._replace(comment=_comment(each))
        for each in device.attributes
    ]
    events += [_string(name, f"{prefix}_attr_{symbols[name]}", text) for name, text in companions]
    formats = [_format(term, field, prefix, private_formats) for term, field in device.unit.format.items()]
    return Groups(prefix, digits, events, formats)


def _has_plain_numbers(pmu: Pmu, device: Device) -> bool:
    """Whether an id says it all."""
    if style_of(pmu).wants_strings(pmu.cpu) or not device.attributes:
        return False
    return all(each.value.startswith("event=") and "," not in each.value for each in device.attributes)


def _comment(attribute: Attribute) -> str:
    leader = attribute.event.leader
    return c_comment(f"Counts only in a group led by {file_name(leader)}.") if leader else ""


def _numbered_event(pmu: Pmu, attribute: Attribute, prefix: str, symbol: str) -> Definition:
    variable, show = f"{prefix}_attr_{symbol}", f"{prefix}_events_show"
    number = pmuv3.macro(pmu, attribute.event) or attribute.value.removeprefix("event=")
    if not survives_preprocessor(attribute.name):
        return _struct(attribute.name, variable, show, f".id = {number}")
    return Definition(call("PMU_EVENT_ATTR", attribute.name, variable, number, show), _pointer(variable))


def _string_event(attribute: Attribute, prefix: str, symbol: str) -> Definition:
    return _string(attribute.name, f"{prefix}_attr_{symbol}", attribute.value)


def _x86_event(attribute: Attribute, prefix: str, symbol: str) -> Definition:
    if not survives_preprocessor(attribute.name):
        return _string_event(attribute, prefix, symbol)
    suffix = f"{prefix}_{symbol}"
    text = call("EVENT_ATTR_STR", attribute.name, suffix, c_string(attribute.value))
    return Definition(text, f"EVENT_PTR({suffix})")


def _format(term: str, field: str, prefix: str, private: bool) -> Definition:
    name = file_name(term)
    if private or not name.isidentifier() or not survives_preprocessor(name):
        return _string(name, f"{prefix}_format_attr_{identifier(name)}", field)
    return Definition(call("PMU_FORMAT_ATTR", name, c_string(field)), f"&format_attr_{name}.attr")


def _string(name: str, variable: str, value: str) -> Definition:
    if not survives_preprocessor(name):
        return _struct(name, variable, "perf_event_sysfs_show", f".event_str = {c_string(value)}")
    return Definition(call("PMU_EVENT_ATTR_STRING", name, variable, c_string(value)), _pointer(variable))


def _struct(name: str, variable: str, show: str, member: str) -> Definition:
    return Definition(None, _pointer(variable), variable, c_string(name), show, member)


def _pointer(variable: str) -> str:
    return f"&{variable}.attr.attr"
