"""Reads and rewrites the C expression of an Intel register, such as `0x100 | INTEL_X86_MOD_INV`."""

import re

from evgen.update import numbers
from evgen.update.libpfm.arrays import Array

# The bits that a table can preset, and the library's name for each that is no longer the user's to set.
MODIFIERS = {1 << 18: "_INTEL_X86_ATTR_E", 1 << 23: "_INTEL_X86_ATTR_I", 0xFF << 24: "_INTEL_X86_ATTR_C"}

_FLAGS = {1 << 18: "INTEL_X86_MOD_EDGE", 1 << 21: "INTEL_X86_MOD_ANY", 1 << 23: "INTEL_X86_MOD_INV"}
_PRESETS = sum(_FLAGS) | 0xFF << 24
_LEADING = re.compile(r"(0[xX][0-9a-fA-F]+)[uUlL]*(\s*\|.*)", re.DOTALL)
_SHIFTED = re.compile(r"(0[xX][0-9a-fA-F]+[uUlL]*)(\s*<<\s*8)")


def rewritten(array: Array, index: int, field: str, old: int, new: int) -> str:
    """The expression for `new`, which keeps as much as it can of the one for `old`."""
    written = array.written(index, field)
    leading = _LEADING.fullmatch(written)
    if leading and (old ^ new) >> 16 == 0 and int(leading[1], 16) & 0xFFFF == old & 0xFFFF:
        value = int(leading[1], 16) & ~0xFFFF | new & 0xFFFF
        return array.number(index, field, value, "0x0000") + leading[2]
    if numbers.LITERAL.fullmatch(written) and old & _PRESETS:  # it spells its presets as plain bits
        return array.number(index, field, new, written)
    rest = new & ~_PRESETS
    parts = [array.number(index, field, rest, "0x0000")]
    parts += [flag for bit, flag in _FLAGS.items() if new & bit]
    if cmask := new >> 24 & 0xFF:
        parts.append(f"({cmask:#x}{'ull' * (cmask > 0x7F)} << INTEL_X86_CMASK_BIT)")  # an int would overflow
    return " | ".join(parts)


def rewritten_msr(array: Array, index: int, new: int) -> str:
    """The `ucode` of a unit mask that holds the value of an extra MSR above its low byte."""
    shifted = _SHIFTED.fullmatch(array.written(index, "ucode"))
    if shifted and not new & 0xFF:
        return numbers.like(new >> 8, [], shifted[1].rstrip("uUlL") + "ull") + shifted[2]
    return array.number(index, "ucode", new, "0x0ull")
