import ast
import subprocess
import sys

import pytest

from tests.builders import ROOT


def imported_by(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{path}: a relative import would escape this test"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize(
    ("folder", "forbidden"),
    [
        ("ingest", ("evgen.codegen",)),
        ("codegen", ("evgen.ingest",)),
        ("src/evgen/formats", ("evgen.ingest", "evgen.codegen")),
    ],
)
def test_readers_and_generators_do_not_import_each_other(folder, forbidden):
    imports = [(path.name, name) for path in (ROOT / folder).rglob("*.py") for name in imported_by(path)]
    assert imports and not [each for each in imports if each[1].startswith(forbidden)]


def test_browsing_loads_no_heavy_library():
    code = "import sys, evgen.cli.app, evgen.cli.browse; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert "evgen.query" in loaded
    assert not loaded & {"jinja2", "lxml", "pdfminer", "pydantic", "pypdfium2", "rich", "tree_sitter"}
