import pytest

from evgen.ingest import ReadOptions
from evgen.ingest import manual as reader


@pytest.fixture
def read(tmp_path):
    """Typesets a manual and reads its one snapshot."""

    def run(manual, **options):
        (snapshot,) = reader.read(manual.save(tmp_path / "manual.pdf"), ReadOptions(**options)).snapshots
        return snapshot

    return run
