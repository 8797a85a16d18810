"""Exact CPU performance-event tables: from vendors' manuals to Linux, perf and libpfm4.

>>> workspace = Workspace(".")
>>> workspace.ingest("a72_trm.pdf")
>>> workspace.emit("kernel-c")
"""

TYPE_CHECKING = False  # not from `typing`: see __getattr__
if TYPE_CHECKING:
    from evgen.codegen import EmitOptions as EmitOptions
    from evgen.counters import Counters as Counters
    from evgen.encoding import Encoding as Encoding
    from evgen.errors import EvgenError as EvgenError
    from evgen.errors import InputError as InputError
    from evgen.model import Cpu as Cpu
    from evgen.model import Event as Event
    from evgen.model import Origin as Origin
    from evgen.model import Pmu as Pmu
    from evgen.model import Unit as Unit
    from evgen.workspace import Workspace as Workspace

__version__ = "0.1.0"
_HOMES = {
    "EmitOptions": "codegen",
    "Counters": "counters",
    "Encoding": "encoding",
    "Workspace": "workspace",
    **dict.fromkeys(("EvgenError", "InputError"), "errors"),
    **dict.fromkeys(("Cpu", "Event", "Origin", "Pmu", "Unit"), "model"),
}

if not TYPE_CHECKING:
    __all__ = sorted(_HOMES)

    def __getattr__(name: str) -> object:
        # Nothing is imported until the command line is ready to end quietly on Ctrl-C.
        from importlib import import_module

        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
