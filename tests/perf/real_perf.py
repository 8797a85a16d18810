"""Runs the kernel's jevents.py on a tree of tables, builds perf with them, and asks perf for encodings."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

_FEATURES_OFF = (
    "LIBELF LIBTRACEEVENT LIBPYTHON LIBPERL SLANG DEMANGLE LIBUNWIND LIBNUMA LIBAUDIT AUXTRACE LIBBPF "
    "LIBCRYPTO SDT JVMTI LIBZSTD LIBCAP CAPSTONE LIBLLVM SHELLCHECK"
)
_SOURCES = "tools/arch tools/build tools/include tools/lib tools/perf tools/scripts scripts arch/arm64/tools"
_UNASSIGNED_TYPE = 4242  # no kernel has such a PMU, so perf prints the attributes and then fails to open
_EVENTS_PER_RUN = 400


def run(*command, **options):
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout[-2000:] + result.stderr[-4000:]
    return result.stdout


def stock_tables(consumers):
    return consumers / "linux/tools/perf/pmu-events/arch"


def complete(tables, consumers, folder):
    """A copy of `tables` in `folder`, with the stock files that jevents.py needs beside them."""
    stock = stock_tables(consumers)
    shutil.copytree(stock / "test", folder / "test")
    if (tables / "arm64").is_dir():
        (folder / "arm64").mkdir()
        for standard in stock.glob("arm64/*.json"):
            shutil.copy(standard, folder / "arm64")
    shutil.copytree(tables, folder, dirs_exist_ok=True)
    return folder


def jevents(tables, consumers, scratch):
    """Turn a tree like pmu-events/arch into C, and return that file."""
    script = stock_tables(consumers).parent / "jevents.py"
    output = scratch / "pmu-events.c"
    run(sys.executable, "-B", script, "all", "all", complete(tables, consumers, scratch / "arch"), output)
    return output


def check_compiles(source, consumers):
    """Compile jevents.py's output with warnings as errors, as perf's build does."""
    tools = consumers / "linux/tools"
    folders = ("perf", "perf/util", "perf/util/include", "include", "lib", "lib/perf/include")
    includes = [f"-I{tools / each}" for each in (*folders, "arch/x86/include", "include/uapi")]
    run(
        "gcc",
        "-fsyntax-only",
        "-std=gnu11",
        "-D_GNU_SOURCE",
        "-Wall",
        "-Werror",
        *includes,
        source,
    )


class Perf:
    """A private copy of perf's source. The first `build` is slow; a later one only relinks."""

    def __init__(self, consumers, folder):
        self.consumers, self.folder = consumers, folder
        self.source, self.out = folder / "linux", folder / "out"
        self.out.mkdir(parents=True)
        linux = consumers / "linux"
        for part in _SOURCES.split():
            shutil.copytree(linux / part, self.source / part, symlinks=True)
        shutil.copy(linux / "Makefile", self.source)
        # Only an arm64 build can ask the core for `#slots`.
        with (self.source / "tools/perf/arch/x86/util/pmu.c").open("a") as source:
            source.write("double perf_pmu__cpu_slots_per_cycle(void) { return 5; }\n")

    def build(self, tables):
        """Link perf with `tables`, a tree like pmu-events/arch, in place of the stock one."""
        arch = self.source / "tools/perf/pmu-events/arch"
        shutil.rmtree(arch)
        complete(tables, self.consumers, arch)
        (self.out / "pmu-events/pmu-events.c").unlink(missing_ok=True)
        switches = [f"NO_{feature}=1" for feature in _FEATURES_OFF.split()]
        switches += ["JEVENTS_ARCH=all", "WERROR=0", "DEBUG=1", "EXTRA_CFLAGS=-O0 -g0", "BUILD_BPF_SKEL=0"]
        make = ["make", "-j2", "-C", self.source / "tools/perf", "-f", "Makefile.perf", f"O={self.out}"]
        run(*make, *switches, self.out / "perf", env=_clean_environment())
        return self

    def __call__(self, *arguments, sysfs, cpu_id):
        variables = {"SYSFS_PATH": str(sysfs), "PERF_CPUID": cpu_id, "PERF_CONFIG": os.devnull}
        command = [self.out / "perf", *arguments]
        return subprocess.run(command, env=_clean_environment() | variables, capture_output=True, text=True)

    def listed(self, **machine):
        """The objects of `perf list --json` that come from tables or sysfs."""
        events = json.loads(self("list", "--json", "--deprecated", "pmu", **machine).stdout)
        return [each for each in events if each["EventType"] == "Kernel PMU event"]

    def encode(self, events, **machine):
        """(config, config1) for each event, written as `perf stat -e` takes it."""
        configs = []
        for start in range(0, len(events), _EVENTS_PER_RUN):
            batch = events[start : start + _EVENTS_PER_RUN]
            log = self("stat", "-vv", "-e", ",".join(batch), "true", **machine).stderr
            configs += _attributes(log)
            assert len(configs) == start + len(batch), log[-2000:]
        return configs


def _clean_environment():
    """Without the variables of an outer make, which would reach perf's own."""
    return {name: value for name, value in os.environ.items() if not name.startswith(("MAKE", "MFLAGS"))}


def _attributes(log):
    """The words of each attribute block in perf's verbose output; it leaves out those that are zero."""
    return [
        tuple(
            int(found[1], 0) if (found := re.search(rf"\b{word}\b[ }}]+(\w+)", block)) else 0
            for word in ("config", "config1")
        )
        for block in re.findall(r"perf_event_attr:\n(.*?)\n-{10}", log, re.DOTALL)
    ]


def fake_sysfs(folder, pmus):
    """A sysfs tree for SYSFS_PATH. `pmus` maps each PMU's name to its format, as {term: "config:0-7"}."""
    files = {f"devices/system/cpu/{name}": "0" for name in ("online", "possible", "present")}
    for number, (name, fields) in enumerate(pmus.items()):
        device = Path("bus/event_source/devices", name)
        files[device / "type"] = str(_UNASSIGNED_TYPE + number)
        files |= {device / "format" / term: bits for term, bits in fields.items()}
        if name != "cpu":
            files[device / ("cpumask" if name.startswith("uncore_") else "cpus")] = "0"
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text + "\n")
    return folder
