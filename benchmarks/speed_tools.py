"""How each tool in the comparison builds its index, is started, and is asked to do each job."""

import json
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from speed_processes import Cost, Server, metered, run


class Case(NamedTuple):
    """One function of the tree, and an issue."""

    path: str
    name: str
    issue: str

    @property
    def words(self) -> str:
        return self.name.replace("_", " ").strip()

    @property
    def common(self) -> str:
        return self.words.split()[0]

    @property
    def regex(self) -> str:
        return rf"\b{self.name}\s*\("


Job = Callable[[Server, Case], str]

SHORT, TEXT, REGEX, ISSUE, READ = "Short search", "Exact text", "Regex", "Whole issue", "Read a function"
EDIT_TEXT, EDIT_RANKED = "Edit, then exact text", "Edit, then ranked search"
COMMON, CALLERS = "Exact text, a common word", "Callers"
EDITS = (EDIT_TEXT, EDIT_RANKED)
JOBS = (SHORT, TEXT, REGEX, ISSUE, READ, CALLERS, COMMON, *EDITS)


def _search(mode: str, field: str) -> Job:
    return lambda server, case: server.call("search_domain", query=getattr(case, field), mode=mode)


class Waypost:
    def __init__(self, tree: Path, home: Path, *, watch: bool = True):
        self.name = "Waypost" if watch else "Waypost, sweep"
        self.command = [sys.executable, "-P", "-m", "waypost", "--root", tree]
        self.place = home, tree, {"WAYPOST_WATCH": str(int(watch))}
        self.jobs: dict[str, Job] = {
            SHORT: _search("ranked", "words"),
            TEXT: _search("text", "name"),
            REGEX: _search("regex", "regex"),
            ISSUE: _search("ranked", "issue"),
            READ: lambda server, case: server.call("read_locator", locators=[f"{case.path}#{case.name}"]),
            CALLERS: _search("callers", "name"),
            COMMON: _search("text", "common"),
            EDIT_TEXT: _search("text", "name"),
            EDIT_RANKED: _search("ranked", "name"),
        }

    def build(self) -> Cost:
        return self.once("index")

    def once(self, *arguments: str) -> Cost:
        return run([*self.command, *arguments], *self.place)

    def serve(self):
        self.build()
        return Server([*self.command, "serve"], *self.place)


class CodeIndex:
    def __init__(self, tree: Path, home: Path, environment: Path):
        self.name = f"code-index-mcp {_version(environment, 'code-index-mcp')}"
        self._command = [environment / "bin/code-index-mcp", "--project-path", tree, "--indexer-path", home / "index"]
        self._place = home, tree
        self.jobs: dict[str, Job] = {
            TEXT: lambda server, case: server.call("search_code_advanced", pattern=case.name),
            REGEX: lambda server, case: server.call("search_code_advanced", pattern=case.regex, regex=True),
            READ: lambda server, case: server.call("get_symbol_body", file_path=case.path, symbol_name=case.name),
        }

    def build(self) -> Cost:
        server = Server(self._command, *self._place)
        with metered(server.process) as cost, server:
            server.call("build_deep_index")
        return cost

    def serve(self):
        return Server(self._command, *self._place)


class Serena:
    def __init__(self, tree: Path, home: Path, environment: Path):
        self.name = f"serena-agent {_version(environment, 'serena-agent')}"
        self._program, self._tree = environment / "bin/serena", tree
        self._place = home, tree, {"SERENA_USAGE_REPORTING": "false", "PYRIGHT_PYTHON_IGNORE_WARNINGS": "1"}
        settings = {
            "agent_interface": "tools",
            "web_dashboard": False,
            "gui_log_window": False,
            # Left alone, it downloads its language server.
            "ls_specific_settings": {"python": {"ls_path": str(environment / "bin/pyright-langserver")}},
            "project_serena_folder_location": str(home / "project"),
            "projects": [],
        }
        (home / ".serena").mkdir(parents=True)
        (home / ".serena/serena_config.yml").write_text(json.dumps(settings))
        self.jobs: dict[str, Job] = {
            SHORT: lambda server, case: server.call("find_symbol", name_path_pattern=case.name),
            TEXT: lambda server, case: server.call("search_for_pattern", substring_pattern=case.name),
            REGEX: lambda server, case: server.call("search_for_pattern", substring_pattern=case.regex),
            READ: lambda server, case: server.call(
                "find_symbol", name_path_pattern=case.name, relative_path=case.path, include_body=True
            ),
        }

    def build(self) -> Cost:
        return run([self._program, "project", "index", self._tree, "--language", "python"], *self._place)

    def serve(self):
        return Server([self._program, "start-mcp-server", "--project", self._tree], *self._place)


def _version(environment: Path, package: str) -> str:
    script = f"import importlib.metadata as metadata; print(metadata.version({package!r}))"
    return subprocess.check_output([environment / "bin/python", "-c", script], text=True).strip()
