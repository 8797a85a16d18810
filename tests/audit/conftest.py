import pytest

from evgen import Workspace


@pytest.fixture(scope="session")
def vendors(corpus, tmp_path_factory):
    """A workspace with all of the vendors' data. Tests must not change it."""
    workspace = Workspace(tmp_path_factory.mktemp("vendors"))
    workspace.ingest([corpus / each for each in ("trm", "intel", "arm-data", "arm-telemetry")])
    return workspace
