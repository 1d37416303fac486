"""Sizes past which input is refused. Each is set well above what real data needs."""

MAX_SENTENCE_WORDS = 2_000
MAX_SENTENCE_BYTES = 8 << 20  # This includes its comments and all its columns.
MAX_LINE_BYTES = 4 << 20
MAX_DOCUMENT_CHARACTERS = 64 << 20  # in JSON Lines or CSV; a plain file may be any length
MAX_CANDIDATES = 256
MAX_DIMENSIONS = 8_192

# A compressed file may expand to this size, and beyond it to this multiple of its own.
MAX_DECOMPRESSED_BYTES = 1 << 30
MAX_COMPRESSION_RATIO = 100
