"""SKILL.md: a procedure that is named and described, read on request, and never run."""

from waypost.guide.rules.formats.format import ON_REQUEST, Format, Reach
from waypost.model.markdown import FrontMatter


def _reach(front: FrontMatter) -> Reach:
    return ON_REQUEST if front.is_true("disable-model-invocation") else Reach(globs=front.items("paths"))


FORMATS = (
    *(
        Format(("SKILL.md",), f"{folder}/skills", depth=1, reach=_reach, summary_only=True)
        for folder in (".agents", ".claude", ".codex", ".cursor", ".gemini", ".github")
    ),
    # The format prescribes no place.
    Format(("SKILL.md",), reach=lambda _: ON_REQUEST, summary_only=True),
)
