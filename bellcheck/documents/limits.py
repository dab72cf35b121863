"""How much is read. Past a limit, that file or formula is refused by name."""

FILE_BYTES = 8 * 2**20
NOTEBOOK_BYTES = 64 * 2**20  # Mostly pictures, which are never decoded.
ARCHIVE_BYTES = 128 * 2**20
UNPACKED_BYTES = 256 * 2**20
ARCHIVE_ENTRIES = 10_000
DOCUMENT_CHARACTERS = 16 * 2**20  # A root and everything that it inputs.
FORMULA_TOKENS = 50_000
NESTING = 100
MACRO_DEPTH = 200
INPUT_DEPTH = 20
UNREADABLE_PARTS = 2000

# Tokens that macros may read and write: for one formula, and for a whole document. A document
# that has spent its share still gets the floor for each formula, so its time stays linear.
EXPANSION = 200_000
EXPANSION_FLOOR = 100
DOCUMENT_EXPANSION = 1_000_000
DOCUMENT_EXPANSION_PER_CHARACTER = 10

ROOT_CANDIDATES = 500
PROJECT_LEVELS = 6
