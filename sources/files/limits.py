"""How large an input may be. A 12-hour stream has a transcript of 700,000 characters, or 11 MB of json3."""

MEGABYTE = 2**20

FILE_BYTES = 4096 * MEGABYTE  # once unpacked
# Text packs to about a fifth, so a far smaller file is a decompression bomb. Small results do no harm.
PACKING_RATIO = 200
HARMLESS_UNPACKED_BYTES = 16 * MEGABYTE

RECORD_CHARACTERS = 32_000_000  # whatever is held whole: a line, a row, a JSON object, a caption file
RECORD_VALUES = 2_000_000  # in one of those: JSON values or cells
CAPTION_LINES = 500_000
NESTING = 64
TABLE_ROWS = 2_000_000
TABLE_COLUMNS = 1_000
WORKBOOK_BYTES = 512 * MEGABYTE
TRENDS_ROWS = 100_000
ERRORS_IN_A_ROW = 1_000

# Ids and channels are indexed, and Postgres indexes at most 2,700 bytes.
FIELD_CHARACTERS = {
    "id": 500,
    "channel_id": 500,
    "channel": 500,
    "title": 2_000,
    "description": 200_000,
    "tags": 50_000,
    "transcript": 5_000_000,
}


def unpacked_bytes_allowed(packed_bytes: int) -> int:
    return min(FILE_BYTES, max(HARMLESS_UNPACKED_BYTES, packed_bytes * PACKING_RATIO))
