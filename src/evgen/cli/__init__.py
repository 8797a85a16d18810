"""The command line: a thin layer over `evgen.Workspace`."""

import io
import signal
import sys
from contextlib import suppress

from evgen.cli.app import application
from evgen.cli.terminal import complain
from evgen.system.errors import EvgenError, InputError
from evgen.system.workers import collect_rarely

# These print once their work is done. If that fails, status 2 would promise that nothing has changed.
_WRITING = frozenset({"ingest", "emit", "sync", "update", "report", "init"})


def main() -> None:
    collect_rarely()
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", write_through=False)
    try:
        sys.exit(_run(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)


def _run(arguments: list[str]) -> int:
    try:
        try:
            application(arguments)(prog_name="evgen")
        finally:
            sys.stdout.flush()
    except SystemExit as end:
        return int(end.code or 0)
    except EvgenError as error:
        advice = error.advice if isinstance(error, InputError) else ""
        complain(f"{error}\n{advice}".rstrip())
    except MemoryError:
        complain("out of memory")
    except OSError as error:
        complain(f"{error.filename or 'output'}: {(error.strerror or str(error)).lower()}")
        with suppress(OSError):
            sys.stdout.close()  # or Python would try to flush it again, and fail with a status of its own
        if error.filename is None and _WRITING.intersection(arguments[:3]):
            return 1
    return 2
