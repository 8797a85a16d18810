"""The command line: a thin layer over `evgen.Workspace`."""

import gc
import io
import os
import signal
import sys


def main() -> None:
    # A run makes many objects and no cycles worth finding.
    gc.disable()
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", write_through=False)
    try:
        status = _run()
    except KeyboardInterrupt:
        status = 128 + signal.SIGINT
    # All is written and flushed. Taking the heap apart would be a twentieth of a short run.
    os._exit(status)


def _run() -> int:
    from evgen.cli.app import application
    from evgen.cli.terminal import complain
    from evgen.errors import EvgenError

    try:
        try:
            application(sys.argv[1:])(prog_name="evgen")
        finally:
            sys.stdout.flush()
            sys.stderr.flush()
    except SystemExit as end:
        return int(end.code or 0)
    except EvgenError as error:
        complain(str(error))
    except MemoryError:
        complain("out of memory")
    except OSError as error:
        complain(f"{error.filename or 'output'}: {(error.strerror or str(error)).lower()}")
        # These print once their work is done, and 2 would promise that nothing has changed.
        if error.filename is None and {"ingest", "emit", "sync", "update", "report", "init"} & {
            *sys.argv[1:4]
        }:
            return 1
    return 2
