"""From a plain grid to events. It serves PDF manuals and spreadsheets alike, and knows neither.

- grid: the cells of a table, as text.
- numbers, text, vocabulary: how numbers, prose and headings are written.
- columns, specs: what each column holds, as guessed or as the user states it.
- records, rows, selectors: which rows belong together, and what they say.
- listing, events: the list as printed, and the events that it becomes.
"""
