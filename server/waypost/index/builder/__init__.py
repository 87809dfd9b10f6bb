"""Indexing in the background, with parsers in processes of their own."""
