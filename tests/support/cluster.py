"""A throw-away PostgreSQL cluster, which listens only on a socket in its own temporary folder."""

import itertools
import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import psycopg
import pytest

PASSWORD = "correct-horse-7"


class Cluster:
    def __init__(self, folder):
        self.folder, self._numbers = folder, itertools.count()
        # Debian keeps the server's programs off PATH.
        path = os.pathsep.join((os.environ["PATH"], *map(str, sorted(Path("/usr/lib/postgresql").glob("*/bin")))))
        if not (initdb := shutil.which("initdb", path=path)):
            pytest.fail("initdb is missing: install PostgreSQL, as with apt-get install postgresql")
        self._programs = Path(initdb).resolve().parent
        # PostgreSQL does not run as root.
        self._user = "nobody" if os.geteuid() == 0 else None
        (folder / "password").write_text(PASSWORD)
        if self._user:
            shutil.chown(folder, self._user)
            shutil.chown(folder / "password", self._user)
        self._run("initdb", "--no-sync", "-U", "waypost", "-E", "UTF8", "-A", "scram-sha-256", "--pwfile=password")
        with (folder / "data" / "postgresql.conf").open("a") as settings:
            settings.write(f"listen_addresses = ''\nunix_socket_directories = '{folder}'\nport = 5432\nfsync = off\n")

    def _run(self, program, *arguments, check=True):
        command = [self._programs / program, "-D", self.folder / "data", *arguments]
        options = {"cwd": self.folder, "user": self._user, "env": {"PATH": os.defpath, "LC_ALL": "C"}}
        subprocess.run(command, check=check, stdout=subprocess.DEVNULL, **options)

    def start(self):
        self._run("pg_ctl", "--wait", "--log=log", "start")

    def crash(self, *, check=True):
        """Ends the server without a checkpoint, so that the next start has to recover."""
        self._run("pg_ctl", "--wait", "--mode=immediate", "stop", check=check)

    @contextmanager
    def away(self):
        self.crash()
        try:
            yield
        finally:
            self.start()

    def new_store(self):
        """The URL of an empty schema."""
        name = f"store{next(self._numbers)}"
        url = f"postgresql://waypost:{PASSWORD}@/postgres?host={self.folder}&port=5432&options=-csearch_path%3D{name}"
        with psycopg.connect(url) as db:
            db.execute(f"CREATE SCHEMA {name}")
        return url


@contextmanager
def running_cluster():
    with tempfile.TemporaryDirectory(prefix="waypost-pg-") as folder:
        cluster = Cluster(Path(folder))
        try:
            cluster.start()
            yield cluster
        finally:
            cluster.crash(check=False)
