"""These tests share their parser processes."""

from support.quick import lent_parsers  # noqa: F401
