"""Drafting a config, and checking it against the repository."""
