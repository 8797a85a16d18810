"""Drafts commit messages in each project's style: a subject, and a few lines of why."""

from collections import Counter
from collections.abc import Iterator, Sequence
from textwrap import fill

from evgen.formats.text import ascii_line
from evgen.model import Cpu
from evgen.update.plan import Action, Area, Change, Commit, Plan
from evgen.vendors import vendor_of

WIDTH = 72

_MOST_EXAMPLES = 3
_MOST_SUBJECTS = 12
_FIXES = {"fix", "move", "constrain", "fix-metric"}
_OF_METRICS = {"fix-metric", "add-metric"}
# What each action does to `{events}`, and why.
_REASONS: dict[Action, str] = {
    "fix": "Correct {events} whose encoding did not select what the name says",
    "move": "Move {events} to the uncore unit that does the counting",
    "constrain": "Correct the counters that {events} may use",
    "add": "Add {events} that the table lacked",
    "remove": "Remove {events} that the CPU does not count",
    "rename": "Give {events} the vendor's name",
    "reword": "Give {events} the vendor's description",
    "fix-metric": "Correct {metrics} whose formula did not have the vendor's value",
    "add-metric": "Add {metrics} that the table lacked",
}


def draft(commits: Sequence[Commit], plan: Plan) -> str:
    """One message for all the commits. No line starts as a line of a diff does, so it can stand above one."""
    if not commits:
        return ""
    tables = [each for each in commits if each.area in ("perf", "libpfm4")] or commits[:1]
    if len(tables) == 1:
        others = [subject(each, plan) for each in commits if each is not tables[0]]
        also = _listed("The patch also holds:", others) if others else []
        return "\n\n".join([subject(tables[0], plan), body(tables[0], plan), *also]) + "\n"
    prefix = "" if any(each.area == "libpfm4" for each in tables) else "perf vendor events: "
    counts = Counter(change.action for each in commits for change in each.changes)
    totals = " ".join(f"{_reason(action, counts[action])}." for action in _REASONS if counts[action])
    parts = _listed("It joins these patches:", [subject(each, plan) for each in commits])
    paragraphs = [f"{prefix}Update {len(tables)} event tables", _filled(totals), *parts]
    return "\n\n".join(filter(None, paragraphs)) + "\n"


def subject(commit: Commit, plan: Plan) -> str:
    if commit.area == "perf-standard":
        verb = "Fix" if any(each.action == "fix" for each in commit.changes) else "Add"
        return f"perf vendor events {_architecture(commit)}: {verb} common events"
    cpu = next(plan.cpus[each] for each in commit.changes[0].pmus if each in plan.cpus)
    name, actions = ascii_line(cpu.name), {each.action for each in commit.changes}
    if commit.area == "binding":
        return f"dt-bindings: arm: pmu: Add {name}"
    if commit.area == "driver":
        return f"perf: arm_pmuv3: Add support for {name}"
    verb = "Add" if "add-cpu" in actions else "Fix" if actions <= _FIXES else "Update"
    if commit.area == "libpfm4":
        name = ascii_line(f"{cpu.vendor or ''} {name}")
        return f"{verb} {name} core PMU {'support' if verb == 'Add' else 'events'}"
    vendor = vendor_of(cpu)
    architecture = vendor.perf_architecture(cpu)
    prefix = f"perf vendor events {vendor.name if architecture == 'x86' else architecture}"
    what = (
        "metrics" if actions <= _OF_METRICS else "events and metrics" if actions & _OF_METRICS else "events"
    )
    if commit.version:
        return f"{prefix}: Update {name} events to {commit.version}"
    return f"{prefix}: {verb} {name} {what}"


def body(commit: Commit, plan: Plan) -> str:
    paragraphs = list(_paragraphs(commit, plan))
    documents = (each.evidence.document for each in commit.changes if each.evidence)
    if titles := dict.fromkeys(plan.titles[each] for each in documents if each in plan.titles):
        paragraphs += _listed("Sources:", list(titles))
    return "\n\n".join(paragraphs)


def describe(change: Change) -> str:
    """One change with its evidence, on one line."""
    action, name, old, new = change.action, change.event, change.old, change.new
    deed = {
        "add-cpu": f"Add {change.pmus[0]}: {new}",
        "fix": f"Fix {name}: {old} -> {new}",
        "move": f"Move {name} from the unit {old} to {new}",
        "constrain": f"Set the counters of {name}: {old} -> {new}",
        "add": f"Add {name}: {new}",
        "remove": f"Remove {name}: {old}",
        "rename": f"Rename {old} to {new}",
        "reword": f"Reword {name}",
        "fix-metric": f"Fix the metric {name}",
        "add-metric": f"Add the metric {name}",
    }[action]
    return ascii_line(f"{deed} ({change.evidence})" if change.evidence else deed)


def _about_new_cpu(area: Area, new: Change, cpu: Cpu, count: int) -> str:
    if area == "binding":
        return f"Document {new.new}, the compatible for the PMU of the {cpu.name}."
    if area == "driver":
        return (
            f"Match {new.new}, so that the PMU of the {cpu.name} is probed from a device tree and has "
            "its own name in sysfs. It uses the common event map."
        )
    chosen = f"The {vendor_of(cpu).id_name} {new.new} selects"
    if not count:
        return f"The table of the {cpu.name} was never used, as no row led to it. {chosen} it now."
    return f"Add the {_events(count)} of the {cpu.name}, so that they can be used by name. {chosen} them."


def _paragraphs(commit: Commit, plan: Plan) -> Iterator[str]:
    by_action = {action: [e for e in commit.changes if e.action == action] for action in _REASONS}
    if new := next((each for each in commit.changes if each.action == "add-cpu"), None):
        yield _filled(_about_new_cpu(commit.area, new, plan.cpus[new.pmus[0]], len(by_action["add"])))
        return
    if commit.area == "perf-standard" and not by_action["fix"]:
        names = len({each.name for each in plan.standard})
        yield _filled(f"Add {_events(names)} of the architecture, for the next patches to refer to.")
    for action, changes in by_action.items():
        if changes and action in _OF_METRICS:
            examples = ", ".join(str(each.event) for each in changes[:_MOST_EXAMPLES])
            lead = _reason(action, len(changes)) + (", such as" if changes[_MOST_EXAMPLES:] else ":")
            yield _filled(f"{lead} {examples}.")
        elif changes:
            lead = _reason(action, len(changes)) + (". For example:" if changes[_MOST_EXAMPLES:] else ":")
            yield from _listed(lead, [describe(each) for each in changes[:_MOST_EXAMPLES]])
    if commit.changes and len(pmus := commit.changes[0].pmus) > 1:
        yield _filled(f"The table serves {', '.join(pmus)}.")
    if any(path.name.startswith("validate_") for path in commit.edits):
        yield "Update the test vectors to match."


def _reason(action: Action, count: int) -> str:
    return _REASONS[action].format(events=_events(count), metrics=_events(count, "metric"))


def _events(count: int, noun: str = "event") -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def _architecture(commit: Commit) -> str:
    return next(iter(commit.edits)).parent.name


def _listed(lead: str, items: Sequence[str]) -> list[str]:
    rest = [f"and {len(items) - _MOST_SUBJECTS} more"] if items[_MOST_SUBJECTS:] else []
    return ["\n".join([_filled(lead), *(_filled(each, "  ") for each in (*items[:_MOST_SUBJECTS], *rest))])]


def _filled(text: str, indent: str = "") -> str:
    return fill(
        ascii_line(text), WIDTH, initial_indent=indent, subsequent_indent=indent * 2, break_on_hyphens=False
    )
