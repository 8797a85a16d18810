"""What a run does to one file."""

from pathlib import Path
from typing import Literal

from evgen.system.records import Record


class Change(Record, frozen=True):
    """What happened to a file or, in a check, what would."""

    path: Path
    action: Literal["created", "updated", "removed", "unchanged"]
    diff: str = ""  # only in a check
    staged: str | None = None
    digest: str = ""  # of the new content
    cosmetic: bool = False  # it only brings evgen's own records up to date, so a check lets it pass
