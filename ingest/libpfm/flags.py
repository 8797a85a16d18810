"""Flags and numbers that disagree with the rest of their entry or table. Only an audit looks for them."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from evgen.formats.c_source import Initializer, text
from evgen.formats.c_values import Values
from evgen.formats.libpfm.events import DefinedEvent, Flaw
from evgen.formats.libpfm.intel_encoder import MODIFIER_BITS, Family, Flag, Umask, presets
from evgen.formats.radix import lacking_prefix
from evgen.model import Unit
from evgen.model.counters import Counters
from evgen.system.errors import InputError

_ORDINARY = sum(MODIFIER_BITS[each] for each in "kueic")
_PRESETTABLE = sum(MODIFIER_BITS[each] for each in "eict")


def is_general(family: Family) -> bool:
    return not (family.flags & Flag.FIXED or Counters.from_mask(family.cntmsk).dedicated)


def defaults(family: Family) -> Iterator[Flaw]:
    first: dict[int, Umask] = {}
    for umask in family.umasks.defaults:
        other = first.setdefault(umask.group, umask)
        # Masks that may be combined and only set a filter make up one default between them.
        if other is not umask and ((umask.flags | other.flags) & Flag.NCOMBO or umask.code or other.code):
            problem = f"is a default of its group, and so is {other.name}"
            yield _flaw(family, umask, problem, "unclear-default")


def missing_modifiers(named: Sequence[tuple[str, Initializer]]) -> Iterator[Flaw]:
    """An entry that takes no modifier, in a table whose entries otherwise do."""
    bare = [
        (name, entry)
        for name, entry in named
        if "modmsk" not in entry.fields or text(entry.fields["modmsk"].node) in ("0", "0x0")
    ]
    for name, entry in bare if len(bare) * 2 <= len(named) else ():
        problem = "has no `modmsk`, so unlike the other entries it takes no modifier"
        yield Flaw("wrong-flags", name, problem, entry.span.line)


def bare_numbers(rows: Sequence[DefinedEvent]) -> Iterator[Flaw]:
    for name in ("code", "pme_code", "ucode"):
        fields = {
            field.value: (row.event.name, text(field.node))
            for row in reversed(rows)
            if (field := (row.umask if name == "ucode" and row.umask else row.entry).fields.get(name))
        }
        written = [(value, (event, span.line)) for span, (event, value) in fields.items()]
        for problem, (event, line) in lacking_prefix(written):
            yield Flaw("doubtful", event, f"has a `.{name}` whose {problem}", line)


def precise(family: Family) -> Iterator[Flaw]:
    """libpfm4's validator wants the flag on an entry exactly if one of its unit masks has it."""
    flagged = [each for each in family.umasks.all if each.flags & Flag.PEBS]
    if flagged and not family.flags & Flag.PEBS:
        yield _flaw(family, None, f"lacks INTEL_X86_PEBS, which its unit mask {flagged[0].name} has")
    elif family.flags & Flag.PEBS and family.umasks.all and not flagged:
        yield _flaw(family, None, "has INTEL_X86_PEBS, but none of its unit masks has")


def fixed(family: Family) -> Iterator[Flaw]:
    counters = Counters.from_mask(family.cntmsk)
    if family.flags & Flag.FIXED and counters.general:
        yield _flaw(family, None, f"has INTEL_X86_FIXED, but is on the counters {counters}")
    elif counters.dedicated and not (family.flags & Flag.FIXED or family.equiv or family.umasks.all):
        yield _flaw(family, None, f"is only on {counters}, but lacks INTEL_X86_FIXED")


def modifiers(family: Family, values: Values, unit: Unit) -> Iterator[Flaw]:
    with suppress(InputError):  # a macro of a later release; the encodings do not depend on it
        taken = values.number(family.entry, "modmsk", 32)
        if taken & MODIFIER_BITS["t"] and "any" not in unit.format:
            yield _flaw(family, None, "takes the modifier `t`, but this CPU cannot count for both threads")
        if taken and is_general(family) and (lacking := _ORDINARY & ~taken):
            yield _flaw(family, None, f"is on the general counters, but does not take {_listed(lacking)}")
        for umask in family.umasks.all:
            if problem := _umask_problem(family, umask, taken, values.number(umask.entry, "modhw", 32)):
                yield _flaw(family, umask, problem)


def _umask_problem(family: Family, umask: Umask, taken: int, locked: int) -> str | None:
    if umask.flags & Flag.LDLAT and not taken & MODIFIER_BITS["ldlat"]:
        return "needs the modifier `ldlat`, which its entry's `modmsk` lacks"
    if taken and locked & ~taken:
        return f"has {_listed(locked & ~taken)} in `modhw`, which its entry's `modmsk` lacks"
    if umask.equiv or family.flags & (Flag.NHM_OFFCORE | Flag.FRONTEND):  # `ucode` is then no register's
        return None
    preset = sum(MODIFIER_BITS[each] for each in presets(umask.code))
    if loose := preset & ~locked & taken:
        return f"presets {_listed(loose)} without saying so in `modhw`, so a user's value is mixed into it"
    # A fixed counter has no such bits, so its masks may lock them at zero.
    if (idle := locked & ~preset & _PRESETTABLE) and not Counters.from_mask(umask.cntmsk).dedicated:
        return f"has {_listed(idle)} in `modhw`, but `ucode` does not set that"
    return None


def _listed(mask: int) -> str:
    return " and ".join(f"`{name}`" for name, bit in MODIFIER_BITS.items() if mask & bit)


def _flaw(family: Family, umask: Umask | None, problem: str, rule: str = "wrong-flags") -> Flaw:
    name = f"{family.name}.{umask.name}" if umask else family.name
    return Flaw(rule, name, problem, (umask or family).entry.span.line)
