"""Builds the real libpfm4 from a source tree, and asks it to validate tables and to encode events."""

import os
import shutil
import subprocess
from pathlib import Path

PROBE = Path(__file__).with_name("probe.c")
# libpfm4's own warning flags. Only its debug information is left out, for speed.
FLAGS = ["-Wall", "-Werror", "-Wextra", "-Wno-unused-parameter"]
# The bits that select privilege levels and switch the counter on, which perf_events sets itself.
CONTROL_BITS = {"x86_64": 0x53 << 16, "arm": 0xC8 << 24, "arm64": 0xC8 << 24}


def run(*command, **options):
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout[-3000:] + result.stderr[-3000:]
    return result.stdout


def copy_tree(source, target):
    """What it takes to build the library. Times are kept, so a built tree stays built."""
    unneeded = shutil.ignore_patterns("docs", "debian", "python", "examples", "perf_examples", "tests")
    return shutil.copytree(source, target, ignore=unneeded)


def compile_source(tree, source, *flags):
    """Check one C file against the library's headers."""
    run("cc", *FLAGS, f"-I{tree}/include", f"-I{tree}/lib", *flags, "-fsyntax-only", source)


class Library:
    """Builds `tree` in place. `arch` is x86_64, arm or arm64; all of them build and run on an x86 host."""

    def __init__(self, tree, arch):
        self.tree, self.arch, self.probe = tree, arch, tree / "probe"
        settings = [f"ARCH={arch}", "CONFIG_PFMLIB_SHARED=n", "OPTIM=-O0", f"DBG={' '.join(FLAGS)}"]
        run("make", "-C", tree / "lib", *settings)
        self._link(self.probe)

    def with_table(self, header, array, descriptor):
        """The same library with another table behind one of its descriptors, without building it again."""
        other = object.__new__(Library)
        other.tree, other.arch, other.probe = self.tree, self.arch, header.with_suffix(".probe")
        family = "intel_x86" if self.arch == "x86_64" else "arm"
        macros = {"PRIVATE": f'"pfmlib_{family}_priv.h"', "HEADER": f'"{header}"'}
        macros |= {"ARRAY": array, "DESCRIPTOR": descriptor}
        other._link(other.probe, *(f"-D{name}={value}" for name, value in macros.items()))
        return other

    def pmus(self):
        """The names of the PMUs in this build."""
        return run(self.probe, "pmus", "").split()

    def validate(self, pmu):
        """Fails with the complaints of the library's validator, if it has any."""
        self._ask(pmu, "validate")

    def encode(self, pmu, names):
        """name -> (config, config1), or None if the library refuses it. Names are as typed after `pmu::`."""
        names = list(names)
        lines = self._ask(pmu, "encode", "".join(f"{pmu}::{name}\n" for name in names)).splitlines()
        words = [[int(word, 16) for word in line.split()] for line in lines]
        return {
            name: (each[0] & ~CONTROL_BITS[self.arch], each[1]) if each else None
            for name, each in zip(names, words, strict=True)
        }

    def names(self, pmu):
        """Every EVENT that has no unit masks, and every EVENT:UMASK."""
        return self._ask(pmu, "list").split()

    def _ask(self, pmu, command, text=""):
        return run(self.probe, command, pmu, input=text, env=os.environ | {"LIBPFM_FORCE_PMU": pmu})

    def _link(self, probe, *macros):
        includes = [f"-I{self.tree}/include", f"-I{self.tree}/lib"]
        run("cc", *FLAGS, *includes, *macros, PROBE, self.tree / "lib/libpfm.a", "-o", probe)
