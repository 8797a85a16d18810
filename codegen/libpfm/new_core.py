"""What an Arm core that libpfm4 lacks needs beside its table: a descriptor, detection and registration."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from evgen.codegen.libpfm.table import comment
from evgen.formats.libpfm import Names
from evgen.formats.releases import Release
from evgen.formats.text import c_comment, c_string
from evgen.model import Cpu
from evgen.system.rendering import render
from evgen.vendors.arm import cores


class Registration(NamedTuple):
    """Lines to add to a file of the libpfm4 tree."""

    file: str
    text: str  # whole lines
    before: str  # they go above the first line that starts so, indentation aside,
    section: str | None = None  # and that comes after this line
    sooner: str | None = None  # or above an earlier one that starts so

    def offset(self, content: bytes) -> int | None:
        """Where `text` goes in the file's content; None if the file has no such place."""
        position, inside = 0, self.section is None
        starts = (self.before, self.sooner or self.before)
        for line in content.splitlines(keepends=True):
            words = " ".join(line.decode("latin-1").split())
            if inside and words.startswith(starts):
                return position
            inside = inside or words == self.section
            position += len(line)
        return None


def files(
    cpu: Cpu, names: Names, counters: int, banner: Sequence[str], lacking: Sequence[Release]
) -> dict[str, str]:
    """The source file that goes in lib/, and the instructions, for the releases that lack the core."""
    source = source_name(names)
    styles = dict.fromkeys(each["arm-detection"] for each in lacking)
    return {
        source: render(
            "libpfm/arm_pmu.c.j2",
            opening=comment(banner),
            names=names,
            detect=f"pfm_arm_detect_{names.stem.removeprefix('arm_')}",
            detection={style: detection(cpu, names, style) for style in styles},
            description=c_string(title(cpu)),
            descriptor=descriptor_name(names),
            enum=enum_name(names),
            counters=counters,
        ),
        names.header.removesuffix("events.h") + "register.txt": render(
            "libpfm/arm_register.txt.j2",
            banner=banner,
            names=names,
            source=source,
            versions=[each["version"] for each in lacking],
            registrations=registrations(cpu, names),
        ),
    }


def detection(cpu: Cpu, names: Names, style: str) -> str:
    """The body of the function that detects the core; `style` is an `arm-detection` of releases.toml."""
    if not cpu.cpu_ids:
        advice = f"No source gives the core's MIDR. Select it with LIBPFM_FORCE_PMU={names.pmu}."
        return f"\t/* {advice} */\n\treturn PFM_ERR_NOTSUPP;\n"
    version = re.match(r"armv(\d)", cpu.architecture)
    return render(
        f"libpfm/arm_detect_{style}.j2",
        title=c_comment(title(cpu)),
        version=version and version[1],
        cpu_ids=[(f"{maker:#04x}", f"{part:#05x}") for maker, part in map(cores.split_midr, cpu.cpu_ids)],
    )


def source_name(names: Names) -> str:
    return f"pfmlib_{names.header.removesuffix('_events.h')}.c"


def registrations(cpu: Cpu, names: Names) -> list[Registration]:
    support = descriptor_name(names)
    lines = [
        Registration(
            "include/perfmon/pfmlib.h",
            f"\t{enum_name(names)},\t\t/* {c_comment(title(cpu))} */\n",
            before="/* MUST ADD NEW PMU MODELS HERE",
        ),
        Registration("lib/pfmlib_priv.h", f"extern pfmlib_pmu_t {support};\n", "extern pfmlib_pmu_t arm_"),
    ]
    # A 64-bit core also runs 32-bit programs, so both builds of the library list it.
    for build in ("ARM", "ARM64") if names.modifiers in ("ARMV8", "ARMV9") else ("ARM",):
        switch = f"CONFIG_PFMLIB_ARCH_{build}"
        lines += [
            # LIBPFM_FORCE_PMU takes the first PMU whose name starts with it: arm_ac5 must precede arm_ac57.
            Registration(
                "lib/pfmlib_common.c",
                f"\t&{support},\n",
                before="#endif",
                section=f"#ifdef {switch}",
                sooner=f"&{names.stem}",
            ),
            Registration(
                "lib/Makefile",
                f"SRCS   += {source_name(names)}\nINCARCH += events/{names.header}\n",
                before=f"CFLAGS += -D{switch}",
                section=f"ifeq ($({switch}),y)",
            ),
        ]
    return sorted(lines, key=lambda line: line.file)


def descriptor_name(names: Names) -> str:
    return f"{names.symbols or names.stem}_support"


def enum_name(names: Names) -> str:
    return f"PFM_PMU_{min(names.stem, names.symbols or names.stem, key=len).upper()}"


def title(cpu: Cpu) -> str:
    return f"{cpu.vendor} {cpu.name}" if cpu.vendor else cpu.name
