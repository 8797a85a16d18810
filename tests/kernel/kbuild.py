"""Builds generated C with the kernel's own build system, checks its style, and boots it under QEMU."""

import base64
import gzip
import re
import shutil
import subprocess

_ARM64 = ("ARCH=arm64", "CROSS_COMPILE=aarch64-linux-gnu-")

_INIT = """#!/busybox sh
/busybox mount -t sysfs sysfs /sys
/busybox mount -t proc proc /proc
/busybox insmod /probe.ko
echo BEGIN
cd /sys/bus/event_source/devices
(/busybox grep -r '' probe-*/events probe-*/format; /busybox cat /proc/probe) |
    /busybox gzip -1 | /busybox base64
echo END
/busybox poweroff -f
"""


def run(*command, **options):
    result = subprocess.run(list(map(str, command)), capture_output=True, **options)
    output = (result.stdout + result.stderr).decode(errors="replace")
    assert result.returncode == 0, output[-6000:]
    return result.stdout, output


def compile_alone(folder, sources, headers, *flags, cflags=""):
    """Compile each of `sources` (name -> text) with W=1, and demand silence."""
    folder.mkdir(exist_ok=True)
    for name, text in sources.items():
        (folder / f"{name}.c").write_text(text)
    objects = [f"{name}.o" for name in sources]
    (folder / "Kbuild").write_text(f"obj-m := {' '.join(objects)}\nccflags-y := {cflags}\n")
    _, output = run("make", "-s", "-C", headers, f"M={folder}", "W=1", *flags, *objects)
    assert output == ""


def check_syntax(current, source):
    """The compiler's words on the current Linux's x86 headers, whose build system needs a newer Debian."""
    (common,), (built,) = (list(current.glob(f"headers/usr/src/*-{each}")) for each in ("common", "amd64"))
    folders = [f"{common}/arch/x86/include", f"{built}/arch/x86/include/generated", f"{common}/include"]
    folders += [f"{built}/include", *(f"{each}/uapi" for each in folders), f"{built}/include/generated/uapi"]
    forced = [f"-include{common}/include/linux/{each}.h" for each in ("kconfig", "compiler_types")]
    fixed = (
        "-nostdinc -std=gnu11 -fms-extensions -D__KERNEL__ -DMODULE -DCC_USING_FENTRY -Wall -Wno-pointer-sign"
    )
    fixed += " -fcf-protection=branch"
    includes = [f"-I{each}" for each in (*folders, current / "linux/arch/x86/events")]
    return run(
        "gcc", *fixed.split(), '-DKBUILD_MODNAME="probe"', *includes, *forced, "-fsyntax-only", source
    )[1]


def x86_private_headers(consumers):
    return f"-I{consumers}/linux/arch/x86/events"


def compile_for_arm64(folder, sources, consumers):
    """On headers that are prepared from the kernel's source, outside it."""
    source, build = consumers / "linux", folder / "build"
    run("make", "-s", "-C", source, f"O={build}", *_ARM64, "tinyconfig")
    wanted = [f"-e {option}" for option in ("PERF_EVENTS", "SYSFS", "ARM_PMU", "ARM_PMUV3", "MODULES")]
    run(source / "scripts/config", "--file", build / ".config", *" ".join(wanted).split())
    run("make", "-s", "-C", build, *_ARM64, "olddefconfig", "prepare")
    compile_alone(folder / "module", sources, build, *_ARM64)


def including(paths):
    """One translation unit of many files. Only PMU_FORMAT_ATTR's symbols need telling apart."""
    lines = []
    for number, path in enumerate(paths):
        fields = re.findall(r"^PMU_FORMAT_ATTR\((\w+),", path.read_text(), re.MULTILINE)
        symbols = [symbol for field in fields for symbol in (f"{field}_show", f"format_attr_{field}")]
        lines += [f"#define {symbol} {symbol}_{number}" for symbol in symbols]
        lines += [f'#include "{path}"', *(f"#undef {symbol}" for symbol in symbols)]
    return "\n".join(lines) + "\n"


def checkpatch(consumers, paths, *options):
    """Its complaints, one to a line."""
    script = consumers / "linux/scripts/checkpatch.pl"
    command = [script, "--no-tree", "--terse", "--show-types", "--no-summary", *options, "-f", *paths]
    result = subprocess.run(command, capture_output=True, text=True, cwd=paths[0].parent)
    assert result.stderr == "" and bool(result.returncode) == bool(result.stdout), result.stderr
    return result.stdout.splitlines()


def boot(folder, module_source, consumers):
    """Load the module in a machine with no network; return the lines of its sysfs files and /proc/probe."""
    headers, root = consumers / "headers", folder / "root"
    compile_alone(folder / "module", {"probe": module_source}, headers, cflags=x86_private_headers(consumers))
    run("make", "-s", "-C", headers, f"M={folder / 'module'}", "W=1", "CONFIG_DEBUG_INFO_BTF_MODULES=")
    for name in ("sys", "proc"):
        (root / name).mkdir(parents=True)
    run("strip", "--strip-debug", "-o", root / "probe.ko", folder / "module/probe.ko")
    shutil.copy(shutil.which("busybox"), root)
    (root / "init").write_text(_INIT)
    (root / "init").chmod(0o755)
    listing = "\n".join(path.name for path in root.iterdir()).encode()
    (folder / "initrd").write_bytes(run("cpio", "-o", "-H", "newc", input=listing, cwd=root)[0])
    machine = "-accel tcg -m 256 -nic none -display none -monitor none -serial stdio -no-reboot"
    _, console = run(
        *("qemu-system-x86_64", *machine.split(), "-kernel", consumers / "vmlinuz"),
        *("-initrd", folder / "initrd", "-append", "console=ttyS0 loglevel=1 panic=-1"),
        stdin=subprocess.DEVNULL,
        timeout=300,
    )
    assert "insmod" not in console, console
    packed = console.partition("BEGIN")[2].rpartition("END")[0]
    return gzip.decompress(base64.b64decode(packed)).decode().splitlines()
