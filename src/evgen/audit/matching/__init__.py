"""Finds the workspace's event for each entry of a table, and tells whether the two count the same."""

from evgen.audit.matching.base import Match, Matcher
from evgen.audit.matching.by_name import NameMatcher
from evgen.audit.matching.by_number import NumberMatcher
from evgen.audit.reference import Reference
from evgen.model import Snapshot
from evgen.model.traits import Traits

__all__ = ["Match", "matcher"]


def matcher(traits: Traits, snapshot: Snapshot, reference: Reference) -> Matcher:
    return (NumberMatcher if reference.pmu.cpu.is_arm else NameMatcher)(traits, snapshot, reference)
