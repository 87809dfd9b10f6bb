"""The modes of a search, and its limits."""

EXACT_MODES = ("text", "regex", "files")
"""These read the files themselves, so they need not wait for the index."""
MODES = ("ranked", *EXACT_MODES, "references", "callers", "callees", "implementations", "trace", "history", "impact")

# A long issue with its logs is a tenth of this.
MAX_QUERY_LENGTH = 200_000
MAX_DOMAIN_LENGTH = 2000
MAX_LIMIT = 500
