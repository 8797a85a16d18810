"""Typesets manuals of made-up events, in the styles that vendors use."""

from dataclasses import dataclass, field
from html import escape

from reportlab.lib import colors
from reportlab.lib.pagesizes import A4, landscape
from reportlab.lib.styles import ParagraphStyle
from reportlab.platypus import CondPageBreak, PageBreak, Paragraph, SimpleDocTemplate, Spacer, Table

LAST = -1
RULES = {
    "grid": [("GRID", (0, 0), (LAST, LAST), 0.5, colors.black)],
    "boxed": [
        ("INNERGRID", (0, 0), (LAST, LAST), 0.25, colors.grey),
        ("BOX", (0, 0), (LAST, LAST), 1, colors.black),
        ("BACKGROUND", (0, 0), (LAST, 0), colors.lightblue),
    ],
    "horizontal": [
        ("LINEABOVE", (0, 0), (LAST, 0), 1, colors.black),
        ("LINEBELOW", (0, 0), (LAST, LAST), 0.25, colors.black),
    ],
    # No rule closes the last row on a page.
    "open": [("LINEABOVE", (0, 0), (LAST, LAST), 0.25, colors.black)],
    "striped": [
        ("ROWBACKGROUNDS", (0, 1), (LAST, LAST), [None, colors.whitesmoke]),
        ("BACKGROUND", (0, 0), (LAST, 0), colors.lightgrey),
    ],
    "header only": [
        ("LINEABOVE", (0, 0), (LAST, 0), 1, colors.black),
        ("LINEBELOW", (0, 0), (LAST, 0), 0.5, colors.black),
        ("LINEBELOW", (0, LAST), (LAST, LAST), 1, colors.black),
    ],
    "underlined": [("LINEBELOW", (0, 0), (LAST, LAST), 0.25, colors.black)],
    "none": [],
}
BOLD = {"Helvetica": "Helvetica-Bold", "Times-Roman": "Times-Bold"}


@dataclass(frozen=True)
class Style:
    rules: str = "grid"
    font: str = "Helvetica"
    size: float = 9
    padding: float = 6
    centred_headings: bool = False
    middle: bool = False  # cells are centred vertically
    repeat_header: bool = True
    split_rows: bool = False
    landscape: bool = False
    outline: bool = True
    footer_rule: bool = False


@dataclass
class Manual:
    """Text is reportlab's markup. A cell is one text, or a list of paragraphs and `• ` bullets."""

    title: str = "Osprey-2 Core<br/>Technical Reference Manual"
    imprint: str = "Revision: r0p1<br/>Copyright © 2026 Birdworks Limited. All rights reserved."
    style: Style = field(default_factory=Style)
    running_head: str = "Osprey-2 Manual"

    def __post_init__(self):
        self._story = []
        if self.title:
            self._story += [Spacer(0, 80), self._paragraph(self.title, 24, bold=True), Spacer(0, 20)]
            self._story += [self._paragraph(self.imprint, 10), PageBreak()]

    def _paragraph(self, text, size, bold=False, **more):
        font = BOLD[self.style.font] if bold else self.style.font
        style = ParagraphStyle(
            "", fontName=font, fontSize=size, leading=1.2 * size, bulletFontSize=size, **more
        )
        return Paragraph(text.removeprefix("• "), style, bulletText="•" if text.startswith("• ") else None)

    def _block(self, texts, size, indent=0):
        return [
            self._paragraph(
                text, size, spaceAfter=4, bulletIndent=indent, leftIndent=indent + 12 * (text[:1] == "•")
            )
            for text in ([texts] if isinstance(texts, str) else texts)
        ]

    def heading(self, text, level=0):
        heading = self._paragraph(text, 17 - 3 * level, bold=True, spaceBefore=16, spaceAfter=8)
        heading.level = level
        self._story += [CondPageBreak(170), heading]
        return self

    def text(self, *paragraphs):
        self._story += [Spacer(0, 8), *self._block(paragraphs, self.style.size + 1)]
        return self

    def notes(self, *notes):
        self._story += [Spacer(0, 6), *(self._paragraph(each, self.style.size - 1.5) for each in notes)]
        return self

    def section(self, head, *paragraphs, larger=0, indent=0):
        size = self.style.size + 1
        self._story += [
            CondPageBreak(50),
            self._paragraph(head, size + larger, bold=True, spaceBefore=12, spaceAfter=5),
        ]
        self._story += self._block(paragraphs, size, indent)
        return self

    def table(self, caption, headings, rows, widths, spans=(), more=()):
        """A row that is a single text spans the table. `spans` are further (first, last) cells to join.

        `more` are reportlab's commands, such as for rules in a few places.
        """
        style, size = self.style, self.style.size
        cells = [
            [self._paragraph(each, size, bold=True, alignment=style.centred_headings) for each in headings]
        ]
        commands = [*RULES[style.rules], *(("SPAN", *span) for span in spans), *more]
        commands += [(f"{side}PADDING", (0, 0), (LAST, LAST), style.padding) for side in ("LEFT", "RIGHT")]
        commands += [("VALIGN", (0, 0), (LAST, LAST), "MIDDLE" if style.middle else "TOP")]
        for number, row in enumerate(rows, 1):
            commands += [("SPAN", (0, number), (LAST, number))] * isinstance(row, str)
            row = [row] + [""] * (len(headings) - 1) if isinstance(row, str) else row
            cells.append([self._block(cell, size) for cell in row])
        if caption:
            self._story += [
                CondPageBreak(130),
                self._paragraph(caption, size, bold=True, spaceBefore=12, spaceAfter=6),
            ]
        splitting = {"splitByRow": 0, "splitInRow": 30} if style.split_rows else {}
        self._story.append(
            Table(cells, widths, style=commands, repeatRows=int(style.repeat_header), **splitting)
        )
        return self

    def start_again(self, title):
        """Another title page, from which the pages are numbered anew."""
        cover = self._paragraph(title, 24, bold=True)
        cover.restarts = True
        self._story += [Spacer(0, 80), cover, PageBreak()]
        return self

    def space(self, points):
        self._story.append(Spacer(0, points))
        return self

    def new_page(self):
        self._story.append(PageBreak())
        return self

    def save(self, path, **options):
        size = landscape(A4) if self.style.landscape else A4
        document = SimpleDocTemplate(
            str(path), pagesize=size, leftMargin=50, rightMargin=50, title="", **options
        )

        def bookmark(flowable):
            if hasattr(flowable, "restarts"):
                document.page = 1
            if self.style.outline and hasattr(flowable, "level"):
                document.canv.bookmarkPage(str(id(flowable)))
                document.canv.addOutlineEntry(flowable.getPlainText(), str(id(flowable)), flowable.level)

        def margins(canvas, _):
            canvas.setFont(self.style.font, 8)
            canvas.drawString(56, size[1] - 40, self.running_head)
            canvas.drawString(56, 40, "Non-Confidential")
            canvas.drawRightString(size[0] - 56, 40, f"Page {document.page}")
            if self.style.footer_rule:
                canvas.line(size[0] / 2 - 240, 54, size[0] / 2 + 240, 54)

        document.afterFlowable = bookmark
        document.build(list(self._story), onLaterPages=margins)
        return path


def marked(text, mark):
    return f"{escape(text)}<super>{mark}</super>" if mark else escape(text)
