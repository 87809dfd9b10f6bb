"""GitHub Copilot's instructions."""

from waypost.guide.rules.formats.format import ANY_DEPTH, Format, Reach
from waypost.model.markdown import FrontMatter


def _reach(front: FrontMatter) -> Reach:
    return Reach(globs=front.items("applyTo"))


FORMATS = (
    Format(("copilot-instructions.md",), ".github", root_only=True, loaded_by=("vscode",)),
    Format(("*.instructions.md",), ".github/instructions", ANY_DEPTH, root_only=True, reach=_reach),
)
