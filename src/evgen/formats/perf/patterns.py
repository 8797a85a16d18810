"""Whether a mapfile's extended regular expression can match an id of the form that perf prints."""

import re
from collections.abc import Iterator, Mapping, Sequence

MAX_EXAMPLES = 20_000

_PART = re.compile(r"(\((?:[^()]*)\)|\[(?:\[:\w+:\]|[^]^])+\]|\\+.|[^][(){}*+?|])(\{\d\d?\}|[*+?]|)")
_CLASSES = {"[:xdigit:]": "01aF", "[:digit:]": "01", "[:alnum:]": "01aF"}
_MEMBER = re.compile(r"\[:\w+:\]|(.)-(.)|.")
_ANYTHING = ["1", "F", ",", "-"]
_REPEATS: Mapping[str, Sequence[int]] = {"": (1,), "?": (0, 1), "*": range(9), "+": range(1, 9)}


class _TooComplexError(Exception):
    pass


def cannot_match(pattern: str, form: str) -> bool:
    """True only if that is certain: the pattern is broken, or none of its kinds of text has the form."""
    bare = re.sub(r"\\+.", "", pattern)
    if bare.count("(") > bare.count(")") or bare.count("[") > bare.count("]"):
        return True
    try:
        return not any(
            re.fullmatch(form, each) for each in _examples(pattern.removeprefix("^").removesuffix("$"))
        )
    except _TooComplexError:
        return False


def _examples(pattern: str) -> list[str]:
    """A text for each way through the pattern. A class of many characters gives one of each kind."""
    found, position = [""], 0
    while position < len(pattern):
        if not (match := _PART.match(pattern, position)):
            raise _TooComplexError
        choices, position = list(_choices(match[1])), match.end()
        counts = _REPEATS.get(match[2]) or (int(match[2][1:-1]),)
        # An example repeats one choice, which stands for all mixtures only among digits and letters.
        is_mixed = max(counts) > 1 and not (match[1].startswith("[") and "".join(choices).isalnum())
        if is_mixed or len(found) * len(choices) * len(counts) > MAX_EXAMPLES:
            raise _TooComplexError
        found = [start + each * count for start in found for each in choices for count in counts]
    return found


def _choices(part: str) -> Iterator[str]:
    if part.startswith("("):
        yield from (each for branch in part[1:-1].split("|") for each in _examples(branch))
    elif part.startswith("["):
        for member in _MEMBER.finditer(part[1:-1]):
            if member[0].startswith("[:") and member[0] not in _CLASSES:
                raise _TooComplexError
            yield from (
                map(chr, range(ord(member[1]), ord(member[2]) + 1))
                if member[1]
                else _CLASSES.get(member[0], member[0])
            )
    else:
        yield from _ANYTHING if part == "." else part[-1]
