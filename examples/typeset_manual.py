"""Typeset kestrel-1_trm.pdf, the manual of a core that does not exist: python typeset_manual.py [OUTPUT]

The output is the same, byte for byte, on every run with one version of reportlab.
"""

import sys
from pathlib import Path

from reportlab.lib import colors
from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import ParagraphStyle
from reportlab.platypus import HRFlowable, PageBreak, Paragraph, SimpleDocTemplate, Spacer, Table

# Number, mnemonic, lines of the event bus, then the paragraphs and bullets of the description.
EVENTS = [
    ("0x00", "SW_INCR", "-", "Software increment.", "Counts the writes to its bit of PMSWINC_EL0."),
    ("0x01", "L1I_CACHE_REFILL", "[0]", "Line fetched into the level 1 instruction cache."),
    ("0x02", "L1I_TLB_REFILL", "[1]", "Translation fetched into the level 1 instruction TLB."),
    (
        "0x03", "L1D_CACHE_REFILL", "[2]", "Line fetched into the level 1 data cache.",
        "The count leaves out:", "• Lines that the prefetcher asks for.",
        "• Misses on a line that is already on its way.",
    ),
    ("0x04", "L1D_CACHE", "[4:3]<super>a</super>", "Load or store that looks in the level 1 data cache."),
    ("0x05", "L1D_TLB_REFILL", "[5]", "Translation fetched into the level 1 data TLB."),
    ("0x08", "INST_RETIRED", "[8:6]<super>a</super>", "Instruction retired.", "A fused pair counts as two."),
    ("0x09", "EXC_TAKEN", "[9]", "Entry to an exception handler."),
    ("0x0A", "EXC_RETURN", "[10]", "Return from an exception handler."),
    ("0x10", "BR_MIS_PRED", "[11]", "Branch that the predictor got wrong or did not see."),
    ("0x11", "CPU_CYCLES", "-", "Core clock cycle.", "The count pauses while the core sleeps."),
    ("0x12", "BR_PRED", "[12]", "Branch of a kind that the predictor handles."),
    ("0x13", "MEM_ACCESS", "[14:13]<super>a</super>", "Load or store issued to the memory system."),
    ("0x14", "L1I_CACHE", "[15]", "Fetch that looks in the level 1 instruction cache."),
    ("0x16", "L2D_CACHE", "[16]", "Request that looks in the level 2 cache."),
    ("0x17", "L2D_CACHE_REFILL", "[17]", "Line fetched into the level 2 cache."),
    ("0x1B", "INST_SPEC", "[20:18]<super>a</super>", "Instruction issued, even if it never retires."),
    ("0x1D", "BUS_CYCLES", "-", "Clock cycle of the system bus."),
    ("0x21", "BR_RETIRED", "[21]", "Branch retired, taken or not."),
    ("0x22", "BR_MIS_PRED_RETIRED", "[22]", "Branch retired after a wrong prediction."),
    ("0x23", "STALL_FRONTEND", "[23]", "Cycle in which nothing issues because no instruction is ready."),
    ("0x24", "STALL_BACKEND", "[24]", "Cycle in which nothing issues because the execution units are busy."),
    ("0x25-0xBF", "-", "-", "Reserved."),
    (
        "0xC0", "TALON_STALL", "[25]", "Cycle in which a store waits for the Talon store buffer.",
        "A store waits when:", "• All twelve entries are in use.", "• A barrier is draining the buffer.",
    ),
    ("0xC1", "TALON_FLUSH", "[26]", "Drain of the whole Talon store buffer."),
    ("0xC2", "PERCH_HIT", "[27]", "Fetch served by the Perch loop buffer.", "L1I_CACHE leaves it out."),
    ("0xC3", "PERCH_MISS", "[28]", "Loop that is too long for the Perch loop buffer."),
    ("0xC4<super>b</super>", "DIVE_ABORT", "-", "Run-ahead episode abandoned."),
]  # fmt: skip
FOOTNOTES = [
    "a. The event can occur several times in a cycle. These lines carry the count in binary.",
    "b. This event is not implemented. A counter that selects it stays at zero.",
]
MIDR_FIELDS = [
    ("[31:24]", "Implementer", "0x00, the code that is set aside for software use."),
    ("[23:20]", "Variant", "0x1, the major revision."),
    ("[19:16]", "Architecture", "0xF. The ID registers list the features."),
    ("[15:4]", "PartNum", "0x7E1, Kestrel-1."),
    ("[3:0]", "Revision", "0x0, the minor revision."),
]

