"""The exhaustive search modes: `text`, `regex` and `files`."""

from waypost.search.exact.lines import find_regex, find_text
from waypost.search.exact.paths import find_files

__all__ = ["find_files", "find_regex", "find_text"]
