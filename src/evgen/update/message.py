"""Drafts the commit message of a patch."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from textwrap import fill

from evgen.formats.text import ascii_line
from evgen.update.plan import Action, Change

WIDTH = 72

_ACTIONS: tuple[Action, ...] = ("add-cpu", "fix", "move", "constrain", "add", "remove", "rename", "reword")
_MOST_NAMES = 3


def draft(changes: Sequence[Change], titles: Mapping[str, str]) -> str:
    """No line starts as a line of a diff does, so the message can stand above its patch."""
    if not changes:
        return ""
    tables: dict[tuple[str, ...], list[Change]] = {}
    for change in changes:
        tables.setdefault(change.pmus, []).append(change)
    paragraphs = [_subject(changes)]
    for pmus, own in tables.items():
        own.sort(key=lambda each: _ACTIONS.index(each.action))
        paragraphs.append("\n".join([f"In the table of {', '.join(pmus)}:", *map(_line, own)]))
    cited = dict.fromkeys(each.evidence.document for each in changes if each.evidence)
    if sources := [ascii_line(f"{each}: {titles[each]}") for each in cited if each in titles]:
        lines = (fill(each, WIDTH, initial_indent="  ", subsequent_indent="    ") for each in sources)
        paragraphs.append("\n".join(["Sources:", *lines]))
    return "\n\n".join(paragraphs) + "\n"


def _subject(changes: Sequence[Change]) -> str:
    new = [each.pmus[0] for each in changes if each.action == "add-cpu"]
    others = [each for each in changes if each.pmus[0] not in new]
    deeds = [f"add {_listed(new, 'CPUs')}"] if new else []
    if others:
        pmus = list(dict.fromkeys(pmu for each in others for pmu in each.pmus))
        deeds.append(f"{' and '.join(_counts(others))} for {_listed(pmus, 'CPUs')}")
    subject = "; ".join(deeds)
    prefix = "" if any(each.file.endswith(".h") for each in changes) else "perf vendor events: "
    return prefix + subject[0].upper() + subject[1:]


def _counts(changes: Sequence[Change]) -> Iterator[str]:
    counts = Counter(each.action for each in changes)
    for action in _ACTIONS:
        if number := counts[action]:
            yield f"{action} {number} event{'s' * (number != 1)}"


def _listed(names: Sequence[str], noun: str) -> str:
    return ", ".join(names) if len(names) <= _MOST_NAMES else f"{len(names)} {noun}"


def _line(change: Change) -> str:
    action, name, old, new = change.action, change.event, change.old, change.new
    deed = {
        "add-cpu": f"Add the CPU, with the id {new}",
        "fix": f"Fix {name}: {old} -> {new}",
        "move": f"Move {name} from the unit {old} to {new}",
        "constrain": f"Set the counters of {name}: {old} -> {new}",
        "add": f"Add {name}: {new}",
        "remove": f"Remove {name}: {old}",
        "rename": f"Rename {old} to {new}",
        "reword": f"Reword {name}",
    }[action]
    return "  " + ascii_line(f"{deed} ({change.evidence})" if change.evidence else deed)
