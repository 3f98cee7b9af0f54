"""Limits above which a file is refused or a row is skipped."""

MAX_FILE_BYTES = 1_000_000_000  # On disk, and again after decompression.
MAX_WORKBOOK_CELL_COUNT = 10_000_000  # Rows times columns over all sheets, empty cells included.
MAX_SENTENCE_CHARACTERS = 5_000
