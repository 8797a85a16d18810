"""From a plain grid to events. It serves PDF manuals and spreadsheets alike, and knows neither.

- grid: the cells of a table, as text.
- numbers, text, vocabulary: how numbers, prose and headings are written.
- columns, rows: what each column holds, and what each row says.
- listing, events: the list as printed, and the events that it becomes.
"""
