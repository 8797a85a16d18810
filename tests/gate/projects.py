"""Small workspaces whose inputs are made-up cores."""

import json

from evgen import Workspace

CONFIG = '[[input]]\npath = "vendor"\n\n[[target]]\nname = "perf-json"\n\n[[target]]\nname = "libpfm"\n'


def intel_list(version, umask, **fields):
    event = {"EventCode": "0x24", "UMask": hex(umask), "EventName": "L2.MISS", "Counter": "0,1"} | fields
    return json.dumps({"Header": {"Version": str(version)}, "Events": [event]}, indent=1)


def arm_list(name, cpuid="0x007e1", **codes):
    events = [{"name": event, "code": code} for event, code in (codes or {"OWN": 0xC0}).items()]
    return json.dumps({"cpu": name, "cpuid": cpuid, "architecture": "armv8-a", "events": events}, indent=1)


def write(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return Workspace(root)


def synced(root, files, config=CONFIG):
    workspace = write(root, {"evgen.toml": config, **files})
    workspace.sync()
    assert workspace.check().ok
    return workspace


def names(paths, root):
    return sorted(str(each.relative_to(root)) for each in paths)
