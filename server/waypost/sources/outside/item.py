"""What a source fetches, as plain values."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from waypost.model.text import version_of

DISCUSSION = "discussion"


@dataclass(frozen=True)
class Part:
    """A piece with a name of its own, such as one comment or one file of a diff."""

    name: str
    """What follows `#` in its locator. It must not depend on the part's position."""
    title: str
    text: str = ""
    paths: tuple[str, ...] = ()
    """The repository files that it shows. If one is a secrets file or denied, the part is left out."""


@dataclass(frozen=True)
class Item:
    """One ticket, page or design. Its texts are Markdown."""

    id: str
    """The provider's own."""
    revision: str
    """The provider's own."""
    title: str
    body: str = ""
    """Each heading in it becomes a section."""
    facts: tuple[str, ...] = ()
    """State, people and labels. They stand apart from the body, which stays fresh when they change."""
    parts: tuple[Part, ...] = ()
    """Named pieces that follow the body."""
    comments: tuple[Part, ...] | None = None
    """Oldest first. None for what cannot have any."""
    discussion: str = ""
    """The locator of the comments, where they are an item of their own."""
    kind: str = "page"
    """The evidence's `source_type`."""
    anchors: Mapping[str, str] = field(default_factory=dict)
    """Fragments that browsers use, each with the title of the heading that it leads to."""
    marks: Mapping[str, str] = field(default_factory=dict)
    """What the source wants to remember for its next check. It is never shown."""


def thread(owner_id: str, comments: tuple[Part, ...]) -> Item:
    """Comments as an item of their own, for a service whose revisions do not cover them."""
    return Item(owner_id, version_of(repr(comments)), "Comments", comments=comments, kind=DISCUSSION)


def listed(label: str, names: Iterable[str]) -> str:
    """Formats names as `labels: bug, refunds`, or as nothing if there are none."""
    joined = ", ".join(filter(None, names))
    return f"{label}: {joined}" if joined else ""


def byline(author: str | None, written_at: str | None, *remarks: str) -> str:
    """Formats a comment's heading as `alice, 2026-03-01, approved`, from an ISO time."""
    return ", ".join(filter(None, (author or "unknown", (written_at or "")[:10], *remarks)))
