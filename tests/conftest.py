import os
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "quick",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=50,
    suppress_health_check=HealthCheck,
)
settings.load_profile("quick")


def folder_from(variable, what):
    if not os.environ.get(variable):
        pytest.skip(f"needs {what}: set {variable}")
    return Path(os.environ[variable]).resolve(strict=True)


@pytest.fixture(scope="session")
def corpus():
    """Vendors' real files: trm/, keys/, gator/, oprofile/, intel/, arm-data/, arm-telemetry/."""
    return folder_from("EVGEN_CORPUS", "the vendors' files")


@pytest.fixture(scope="session")
def consumers():
    """What .ci/prepare-consumers makes: linux/, libpfm4/, headers/ and vmlinuz. Copy before changing."""
    return folder_from("EVGEN_CONSUMERS", "the Debian packages that .ci/prepare-consumers installs")


@pytest.fixture(scope="session")
def current(consumers):
    """The newest Linux that Debian's backports have: linux/ and headers/. It moves, so assert no counts."""
    return (consumers / "current").resolve(strict=True)


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    os.environ["XDG_CACHE_HOME"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture
def evgen(tmp_path):
    """Runs the real command in an empty folder, and checks its exit status."""

    def run(*arguments, status=0, cwd=tmp_path, env=None):
        command = [sys.executable, "-m", "evgen", *map(str, arguments)]
        result = subprocess.run(
            command, cwd=cwd, env=os.environ | (env or {}), capture_output=True, text=True
        )
        assert "Traceback" not in result.stderr, result.stderr
        assert result.returncode == status, result.stdout + result.stderr
        return result

    return run


def pytest_terminal_summary(terminalreporter):
    """A line for each reason to skip, where pytest's own summary has one for each test."""
    reasons = Counter(each.longrepr[2] for each in terminalreporter.stats.get("skipped", ()))
    for reason, count in reasons.items():
        terminalreporter.write_line(f"{count} {reason}")


def pytest_sessionfinish(session):
    """In CI everything is installed, so a skipped test is a fault."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("EVGEN_FAIL_ON_SKIP") and reporter and reporter.stats.get("skipped"):
        reporter.write_line("\nEVGEN_FAIL_ON_SKIP is set, and tests were skipped", red=True)
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
