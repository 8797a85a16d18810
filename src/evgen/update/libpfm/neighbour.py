"""Learns from a libpfm4 tree how it describes an Arm core, and writes a new one's code in the same way."""

import re
from collections.abc import Sequence
from pathlib import Path

from evgen.codegen import libpfm
from evgen.formats.c_source import CFile, text
from evgen.formats.libpfm import Names
from evgen.formats.libpfm.descriptors import Descriptor
from evgen.formats.text import c_comment, c_string
from evgen.model import Cpu
from evgen.update.edits import Edit, newline_of
from evgen.update.plan import CannotError

# The parameters of pfm_arm_detect(), and all the words that a core's detection may have with them.
_COMMON_WORDS = "static int void this ret if return pfm_arm_detect PFM_SUCCESS PFM_ERR_NOTSUPP"
_DETECTION = {
    "globals": (r"void \*\w*", f"{_COMMON_WORDS} pfm_arm_cfg implementer part"),
    "cpuid": (
        r"arm_cpuid_t \*\w*, arm_cpuid_t \*\w*",
        f"{_COMMON_WORDS} arm_cpuid_t attr impl arch part NULL",
    ),
}
# A descriptor's other fields hold the same for every core: these, or a function that all cores share.
_SHARED_VALUE = re.compile(r"PFM_PMU_TYPE_CORE|pfm_arm_(?!detect)\w+")
_SHARED_FIELDS = ("max_encoding",)
_COMMENT = re.compile(r"/\*.*?\*/|//[^\n]*", re.DOTALL)
_PERMISSION = re.compile(r"Permission is hereby granted.*?DEALINGS IN THE\W+SOFTWARE\.", re.DOTALL)


def detection_style(private_header: bytes, newest: Descriptor) -> str:
    """The `arm-detection` of releases.toml that the tree's prototype and its newest core both show."""
    source = CFile(newest.path)
    name = _detect_name(newest)
    body = _COMMENT.sub("", text(source.functions.get(name)))
    words = set(re.findall(r"\b[A-Za-z_]\w*", body)) - {name}
    declared = " ".join(private_header.decode("latin-1").split())
    for style, (parameters, known) in _DETECTION.items():
        is_declared = re.search(rf"int pfm_arm_detect\({parameters}\);", declared)
        if is_declared and newest.cpu_ids and words <= set(known.split()):
            return style
    raise CannotError(f"{newest.path.name} detects {newest.pmu} in a way that evgen does not know")


class Neighbour:
    """The core whose code a new one's follows, in the same file."""

    def __init__(self, descriptor: Descriptor) -> None:
        self.descriptor, self.source = descriptor, CFile(descriptor.path)

    @property
    def permission(self) -> list[str]:
        """The lines of the project's licence notice."""
        notice = _PERMISSION.search(self.source.content.decode("latin-1"))
        return [line.lstrip(" *") for line in notice[0].splitlines()] if notice else []

    def edits(self, cpu: Cpu, names: Names, counters: int, style: str) -> list[Edit]:
        """The new core's #include, detection and descriptor, each after the file's last."""
        source, line = self.source, newline_of(self.source.content)
        includes = list(re.finditer(rb'(?m)^#include "events/.*\n', source.content))
        detectors = [node for name, node in source.functions.items() if name.startswith("pfm_arm_detect_")]
        if not (includes and detectors):
            raise CannotError(f"{source.path.name} is laid out in a way that evgen does not know")
        detect = f"pfm_arm_detect_{(names.symbols or names.stem).removeprefix('arm_')}"
        if detect in source.functions:
            raise CannotError(f"{source.path.name} already has {detect}()")
        last = max(each.span.end for each in source.variables.values() if each.type == "pfmlib_pmu_t")
        parts = {
            includes[
                -1
            ].end(): f'#include "events/{names.header}"\t/* {c_comment(libpfm.title(cpu))} table */\n',
            detectors[-1].end_byte: (
                f"\n\nstatic int\n{detect}(void *this)\n{{\n{libpfm.detection(cpu, names, style)}}}"
            ),
            last: "\n\n" + self._descriptor(cpu, names, counters, detect),
        }
        if last < detectors[-1].end_byte:
            raise CannotError(f"{source.path.name} is laid out in a way that evgen does not know")
        return [Edit(at, at, part.encode("latin-1").replace(b"\n", line)) for at, part in parts.items()]

    def _descriptor(self, cpu: Cpu, names: Names, counters: int, detect: str) -> str:
        own = {
            "desc": c_string(libpfm.title(cpu)),
            "name": c_string(names.pmu),
            "pmu": libpfm.enum_name(names),
            "pme_count": f"LIBPFM_ARRAY_SIZE({names.array})",
            "pe": names.array,
            "pmu_detect": detect,
            "num_cntrs": str(counters),
            "supported_plm": names.modifiers and f"{names.modifiers}_PLM",
            "perf_name": None,  # it depends on whether the firmware has a device tree or ACPI
        }
        model = self.descriptor
        if lacking := [key for key, value in own.items() if value and key not in model.entry.fields]:
            raise CannotError(f"the descriptor of {model.pmu} has no `.{lacking[0]}` to follow")
        for key, field in model.entry.fields.items():
            if key not in (*own, *_SHARED_FIELDS) and not _SHARED_VALUE.fullmatch(text(field.node)):
                raise CannotError(f"the descriptor of {model.pmu} has `.{key}`, which evgen does not know")
        start, end, _ = model.entry.span
        body = _COMMENT.sub("", self.source.content[start:end].decode("latin-1"))
        body = re.sub(r"[ \t\r]+\n", "\n", body)
        for key, value in own.items():
            if match := re.search(rf"(?m)^([ \t]*\.{key}\s*=\s*).*\n", body):
                body = body.replace(match[0], f"{match[1]}{value},\n" if value else "", 1)
            elif key in model.entry.fields:
                raise CannotError(f"the descriptor of {model.pmu} does not give `.{key}` a line of its own")
        return f"pfmlib_pmu_t {libpfm.descriptor_name(names)}={body};"


def nearest(descriptors: Sequence[Descriptor], library: Path, cpu: Cpu, names: Names) -> Descriptor:
    """In the file of the core's architecture, the first of the cores whose names start most like its own."""
    version = re.match(r"armv\d", cpu.architecture)
    if not version:
        raise CannotError("no source gives its architecture; set `architecture` in its corrections")
    own = [each for each in descriptors if each.path.name.startswith(f"pfmlib_arm_{version[0]}")]
    own = [each for each in own if ("supported_plm" in each.entry.fields) >= bool(names.modifiers)]
    if not own:
        raise CannotError(f"{library.name}/ has no file of {version[0]} cores to add it to")
    family = (names.symbols or names.stem).rstrip("0123456789")
    return max(own, key=lambda each: each.symbol.startswith(family))


def _detect_name(descriptor: Descriptor) -> str:
    field = descriptor.entry.fields.get("pmu_detect")
    return text(field.node) if field else ""
