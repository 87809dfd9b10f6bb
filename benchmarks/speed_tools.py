"""How each tool in the comparison builds its index, is started, and is asked to do each job."""

import json
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from speed_processes import CallFailed, Cost, Server, metered, run


class Case(NamedTuple):
    """One function of the tree, and an issue with the files that its fix changed."""

    path: str
    name: str
    issue: str
    fixed: tuple[str, ...] = ()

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
COMMON, CALLERS, NAME = "Exact text, a common word", "Callers", "Find a name"
EDITS = (EDIT_TEXT, EDIT_RANKED)
JOBS = (SHORT, TEXT, REGEX, ISSUE, READ, CALLERS, COMMON, *EDITS)
# How often, and for how long, a server that indexes in the background is asked for an edit.
POLL_SECONDS, PATIENCE_SECONDS = 0.02, 20


def cases_of(job: str, cases: list[Case]) -> list[Case]:
    """The job's own share of the cases. JOBS are dealt them in turn from the front, and NAME takes the last."""
    return cases[::-1] if job == NAME else cases[JOBS.index(job) :: len(JOBS)]


def _search(mode: str, field: str) -> Job:
    return lambda server, case: server.call("search_domain", query=getattr(case, field), mode=mode)


class Waypost:
    def __init__(self, tree: Path, home: Path, *, watch: bool = True):
        self.name = "Waypost" if watch else "Waypost, sweep"
        self.tree = tree
        self.command = [sys.executable, "-P", "-m", "waypost", "--root", tree]
        self.place = home, tree, {"WAYPOST_WATCH": str(int(watch))}
        self.jobs: dict[str, Job] = {
            SHORT: _search("ranked", "words"),
            NAME: _search("ranked", "name"),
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
        # Its deep index goes to the temporary folder, whatever --indexer-path says.
        self.tree, self._place = tree, (home, tree, {"TMPDIR": str(home)})
        self.jobs: dict[str, Job] = {
            TEXT: lambda server, case: server.call("search_code_advanced", pattern=case.name),
            REGEX: lambda server, case: server.call("search_code_advanced", pattern=case.regex, regex=True),
            READ: self._symbol,
            CALLERS: self._symbol,
        }

    @staticmethod
    def _symbol(server: Server, case: Case) -> str:
        """One reply holds both the body and the callers."""
        return server.call("get_symbol_body", file_path=case.path, symbol_name=case.name)

    def build(self) -> Cost:
        server = Server(self._command, *self._place)
        with metered(server.process) as cost, server:
            server.call("build_deep_index")
        return cost

    @contextmanager
    def serve(self):
        with Server(self._command, *self._place) as server:
            # A new process does not open the last one's deep index, and would answer each read with an error.
            server.call("build_deep_index")
            yield server


class Serena:
    def __init__(self, tree: Path, home: Path, environment: Path):
        self.name = f"serena-agent {_version(environment, 'serena-agent')}"
        self._program, self.tree = environment / "bin/serena", tree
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
            NAME: lambda server, case: server.call("find_symbol", name_path_pattern=case.name),
            TEXT: lambda server, case: server.call("search_for_pattern", substring_pattern=case.name),
            REGEX: lambda server, case: server.call("search_for_pattern", substring_pattern=case.regex),
            READ: lambda server, case: server.call(
                "find_symbol", name_path_pattern=case.name, relative_path=case.path, include_body=True
            ),
            CALLERS: lambda server, case: server.call(
                "find_referencing_symbols", name_path=f"/{case.name}", relative_path=case.path
            ),
        }

    def build(self) -> Cost:
        return run([self._program, "project", "index", self.tree, "--language", "python"], *self._place)

    def serve(self):
        return Server([self._program, "start-mcp-server", "--project", self.tree], *self._place)


class Codegraph:
    def __init__(self, tree: Path, home: Path, prefix: Path):
        # The npm command only starts this bundle, from a second Node that would count towards its memory.
        (bundle,) = prefix.glob("node_modules/@colbymchenry/codegraph-linux-*")
        self.name = f"codegraph {json.loads((bundle / 'package.json').read_bytes())['version']}"
        self._program, self.tree = bundle / "bin/codegraph", tree
        settings = {
            "CODEGRAPH_TELEMETRY": "0",
            "CODEGRAPH_NO_UPDATE_CHECK": "1",
            # Left alone, it serves from a detached daemon, which is no child to meter and outlives the run.
            "CODEGRAPH_NO_DAEMON": "1",
            # By default it offers only the first.
            "CODEGRAPH_MCP_TOOLS": "explore,node,callers,search",
        }
        self._place = home, tree, settings
        self.jobs: dict[str, Job] = {
            SHORT: lambda server, case: server.call("codegraph_explore", query=case.words),
            NAME: lambda server, case: server.call("codegraph_search", query=case.name),
            ISSUE: lambda server, case: server.call("codegraph_explore", query=case.issue),
            READ: lambda server, case: server.call(
                "codegraph_node", symbol=case.name, file=case.path, includeCode=True
            ),
            CALLERS: lambda server, case: server.call("codegraph_callers", symbol=case.name),
            EDIT_RANKED: self._await_symbol,
        }

    @staticmethod
    def _await_symbol(server: Server, case: Case) -> str:
        """The first reply that lists the function. Until its watcher has caught up, it says that a file is pending."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while f"**{case.name}**" not in (reply := server.call("codegraph_search", query=case.name)):
            if time.monotonic() > deadline:
                raise CallFailed(f"codegraph missed the edit of {case.path}:\n{reply}")
            time.sleep(POLL_SECONDS)
        return reply

    def build(self) -> Cost:
        # Its index is in the tree, so a fresh home does not empty it.
        shutil.rmtree(self.tree / ".codegraph", ignore_errors=True)
        return run([self._program, "init", "--yes", self.tree], *self._place)

    def serve(self):
        return Server([self._program, "serve", "--mcp"], *self._place)


def _version(environment: Path, package: str) -> str:
    script = f"import importlib.metadata as metadata; print(metadata.version({package!r}))"
    return subprocess.check_output([environment / "bin/python", "-c", script], text=True).strip()
