"""Claude Code's CLAUDE.md and `.claude/rules`."""

from dataclasses import replace

from waypost.guide.rules.formats.format import ALWAYS, ANY_DEPTH, Format, Reach
from waypost.model.markdown import FrontMatter


def _reach(front: FrontMatter) -> Reach:
    # Claude Code ignores `globs`, but whoever wrote it meant `paths`.
    globs = front.items("paths", "globs")
    return Reach(globs=globs) if globs else ALWAYS


_MEMORY = Format(
    ("CLAUDE.md", "CLAUDE.local.md"),
    import_hops=4,
    drops_comments=True,
    settings=(".claude/settings.json", ".claude/settings.local.json"),
    excludes_key="claudeMdExcludes",
    loaded_by=("claude",),
)

FORMATS = (
    _MEMORY,
    replace(_MEMORY, names=("CLAUDE.md",), place=".claude"),
    replace(_MEMORY, names=("*.md",), place=".claude/rules", depth=ANY_DEPTH, reach=_reach),
)
