import subprocess
import sys
from graphlib import TopologicalSorter

import grimp


def test_no_module_imports_itself_by_way_of_others():
    """import-linter holds the layers, but does not look between a package and its own modules."""
    graph = grimp.build_graph("evgen", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert "evgen.ingest.detect" in list(TopologicalSorter(imports).static_order())


def test_browsing_loads_no_heavy_library():
    code = "import sys, evgen.cli.app, evgen.cli.browse, evgen.cli.show; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert "evgen.query" in loaded
    assert not loaded & {"jinja2", "lxml", "pdfminer", "pydantic", "pypdfium2", "rich", "tree_sitter"}
