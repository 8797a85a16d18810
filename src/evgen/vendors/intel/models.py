"""Intel's published models, for sources that name a model but not its CPU ids."""

import re
from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

from evgen.model import Cpu
from evgen.system import data


class Model(NamedTuple):
    cpu: Cpu
    prefix: str  # of its files' names
    phrases: tuple[str, ...] = ()  # by which their headers name it, as `words` gives them
    short: str = ""  # Intel's abbreviation, such as ICX


@cache
def known() -> Mapping[str, Model]:
    models = {}
    for prefix, short, name, cpu_ids, phrase in data.rows("vendors/intel/models.txt"):
        ids = tuple(f"GenuineIntel-{each}" for each in cpu_ids.split(","))
        cpu = Cpu(prefix.lower(), name.replace("_", " "), "x86", "Intel", ids)
        models[cpu.id] = Model(
            cpu, prefix, tuple(words(each) for each in (name, phrase) if each != "-"), short
        )
    return models


def model(pmu_id: str) -> Model:
    """The known model of this id, or else a new one."""
    return known().get(pmu_id) or Model(Cpu(pmu_id, pmu_id, "x86", "Intel"), pmu_id)


def words(text: str) -> str:
    """The text without case, punctuation and trademarks, and with a blank on each side of every word."""
    found = re.findall(r"[a-z0-9]+", re.sub(r"\((r|tm)\)", "", text.lower()))
    return f" {' '.join(word for word in found if word != 'intel')} "
