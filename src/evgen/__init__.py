"""Exact CPU performance-event tables: from vendors' manuals to Linux, perf and libpfm4.

>>> workspace = Workspace(".")
>>> workspace.ingest("a72_trm.pdf")
>>> workspace.emit("kernel-c")
"""

from evgen.codegen import EmitOptions
from evgen.model import Cpu, Event, Origin, Pmu, Unit
from evgen.model.counters import Counters
from evgen.model.encoding import Encoding
from evgen.model.table_spec import TableSpec
from evgen.system.errors import EvgenError, InputError
from evgen.system.version import __version__ as __version__
from evgen.workspace import Workspace

__all__ = [
    "Counters", "Cpu", "EmitOptions", "Encoding", "Event", "EvgenError", "InputError", "Origin", "Pmu",
    "TableSpec", "Unit", "Workspace",
]  # fmt: skip
