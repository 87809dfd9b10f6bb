"""Gemini CLI's GEMINI.md."""

from waypost.guide.rules.formats.format import Format

FORMATS = (Format(("GEMINI.md",), import_hops=5, loaded_by=("gemini",)),)
