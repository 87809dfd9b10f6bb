"""Runs Waypost, its tests or its linters from a clone, installing what they need into `.venv` first.

python3 scripts/dev.py run ARGUMENT...    the `waypost` command
python3 scripts/dev.py test [ARGUMENT...] pytest, on every core
python3 scripts/dev.py lint               ruff, mypy for three systems, and the import contracts
"""

import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PROGRAMS = VENV / ("Scripts" if os.name == "nt" else "bin")
OLDEST_PYTHON = (3, 11)
LINTERS = (
    ("ruff", "check", "."),
    ("ruff", "format", "--check", "."),
    # For each system mypy knows which calls it lacks. They share no cache, or each would undo the others'.
    *(("mypy", f"--platform={each}", f"--cache-dir=.mypy_cache/{each}") for each in ("linux", "darwin", "win32")),
    ("lint-imports",),
)


def call(program, *arguments, **options):
    """The exit status of one of the environment's programs."""
    return subprocess.call([str(PROGRAMS / program), *arguments], **options)


def is_noted(name, value):
    note = VENV / name
    return note.is_file() and note.read_text(encoding="utf-8") == value


def make_environment():
    # An environment holds absolute paths, so one that was moved with the clone is of no use.
    if is_noted("made-for", str(ROOT)) and shutil.which("python", path=PROGRAMS):
        return
    # Only an environment that this script made is emptied: another may hold the user's own packages.
    clear = ["--clear"] if (VENV / "made-for").exists() else []
    if subprocess.call([sys.executable, "-m", "venv", *clear, str(VENV)], stdout=sys.stderr):
        sys.exit(f"Could not make {VENV}. On Debian and Ubuntu, install the package python3-venv first.")
    (VENV / "made-for").write_text(str(ROOT), encoding="utf-8")


def install(extra=""):
    """Installs Waypost with one of its extras, unless that was done since `pyproject.toml` last changed."""
    make_environment()
    note = f"installed-{extra or 'waypost'}"
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes()).hexdigest()
    if is_noted(note, wanted):
        return
    requirement = f".[{extra}]" if extra else "."
    print(f"Installing {requirement} into {VENV} ...", file=sys.stderr, flush=True)
    pip = ("-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--editable", requirement)
    if call("python", *pip, cwd=ROOT, stdout=sys.stderr):
        sys.exit("pip failed: its message is above. Run the command again when that is mended.")
    (VENV / note).write_text(wanted, encoding="utf-8")


def run(arguments):
    install()
    return call("waypost", *arguments)


def test(arguments):
    install("test")
    # Without byte code, each process that the tests start would compile Waypost again.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    return call("python", "-m", "pytest", "--numprocesses=auto", "--dist=worksteal", *arguments, cwd=ROOT)


def lint(_arguments):
    install("lint")
    failed = [" ".join(linter) for linter in LINTERS if call(*linter, cwd=ROOT)]
    return f"Failed: {', '.join(failed)}" if failed else 0


def main(arguments):
    if sys.version_info < OLDEST_PYTHON:
        return "Waypost needs Python {}.{} or newer, and this is {}.".format(*OLDEST_PYTHON, sys.version.split()[0])
    commands = {"run": run, "test": test, "lint": lint}
    if not arguments or arguments[0] not in commands:
        print(__doc__, file=sys.stderr)
        return 0 if arguments in (["-h"], ["--help"]) else 2
    try:
        return commands[arguments[0]](arguments[1:])
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
