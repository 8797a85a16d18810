"""What is worth remembering on this machine only. It lies outside the workspace, and may be deleted."""

import os
import threading
from contextlib import suppress
from pathlib import Path


def recall(topic: str, key: str) -> bytes | None:
    try:
        return (_folder(topic) / key).read_bytes()
    except OSError:
        return None


def remember(topic: str, key: str, content: bytes) -> None:
    with suppress(OSError):
        folder = _folder(topic)
        folder.mkdir(parents=True, exist_ok=True)
        draft = folder / f"{key}.{threading.get_native_id()}"
        draft.write_bytes(content)
        draft.replace(folder / key)


def _folder(topic: str) -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "evgen", topic)
