"""Which counters can count an event."""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import groupby

_KINDS = ("", "fixed", "free")
_WIDTH = 32
_RUN = re.compile(r"(fixed|free|)(\d\d?)(?:-(\d\d?))?")


class Counters:
    """An immutable set of general, fixed and free-running counters, written `0-3,fixed1` or `free2`.

    Fixed counters are numbered as the kernel numbers them. Arm's dedicated cycle counter is `fixed0`.
    """

    __slots__ = ("_bits", "_text")

    def __init__(self, general: Iterable[int] = (), fixed: Iterable[int] = (), free: Iterable[int] = ()):
        self._bits = 0
        runs = []
        for kind, numbers in enumerate(sorted(set(each)) for each in (general, fixed, free)):
            if numbers and not 0 <= numbers[0] <= numbers[-1] < _WIDTH:
                raise ValueError(f"counter numbers run from 0 to {_WIDTH - 1}")
            self._bits |= sum(1 << number for number in numbers) << kind * _WIDTH
            for _, pairs in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]):
                first, *rest = (number for _, number in pairs)
                runs.append(f"{_KINDS[kind]}{first}" + (f"-{rest[-1]}" if rest else ""))
        self._text = ",".join(runs)

    @staticmethod
    @lru_cache(maxsize=1024)
    def parse(text: str) -> "Counters":
        """The inverse of `str`; raises ValueError."""
        numbers: dict[str, list[int]] = {kind: [] for kind in _KINDS}
        for run in text.split(",") if text else ():
            match = _RUN.fullmatch(run.strip())
            if not match or int(match[3] or match[2]) < int(match[2]):
                raise ValueError(f"{text!r} is not a counter list such as '0-3,fixed1'")
            numbers[match[1]] += range(int(match[2]), int(match[3] or match[2]) + 1)
        return Counters(*numbers.values())

    @staticmethod
    def from_mask(mask: int) -> "Counters":
        return Counters(_numbers(mask, 0), _numbers(mask, 1))

    @property
    def general(self) -> tuple[int, ...]:
        return _numbers(self._bits, 0)

    @property
    def fixed(self) -> tuple[int, ...]:
        return _numbers(self._bits, 1)

    @property
    def free(self) -> tuple[int, ...]:
        return _numbers(self._bits, 2)

    @property
    def mask(self) -> int:
        """The mask of the kernel and libpfm4: general counter n is bit n, fixed counter n is bit 32+n."""
        return self._bits & ((1 << 2 * _WIDTH) - 1)

    @property
    def dedicated(self) -> bool:
        """Whether only fixed or free-running counters are in the set."""
        return self._bits != 0 and not self._bits & ((1 << _WIDTH) - 1)

    def overlaps(self, other: "Counters") -> bool:
        return bool(self._bits & other._bits)

    def __eq__(self, other: object) -> bool:
        return type(other) is Counters and self._bits == other._bits

    def __hash__(self) -> int:
        return hash(self._bits)

    def __str__(self) -> str:
        return self._text

    def __repr__(self) -> str:
        return f"Counters.parse({self._text!r})"


@lru_cache(maxsize=1024)
def _numbers(bits: int, kind: int) -> tuple[int, ...]:
    return tuple(number for number in range(_WIDTH) if bits >> (kind * _WIDTH + number) & 1)


def named_twice(written: str) -> str | None:
    """What is wrong with a list such as `0,1,2,2`, in which the second mention stands for another counter."""
    listed = written.replace(" ", "").split(",")
    return f"the list of counters {written} names one twice" if len(set(listed)) < len(listed) else None
