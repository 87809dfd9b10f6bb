"""Pins the config that a task starts under, so that editing it later loosens nothing."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from waypost.config.merging import merge
from waypost.config.place import Place
from waypost.config.settings import CONFIG_NAMES, Config, ConfigFile
from waypost.guide.rules.rules import Rule, Rules
from waypost.model.errors import WaypostError
from waypost.model.evidence import Passage
from waypost.model.scope import EVERYTHING, Scope
from waypost.sources.repo import Repo, Repos


def pin(files: Iterable[ConfigFile]) -> tuple[Mapping[str, Any], ...]:
    return tuple(
        {"below": file.place.below, "above": file.place.above, "name": file.name, "key": file.key, "data": file.data}
        for file in files
    )


def unpin(pinned: Iterable[Mapping[str, Any]]) -> Config:
    """Without `deny`: what may be served is always for today's config to say."""
    return merge(
        [ConfigFile(Place(each["below"], each["above"]), each["name"], each["key"], each["data"]) for each in pinned]
    )


def files_today(repo: Repo) -> list[ConfigFile]:
    config = repo.index.snapshot().config
    return [file for file in config.files if not config.denies(f"{file.place.below}/" if file.place.below else "")]


def files_at(repo: Repo, commit: str, changed: Iterable[str]) -> list[ConfigFile]:
    """As they were at `commit`, from which the `changed` paths differ: a change under review sets none of its rules."""
    edited = [path for path in changed if path.rpartition("/")[2] in CONFIG_NAMES]
    kept = [file for file in files_today(repo) if file.path not in edited]
    return sorted((*kept, *_committed(repo, commit, edited)), key=lambda file: (not file.place.above, file.place.below))


def _committed(repo: Repo, commit: str, paths: Iterable[str]) -> Iterator[ConfigFile]:
    for path in paths:
        from waypost.config.reading import read_config

        try:
            content = repo.git.run("cat-file", "blob", f"{commit}:./{path}")
        except WaypostError:
            continue
        folder, _, name = path.rpartition("/")
        # Under a folder of its own, so that it is not remembered as the last good state of today's file.
        yield read_config(repo.root / ".git" / "base" / folder / name, Place(folder), content)


class PinnedRules(Rules):
    """The rules that a task's own config calls for, after `first`, each as `revise` gives it."""

    def __init__(
        self, repos: Repos, config: Config, revise: Callable[[Rule], Rule | None], first: Sequence[Rule] = ()
    ) -> None:
        super().__init__(repos)
        self._config = config
        self._revise = revise
        self._first = first

    def applying(
        self, passages: Sequence[Passage], scope: Scope = EVERYTHING, client: str = "", pinned: Config | None = None
    ) -> list[Rule]:
        found = {rule.passage.locator: rule for rule in super().applying(passages, scope, client, self._config)}
        # What the client loads by itself is only named, whoever calls for it.
        first = [
            replace(rule, name_only=found.pop(rule.passage.locator, rule).name_only or rule.name_only)
            for rule in self._first
        ]
        return [rule for each in (*first, *found.values()) if (rule := self._revise(each))]
