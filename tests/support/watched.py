"""A conversation whose client sends hook events, as Claude Code spells them, to `waypost hook watch`."""

import itertools
import json
import subprocess

from support.quick import cli

PAY = """\
RATE = 2


def refund(order):
    amount = order.total
    return amount * RATE


def charge(order):
    return order.total
"""
API = """\
from pay import refund


def handle(order):
    checked = order
    return refund(checked)


def other():
    return 1
"""
FILES = {"pay.py": PAY, "api.py": API}
_calls = itertools.count()


def context_in(answer):
    return answer.get("reason") or answer.get("hookSpecificOutput", {}).get("additionalContext", "")


class Watched:
    """Each method returns what the hooks added to the model's context."""

    def __init__(self, project, session="s1", agent="", send=None):
        self.project, self.cwd = project, project.root
        self._own = {"session_id": session, **({"agent_id": agent} if agent else {})}
        self._send = send or self._to_command

    def event(self, name, **fields):
        return context_in(self._send({"hook_event_name": name, "cwd": str(self.cwd), **self._own, **fields}))

    def ask(self, prompt="Go on."):
        return self.event("UserPromptSubmit", prompt=prompt)

    def tool(self, name, arguments, work=dict):
        call = {"tool_name": name, "tool_input": arguments, "tool_use_id": f"call_{next(_calls)}"}
        before = self.event("PreToolUse", **call)
        result = work() or {}
        after = "PostToolUseFailure" if "error" in result else "PostToolUse"
        return before + self.event(after, **call, **result)

    def read(self, path, **options):
        return self.tool("Read", {"file_path": str(self.cwd / path), **options})

    def edit(self, path, old, new):
        return self.tool("Edit", {"file_path": str(self.cwd / path)}, lambda: self.replace(path, old, new))

    def shell(self, command):
        def run():
            done = subprocess.run(["bash", "-c", command], cwd=self.cwd, capture_output=True, text=True, check=False)
            return _result(done.stdout, done.returncode)

        return self.tool("Bash", {"command": command}, run)

    def ran(self, command, output="", status=0, meanwhile=lambda: None):
        """A command that is not really run."""
        return self.tool("Bash", {"command": command}, lambda: meanwhile() or _result(output, status))

    def compact(self):
        return self.event("SessionStart", source="compact")

    def stop(self, message="Done, it works.", **fields):
        return self.event("Stop", last_assistant_message=message, **fields)

    def replace(self, path, old, new):
        """Changes a file with no event: outside a tool, that is somebody else's work."""
        text = (self.cwd / path).read_text()
        assert old in text
        (self.cwd / path).write_text(text.replace(old, new))

    def _to_command(self, payload):
        done = cli(self.project, "hook", "watch", given=json.dumps(payload))
        assert (done.returncode, done.stderr) == (0, "")
        return json.loads(done.stdout or "{}")


def _result(output, status):
    return {"error": f"Exit code {status}\n{output}"} if status else {"tool_response": {"stdout": output}}
