"""What Intel's uncore tables add to a core's, in `pfm_intel_snbep_unc_get_encoding`: filter registers."""

from evgen.formats.libpfm.intel_encoder import Family, Result
from evgen.model import Unit
from evgen.model.encoding import Encoding, unpack

_EXTSEL = 1 << 21  # bit 8 of the event number
_ANY_BOX = {"event": "config:0-7", "umask": "config:8-15", "edge": "config:18", "inv": "config:23"}
# Skylake-SP's CHA matches its TOR events by a second filter. The library opens that if nothing else is set.
_TOR_EVENTS = (0x35, 0x36)
_MATCH_ALL, _ALL_OPCODES, _OPCODES = 0x3B, 1 << 3, 0xFFFFF << 9


def encoding(result: Result, unit: Unit) -> Encoding:
    """The registers under the kernel's terms; any bits that have no term stay together as `config`."""
    terms, rest = unpack(result.register & ~_EXTSEL, unit.format or _ANY_BOX)
    filters = [0, 0]
    for umask in (*result.umasks, *result.defaults):
        filters = [
            (old | new % (1 << 32)) & ~(new >> 32) for old, new in zip(filters, umask.filters, strict=True)
        ]
    if "filter_opc0" in unit.format and terms["event"] in _TOR_EVENTS:
        filters[1] = filters[1] & ~_ALL_OPCODES if filters[1] & _OPCODES else filters[1] or _MATCH_ALL
    if result.register & _EXTSEL:
        terms["event"] |= 0x100
    return Encoding(**terms, config=rest, config1=filters[0] | filters[1] << 32)


def open_term(family: Family, result: Result, found: Encoding) -> str | None:
    """`config1`, if the user chooses a filter: by a further unit mask, or by a modifier such as `nf=`."""
    needs_modifier = "modmsk_req" in family.entry.fields or any(
        "umodmsk_req" in each.entry.fields for each in result.umasks
    )
    has_filters = "config1" in found or any(any(each.filters) for each in family.umasks.all)
    return "config1" if needs_modifier or has_filters else None
