"""What the reader learns about the CPU and the document."""

import pytest

from evgen.model import Cpu
from evgen.model.naming import natural_key
from evgen.system.errors import InputError
from tests.manuals.samples import HEADINGS, ROWS, WIDTHS
from tests.manuals.typesetter import Manual

TRM = "<br/>Technical Reference Manual"


def manual(*text, **cover):
    opened = Manual(**cover).heading("7 Performance Monitoring Unit").text(*text)
    return opened.table("Table 7-1 PMU events", HEADINGS, ROWS, WIDTHS)


@pytest.mark.parametrize(
    ("title", "pmu", "kind"),
    [
        ("Arm® Cortex®-A53 MPCore Processor" + TRM, "cortex-a53", "core"),
        ("Cortex™-R4 and Cortex-R4F" + TRM, "cortex-r4", "core"),
        ("Arm® Cortex®-R52+ Processor" + TRM, "cortex-r52-plus", "core"),
        ("Arm® Neoverse™ V1 Core" + TRM, "neoverse-v1", "core"),
        ("Arm® Neoverse™ V9 Core<br/>Telemetry Specification", "neoverse-v9", "core"),
        ("Arm® C1-Ultra Core" + TRM, "c1-ultra", "core"),
        ("ARM11 MPCore™ Processor" + TRM, "arm11mpcore", "core"),
        ("ARM1136JF-S™ and ARM1136J-S™" + TRM, "arm1136", "core"),
        ("Performance Events of the Heron Processor", "heron", "core"),
        ("Heron Uncore PMU Guide", "heron", "uncore"),
        ("Heron Core and Uncore PMU Guide", "heron", "core"),
        ("Arm® DynamIQ™ Shared Unit-110" + TRM, "dsu-110", "uncore"),
        ("Arm® DynamIQ™ Shared Unit AE" + TRM, "dsu-ae", "uncore"),
        ("CoreLink™ Level 2 Cache Controller L2C-310" + TRM, "l2c-310", "uncore"),
    ],
)
def test_the_title_names_the_pmu(read, title, pmu, kind):
    snapshot = read(manual(title=title))
    assert (snapshot.cpu.id, snapshot.units[0].kind) == (pmu, kind)


def test_an_unknown_core_is_taken_from_the_text(read):
    snapshot = read(
        manual(
            "It runs code for Armv8-A. The core implements the Armv9.2-A architecture.",
            "MIDR_EL1 has two fields. Implementer is 0b01000010. PartNum is 0b000100100011.",
        )
    )
    assert snapshot.cpu == Cpu("osprey-2", "Osprey-2", "armv9.2-a", "Birdworks", ("0x420f1230",), "r0p1")
    assert snapshot.document.licence == "Birdworks, all rights reserved"


def test_a_known_midr_names_the_core(read):
    assert read(manual("The MIDR resets to 0x412FD034.", title="Apollo Core" + TRM)).cpu.id == "cortex-a53"


def test_nothing_is_stated_that_the_document_does_not_state(read):
    snapshot = read(manual(title="Cortex-A53" + TRM))
    assert (snapshot.cpu.architecture, snapshot.cpu.cpu_ids, snapshot.units[0].counters) == (
        "armv8-a",
        (),
        None,
    )


def test_an_excerpt_is_named_by_its_text_or_by_the_user(read):
    assert read(manual("The Heron-3 core counts these.", title="")).cpu.id == "heron-3"
    with pytest.raises(InputError, match="does not name its processor; give an id for it with --pmu"):
        read(manual(title=""))
    assert read(manual(title=""), pmu="mine").cpu.id == "mine"
    assert read(manual(title=""), pmu="cortex-a53").cpu.architecture == "armv8-a"


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("The PMU provides four counters.", 4),
        ("The core has 31 programmable 64-bit event counters.", 31),
        ("Field N of the PMU's control register: 0x3 = three counters implemented.", 3),
        ("The PMU provides six or 20 counters.", None),
        ("The activity monitors of the PMU have five counters.", None),
        ("The trace unit has two counters.", None),
    ],
)
def test_counters(read, text, count):
    assert read(manual(text)).units[0].counters == count


@pytest.mark.parametrize(
    ("older", "newer", "number"),
    [
        ("ARM DDI 0999C (ID010203)", "ARM DDI 0999D", "DDI0999"),
        ("109999_0001_09_en", "Document ID: 109999_0100_01_en", "109999"),
        ("Document number: BW-17<br/>Version 1.9", "Document number: BW-17<br/>Version 1.10", "BW-17"),
        ("Issue A", "Issue B", "osprey-2-core-technical-reference-manual"),
    ],
)
def test_revisions_share_an_id_and_sort_by_age(read, older, newer, number):
    first, second = (read(manual(imprint=imprint)).document for imprint in (older, newer))
    assert first.id == second.id == number
    assert natural_key(first.revision) < natural_key(second.revision)
