"""AGENTS.md: one file a folder, where an override replaces its sibling and leaves those above."""

from waypost.guide.rules.formats.format import Format

# Codex's default `project_doc_max_bytes`. It drops the rest without a word.
CODEX_LIMIT = 32 * 1024

FORMATS = (
    Format(("AGENTS.override.md",), loaded_by=("codex",), load_limits={"codex": CODEX_LIMIT}),
    Format(
        ("AGENTS.md",),
        unless=("AGENTS.override.md",),
        loaded_by=("codex", "cursor", "vscode"),
        load_limits={"codex": CODEX_LIMIT},
    ),
    Format(("AGENT.md",), unless=("AGENTS.override.md", "AGENTS.md")),
)
