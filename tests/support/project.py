"""A real repository on disk, and Waypost opened on it."""

import subprocess
import sys
from pathlib import Path

import waypost
from waypost.index.builder.pool import ParserPool
from waypost.model.caller import Caller

# Starting a parser process costs more than most tests do, so all share these.
PARSERS = ParserPool(Path(__file__).resolve().parent)
# Without the last, each commit starts a second git process.
GIT_SETTINGS = ("-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "maintenance.auto=false")


class Project:
    def __init__(self, root, files, *, git=True, parsers=PARSERS):
        self.root = root.resolve()
        self._workspace, self._parsers = None, parsers
        self.root.mkdir(parents=True, exist_ok=True)
        for path, content in files.items():
            self.write(path, content)
        if git:
            # Git's template is some twenty sample files to copy and to remove.
            self.git("init", "-q", "-b", "main", "--template=")
            self._commit("Start")

    def write(self, path, content):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else content.encode())

    def git(self, *arguments):
        done = subprocess.run(["git", *GIT_SETTINGS, *arguments], cwd=self.root, check=True, capture_output=True)
        return done.stdout.decode().strip()

    def commit(self, message="Change"):
        self._commit(message)
        return self.git("rev-parse", "HEAD")

    def _commit(self, message):
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)

    @property
    def workspace(self):
        if self._workspace is None:
            self._workspace = waypost.Workspace(self.root, _parsers=self._parsers)
        return self._workspace

    def close(self):
        """The next call opens a new workspace, as after a restart."""
        if self._workspace is not None:
            self._workspace.close()
            self._workspace = None

    def read(self, *locators, **options):
        return self.workspace.read(locators, **options)

    def read_one(self, locator, **options):
        """The evidence for one locator."""
        return self.read(locator, **options).evidence[0]

    def search(self, query, **options):
        """A search on the complete index."""
        self.workspace.index()
        return self.workspace.search(query, **options)

    def check(self, locator):
        return self.workspace.check_freshness([locator]).items[0]

    def status(self, locator):
        return self.check(locator).status

    def cli(self, *arguments, **options):
        command = [sys.executable, "-m", "waypost", *arguments]
        return subprocess.run(command, cwd=self.root, capture_output=True, encoding="utf-8", check=False, **options)


def reader_in(project, scope):
    """One call's reader, for a caller with that scope."""
    return project.workspace.acting_for(Caller(scope)).reader()
