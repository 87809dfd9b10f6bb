"""What describes one kind of rule file."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Literal

from waypost.model.markdown import FrontMatter

# Deep enough for any real folder of rules, and an end to a loop of symlinks.
ANY_DEPTH = 8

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


@dataclass(frozen=True)
class Reach:
    """When a rule comes: for everything in its folder, for the files that match, or else only on request."""

    always: bool = False
    globs: tuple[str, ...] = ()


ALWAYS = Reach(always=True)
ON_REQUEST = Reach()


@dataclass(frozen=True)
class Format:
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
    reach: Callable[[FrontMatter], Reach] = lambda _: ALWAYS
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
    load_limits: Mapping[Client, int] = field(default_factory=dict, hash=False)
    """The bytes after which a client cuts the file."""

    def takes(self, name: str) -> bool:
        return any(name.endswith(each[1:]) if each.startswith("*") else name == each for each in self.names)
