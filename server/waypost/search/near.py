"""Suggests defined names for one that was not found."""

from collections.abc import Sequence

from waypost.model.scope import Scope
from waypost.search.ranked.query import split_name
from waypost.search.ranked.search import open_corpus
from waypost.search.ranked.suggestions import nearest
from waypost.sources.repo import Repo


def near_names(repos: Sequence[Repo], name: str, scope: Scope) -> list[str]:
    """Up to five names defined in scope that are spelled much like the last part of `name`, nearest first."""
    with open_corpus(repos, scope) as corpus:
        *owners, leaf = split_name(name)
        return nearest(corpus, leaf, owners[-1] if owners else "")
