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
        _run()
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)


def _run() -> None:
    from evgen.cli.app import application
    from evgen.cli.terminal import complain
    from evgen.errors import EvgenError

    try:
        try:
            application(sys.argv[1:])(prog_name="evgen")
        finally:
            sys.stdout.flush()
    except EvgenError as error:
        complain(str(error))
        sys.exit(2)
    except MemoryError:
        complain("out of memory")
        sys.exit(2)
    except OSError as error:
        complain(f"{error.filename or 'output'}: {(error.strerror or str(error)).lower()}")
        os._exit(2)  # without another attempt to flush
    finally:
        gc.freeze()  # or the interpreter's exit would collect after all
