"""The keys of an entry. jevents.py passes over any that it does not know, without a word."""

from functools import lru_cache

from evgen.formats.perf.encodings import KEYS

# Those that decide what is counted.
SELECTING = KEYS | {"ArchStdEvent", "Compat", "EventName", "MetricExpr", "MetricName", "Unit"}
_DESCRIBING = {
    "AggregationMode", "BriefDescription", "Counter", "Data_LA", "DefaultMetricgroupName",
    "DefaultShowEvents", "Deprecated", "Errata", "Experimental", "MetricConstraint", "MetricGroup",
    "MetricThreshold", "MetricgroupNoGroup", "PEBS", "PerPkg", "PublicDescription",
    "RetirementLatencyMax", "RetirementLatencyMean", "RetirementLatencyMin", "SampleAfterValue", "ScaleUnit",
}  # fmt: skip
# Intel's own, which tables keep although jevents.py has no use for them.
_INTELS = {"CounterHTOff", "CounterType", "FILTER_VALUE", "PEBScounters", "UMask2", "UMaskExt"}
_BY_LOWER_CASE = {each.lower(): each for each in sorted(SELECTING | _DESCRIBING)}
KNOWN = SELECTING | _DESCRIBING | _INTELS
_LEAST_LIKENESS = 0.8


@lru_cache(maxsize=256)
def meant(key: str) -> str | None:
    """The key that this one is a misspelling of, if it is one."""
    if key in KNOWN:
        return None
    from difflib import get_close_matches

    near = get_close_matches(key[:80].strip().lower(), _BY_LOWER_CASE, 1, _LEAST_LIKENESS)
    # A swap of two letters leaves little likeness in a short key.
    near += [each for each in _BY_LOWER_CASE if sorted(each) == sorted(key.lower())]
    return _BY_LOWER_CASE[near[0]] if near else None
