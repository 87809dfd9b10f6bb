"""What the exact modes share: the check of a query, and the length of a list."""

from waypost.model.errors import Invalid, TooLarge
from waypost.search.findings import Request

# Longer than any line or block that one would look for exactly.
MAX_QUERY_LENGTH = 10_000
# Up to here all hits are listed. Past it, a sample and the counts by place say more than a longer list would.
WHOLE_LIST = 100


def query_of(request: Request) -> str:
    if not request.text:
        raise Invalid("The query is empty. Pass the text to look for.")
    if len(request.text) > MAX_QUERY_LENGTH:
        raise TooLarge(f"An exact query is at most {MAX_QUERY_LENGTH:,} characters. Search for a part of it.")
    return request.text
