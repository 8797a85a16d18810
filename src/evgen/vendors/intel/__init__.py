"""Intel's cores and uncore."""
