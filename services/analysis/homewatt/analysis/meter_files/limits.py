"""How large a file may be. Ten years of 16 circuits at 15 minutes use about a tenth of it."""

MAX_UNPACKED_BYTES = 500_000_000
SMALL_UNPACKED_BYTES = 16_000_000  # allowed however small the archive
MAX_PACKING_RATIO = 100
MAX_ARCHIVE_ENTRIES = 10_000
MAX_FILES = 80
MAX_NESTING = 3
MAX_LAYOUT_BYTES = 300_000
MAX_COLUMNS = 1_500  # a day of minutes in one row
MAX_CHANNELS = 300
FIRST_YEAR, LAST_YEAR = 1990, 2099
FIRST_S, LAST_S = 631_152_000, 4_102_444_800  # those years, in epoch seconds
