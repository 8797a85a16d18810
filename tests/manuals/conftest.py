import pytest

from evgen.ingest import ReadOptions
from evgen.ingest import manual as reader
from evgen.system.errors import InputError


@pytest.fixture
def read(tmp_path):
    """Typesets a manual and reads its one snapshot."""

    def run(manual, **options):
        (snapshot,) = reader.read(manual.save(tmp_path / "manual.pdf"), ReadOptions(**options)).snapshots
        return snapshot

    return run


@pytest.fixture
def refuse(read):
    """Typesets a manual that must be refused, and gives the error."""

    def run(manual, **options):
        with pytest.raises(InputError) as caught:
            read(manual, **options)
        return caught.value

    return run
