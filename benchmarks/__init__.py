"""Whole processes, timed side by side. `python -m benchmarks --help` tells how to run them."""
