"""What the manual of an Arm core states about it: its version of the architecture, and its MIDR."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain

from evgen.vendors.arm import cores
from evgen.vendors.records import Manual

# These are compiled on first use, as most commands read no manual.
_ARCHITECTURE = r"(?i)\barm ?v([6-9](?:\.\d)?)(?:-?([ARM])\b)?"
_CLAIM = r"(?:implement|compli|based on)[^.]*$"
_MIDR_TITLE = r"\bMIDR|Main ID|\bCPUID\b(?! scheme)"
_IMPLEMENTER = r"(?i)implement[eo]r\b.{0,300}?\b(0x[0-9A-F]{2}|0b[01]{8})\b"
_PART_NUMBER = r"(?i)part ?n(?:um|o).{0,400}?\b(0x[0-9A-F]{3}|0b[01]{12})\b"
_WHOLE_MIDR = rf"(?i)(?:{_MIDR_TITLE}).{{0,60}}?\b(0x[0-9A-F]{{3}}F[0-9A-F]{{4}})\b"
_CLAIM_REACH = 50  # characters
_SUMMARY_PAGES = 12  # how far ahead of a register's own page a summary may give its value
_REGISTER_PAGES = 3


def stated_architecture(text: str) -> str | None:
    """The version that the text says the core implements; failing that, the one it names most."""
    found = list(re.finditer(_ARCHITECTURE, text))
    if not found:
        return None
    claimed = [
        each for each in found if re.search(_CLAIM, text[max(each.start() - _CLAIM_REACH, 0) : each.start()])
    ]
    version = claimed[0][1] if claimed else Counter(each[1] for each in found).most_common(1)[0][0]
    profiles = [each[2].lower() for each in claimed + found if each[2] and each[1][0] == version[0]]
    return "armv6" if version == "6" else f"armv{version.removesuffix('.0')}-{[*profiles, 'a'][0]}"


def stated_midrs(manual: Manual) -> Iterator[str]:
    """Each value that the document gives the register, the likeliest first."""
    title = re.compile(_MIDR_TITLE, re.IGNORECASE)
    pages = manual.pages_titled(title)
    first = next(pages, None)
    before = range(first - 1, max(first - _SUMMARY_PAGES, 0), -1) if first else manual.numbers
    for page in chain([first] if first else [], pages, before):
        text = manual.prose(page)
        if found := title.search(text):
            yield from _from_fields(manual, page, found.start())
            yield from (cores.midr(*cores.split_midr(whole[1])) for whole in re.finditer(_WHOLE_MIDR, text))


def _from_fields(manual: Manual, page: int, start: int) -> Iterator[str]:
    text = ""
    for number in manual.numbers[page - 1 :][:_REGISTER_PAGES]:
        text += manual.prose(number) + " "
        implementer = re.search(_IMPLEMENTER, text[start:])
        if not implementer and "mplement" not in text[start:] and number > page:
            return
        if implementer and (part := re.search(_PART_NUMBER, text[start + implementer.end() :])):
            yield cores.midr(int(implementer[1], 0), int(part[1], 0))
            return
