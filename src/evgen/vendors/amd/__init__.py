"""AMD's x86 processors."""

from evgen.model import Cpu
from evgen.vendors.base import PerfFolder, Vendor


class Amd(Vendor):
    name, title = "amd", "AMD"
    architectures, usual_architecture = "amd|amd64", "amd64"
    perf_architectures, perf_id = ("x86",), "AuthenticAMD"

    def has_folder(self, folder: PerfFolder) -> bool:
        is_own = folder.id.startswith("amd") or any(each.startswith(self.perf_id) for each in folder.patterns)
        return is_own and super().has_folder(folder)

    def cpus_of(self, folder: PerfFolder) -> list[Cpu]:
        return [Cpu(folder.id, folder.name, self.usual_architecture, self.title, tuple(folder.patterns))]
