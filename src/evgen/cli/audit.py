"""`evgen audit`."""

from collections import Counter
from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from evgen.audit import Finding, output
from evgen.cli.options import Directory, Json, PmuIds, workspace
from evgen.cli.terminal import count, note, print_json, print_json_array, say
from evgen.model.diagnostic import at_least


class Form(StrEnum):
    text = "text"
    json = "json"
    sarif = "sarif"
    github = "github"


class Level(StrEnum):
    error = "error"
    warning = "warning"
    note = "note"


FormOption = Annotated[Form, typer.Option("--format", help="How to print the findings.")]


def audit_command(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[PATH]...", help="Files or trees. Default: the workspace's own sources."),
    ] = None,
    pmu: PmuIds = None,
    json: Json = False,
    form: FormOption = Form.text,
    severity: Annotated[Level, typer.Option(help="The least severe findings to print.")] = Level.warning,
    baseline: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Accepted findings. Default: the one in evgen.toml.")
    ] = None,
    accept: Annotated[
        str | None, typer.Option(metavar="REASON", help="Add the findings to the baseline, with this reason.")
    ] = None,
    directory: Directory = None,
) -> None:
    """Find wrong entries in other tools' event tables.

    Each table is compared with the workspace, with the architecture and with itself. Only errors give exit
    status 1: they are entries that give a user a wrong count, or break a build.

    \b
    Examples:
      evgen audit ~/linux ~/libpfm4
      evgen audit lib/events/intel_spr_events.h --severity error
      evgen audit ~/libpfm4 --baseline accepted.toml --accept "older than this gate"
    """
    here = workspace()
    if accept is not None:
        accepted = here.accept(
            paths or [], reason=accept, severity=severity.value, pmu=pmu, baseline=baseline
        )
        note(f"Accepted {count(accepted, 'finding')} in {baseline or here.catalog.baseline}.")
        return
    findings = here.audit(paths or [], pmu=pmu, baseline=baseline)
    print_findings(findings, Form.json if json else form, severity)
    note(summary(findings))
    if any(each.severity == "error" for each in findings):
        raise typer.Exit(1)


def print_findings(findings: Sequence[Finding], form: Form, severity: Level = Level.warning) -> None:

    shown = at_least(severity.value, findings)
    if form is Form.json:
        print_json_array(map(output.with_evidence, shown))
    elif form is Form.sarif:
        print_json(output.sarif(shown))
    else:
        for line in output.github_lines(shown) if form is Form.github else output.text_lines(shown):
            say(line)


def summary(findings: Sequence[Finding]) -> str:
    """One line, which also says what could not be compared."""
    severities = Counter(each.severity for each in findings)
    text = f"{count(severities['error'], 'error')}, {count(severities['warning'], 'warning')}."
    if alone := sorted({each.pmu for each in findings if each.rule == "not-compared" and each.pmu}):
        names = ", ".join(alone) if len(alone) <= 4 else f"{len(alone)} PMUs (--severity note names them)"
        text += f" No other source is ingested for {names}; ingest one, or name the PMU with --pmu."
    return text
