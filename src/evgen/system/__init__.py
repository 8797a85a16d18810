"""Files, processes and errors. Nothing here knows of events."""
