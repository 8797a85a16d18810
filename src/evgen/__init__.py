"""Exact CPU performance-event tables: from vendors' manuals to Linux, perf and libpfm4.

>>> workspace = Workspace(".")
>>> workspace.ingest("a72_trm.pdf")
>>> workspace.emit("kernel-c")
"""

from evgen.codegen import EmitOptions
from evgen.counters import Counters
from evgen.encoding import Config, Encoding
from evgen.errors import EvgenError, InputError
from evgen.model import Cpu, Document, Event, Origin, Pmu, Snapshot, Unit
from evgen.workspace import Workspace

__version__ = "0.1.0"
__all__ = [
    "Config",
    "Counters",
    "Cpu",
    "Document",
    "EmitOptions",
    "Encoding",
    "Event",
    "EvgenError",
    "InputError",
    "Origin",
    "Pmu",
    "Snapshot",
    "Unit",
    "Workspace",
]
