"""Builds one folder that is a plugin for Claude Code and Codex, their marketplace, and an extension for Gemini CLI."""

import argparse
import json
import tomllib
from pathlib import Path

import waypost
from waypost.cli.install.block import BLOCK
from waypost.cli.install.clients import claude_code, codex, gemini
from waypost.cli.install.guidance import SKILL_BODY, SKILL_FRONT

ROOT = Path(__file__).resolve().parent.parent
SERVER = {"command": "waypost", "args": ["serve"]}


def files() -> dict[str, str]:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    about = {"name": "waypost", "version": waypost.__version__, "description": project["description"]}
    plugin = about | {"author": {"name": "Waypost"}, "license": project["license"]}
    manifests = {
        ".claude-plugin/marketplace.json": {
            "name": "waypost",
            "description": project["description"],
            "owner": plugin["author"],
            "plugins": [{"name": "waypost", "source": "./"}],
        },
        ".claude-plugin/plugin.json": plugin | {"mcpServers": {"waypost": SERVER | claude_code.OPTIONS}},
        ".codex-plugin/plugin.json": plugin | {"skills": "./skills/", "mcpServers": "./codex-servers.json"},
        "codex-servers.json": {"mcpServers": {"waypost": SERVER | codex.OPTIONS}},
        "gemini-extension.json": about
        | {"contextFileName": "GEMINI.md", "mcpServers": {"waypost": SERVER | {"env": gemini.TOKENS}}},
    }
    texts = {path: json.dumps(manifest, indent=2) + "\n" for path, manifest in manifests.items()}
    return texts | {"GEMINI.md": f"{BLOCK}\n", "skills/waypost/SKILL.md": SKILL_FRONT + SKILL_BODY}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=ROOT / "dist" / "plugin")
    folder = parser.parse_args().folder
    for path, text in files().items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text, encoding="utf-8", newline="\n")
    print(folder)


if __name__ == "__main__":
    main()
