"""Measures of how tasks went, and the report that shows them."""
