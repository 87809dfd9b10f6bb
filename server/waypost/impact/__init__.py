"""The `impact` mode: what a change, or a change to some code, affects."""

from waypost.impact.search import find_impact

__all__ = ["find_impact"]
