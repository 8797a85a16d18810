"""The steps that write: vendors' files into `sources/`, and `sources/` into `generated/`."""
