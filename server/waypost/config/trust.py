"""What the user has allowed a repository's config to reach: approval holds for the exact values, and for one root."""

import json
import os
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal

from waypost.config.settings import Config, SourceSpec
from waypost.config.state import read_record, write_record
from waypost.model.errors import Unavailable

# No entry of a config has this key, so an approval that was given without seeing it never holds it.
_PACKAGE_CACHES = "package_caches"

Section = Literal["repos", "sources", "files"]


@dataclass(frozen=True)
class TrustEntry:
    """One entry of `repos` or `sources`, or the exceptions in `files.secret`."""

    section: Section
    name: str
    value: str
    """Exactly what is approved: a folder with its links resolved, or a source's settings or the globs as JSON."""
    trusted: bool


def reaches(root: Path, config: Config) -> list[TrustEntry]:
    if not (config.repos or config.sources or config.secrets.exclude):
        return []
    record = read_record("trust", root)

    def reach(section: Section, name: str, value: str) -> TrustEntry:
        return TrustEntry(section, name, value, record.get(f"{section}.{name}") == value)

    return [
        *(reach("repos", name, _folder(root, path)) for name, path in config.repos.items()),
        *(reach("sources", name, _settings(source)) for name, source in config.sources.items()),
        *([reach("files", "secret", json.dumps(config.secrets.exclude))] if config.secrets.exclude else []),
    ]


def trusted_repos(root: Path, config: Config) -> Mapping[str, Path]:
    return {each.name: Path(each.value) for each in reaches(root, config) if each.trusted and each.section == "repos"}


def trusted_sources(root: Path, config: Config) -> Mapping[str, SourceSpec]:
    names = [each.name for each in reaches(root, config) if each.trusted and each.section == "sources"]
    return {name: config.sources[name] for name in names}


def trusts_secret_exceptions(root: Path, config: Config) -> bool:
    return any(each.trusted and each.section == "files" for each in reaches(root, config))


def trusts_package_caches(root: Path) -> bool:
    """Whether the packages that this project declares may be read from the user's caches outside the root."""
    return read_record("trust", root).get(_PACKAGE_CACHES) is True


def approve(root: Path, shown: list[TrustEntry], *, package_caches: bool = False) -> None:
    """Trust these values, which the user has seen, and no others."""
    record = {f"{each.section}.{each.name}": each.value for each in shown}
    try:
        write_record("trust", root, {**record, _PACKAGE_CACHES: package_caches})
    except OSError as error:
        raise Unavailable(
            f"The approval cannot be saved ({error.strerror}). Set WAYPOST_HOME to a folder that you can write to."
        ) from None


def _folder(root: Path, path: str) -> str:
    return os.path.realpath(root / os.path.expanduser(path))


def _settings(source: SourceSpec) -> str:
    fields = {key: value for key, value in asdict(source).items() if value and key not in ("name", "options")}
    return json.dumps({**source.options, **fields}, sort_keys=True)
