"""Finds the files that were changed by past commits whose subjects are like a query."""

import os
import sys
from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

import numpy as np

from waypost.access.git import Git, GitTimedOut
from waypost.config.kept import read_kept, write_kept
from waypost.index.postings.reader import Floats
from waypost.index.postings.terms import key_of, terms_of
from waypost.model.errors import Unavailable
from waypost.search.ranked.arrays import idf_of, scaled

# Git lists this many in about a quarter of a second.
MAX_COMMITS = 3000
# A history that takes longer is done without, until HEAD moves.
LOG_SECONDS = 3.0
# A commit with more files is a sweep, whose subject says nothing of any one.
MAX_FILES = 30
# A subject with more bytes is a pasted text.
MAX_SUBJECT = 200
# Added to the number of a subject's terms, so that one of a single word does not match best.
SUBJECT_PADDING = 3
# Commits that are less alike than this many others share only a common word.
ALIKE_COMMITS = 100


class _Commits(NamedTuple):
    by_key: dict[int, list[int]]
    """The commits whose subjects have each term. It is hashed, as a subject may hold a credential."""
    lengths: list[int]
    """Of the subjects, in terms."""
    paths: list[list[str]]


class Log:
    """The latest commits up to one HEAD. They are read on first use, and there are none if git cannot tell."""

    def __init__(self, git: Git, head: str) -> None:
        self._git = git
        self.head = head

    def alike(self, weights: Mapping[str, float]) -> dict[str, float]:
        """For each path, how like these terms the best subject that changed it is, from 0 to 1."""
        by_key, lengths, paths = self._commits
        likeness: Floats = np.zeros(len(paths))
        for term, weight in weights.items():
            if commits := by_key.get(key_of(term)):
                likeness[commits] += weight * idf_of(np.array(len(commits)), len(paths))
        likeness = scaled(likeness / np.sqrt(np.array(lengths) + SUBJECT_PADDING))
        found: dict[str, float] = {}
        for commit in np.argsort(-likeness, kind="stable")[: min(ALIKE_COMMITS, np.count_nonzero(likeness))]:
            value = float(likeness[commit]) / len(paths[commit]) ** 0.5
            for path in paths[commit]:
                found[path] = max(found.get(path, 0), value)
        return found

    @cached_property
    def _commits(self) -> _Commits:
        """They are kept for the next command, since reading them takes longer than its search."""
        if not self.head:
            return _Commits({}, [], [])
        if kept := read_kept(self._git.root, "commits", self.head):
            return _Commits(*kept)
        try:
            commits = _commits_in(self._read())
        except Unavailable:
            return _Commits({}, [], [])
        write_kept(self._git.root, "commits", self.head, tuple(commits))
        return commits

    def _read(self) -> bytes:
        # A first commit, and the oldest of a shallow clone, seem to add every file.
        which = (f"-n{MAX_COMMITS}", "--min-parents=1", "--no-merges", self.head)
        # The space keeps an empty subject from looking like the start of a record.
        shape = ("--no-renames", "--relative", "--name-only", "-z", "--format=%x00%x00 %s")
        try:
            return self._git.run("log", *shape, *which, "--", timeout=LOG_SECONDS)
        except GitTimedOut:
            return b""


def _commits_in(log: bytes) -> _Commits:
    commits = _Commits({}, [], [])
    for record in log.split(b"\0\0")[1:]:
        subject, _, listed = record.lstrip(b"\0").partition(b"\0")
        changed = [sys.intern(path) for path in os.fsdecode(listed.removeprefix(b"\n")).split("\0") if path]
        if 0 < len(changed) <= MAX_FILES:
            terms = set(terms_of(subject[:MAX_SUBJECT].decode(errors="replace")))
            for term in terms:
                commits.by_key.setdefault(key_of(term), []).append(len(commits.paths))
            commits.lengths.append(len(terms))
            commits.paths.append(changed)
    return commits
