"""Pins the config that a task starts under, so that editing it later loosens nothing."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from waypost.config.merging import merge
from waypost.config.place import Place
from waypost.config.settings import CONFIG_NAMES, Config, ConfigFile
from waypost.model.errors import WaypostError
from waypost.sources.repo import Repo


def pin(files: Iterable[ConfigFile]) -> tuple[Mapping[str, Any], ...]:
    return tuple(
        {"below": file.place.below, "above": file.place.above, "name": file.name, "key": file.key, "data": file.data}
        for file in files
    )


def unpin(pinned: Iterable[Mapping[str, Any]]) -> Config:
    """The pinned config, without `deny`: what may be served is always for today's config to say."""
    return merge(
        [ConfigFile(Place(each["below"], each["above"]), each["name"], each["key"], each["data"]) for each in pinned]
    )


def files_today(repo: Repo) -> list[ConfigFile]:
    config = repo.index.snapshot().config
    return [file for file in config.files if not config.denies(f"{file.place.below}/" if file.place.below else "")]


def files_at(repo: Repo, commit: str, changed: Iterable[str]) -> list[ConfigFile]:
    """The config files as at `commit`, from which the `changed` paths differ: a change under review sets no rule."""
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
