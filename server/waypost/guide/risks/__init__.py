"""Risks: the built-in ones, and which of them a span hits."""
