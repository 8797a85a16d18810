"""Exact CPU performance-event tables: from vendors' manuals to Linux, perf and libpfm4."""

__version__ = "0.1.0"
