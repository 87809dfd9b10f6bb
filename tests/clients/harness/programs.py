"""How each real client is started, and how its model's API spells tools, calls and results."""

import json
from pathlib import Path

MODULES = Path(__file__).parents[1] / "node_modules"


def program(pattern):
    found = sorted(MODULES.glob(pattern))
    assert found, f"{pattern} is missing: run `npm ci --ignore-scripts` in {MODULES.parent}"
    return found[0]


def text_of(content):
    return content if isinstance(content, str) else "\n".join(block["text"] for block in content)


class ClaudeCode:
    name = "claude-code"
    endpoint = "/v1/messages"

    def __init__(self, sandbox):
        self.sandbox = sandbox
        self.environment = {
            "ANTHROPIC_BASE_URL": sandbox.url,
            "ANTHROPIC_API_KEY": "dummy",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        }

    def trust(self, root):
        """Records what the user's yes to the question about a folder does."""
        file = self.sandbox.home / ".claude.json"
        state = json.loads(file.read_text()) if file.exists() else {}
        file.write_text(json.dumps(state | {"projects": {str(root): {"hasTrustDialogAccepted": True}}}))

    def command(self, prompt, arguments):
        binary = program("@anthropic-ai/claude-code-linux-*/claude")
        return [binary, "-p", prompt, "--permission-mode", "manual", *arguments]

    def name_of(self, tool):
        return f"mcp__waypost__{tool}"

    def tools(self, body):
        return {tool["name"]: tool for tool in body.get("tools", ()) if not tool.get("defer_loading")}

    def calling(self, call, name, arguments):
        block = {"type": "tool_use", "id": call, "name": name, "input": {}}
        return self._message(call, block, {"type": "input_json_delta", "partial_json": json.dumps(arguments)})

    def running(self, call, command):
        return self.calling(call, "Bash", {"command": command})

    def saying(self, text):
        return self._message("text", {"type": "text", "text": ""}, {"type": "text_delta", "text": text})

    def result(self, body, call):
        contents = (message["content"] for message in body["messages"] if isinstance(message["content"], list))
        (block,) = (block for content in contents for block in content if block.get("tool_use_id") == call)
        return text_of(block["content"])

    def _message(self, key, block, delta):
        usage = {"input_tokens": 1, "output_tokens": 1}
        message = {"id": f"msg_{key}", "type": "message", "role": "assistant", "model": "scripted", "content": []}
        stop = "tool_use" if block["type"] == "tool_use" else "end_turn"
        return [
            {"type": "message_start", "message": message | {"usage": usage}},
            {"type": "content_block_start", "index": 0, "content_block": block},
            {"type": "content_block_delta", "index": 0, "delta": delta},
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": usage},
            {"type": "message_stop"},
        ]


class Codex:
    """A tool in a namespace is named `NAMESPACE.TOOL`."""

    name = "codex"
    endpoint = "/v1/responses"
    SETTINGS = """\
model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
features = {{ plugins = false, apps = false }}

[model_providers.scripted]
name = "scripted"
base_url = "{url}/v1"
wire_api = "responses"
env_key = "SCRIPTED_KEY"
"""

    def __init__(self, sandbox):
        self.sandbox = sandbox
        self.environment = {"SCRIPTED_KEY": "dummy"}
        self._flags = []
        sandbox.write(".codex/config.toml", self.SETTINGS.format(url=sandbox.url))

    def trust(self, root):
        self._flags = ["--trust"]

    def command(self, prompt, arguments):
        binary = program("@openai/codex-linux-*/vendor/*/bin/codex")
        return [binary, "exec", "--strict-config", *self._flags, *arguments, prompt]

    def name_of(self, tool):
        return f"mcp__waypost.{tool}"

    def tools(self, body):
        groups = [*body.get("tools", ()), *(tool for item in body["input"] for tool in item.get("tools", ()))]
        return {f"{group['name']}.{tool['name']}": tool for group in groups for tool in group.get("tools", ())}

    def calling(self, call, name, arguments):
        namespace, _, name = name.rpartition(".")
        item = {"call_id": call, "namespace": namespace, "name": name, "arguments": json.dumps(arguments)}
        return self._response({"type": "function_call", **item})

    def running(self, call, command):
        return self.scripting(call, "exec_command", {"cmd": command})

    def scripting(self, call, tool, arguments):
        """Its built-in tools are called from JavaScript."""
        script = f"text(await tools.{tool}({json.dumps(arguments)}))"
        item = {"call_id": call, "namespace": "functions", "name": "exec", "input": script}
        return self._response({"type": "custom_tool_call", **item})

    def saying(self, text):
        content = [{"type": "output_text", "text": text}]
        return self._response({"type": "message", "role": "assistant", "content": content})

    def result(self, body, call):
        (item,) = (item for item in body["input"] if item.get("call_id") == call and "output" in item)
        return text_of(item["output"])

    def _response(self, item):
        return [
            {"type": "response.output_item.done", "item": item},
            {"type": "response.completed", "response": {"id": "response"}},
        ]


class Gemini:
    name = "gemini"
    endpoint = ":streamGenerateContent"

    def __init__(self, sandbox):
        self.sandbox = sandbox
        self.environment = {"GEMINI_API_KEY": "dummy", "GOOGLE_GEMINI_BASE_URL": sandbox.url}
        settings = {
            "privacy": {"usageStatisticsEnabled": False},
            "general": {"enableAutoUpdate": False},
            "security": {"auth": {"selectedType": "gemini-api-key"}},
        }
        sandbox.write(".gemini/settings.json", json.dumps(settings, indent=2))

    def trust(self, root):
        self.sandbox.write(".gemini/trustedFolders.json", json.dumps({str(root): "TRUST_FOLDER"}))

    def command(self, prompt, arguments):
        # With no model named, it first asks another model to choose one.
        return [program(".bin/gemini"), "--model", "gemini-2.5-pro", "--prompt", prompt, *arguments]

    def name_of(self, tool):
        return f"mcp_waypost_{tool}"

    def tools(self, body):
        return {tool["name"]: tool for group in body.get("tools", ()) for tool in group.get("functionDeclarations", ())}

    def calling(self, call, name, arguments):
        return self._candidate({"functionCall": {"id": call, "name": name, "args": arguments}})

    def running(self, call, command):
        return self.calling(call, "run_shell_command", {"command": command})

    def saying(self, text):
        return self._candidate({"text": text})

    def result(self, body, call):
        responses = (part.get("functionResponse", {}) for turn in body["contents"] for part in turn["parts"])
        (response,) = (each["response"] for each in responses if each.get("id", "").endswith(call))
        return response.get("output") or response["error"]

    def _candidate(self, part):
        return [{"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}]
