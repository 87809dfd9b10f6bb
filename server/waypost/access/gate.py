"""The gate that every byte of a repository passes on its way out."""

import os
from pathlib import Path

from waypost.access.loading import load_document, missing
from waypost.access.paths import ignores_case, normalised, spelled_on_disk
from waypost.access.secrets import is_secret, is_version_control
from waypost.config.loading import Configs
from waypost.config.settings import Config
from waypost.model.errors import Denied, WaypostError
from waypost.model.locator import escape, qualified
from waypost.model.scope import EVERYTHING, Scope
from waypost.model.text import Document


class Gate:
    def __init__(self, root: Path, configs: Configs, name: str = "") -> None:
        self.root = root
        self.configs = configs
        self.name = name
        self._prefix = os.path.join(os.path.realpath(root), "")
        self._ignores_case = ignores_case(root)

    def hides(self, path: str, config: Config) -> bool:
        """Whether the path is served to nobody, by its name alone."""
        return self.is_secret(path, config) or is_version_control(path) or config.denies(path)

    def is_secret(self, path: str, config: Config) -> bool:
        """Whether the path is a secrets file, by the config's word or else by its name."""
        stated = config.says_secret(path)
        return is_secret(path) if stated is None else stated

    def shows(self, path: str, scope: Scope) -> bool:
        """Whether this caller may know of the path, by its name alone: for history, where there is no file."""
        return scope.allows(qualified(self.name, path)) and not self.hides(path, self.configs.at(path))

    def read(
        self,
        path: str,
        scope: Scope = EVERYTHING,
        *,
        known: str | None = None,
        config: Config | None = None,
        plain: set[str] | None = None,
    ) -> Document:
        """The file as it is on disk now. Through a symlink, the document has its target's path.

        A call that reads many files passes one `plain` to all, which keeps the paths found to have no link in them.
        """
        real = self.admit(path, scope, config=config, plain=plain)
        binary = (config or self.configs.at()).says_binary(real)
        return load_document(self.root, real, known, binary=binary, keep=plain is None)

    def admit(
        self, path: str, scope: Scope = EVERYTHING, *, config: Config | None = None, plain: set[str] | None = None
    ) -> str:
        """The real path below the root, if both it and the name that it was asked by may be served."""
        asked = self.admit_spelling(path, scope, config=config)
        real = self._follow(asked, set() if plain is None else plain)
        if real is None:
            raise refusal(scope, "The path is a link to somewhere outside the root, and is not served.")
        return real if real == asked else self.admit_name(real, scope)

    def admit_spelling(self, path: str, scope: Scope = EVERYTHING, *, config: Config | None = None) -> str:
        """Checks a path as `admit_name` does, and returns it in the disk's Unicode form and case. Follows no link."""
        asked = self.admit_name(path, scope, config=config)
        if self._ignores_case or not (asked.isascii() or os.path.lexists(self._prefix + asked)):
            return self.admit_name(spelled_on_disk(self.root, asked), scope, config=config)
        return asked

    def admit_name(self, path: str, scope: Scope = EVERYTHING, *, config: Config | None = None) -> str:
        """The normalised path, if its name may be served. The answer never depends on whether it exists."""
        inside = normalised(path)
        if inside is None:
            raise outside_root(scope)
        if "\0" in inside or not scope.allows(qualified(self.name, inside)):
            raise missing()
        config = config or self.configs.at(inside)
        if self.is_secret(inside, config):
            raise refusal(scope, "Secrets files are never served. Read a sample such as .env.example, or ask the user.")
        if is_version_control(inside):
            raise refusal(scope, "Version control's own files are never served. Read git:log/PATH or git:diff.")
        if config.denies(inside):
            if broken := config.closed_by(inside):
                reason = "A broken config closes this path, since its deny list cannot be read. Run waypost doctor on:"
                raise refusal(scope, reason, escape(broken))
            raise refusal(scope, "waypost.yaml denies this path. Ask the user if you need it.")
        return inside

    def _follow(self, path: str, plain: set[str]) -> str | None:
        # Windows has junctions, short names and streams as well as links, and only `realpath` knows them all.
        if os.name != "nt" and self._has_no_link(path, plain):
            return path
        real = os.path.join(os.path.realpath(self._prefix + path), "")
        if not os.path.normcase(real).startswith(os.path.normcase(self._prefix)):
            return None
        inside = real[len(self._prefix) : -1].replace(os.sep, "/") or "."
        return spelled_on_disk(self.root, inside) if self._ignores_case else inside

    def _has_no_link(self, path: str, plain: set[str]) -> bool:
        unchecked = []
        while path and path not in plain:
            if os.path.islink(self._prefix + path):
                return False
            unchecked.append(path)
            path = path[: max(0, path.rfind("/"))]
        plain.update(unchecked)
        return True


def refusal(scope: Scope, reason: str, *names: str) -> WaypostError:
    """Returns the error for a denied path. A confined caller gets the one for a missing path."""
    return missing() if scope.confined else Denied(reason, names)


def outside_root(scope: Scope) -> WaypostError:
    return refusal(scope, "The path is outside the root, and is not served. Use a path from the map: read .")
