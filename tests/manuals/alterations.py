"""Alters a PDF as people do who pass it around. Each function takes a seeded source of chance."""

import ctypes
import io
from typing import NamedTuple

import pypdfium2
import pypdfium2.raw as raw
from reportlab.pdfgen.canvas import Canvas


class Mark(NamedTuple):
    text: str
    x: float  # of its middle, as shares of the page from the bottom left
    y: float
    size: float
    font: str = "Helvetica"
    colour: tuple = (0, 0, 0)
    opacity: float = 1
    angle: float = 0
    boxed: bool = False


def as_form(document, width, height, marks):
    """As `qpdf --overlay` and `pdftk stamp` add a stamp."""
    canvas = Canvas(sheet := io.BytesIO(), (width, height))
    for mark in marks:
        canvas.saveState()
        canvas.translate(mark.x * width, mark.y * height)
        canvas.rotate(mark.angle)
        if mark.boxed:
            canvas.setFillColorRGB(1, 1, 0.6)
            canvas.rect(-90, -12, 180, 32, fill=1)
        canvas.setFont(mark.font, mark.size)
        canvas.setFillColorRGB(*mark.colour, alpha=mark.opacity)
        canvas.drawCentredString(0, 0, mark.text)
        canvas.restoreState()
    canvas.save()
    form = pypdfium2.PdfDocument(sheet.getvalue()).page_as_xobject(0, document)
    yield raw.FPDF_NewFormObjectFromXObject(form)


def as_text(document, width, height, marks):
    """As an editor adds text to the page itself."""
    for mark in marks:
        text = raw.FPDFPageObj_NewTextObj(document, mark.font.encode(), mark.size)
        letters = ctypes.create_string_buffer(f"{mark.text}\0".encode("utf-16-le"))
        raw.FPDFText_SetText(text, ctypes.cast(letters, raw.FPDF_WIDESTRING))
        raw.FPDFPageObj_SetFillColor(text, *(int(255 * each) for each in (*mark.colour, mark.opacity)))
        start = pypdfium2.PdfMatrix().translate(-len(mark.text) * mark.size / 4, 0)
        place = start.rotate(mark.angle, ccw=True).translate(mark.x * width, mark.y * height)
        raw.FPDFPageObj_Transform(text, *place.get())
        yield text


def stamp(document, pages, marks, way):
    for number in pages:
        page = document[number - 1]
        for each in way(document, *page.get_size(), marks):
            raw.FPDFPage_InsertObject(page, each)
        page.gen_content()
    return document


def watermark(document, pages, chance):
    text = chance.choice(["DRAFT", "DRAFT", "CONFIDENTIAL", "Birdworks eyes only"])
    colour, opacity = chance.choice([((0.8, 0.8, 0.8), 1), ((1, 0, 0), 0.3), ((0.5, 0.5, 0.5), 1)])
    look = {
        "font": "Helvetica-Bold",
        "colour": colour,
        "opacity": opacity,
        "angle": chance.choice([0, 0, 45, 90]),
    }
    places = chance.choice([[(0.5, 0.5)], [(x / 4, y / 5) for x in (1, 3) for y in (1, 2, 3, 4)]])
    marks = [Mark(text, x, y, (500 if len(places) == 1 else 160) / len(text), **look) for x, y in places]
    return stamp(document, pages, marks, chance.choice([as_form, as_text]))


def licensee_stamp(document, pages, chance):
    text = chance.choice(["Licensed to Ada Wren, Birdworks Ltd", "ada@birdworks.example 2026-03-01 copy 17"])
    x, y, angle = chance.choice(
        [(0.5, 0.985, 0), (0.5, 0.01, 0), (0.03, 0.5, 90), (0.5, 0.5, 0), (0.5, 0.9, 0)]
    )
    mark = Mark(
        text, x, y, chance.choice([7, 9, 12]), colour=chance.choice([(0, 0, 0), (0.8, 0, 0)]), angle=angle
    )
    return stamp(document, pages, [mark], chance.choice([as_form, as_text]))


def added_notes(document, pages, chance):
    for page in pages:
        text = chance.choice(["check this", "0x99 NEW_EVENT ask Ada", "not implemented", "see erratum 12"])
        look = {"colour": chance.choice([(0, 0, 0), (0, 0, 1)]), "boxed": chance.random() < 0.5}
        mark = Mark(text, chance.uniform(0.2, 0.8), chance.uniform(0.2, 0.8), 9, **look)
        stamp(document, [page], [mark], chance.choice([as_form, as_text]))
    return document


def turned(document, pages, chance):
    """Turned in the viewer, or with the drawing itself turned."""
    angle = chance.choice([90, 180, 270])
    if chance.random() < 0.5:
        for number in pages:
            document[number - 1].set_rotation(angle)
        return document
    for number in pages:
        page = document[number - 1]
        matrix = pypdfium2.PdfMatrix().rotate(angle)
        box = matrix.on_rect(*page.get_cropbox())
        raw.FPDFPage_TransFormWithClip(page, matrix.to_raw(), None)
        page.set_mediabox(*box)
        page.set_cropbox(*box)
    return document


def reopened(document):
    """Imported pages lean on their source until they are saved, and PDFium crashes if it is closed before."""
    document.save(content := io.BytesIO())
    document.close()
    return pypdfium2.PdfDocument(content.getvalue())


def two_to_a_sheet(document, chance):
    width, height = document.get_page_size(0)
    sheet = chance.choice([(2 * width, height), (height, width)])
    return reopened(pypdfium2.PdfDocument(raw.FPDF_ImportNPagesToOne(document, *sheet, 2, 1)))


def extract(document, pages):
    copy = pypdfium2.PdfDocument.new()
    copy.import_pages(document, [page - 1 for page in pages])
    return reopened(copy)


def without_page(document, page, chance):
    """With what is left of its outline, or with none."""
    if chance.random() < 0.5:
        return extract(document, [each for each in range(1, len(document) + 1) if each != page])
    document.del_page(page - 1)
    return document


def bundled(first, second):
    first.import_pages(second)
    return reopened(first)
