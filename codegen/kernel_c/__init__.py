"""C for the Linux kernel's PMU drivers. Each file compiles alone, and a driver may link or include it."""

from evgen.codegen import EmitOptions, Omission, Output
from evgen.codegen.attributes import SPE_IMPLEMENTATION_BITS, Device, check_driver_known, devices, offered
from evgen.codegen.banner import banner
from evgen.codegen.kernel_c import names
from evgen.codegen.kernel_c.constraint_text import rows_text
from evgen.codegen.kernel_c.constraints import Match, counter_table, pebs_table
from evgen.codegen.kernel_c.demands import Demands
from evgen.codegen.kernel_c.groups import groups, is_intel_core
from evgen.codegen.kernel_c.layout import opening_comment
from evgen.codegen.kernel_c.maps import maps
from evgen.model import Event, Pmu
from evgen.model.encoding import Encoding
from evgen.system.rendering import render
from evgen.vendors.arm import arch_events

# The events that CPUID leaf 0xA has enumerated since before Ice Lake, and the slots event that it added.
_INTEL_ARCHITECTURAL = frozenset(
    Encoding(event=code & 0xFF, umask=code >> 8)
    for code in (0x003C, 0x00C0, 0x013C, 0x4F2E, 0x412E, 0x00C4, 0x00C5, 0x01A4)
)


def check_applies(pmu: Pmu) -> None:
    check_driver_known(pmu)


def generate(pmu: Pmu, options: EmitOptions) -> Output:
    names.check_options(options)
    events = [each for each in offered(pmu) if not options.architectural_only or _architectural(pmu, each)]
    found, omitted = devices(pmu, events)
    writer = _Writer(pmu, options)
    uncore = [device for device in found if device.unit.kind == "uncore"]
    if uncore:
        writer.events("_uncore" if len(pmu.units) > 1 else "", uncore)
    for device in found:
        if device.unit.kind != "uncore":
            writer.events(writer.suffixes[device.unit.name], [device])
        if device.unit.kind == "core":
            omitted += writer.maps(device, events)
        if is_intel_core(pmu, device):
            omitted += writer.constraints(device)
    return Output(writer.files, omitted)


def _architectural(pmu: Pmu, event: Event) -> bool:
    kind = pmu.units[event.unit].kind
    if kind == "spe":
        return not event.code & SPE_IMPLEMENTATION_BITS
    if kind == "core" and pmu.cpu.is_arm:
        defined = arch_events.defined_events(pmu.cpu).get(event.code)
        return defined is not None and not defined.recommended
    on_fixed_counter = event.counters is not None and event.counters.dedicated
    return kind == "core" and (on_fixed_counter or event.encoding in _INTEL_ARCHITECTURAL)


class _Writer:
    """Names and renders one PMU's files."""

    def __init__(self, pmu: Pmu, options: EmitOptions) -> None:
        self.pmu, self.options = pmu, options
        self.suffixes = names.unit_suffixes(pmu)
        self.files: dict[str, str] = {}

    def events(self, suffix: str, found: list[Device]) -> None:
        private_formats = len(found) > 1 or self.options.prefix is not None
        self._write(
            f"{suffix}_events",
            "events.c.j2",
            units=[groups(self.pmu, device, self._prefix(device), private_formats) for device in found],
            intel=is_intel_core(self.pmu, found[0]),
            guard=names.guard_macro(self.options),
        )

    def maps(self, device: Device, events: list[Event]) -> list[Omission]:
        hardware, cache, omitted = maps(self.pmu, device.unit, events)
        if hardware or cache:
            self._write(
                f"{self.suffixes[device.unit.name]}_maps",
                "arm_maps.c.j2" if self.pmu.cpu.is_arm else "x86_maps.c.j2",
                prefix=self._prefix(device),
                hardware=hardware,
                cache=cache,
            )
        return omitted

    def constraints(self, device: Device) -> list[Omission]:
        """These cover every event, whatever the options: a user can select one by number."""
        events = [each for each in offered(self.pmu) if each.unit == device.unit.name]
        if not any(each.counters for each in events):
            return []
        demands = Demands(self.pmu, device.unit, events)
        counting = counter_table(demands.counting(), demands.general)
        sampling = pebs_table(demands.sampling(), demands.without_pebs())
        self._write(
            f"{self.suffixes[device.unit.name]}_constraints",
            "constraints.c.j2",
            prefix=self._prefix(device),
            counting=rows_text(counting),
            sampling=rows_text(sampling),
            exact=any(row.match is Match.EXACT for row in (*counting.rows, *sampling.rows)),
        )
        inexact = {
            "the counter constraints allow it only some of the vendor's counters": counting.narrowed,
            "the PEBS constraints allow it only some of the vendor's counters": sampling.narrowed,
            "its code selects a fixed counter and the general ones, so it may use both": counting.widened,
        }
        return [
            Omission(name, cause)
            for cause, concerned in inexact.items()
            for name in dict.fromkeys(event.name for event in concerned)
        ]

    def _prefix(self, device: Device) -> str:
        start = self.options.prefix.removesuffix("_") if self.options.prefix else names.stem(self.pmu)
        return start + self.suffixes[device.unit.name]

    def _write(self, ending: str, template: str, **values: object) -> None:
        comment = opening_comment(banner(self.pmu, "kernel-c", self.options))
        path = f"{self.pmu.id}/{names.stem(self.pmu)}{ending}.c"
        self.files[path] = render(f"kernel-c/{template}", banner=comment, **values)
