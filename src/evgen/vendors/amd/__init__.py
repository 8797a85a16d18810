"""AMD's x86 processors. A CPU id is a pattern for `AuthenticAMD-family-model`, the family in decimal."""

import re

from evgen.vendors.base import PerfFolder, Vendor


class Amd(Vendor):
    name, title = "amd", "AMD"
    architectures, usual_architecture = "amd|amd64", "amd64"
    perf_architectures, perf_id = ("x86",), "AuthenticAMD|HygonGenuine"

    def has_folder(self, folder: PerfFolder) -> bool:
        """Intel's folders lie beside AMD's."""
        ids = [bool(re.match(self.perf_id, each)) for each in folder.patterns]
        return super().has_folder(folder) and (all(ids) if ids else folder.id.startswith("amd"))


VENDOR = Amd()
