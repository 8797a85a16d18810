"""The single request and response bits of an offcore MSR, as Intel's combinations of them show."""

import re
from collections.abc import Sequence

from evgen.model import Event
from evgen.model.encoding import Encoding
from evgen.vendors.matching import plain_name

_SNOOP = 0x7F << 31
# The words, and then the whole names, by which libpfm4 and Intel's files differ.
_WORDS = {
    "DMND": "DEMAND",
    "SNP": "SNOOP",
    "IFETCH": "CODE_RD",
    "LLC": "L3",
    "STRM": "STREAMING",
    "ST": "STORES",
}
_NAMES = {
    "WB": "COREWB",
    "PARTIAL_READ": "PARTIAL_READS",
    "PARTIAL_WRITE": "PARTIAL_WRITES",
    "NO_SUPP": "SUPPLIER_NONE",
    "L3_MISS_LOCAL": "L3_MISS_LOCAL_DRAM",
    "NOT_NEEDED": "NO_SNOOP_NEEDED",
    "NO_FWD": "HIT_NO_FWD",
    "HIT_OTHER_CORE_NO_FWD": "HIT_NO_FWD",
    "FWD": "HIT_WITH_FWD",
    "HITM_OTHER_CORE": "HITM",
    **{f"L3_HIT{state}": f"L3_HIT_{state}" for state in "MESF"},
}


def _key(name: str) -> str:
    key = "_".join(_WORDS.get(word, word) for word in plain_name(name).split("_"))
    key = re.sub(r"^PF_(?=DATA_RD|RFO|CODE_RD)", "PF_L2_", key).removeprefix("SNOOP_")
    return _NAMES.get(key, key)


class OffcoreBits:
    def __init__(self, events: Sequence[Event], pmu_id: str) -> None:
        is_narrow = pmu_id.startswith(("nehalem", "westmere"))
        request = 0xFF if is_narrow else 0xFFFF
        snoop = 0 if is_narrow else _SNOOP
        shown: dict[tuple[str, int], list[Event]] = {}
        for event in events:
            _, *parts = event.name.split(".")
            if len(parts) < 2:
                continue
            shown.setdefault((_key(parts[0]), request), []).append(event)
            shown.setdefault((_key(parts[1]), ~request & ~snoop), []).append(event)
            if snoop and (len(parts) > 2 or parts[1].startswith("SNOOP")):
                shown.setdefault((_key(parts[-1]), snoop), []).append(event)
        # A name has a bit if that is all that its events have in that field of the MSR.
        self._bits: dict[str, tuple[int, int, Event]] = {}
        for (key, field), some in shown.items():
            values = {each.encoding["offcore_rsp"] & field for each in some}
            if len(values) == 1 and (bit := values.pop()).bit_count() == 1:
                self._bits[key] = field, bit, some[0]

    def mended(self, entry: Event) -> tuple[Event, Encoding] | None:
        """For a unit mask that names one bit and has another: the event that shows it, and the encoding."""
        if (known := self._bits.get(_key(entry.name.partition(".")[2]))) is None:
            return None
        (field, bit, proof), value = known, entry.encoding.term("offcore_rsp")
        # A tool may give the name a wider meaning of its own.
        if value & bit:
            return None
        return proof, entry.encoding.replace(offcore_rsp=value & ~field | bit)
