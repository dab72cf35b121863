"""How much of a PDF is read. Past a limit, the file is refused by name."""

FILE_BYTES = 128 * 2**20
PAGES = 2000
GLYPHS = 5_000_000
PAGE_GLYPHS = 50_000  # Rules count too. A dense page in two columns has 8,000.

# Decompressed: any one stream, all of them with the pictures, and those that draw the pages.
STREAM_BYTES = 128 * 2**20
INFLATED_BYTES = 2**30
CONTENT_BYTES = 64 * 2**20

NESTING = 30  # Scripts, fractions and tables within one another.
