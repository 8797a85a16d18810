"""IBM Z. A CPU id is a pattern for the maker, the machine type and the counter facility's versions."""

from evgen.vendors.base import Vendor


class S390(Vendor):
    name, title = "s390", "IBM"
    architectures = usual_architecture = "s390"
    perf_architectures, perf_id, version_prefix = ("s390",), r"\^?IBM", ""

    def printed_id(self, pattern: str) -> str:
        return r"IBM,\d{4},.+"


VENDOR = S390()