SLATE, RUST, SAND = (colors.HexColor(each) for each in ("#27374d", "#b4532a", "#d9d2c5"))
BODY = ParagraphStyle("body", fontName="Helvetica", fontSize=10, leading=14, spaceAfter=8)
CELL = ParagraphStyle("cell", BODY, fontSize=9, leading=11.5, spaceAfter=4, bulletFontSize=9)
BULLET = ParagraphStyle("bullet", CELL, leftIndent=12, bulletIndent=2, spaceAfter=1)
CODE = ParagraphStyle("code", CELL, fontName="Courier")
HEAD = ParagraphStyle("head", CELL, fontName="Helvetica-Bold", textColor=colors.white)
NOTE = ParagraphStyle("note", BODY, fontSize=8, leading=10, spaceBefore=5, spaceAfter=0)
CAPTION = ParagraphStyle("caption", BODY, fontName="Helvetica-Bold", fontSize=9, spaceBefore=6, spaceAfter=4)
CHAPTER = ParagraphStyle("chapter", CAPTION, fontSize=18, leading=22, spaceAfter=12, textColor=SLATE)
SECTION = ParagraphStyle("section", CHAPTER, fontSize=13, leading=16, spaceBefore=12, spaceAfter=6)
TITLE = ParagraphStyle("title", CHAPTER, fontSize=34, leading=40)
SUBTITLE = ParagraphStyle("subtitle", CHAPTER, fontName="Helvetica", fontSize=22, leading=28)


class Manual(SimpleDocTemplate):
    def afterFlowable(self, flowable):  # noqa: N802
        if getattr(flowable, "style", None) in (CHAPTER, SECTION):
            title = flowable.getPlainText()
            self.canv.bookmarkPage(title)
            self.canv.addOutlineEntry(title, title, level=int(flowable.style is SECTION))


def table(headings, rows, widths):
    style = [
        ("BACKGROUND", (0, 0), (-1, 0), SLATE),
        ("GRID", (0, 0), (-1, -1), 0.5, SAND),
        ("VALIGN", (0, 0), (-1, -1), "TOP"),
        ("TOPPADDING", (0, 0), (-1, -1), 4),
        ("BOTTOMPADDING", (0, 0), (-1, -1), 5),
    ]
    return Table([[Paragraph(each, HEAD) for each in headings], *rows], widths, style=style, repeatRows=1)


def event_row(number, mnemonic, bus, *text):
    description = [
        Paragraph(each[2:], BULLET, bulletText="•") if each[0] == "•" else Paragraph(each, CELL)
        for each in text
    ]
    return [Paragraph(number, CODE), Paragraph(mnemonic, CODE), Paragraph(bus, CELL), description]


def cover():
    yield Spacer(0, 170)
    yield Paragraph("Kestrel-1 Core", TITLE)
    yield Paragraph("Technical Reference Manual", SUBTITLE)
    yield HRFlowable(width="100%", thickness=4, color=RUST, spaceAfter=16)
    yield Paragraph("Revision: r1p0<br/>Document number: KES-0001<br/>Issue: 2", BODY)
    yield Spacer(0, 300)
    yield Paragraph("Kestrel-1 is made up. This manual exists so that evgen has something to read.", BODY)
    yield Paragraph("SPDX-License-Identifier: CC0-1.0", BODY)


def introduction():
    yield Paragraph("1 Introduction", CHAPTER)
    yield Paragraph("1.1 About the core", SECTION)
    yield Paragraph(
        "Kestrel-1 is a small in-order core that implements the Armv8.2-A architecture. Two of its parts "
        "have names of their own: Talon, a store buffer of twelve entries, and Perch, a buffer that replays "
        "short loops while the instruction cache rests.",
        BODY,
    )
    yield Paragraph("1.2 MIDR_EL1, Main ID Register", SECTION)
    yield Paragraph("Software reads this register to learn which core it runs on.", BODY)
    yield Paragraph("Table 1-1 MIDR_EL1 bit assignments", CAPTION)
    fields = [[Paragraph(each, CELL) for each in field] for field in MIDR_FIELDS]
    yield table(["Bits", "Name", "Value"], fields, [66, 118, 286])


def performance_monitors():
    yield Paragraph("2 Performance Monitoring Unit", CHAPTER)
    yield Paragraph("2.1 About the PMU", SECTION)
    yield Paragraph("The PMU provides six counters, each able to count any event, and a cycle counter.", BODY)
    yield Paragraph("2.2 PMU events", SECTION)
    yield Paragraph("To count an event, write its number to the counter's PMEVTYPER register.", BODY)
    yield Paragraph("Table 2-1 PMU events", CAPTION)
    headings = ["Event number", "Mnemonic", "Event bus", "Description"]
    yield table(headings, [event_row(*event) for event in EVENTS], [66, 118, 52, 234])
    yield from (Paragraph(each, NOTE) for each in FOOTNOTES)


def footer(canvas, document):
    canvas.setFont("Helvetica", 8)
    canvas.setFillColor(colors.grey)
    canvas.drawString(62, 36, "Kestrel-1 Core Technical Reference Manual")
    canvas.drawRightString(A4[0] - 62, 36, f"KES-0001, issue 2, page {document.page}")


def typeset(path):
    margins = {"leftMargin": 56, "rightMargin": 56, "topMargin": 56, "bottomMargin": 64}
    title = "Kestrel-1 Core Technical Reference Manual"
    # Uncompressed, so that the bytes do not depend on the version of zlib.
    manual = Manual(
        str(path), pagesize=A4, title=title, author="evgen", invariant=1, pageCompression=0, **margins
    )
    manual.build(
        [*cover(), PageBreak(), *introduction(), PageBreak(), *performance_monitors()], onLaterPages=footer
    )


if __name__ == "__main__":
    typeset(sys.argv[1] if len(sys.argv) > 1 else Path(__file__).with_name("kestrel-1_trm.pdf"))
