import pytest

from evgen.ingest import ReadOptions, trm


@pytest.fixture
def read(tmp_path):
    """Typesets a manual and reads its one snapshot."""

    def run(manual, **options):
        (snapshot,) = trm.read(manual.save(tmp_path / "manual.pdf"), ReadOptions(**options)).snapshots
        return snapshot

    return run
