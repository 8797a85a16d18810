"""Findings as text, as SARIF 2.1.0, and as GitHub's workflow commands."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

from msgspec.structs import replace

from evgen.model.diagnostic import RULES, Finding
from evgen.system.errors import place
from evgen.system.version import __version__

_GITHUB_LEVELS = {"error": "error", "warning": "warning", "note": "notice"}


def _merged(findings: Iterable[Finding]) -> Iterator[tuple[Finding, str]]:
    """Each finding with its whole message. What is said alike of several CPUs is said once."""
    groups: dict[tuple[object, ...], list[Finding]] = {}
    for each in findings:
        key = each.rule, each.file, each.line, each.page, each.unit, each.message
        groups.setdefault(key, []).append(each)
    for group in groups.values():
        first = group[0]
        pmus = ", ".join(dict.fromkeys(each.pmu for each in group if each.pmu))
        unit = f"/{first.unit}" if first.unit not in (None, "cpu") else ""
        is_unnamed = first.event and first.event not in first.message
        parts = (pmus and pmus + unit, first.event if is_unnamed else None, with_evidence(first).message)
        yield first, ": ".join(filter(None, parts))


def with_evidence(found: Finding) -> Finding:
    """The finding, with its evidence in its message too."""
    return replace(found, message=f"{found.message}; see {found.evidence}") if found.evidence else found


def text_lines(findings: Iterable[Finding]) -> Iterator[str]:
    """The findings as compilers print them, so that editors can jump to each."""
    for each, message in _merged(findings):
        where = place(each.file, each.line, each.page, None)
        yield " ".join(f"{where}: {each.severity}: {message} [{each.rule}]".splitlines())


def github_lines(findings: Iterable[Finding]) -> Iterator[str]:
    for each, message in _merged(findings):
        facts = {"file": each.file, "line": each.line, "title": f"evgen {each.rule}"}
        properties = ",".join(
            f"{key}={_escaped(str(value)).replace(':', '%3A').replace(',', '%2C')}"
            for key, value in facts.items()
            if value is not None
        )
        yield f"::{_GITHUB_LEVELS[each.severity]} {properties}::{_escaped(message)}"


def _escaped(text: str) -> str:
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")


def sarif(findings: Sequence[Finding]) -> dict[str, Any]:
    rules = [
        {
            "id": name,
            "shortDescription": {"text": rule.summary},
            "defaultConfiguration": {"level": rule.severity},
        }
        for name, rule in RULES.items()
    ]
    driver = {"name": "evgen", "version": __version__, "rules": rules}
    return {
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{"tool": {"driver": driver}, "results": [_result(*each) for each in _merged(findings)]}],
    }


def _result(found: Finding, message: str) -> dict[str, Any]:
    path = Path(found.file)
    uri = path.as_uri() if path.is_absolute() else quote(path.as_posix(), errors="surrogateescape")
    location: dict[str, Any] = {"artifactLocation": {"uri": uri}}
    if found.line:
        location["region"] = {"startLine": found.line}
    # All of a table's missing events share a line, and code scanning would take them for one alert.
    identity = repr((found.rule, found.pmu, found.unit, found.event, found.found, found.expected))
    return {
        "ruleId": found.rule,
        "level": found.severity,
        "message": {"text": message.replace("{", "{{").replace("}", "}}")},
        "locations": [{"physicalLocation": location}],
        "partialFingerprints": {"evgenFinding/v1": hashlib.sha256(identity.encode()).hexdigest()},
    }
