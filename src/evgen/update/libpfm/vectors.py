"""The test vectors in libpfm4's tests/validate_*.c: mends those of an edited table, and writes new ones."""

import re
from collections.abc import Callable, Iterator, Sequence

from evgen.formats.libpfm.events import Encoded
from evgen.ingest.libpfm import Header, encoders
from evgen.model.diagnostic import Place
from evgen.system import inputs
from evgen.update import numbers
from evgen.update.edits import Edit, apply, newline_of
from evgen.update.plan import CannotError, Plan, Request

Encoder = Callable[[Sequence[str]], Encoded | None]

_VECTOR = re.compile(r'[ \t]*\{\s*SRC_LINE\s*,\s*\.name\s*=\s*"(\w+)::([^"]*)"[^{}]*\}[ \t]*,?[ \t]*\r?\n?')
_FAILS = re.compile(r"\.ret\s*=\s*PFM_ERR")
_FILES = ("validate_x86.c", "validate_arm.c", "validate_arm64.c")
# The modifiers that an Intel unit mask can preset, with the position and the mask of their bits.
_PRESETS = {"e": (18, 1), "t": (21, 1), "i": (23, 1), "c": (24, 0xFF)}
# Modifier -> the levels that it counts at, and the bits of Arm's PMEVTYPER that libpfm4 sets for them.
_ARM_LEVELS = {
    "": ("k=1:u=1:hv=0", 0x08 << 24),
    ":u": ("k=0:u=1:hv=0", 0x48 << 24),
    ":k": ("k=1:u=0:hv=0", 0x88 << 24),
}


def mend(header: Header, edits: Sequence[Edit], request: Request, plan: Plan) -> None:
    """Make the vectors expect what the edited header encodes."""
    folder = header.source.path.parent.parent.parent / "tests"
    paths = [folder / name for name in _FILES if (folder / name).is_file()]
    if not (edits and paths):
        return
    old = header.source.content
    before, after = encoders(header, old), encoders(header, apply(old, edits))
    for path in paths:
        content = inputs.read_bytes(path)
        for vector in _VECTOR.finditer(content.decode("latin-1")):
            if vector[1] not in before or _FAILS.search(vector[0]):
                continue
            try:
                text = _mended(vector[0], re.split("[:.]", vector[2]), before[vector[1]], after[vector[1]])
                if text != vector[0]:
                    request.check_writable(path)
                    plan.edit(path, content, [Edit(*vector.span(), text.encode("latin-1"))])
            except CannotError as reason:
                place = Place(path, content.count(b"\n", 0, vector.start()) + 1)
                plan.leave(request, place, vector[2], f"this test vector will fail: {reason}")


def addition(content: bytes, pmu: str, codes: dict[str, int], has_levels: bool) -> Edit:
    """Vectors for a new Arm core, after the last that has a comma. The first event is tried at each level."""
    vectors = [each for each in _VECTOR.finditer(content.decode("latin-1")) if each[0].rstrip().endswith(",")]
    if not vectors:
        raise CannotError("evgen does not know the form of its test vectors")
    text = "".join(_arm_vectors(pmu, codes, has_levels))
    return Edit(vectors[-1].end(), vectors[-1].end(), text.encode().replace(b"\n", newline_of(content)))


def _arm_vectors(pmu: str, codes: dict[str, int], has_levels: bool) -> Iterator[str]:
    for index, (name, code) in enumerate(codes.items()):
        for modifier in _ARM_LEVELS if has_levels and index == 0 else [""]:
            levels, bits = _ARM_LEVELS[modifier] if has_levels else ("", 0)
            yield (
                f'\t{{ SRC_LINE,\n\t  .name = "{pmu}::{name}{modifier}",\n\t  .ret  = PFM_SUCCESS,\n'
                f"\t  .count = 1,\n\t  .codes[0] = {bits | code:#x},\n"
                f'\t  .fstr = "{pmu}::{name}{":" * has_levels}{levels}",\n\t}},\n'
            )


def _mended(vector: str, words: Sequence[str], before: Encoder, after: Encoder) -> str:
    """The vector's new text; none if its event is gone, or now presets the modifier that it tries."""
    old, new = before(words), after(words)
    if old is None or old == new:
        return vector
    if new is None or _overrides_preset(words, before, after):
        return ""
    vector = _with_value(vector, "codes[0]", lambda code: code ^ old.codes[0] ^ new.codes[0])
    if len(new.codes) != len(old.codes):
        vector = _with_value(vector, "count", lambda _: len(new.codes))
        vector = re.sub(r"\s*\.codes\[1\]\s*=[^,]*,", "", vector)
        if extra := new.codes[1:]:
            vector = re.sub(r"(\s*)\.codes\[0\][^,]*,", rf"\g<0>\1.codes[1] = {extra[0]:#x}ull,", vector)
    elif old.codes[1:] != new.codes[1:]:
        vector = _with_value(vector, "codes[1]", lambda code: code ^ old.codes[1] ^ new.codes[1])
    return re.sub(r'(\.fstr\s*=\s*"\w+::)([^"]*)', lambda each: each[1] + _fstr(each[2], old, new), vector)


def _overrides_preset(words: Sequence[str], before: Encoder, after: Encoder) -> bool:
    given = _PRESETS.keys() & {word.partition("=")[0] for word in words[1:]}
    bare = [word for word in words if word.partition("=")[0] not in given]
    old, new = before(bare), after(bare)
    changed = old.codes[0] ^ new.codes[0] if old and new else 0
    return any(changed >> _PRESETS[each][0] & _PRESETS[each][1] for each in given)


def _with_value(vector: str, field: str, change: Callable[[int], int]) -> str:
    match = re.search(rf"\.{re.escape(field)}\s*=\s*(\w+)\s*[,}}]", vector)
    if not match or not (literal := numbers.LITERAL.fullmatch(match[1])):
        raise CannotError(f"its `.{field}` is no plain number")
    value = int(literal[1], 16) if literal[1] else int(literal[2])
    if change(value) == value:
        return vector
    return vector[: match.start(1)] + numbers.like(change(value), [match[1]], "0x0") + vector[match.end(1) :]


def _fstr(written: str, old: Encoded, new: Encoded) -> str:
    """The full event string that the library gives back: names, then every modifier's value."""
    names = [word for word in written.split(":") if "=" not in word]
    modifiers = dict(word.split("=", 1) for word in written.split(":") if "=" in word)
    if len(old.names) == len(new.names):
        renamed = dict(zip(old.names, new.names, strict=True))
        names = [renamed.get(each, each) for each in names]
    else:
        names = [*new.names, *(each for each in names if each not in old.names)]
    for name in modifiers.keys() & _PRESETS:
        low, mask = _PRESETS[name]
        if (old.codes[0] ^ new.codes[0]) >> low & mask:
            modifiers[name] = str(new.codes[0] >> low & mask)
    if new.codes[1:] and old.codes[1:] and modifiers.get("ldlat") == str(old.codes[1]):
        modifiers["ldlat"] = str(new.codes[1])
    return ":".join([*names, *(f"{name}={value}" for name, value in modifiers.items())])
