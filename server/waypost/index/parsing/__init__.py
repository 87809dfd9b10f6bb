"""Turns a file's text into symbols, calls and imports."""

from waypost.index.parsing.formats import PARSER_VERSION, language_names, language_of, parse_text, parser_key

__all__ = ["PARSER_VERSION", "language_names", "language_of", "parse_text", "parser_key"]
