"""From a PDF to plain grids. It knows nothing of events; the caller says which headings it wants.

- document, decode, page: PDFium's characters and paths become words, lines and rules.
- frames, finder, table_part: where a table stands on one page.
- tables, cells, footnotes: a table from page to page, and its grid.
- margins, titles, paragraphs: running heads, captions and headings, and prose.
- tolerances: every distance by which a page is judged.
"""
