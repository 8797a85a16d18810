"""Runs what the README and the guides show.

In a `console` block, each `$` line is run, and must print the lines after it; `...` stands for any text. A
`toml` or `jinja` block that starts with a comment `PATH` is appended to that file. A `python` block is run.
"""

import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from evgen import config
from evgen.catalog import corrections
from tests.builders import EXAMPLES, ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]


def blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```", (ROOT / page).read_text(), re.MULTILINE | re.DOTALL)


def check_session(session, folder, **variables):
    environment = os.environ | variables | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    for step in re.split(r"^\$ ", session, flags=re.MULTILINE)[1:]:
        command, _, shown = step.partition("\n")
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        result = subprocess.run(command, shell=True, cwd=folder, env=environment, **pipes)
        pattern = ".*".join(map(re.escape, re.split(r"(?m)^\.\.\.\n|\.\.\.", shown)))
        assert result.returncode == 0, f"$ {command}\n{result.stdout}"
        assert re.fullmatch(pattern, result.stdout, re.DOTALL), f"$ {command}\n{result.stdout}"


@pytest.mark.parametrize(
    "page",
    [
        "README.md",
        "docs/new-core.md",
        "docs/keeping-in-sync.md",
        "docs/api.md",
        "docs/new-release.md",
        "docs/metrics.md",
        "docs/look-ups.md",
        "docs/templates.md",
        "docs/formats/spreadsheets.md",
    ],
)
def test_a_page_shows_what_happens(tmp_path, page):
    shutil.copytree(EXAMPLES, tmp_path / "examples")
    assert {"console", "python"} & {kind for kind, _ in blocks(page)}
    for kind, text in blocks(page):
        if kind == "console":
            check_session(text, tmp_path)
        elif kind == "python":
            subprocess.run([sys.executable, "-c", text], cwd=tmp_path, check=True, capture_output=True)
        elif kind in ("toml", "jinja"):
            path = tmp_path / text.split()[1]
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("a") as file:
                file.write(text)


def test_the_reference_pages_show_valid_files(tmp_path):
    ((_, text),) = blocks("docs/configuration.md")
    (tmp_path / "evgen.toml").write_text(text)
    assert config.load(tmp_path).targets[0].guard == tomllib.loads(text)["target"][0]["guard"]
    (tmp_path / "corrections.toml").write_text("".join(text for _, text in blocks("docs/corrections.md")))
    assert corrections.Corrections(tmp_path / "corrections.toml").parent == "kestrel-1"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for link in re.findall(r"\]\(([^):]+)\)|^\[[^]]+\]: (\S+)$", page.read_text(), re.MULTILINE):
        name, _, anchor = "".join(link).partition("#")
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]
