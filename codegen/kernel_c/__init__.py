"""C for the Linux kernel's PMU drivers. A driver may link or include each file."""

import re

from evgen.codegen import EmitOptions, Omission, Output
from evgen.codegen.attributes import Device, check_driver_known, devices, offered
from evgen.codegen.banner import banner
from evgen.codegen.kernel_c import names, pmuv3
from evgen.codegen.kernel_c.constraint_text import rows_text
from evgen.codegen.kernel_c.constraints import MatchMask, counter_table, pebs_table
from evgen.codegen.kernel_c.groups import groups
from evgen.codegen.kernel_c.layout import opening_comment
from evgen.codegen.kernel_c.maps import maps
from evgen.codegen.kernel_c.styles import is_x86_core, style_of
from evgen.model import Event, Pmu
from evgen.system.rendering import render
from evgen.vendors import vendor_of
from evgen.vendors.intel.needs import CounterNeeds

# The start of a definition that is not static, up to the end of its declarator.
_EXPORT = re.compile(r"^((?:const|struct) [^=(;]*?)(?: __read_mostly)? = \{$", re.MULTILINE)


def check_applies(pmu: Pmu) -> None:
    check_driver_known(pmu)


def generate(pmu: Pmu, options: EmitOptions) -> Output:
    names.check_options(options)
    events = [
        each
        for each in offered(pmu)
        if not options.architectural_only or vendor_of(pmu.cpu).is_architectural(each, pmu)
    ]
    found, omitted = devices(pmu, events, options.linux)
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
    return Output(writer.files | writer.headers(), omitted)


class _Writer:
    """Names and renders one PMU's files."""

    def __init__(self, pmu: Pmu, options: EmitOptions) -> None:
        self.pmu, self.options = pmu, options
        self.suffixes = names.unit_suffixes(pmu)
        self.files: dict[str, str] = {}
        self._texts: dict[str, str] = {}  # all the C that each header serves
        self._banner = opening_comment(banner(pmu, "kernel-c", options, has_prose=False))

    def events(self, suffix: str, found: list[Device]) -> None:
        private_formats = len(found) > 1 or self.options.prefix is not None
        self._write(
            suffix,
            "events",
            "events.c.j2",
            units=[groups(self.pmu, device, self._prefix(device), private_formats) for device in found],
            x86_core=is_x86_core(self.pmu, found[0].unit),
            guard=names.guard_macro(self.options),
        )

    def maps(self, device: Device, events: list[Event]) -> list[Omission]:
        hardware, cache, omitted = maps(self.pmu, device.unit, events)
        if (template := style_of(self.pmu).maps) and (hardware or cache):
            self._write(
                self.suffixes[device.unit.name],
                "maps",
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
            self.suffixes[device.unit.name],
            "constraints",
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

    def _write(self, suffix: str, kind: str, template: str, **values: object) -> None:
        stem = names.stem(self.pmu) + suffix
        text = render(f"kernel-c/{template}", banner=self._banner, header=f"{stem}_pmu.h", **values)
        self.files[f"{self.pmu.id}/{stem}_{kind}.c"] = text
        self._texts[stem] = self._texts.get(stem, "") + text.partition("\n */\n")[2]

    def headers(self) -> dict[str, str]:
        """One for each unit's files, which declares all that those export."""
        return {
            f"{self.pmu.id}/{stem}_pmu.h": render(
                "kernel-c/header.h.j2",
                banner=self._banner,
                guard="_".join(filter(None, ("__EVGEN", self.options.prefix, stem, "H"))).upper(),
                exports=_EXPORT.findall(text),
                has_constraints="\nstruct event_constraint " in text,
                numbers=pmuv3.numbers(text),
            )
            for stem, text in self._texts.items()
        }
