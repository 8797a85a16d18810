"""What the words in headings, captions and titles mean."""

import re


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE)


CAPTION = re.compile(r"(?:Table|TABLE) ?([A-Z]{0,2}[-.]?\d+(?:[-.\u2013]\d+)*)[:.]?(?: (?![a-z]+ )(.*))?")
CONTINUED = _any_of(r"\(?\bcont(?:inued|['\u2019]?d|\.)\)?")
FOOTNOTE_LABEL = re.compile(r"[(\[]?([a-z]{1,2}|\d{1,3}|[*†‡§]{1,3})([.)\]]?)")
SECTION_NUMBER = re.compile(r"(?:Chapter |Appendix )?[A-Z]?\.?\d+(?:\.\d+)*\.?(?: :|:)? (?=\D)")

EVENT = _any_of(r"event", r"\bevn?t")
PMU = _any_of(r"\bPMU", r"PMCG", r"performance")
MONITORING = _any_of(PMU.pattern, r"monitoring")
DOCUMENT = re.compile(r"\b(?:Manual|Guide|Specification)\b")
COUNTING = _any_of(PMU.pattern, r"\bcount")

# Things that also have events and numbers, but that the PMU's counters do not select.
OTHER_MONITOR = _any_of(r"activity monitor", r"\bAMU\b", r"\bAMEV", r"common event identification", r"PMCEID")
OTHER_SUBJECT = _any_of(
    r"\b(?:debug|trace|ETM|ETE|PTM|CTI|triggers?|watchpoint|profiling|SPE|RAS|faults?|queue|wake-?up)\b",
    r"\b(?:interrupts?|wait for|WFE|error records?|syndromes?|metrics?)\b",
)
NOT_A_LIST = _any_of(
    r"\bsignals?\b",
    r"\bbit (?:assignments|descriptions)",
    r"\bregisters? (?:summary|map)",
    r"\b(?:differences|changes) between",
    r"\bsource (?:codes|id|encodings)",
)

# Column headings
EVENT_NUMBER = _any_of(r"\bev(?:en|n)?t[ _]?(?:num|no\b|id|code|ref|val|enc|index|sel|count|#)")
NUMBER = _any_of(r"\b(?:number|num|no|code|value|encoding|id|index|hex|selector|events?)\b", r"#|\bbits? ?\[")
NOT_THE_NUMBER = _any_of(
    r"bus\b|\bbits?\b(?! ?\[)|position|offset|address|reset|width|size|mask|\bop[012c]|\bCR[nm]\b|page",
    r"counter\b|\bmax|increment|PMUEVENT|trigger|version",
)
UNIT_MASK = _any_of(r"\bu(?:nit)?[ _-]?mask", r"sub-?event")
MNEMONIC = _any_of(r"mnemonic", r"symbol")
PROSE = _any_of(r"descri|definition|meaning|function|details|summary|title|explanation|\bname\b|\bevents?$")
REMARKS = _any_of(r"\b(?:notes?|comments?|remarks?)\b")
BLOCK = _any_of(r"(?:event )?(?:PMU|unit|block|source|interface|node|component|device)(?: type| name)?")
SUPPORT = _any_of(r"(?:event )?(?:implemented|supported)\??")
OTHER_NUMBER = _any_of(r"\bregister", r"^source")  # what else a column of numbers may count
BIT = _any_of(r"bits?")

# Cells
RESERVED = _any_of(
    r"(?:reserved|unused|not used|unallocated|undefined|res0|no event|(?:counter )?disabled)"
    r"(?: for [\w ]{1,40})?(?:(?: ?[.,;:(]| -).{0,80})?",
    r"implementation[ -]defined\.?",
)
THE_REST = _any_of(r"(?:all |any )?(?:others?|remaining|otherwise|else|default)\b.{0,30}", r"[>≥].{1,12}")
IDENTIFIER = re.compile(r"(?=.*[A-Za-z])[A-Za-z0-9_][A-Za-z0-9_.-]*")


def is_mnemonic(text: str) -> bool:
    """Whether the text is a name for programs, such as `L1D_CACHE`, `CHAIN` or `read_hit`, and not a word."""
    return bool(IDENTIFIER.fullmatch(text)) and ("_" in text or text.isupper()) and text[-1] not in ".-"


def is_about_something_else(title: str) -> bool:
    if OTHER_MONITOR.search(title) or NOT_A_LIST.search(title):
        return True
    return bool(OTHER_SUBJECT.search(title)) and not PMU.search(title)
