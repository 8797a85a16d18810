"""Every distance and proportion by which a page is judged."""

# In points

SLACK = 3.5  # how far apart two things may be and still line up
HAIR = 0.3  # the same, for text that one tab stop has placed
INSET = 2  # from a column's edge to its text, where only the text shows the edge
WIDEST_PADDING = 12  # between a cell's text and the end of its rule
RIGHT_PADDING = 14  # that a full line may leave in its cell
DEEPEST_INDENT = 20  # of rows under a heading
NOTE_PADDING = 30  # between an added note and its frame
NARROWEST_TABLE = 90
THICKEST_RULE = 3.2
SHORTEST_RULE = 4
RULE_SNAP = 2  # rules closer than this are one
RULE_JOIN = 3  # and so are pieces of a rule with a smaller gap
DOUBLE_RULE = 5  # rules closer than this have no row between them
CAPTION_REACH = 50  # from a table to its caption above; half of it to one below
CAPTION_TO_RULE = 14
BASELINE_STEP = 0.5  # within a word

# Differences of font size, in points

SAME_SIZE = 0.3
NOTE_SMALLER = 0.4  # a footnote, than its table
TEXT_LARGER = 0.7  # running text, than a table's
SIZE_SLIP = 1.1  # between lines that are meant to be alike
HEADING_LARGER = 1.4  # a heading without a number, than running text
LARGEST_IN_ROW = 2  # anything in a row, than the table's header
TITLE_LARGER = 2.5  # a heading that surely ends a table, than the table's header

# As multiples of the font size

ASCENT, DESCENT, MIDDLE = 0.8, 0.25, 0.3  # from the baseline
SPACE = 0.07  # the narrowest blank
WIDEST_BLANK = 0.35  # in a proportional font
COLUMN_GAP = 0.62  # wider than a blank in any font
WIDEST_LETTER = 1.1
SAME_BASELINE = 0.16
HIGHEST_MARK, LOWEST_SUBSCRIPT = 0.65, 0.35
SMALLER, MUCH_SMALLER = 0.92, 0.8  # the size of a mark that clings to a word, and of one that does not
LONE_MARK = 0.82  # the size of a mark on a line of its own
WATERMARK_SIZE = 2.2
PARAGRAPH_SPACE = 0.2  # added to the leading
TIGHT_LEADING = 1.45  # from baseline to baseline, in a heading or a header
LOOSE_LEADING = 1.6  # the same, in any paragraph
ROW_PADDING = 1.5  # from a rule to the text below it
ROW_FOOT = 2  # from a row's text to the rule below it
PARAGRAPH_STEP = 2.2  # from baseline to baseline, between paragraphs of a cell
ROW_STEP = 3  # the same, between rows

# As shares

MARGIN = 0.11  # of a page's height, at the top and the bottom, that running heads usually take
EDGE = 0.045  # and in which a stamp may stand, but neither a title nor a heading
MARGIN_REACH = 0.16  # and that they may take
RUNNING = 0.4  # of the pages, on which a running head stands
GUTTER = 0.01  # of a sheet's width, on either side of its middle, that is blank between two pages
OVERPRINT = 0.5  # of a line's height, that other text must cover to be printed over it
SLANT = 0.02  # of upright text

# Colours, from 0 to 255

DARKEST_COLOUR = 80  # anything darker passes for black
PALE = 140
WHITE = 245  # which shows on a dark ground, and so is not pale
VIVID = 100  # between a colour's strongest part and its weakest
OPAQUE = 200
