"""Cursor's `.cursor/rules`, and the older `.cursorrules`."""

from waypost.guide.rules.formats.format import ALWAYS, ANY_DEPTH, ON_REQUEST, Format, Reach
from waypost.model.markdown import FrontMatter


def _reach(front: FrontMatter) -> Reach:
    return ALWAYS if front.is_true("alwaysApply") else Reach(globs=front.items("globs"))


FORMATS = (
    Format(("*.mdc",), ".cursor/rules", ANY_DEPTH, reach=_reach, loaded_by=("cursor",)),
    Format(("*.md",), ".cursor/rules", ANY_DEPTH, reach=lambda _: ON_REQUEST),
    Format((".cursorrules",), root_only=True, loaded_by=("cursor",)),
)
