"""The releases of Linux and libpfm4 that evgen writes for. Their facts are in releases.toml."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, Literal

from evgen.system import data
from evgen.system.errors import EvgenError

Consumer = Literal["linux", "libpfm"]
Release = Mapping[str, Any]

_VERSION = re.compile(r"v?(\d{1,4})(?:\.(\d{1,3})(?:\.\d{1,4})?)?(?:-rc\d+)?")


def known(consumer: Consumer) -> Sequence[Release]:
    """The oldest first."""
    return list(data.toml("formats/releases.toml")[consumer])


def chosen(consumer: Consumer, version: str | None) -> Sequence[Release]:
    """The releases that the output must suit: all, or the latest that is no later than `version`."""
    releases = known(consumer)
    if version is None:
        return releases
    earlier = [each for each in releases if is_since(version, each["version"])]
    if not earlier:
        versions = " or ".join(each["version"] for each in releases)
        raise EvgenError(f"`{consumer}` takes a release from the first of {versions} on, not {version!r}")
    return earlier[-1:]


def linux_for(pmu_id: str, version: str | None) -> Release:
    """The oldest release that a PMU's files must suit."""
    wanted = chosen("linux", version)[0]
    later = (each for each in known("linux") if is_since(each["version"], wanted["version"]))
    firsts = (each for each in later if data.fits({"pmus": each.get("new-pmus", ())}, pmus=pmu_id))
    return next(firsts, wanted)


def is_since(version: str, first: str) -> bool:
    """Whether a release is `first` or a later one. Text that is no version is neither."""
    return _number(version) >= _number(first)


def _number(version: str) -> tuple[int, int]:
    match = _VERSION.fullmatch(version)
    return (int(match[1]), int(match[2] or 0)) if match else (-1, 0)
