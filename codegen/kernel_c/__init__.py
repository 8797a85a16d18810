"""C for the Linux kernel's PMU drivers. Each file compiles alone, and a driver may link or include it."""

from evgen.codegen import EmitOptions, Omission, Output
from evgen.codegen.attributes import Device, check_driver_known, devices, offered
from evgen.codegen.banner import banner
from evgen.codegen.kernel_c import names
from evgen.codegen.kernel_c.constraint_text import rows_text
from evgen.codegen.kernel_c.constraints import MatchMask, counter_table, pebs_table
from evgen.codegen.kernel_c.groups import groups
from evgen.codegen.kernel_c.layout import opening_comment
from evgen.codegen.kernel_c.maps import maps
from evgen.codegen.kernel_c.needs import CounterNeeds
from evgen.codegen.kernel_c.styles import is_x86_core, style_of
from evgen.model import Event, Pmu
from evgen.system.rendering import render
from evgen.vendors import vendor_of


def check_applies(pmu: Pmu) -> None:
    check_driver_known(pmu)


def generate(pmu: Pmu, options: EmitOptions) -> Output:
    names.check_options(options)
    events = [
        each
        for each in offered(pmu)
        if not options.architectural_only or vendor_of(pmu.cpu).is_architectural(each, pmu)
    ]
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
        if is_x86_core(pmu, device.unit):
            omitted += writer.constraints(device)
    return Output(writer.files, omitted)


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
            x86_core=is_x86_core(self.pmu, found[0].unit),
            guard=names.guard_macro(self.options),
        )

    def maps(self, device: Device, events: list[Event]) -> list[Omission]:
        hardware, cache, omitted = maps(self.pmu, device.unit, events)
        if (template := style_of(self.pmu).maps) and (hardware or cache):
            self._write(
                f"{self.suffixes[device.unit.name]}_maps",
                template,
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
        needs = CounterNeeds(self.pmu, device.unit, events)
        counting = counter_table(needs.counting(), needs.general)
        sampling = pebs_table(needs.sampling(), needs.without_pebs())
        self._write(
            f"{self.suffixes[device.unit.name]}_constraints",
            "constraints.c.j2",
            prefix=self._prefix(device),
            counting=rows_text(counting),
            sampling=rows_text(sampling),
            exact=any(row.match is MatchMask.EXACT for row in (*counting.rows, *sampling.rows)),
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
