"""Intel's CPU ids, such as `GenuineIntel-6-55-[01234]`."""

import re
from collections.abc import Iterable, Iterator

from evgen.model.diagnostic import Diagnostic, Place

# Vendor, family, model and steppings. The last two may be patterns: `9[6C]`, `(97|9A)`, `[01234]`.
_PART = r"(?:[0-9A-F]|\[[0-9A-F]++\]|\[[0-9]-[0-9A-F]\]|\([0-9A-F|]++\)){1,8}"
CPU_ID = re.compile(rf"([A-Z]{{1,20}})-(\d{{1,3}})-({_PART})(-{_PART})?", re.IGNORECASE | re.ASCII)
PLAIN = re.compile(r"GenuineIntel-[1-9]\d*-[1-9A-F][0-9A-F]?(-\[[0-9A-F]+\])?")
_MODELS = re.compile(r"(GenuineIntel-\d+-)(?:\(([0-9A-F|]+)\)|([0-9A-F]?)\[([0-9A-F]+)\])")
_ONE_OR_PATTERN = re.compile(r"(\w+-\d+-)([0-9A-F]+)|[\w\[\]()|+:-]+", re.ASCII)


def matchable(cpu_id: str) -> str:
    """The id as perf prints a CPU's: the family in decimal, the model in upper-case hex, neither padded."""
    if not (match := CPU_ID.fullmatch(cpu_id)):
        return cpu_id
    vendor = "GenuineIntel" if match[1].lower() == "genuineintel" else match[1]
    model = (match[3].lstrip("0") or "0") if match[3].isalnum() else match[3]
    return f"{vendor}-{int(match[2])}-{model.upper()}{(match[4] or '').upper()}"


def unmatchable(cpu_id: str, place: Place) -> Iterator[Diagnostic]:
    if cpu_id.lower().startswith("genuineintel") and (right := matchable(cpu_id)) != cpu_id:
        message = f"{cpu_id} matches no CPU: perf prints this one's id as {right}"
        yield Diagnostic("wrong-cpu-id", place, message, found=cpu_id, expected=right, field="cpu-id")


def overlap(first: str, second: str) -> bool:
    """Whether two ids have a CPU in common. Each may end in a list of steppings."""
    (model, *steppings), (other, *other_steppings) = (
        each.rstrip("]").split("-[") for each in (first, second)
    )
    return model == other and not (
        steppings and other_steppings and set(steppings[0]).isdisjoint(other_steppings[0])
    )


def each_model(pattern: str) -> list[str]:
    """`GenuineIntel-6-(3D|47)` and `GenuineIntel-6-5[CF]` as one id per model."""
    match = _MODELS.fullmatch(pattern)
    if not match:
        return [pattern]
    numbers = match[2].split("|") if match[2] else [match[3] + last for last in match[4]]
    return [match[1] + number for number in numbers]


def patterns(cpu_ids: Iterable[str]) -> list[str]:
    """One expression for all plain models of a family; an id that has steppings stays as it is."""
    families: dict[str, list[str]] = {}
    others = []
    for match in filter(None, map(_ONE_OR_PATTERN.fullmatch, sorted(set(cpu_ids)))):
        if match[1]:
            families.setdefault(match[1], []).append(match[2])
        else:
            others.append(match[0])
    return [family + _any_of(models) for family, models in families.items()] + others


def _any_of(models: list[str]) -> str:
    if len(models) == 1:
        return models[0]
    if len({model[:-1] for model in models}) == 1:
        return f"{models[0][:-1]}[{''.join(model[-1] for model in models)}]"
    return f"({'|'.join(models)})"
