"""Reads a report's pages without a browser."""

from contextlib import closing

import lxml.html
import pypdfium2


def page(path):
    return lxml.html.fromstring(path.read_bytes())


def words(element):
    return " ".join(element.text_content().split())


def table(path, view):
    """The text of each cell of a view's table, row by row, while no row is open."""
    whole = page(path)
    for each in whole.find_class("more"):
        each.drop_tree()
    return [[words(cell) for cell in row] for row in whole.xpath(f"//*[@id='{view}']//tbody/tr")]


def details(path, anchor):
    """What a row shows once it is open, by label."""
    return {words(each): words(each.getnext()) for each in page(path).get_element_by_id(anchor).iter("dt")}


def pictured_text(path, pdf):
    """Each event's code and name, with what PDFium finds in the parts of the PDF that are shown beside it."""
    with closing(pypdfium2.PdfDocument(pdf)) as document:
        return [
            (
                int(words(row[0]), 16),
                words(row[1]),
                " ".join(_inside(document, each) for each in row.iter("svg")),
            )
            for row in page(path).xpath("//*[@id='events']//tbody/tr")
        ]


def _inside(document, svg):
    sheet = document[int(svg[0].get("href").removesuffix(".png").rpartition("-")[2]) - 1]
    x, y, width, height = map(float, svg.get("viewbox").split())
    left, _, _, top = sheet.get_bbox()
    # A little inside, as PDFium also takes the letters that an edge only touches.
    text = sheet.get_textpage().get_text_bounded(
        left + x, top - y - height + 3, left + x + width, top - y - 3
    )
    return " ".join(text.split())
