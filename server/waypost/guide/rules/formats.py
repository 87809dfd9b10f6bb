"""The kinds of rule file that teams already have: where each is kept, when it applies, and which clients load it."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from waypost.model.lazy_patterns import lazy_pattern
from waypost.model.markdown import FrontMatter

# Deep enough for any real folder of rules, and an end to a loop of symlinks.
ANY_DEPTH = 8
# Codex's default `project_doc_max_bytes`. It drops the rest without a word.
CODEX_LIMIT = 32 * 1024

_PRINCIPLE = lazy_pattern(r"^### +(.*)", re.MULTILINE)
_SLOT = lazy_pattern(r"\[[A-Z][A-Z0-9_]*\]")

Client = Literal["claude", "codex", "cursor", "gemini", "vscode"]

# By the start of the MCP `clientInfo.name`, without case and punctuation. Claude Desktop (`claude-ai`) loads nothing.
_CLIENTS: dict[str, Client] = {
    "claudecode": "claude",
    "codex": "codex",
    "cursor": "cursor",
    "geminicli": "gemini",
    "visualstudiocode": "vscode",
    "vscode": "vscode",
}


def client_of(name: str) -> Client | None:
    plain = re.sub(r"[^a-z]", "", name.lower())
    return next((client for start, client in _CLIENTS.items() if plain.startswith(start)), None)


class Trigger(NamedTuple):
    """When a rule comes: for everything in its folder, for the files that match, or else only on request."""

    always: bool = False
    globs: tuple[str, ...] = ()


ALWAYS = Trigger(always=True)
ON_REQUEST = Trigger()


@dataclass(frozen=True)
class RuleFormat:
    """Rule files of one kind in one place. A file governs the folder from which that place was reached."""

    names: tuple[str, ...]
    """Exact file names, or `*SUFFIX`."""
    place: str = ""
    """The folder that holds them, such as `.cursor/rules`."""
    depth: int = 0
    """How many folders further down they may be."""
    root_only: bool = False
    unless: tuple[str, ...] = ()
    """Siblings that replace such a file, even if they are empty."""
    trigger: Callable[[FrontMatter], Trigger] = lambda _: ALWAYS
    import_hops: int = 0
    """How far `@path` is followed."""
    drops_comments: bool = False
    summary_only: bool = False
    """Only the front matter comes unasked."""
    constitution: bool = False
    void: Callable[[str], str] = lambda _: ""
    """Given the text, why it holds no rules."""
    settings: tuple[str, ...] = ()
    excludes_key: str = ""
    """The key, in the root's JSON files `settings`, whose globs on absolute paths switch files off."""
    loaded_by: tuple[Client, ...] = ()
    """The clients that put such a file into context at start-up, if it is at the root and always applies.

    What a client loads when its own tools open a file does not count: a read through Waypost does not set that off.
    """
    claude_fallback: bool = False
    """Claude Code loads it too, in a project that has none of Claude's own files."""
    load_limits: Mapping[Client, int] = field(default_factory=dict, hash=False)
    """The bytes after which a client cuts the file."""

    def among(self, files: frozenset[str]) -> list[str]:
        """Those of a folder's files that have this format's names, in order."""
        endings = tuple(each[1:] for each in self.names if each.startswith("*"))
        by_ending = {name for name in files if name.endswith(endings)} if endings else ()
        return sorted(files.intersection(self.names).union(by_ending))


def _claude_trigger(front: FrontMatter) -> Trigger:
    # Claude Code ignores `globs`, but whoever wrote it meant `paths`.
    globs = front.items("paths", "globs")
    return Trigger(globs=globs) if globs else ALWAYS


def _copilot_trigger(front: FrontMatter) -> Trigger:
    return Trigger(globs=front.items("applyTo"))


def _cursor_trigger(front: FrontMatter) -> Trigger:
    return ALWAYS if front.is_true("alwaysApply") else Trigger(globs=front.items("globs"))


def _skill_trigger(front: FrontMatter) -> Trigger:
    return ON_REQUEST if front.is_true("disable-model-invocation") else Trigger(globs=front.items("paths"))


def _unfilled_template(text: str) -> str:
    """The problem to report if a spec-kit constitution is still its template, or else nothing."""
    principles = _PRINCIPLE.findall(text)
    unfilled = principles and all(_SLOT.match(title) for title in principles)
    return "it is an unfilled template, and holds no rules. Fill in its principles." if unfilled else ""


CLAUDE = RuleFormat(
    ("CLAUDE.md", "CLAUDE.local.md"),
    import_hops=4,
    drops_comments=True,
    settings=(".claude/settings.json", ".claude/settings.local.json"),
    excludes_key="claudeMdExcludes",
    loaded_by=("claude",),
)
_SPEC_KIT = RuleFormat(
    ("constitution.md",), root_only=True, drops_comments=True, constitution=True, void=_unfilled_template
)

FORMATS = (
    # One file a folder. An override replaces its sibling, and leaves those above.
    RuleFormat(("AGENTS.override.md",), loaded_by=("codex",), load_limits={"codex": CODEX_LIMIT}),
    RuleFormat(
        ("AGENTS.md",),
        unless=("AGENTS.override.md",),
        loaded_by=("codex", "cursor", "vscode"),
        claude_fallback=True,
        load_limits={"codex": CODEX_LIMIT},
    ),
    RuleFormat(("AGENTS.md",), ".claude", claude_fallback=True),
    RuleFormat(("AGENT.md",), unless=("AGENTS.override.md", "AGENTS.md")),
    CLAUDE,
    replace(CLAUDE, names=("CLAUDE.md",), place=".claude"),
    replace(CLAUDE, names=("*.md",), place=".claude/rules", depth=ANY_DEPTH, trigger=_claude_trigger),
    RuleFormat(("copilot-instructions.md",), ".github", root_only=True, loaded_by=("vscode",)),
    RuleFormat(("*.instructions.md",), ".github/instructions", ANY_DEPTH, root_only=True, trigger=_copilot_trigger),
    RuleFormat(("*.mdc",), ".cursor/rules", ANY_DEPTH, trigger=_cursor_trigger, loaded_by=("cursor",)),
    RuleFormat(("*.md",), ".cursor/rules", ANY_DEPTH, trigger=lambda _: ON_REQUEST),
    RuleFormat((".cursorrules",), root_only=True, loaded_by=("cursor",)),
    RuleFormat(("GEMINI.md",), import_hops=5, loaded_by=("gemini",)),
    # A skill is named and described, read on request, and never run. Its format prescribes no place.
    *(
        RuleFormat(("SKILL.md",), f"{folder}/skills", depth=1, trigger=_skill_trigger, summary_only=True)
        for folder in (".agents", ".claude", ".codex", ".cursor", ".gemini", ".github")
    ),
    RuleFormat(("SKILL.md",), trigger=lambda _: ON_REQUEST, summary_only=True),
    replace(_SPEC_KIT, place=".specify/memory"),
    replace(_SPEC_KIT, place="memory"),
)
