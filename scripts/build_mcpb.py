"""Builds the Claude Desktop bundle, `dist/waypost-VERSION.mcpb`, with nothing but Python and git."""

import argparse
import json
import re
import subprocess
import tomllib
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# What uv needs to build and install the package on the user's machine.
SOURCES = ("pyproject.toml", "README.md", "LICENSE", "server")
ENTRY_POINT = "main.py"
# Worker processes import the main script again, hence the guard.
LAUNCHER = """\
import sys

from waypost.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
"""
# A desktop client takes no variable from the user's shell, so it asks for these. All may be left empty.
VARIABLES = {
    "GH_TOKEN": "GitHub token",
    "GITLAB_TOKEN": "GitLab token",
    "JIRA_API_TOKEN": "Jira token",
    "CONFLUENCE_API_TOKEN": "Confluence token",
    "ATLASSIAN_EMAIL": "Atlassian Cloud address",
    "FIGMA_TOKEN": "Figma token",
    "WAYPOST_HOME": "Folder for Waypost's own files",
}


def setting(variable, title):
    description = f"Optional. Sets {variable} for the server."
    # Without a default, an empty setting would reach the server as the text of its placeholder.
    secret = variable.endswith("TOKEN")
    return {"type": "string", "title": title, "description": description, "sensitive": secret, "default": ""}


def manifest(project):
    # The dependencies are compiled for each system, so the host installs them, and Python too, with uv.
    arguments = ["run", "--directory", "${__dirname}", ENTRY_POINT, "serve", "${user_config.folders}"]
    environment = {variable: f"${{user_config.{variable.lower()}}}" for variable in VARIABLES}
    launch = {"command": "uv", "args": arguments, "env": environment}
    return {
        "manifest_version": "0.4",
        "name": project["name"],
        "display_name": "Waypost",
        "version": project["version"],
        "description": project["description"],
        "author": {"name": "The Waypost contributors"},
        "license": project["license"],
        "keywords": project["keywords"],
        "server": {"type": "uv", "entry_point": ENTRY_POINT, "mcp_config": launch},
        "tools_generated": True,
        "prompts_generated": True,
        # No runtime is named: the host would look for it on the system, though uv brings its own.
        "compatibility": {"platforms": ["darwin", "win32", "linux"]},
        "user_config": {
            "folders": {
                "type": "directory",
                "title": "Project folders",
                "description": "The folders that Claude may search and read. The first is the main one.",
                "multiple": True,
                "required": True,
            },
            **{variable.lower(): setting(variable, title) for variable, title in VARIABLES.items()},
        },
    }


def source_files():
    """As git sees them, so that no cache or ignored file is shipped."""
    command = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", *SOURCES]
    names = subprocess.check_output(command, cwd=ROOT, encoding="utf-8").split("\0")
    return {name: (ROOT / name).read_bytes() for name in names if (ROOT / name).is_file()}


def read_project():
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    module = (ROOT / settings["tool"]["hatch"]["version"]["path"]).read_text(encoding="utf-8")
    return settings["project"] | {"version": re.search(r'^__version__ = "(.+)"', module, re.MULTILINE)[1]}


def build(folder):
    project = read_project()
    files = source_files() | {
        "manifest.json": json.dumps(manifest(project), indent=2) + "\n",
        ENTRY_POINT: LAUNCHER,
        # Left to itself uv takes the newest Python, for which a dependency may have no wheel yet.
        ".python-version": project["requires-python"].removeprefix(">=") + "\n",
    }
    folder.mkdir(parents=True, exist_ok=True)
    bundle = folder / f"{project['name']}-{project['version']}.mcpb"
    with zipfile.ZipFile(bundle, "w") as archive:
        for name, content in sorted(files.items()):
            # With no date of its own, the same source gives the same bundle.
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return bundle


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--output", type=Path, default=ROOT / "dist", metavar="FOLDER", help="default: dist")
    print(build(parser.parse_args().output))
