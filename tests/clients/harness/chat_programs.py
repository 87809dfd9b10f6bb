"""How the real clients that speak OpenAI's chat completions are started."""

import json

from clients.harness.programs import program, text_of


class ChatClient:
    endpoint = "/v1/chat/completions"
    prefix: str

    def trust(self, root):
        """Most ask nothing about a folder."""

    def name_of(self, tool):
        return f"{self.prefix}{tool}"

    def tools(self, body):
        return {tool["function"]["name"]: tool for tool in body.get("tools", ()) if "function" in tool}

    def calling(self, call, name, arguments):
        function = {"name": name, "arguments": json.dumps(arguments)}
        calls = [{"index": 0, "id": call, "type": "function", "function": function}]
        return self._chunks({"tool_calls": calls}, "tool_calls")

    def saying(self, text):
        return self._chunks({"content": text}, "stop")

    def result(self, body, call):
        (message,) = (each for each in body["messages"] if each.get("tool_call_id") == call)
        return text_of(message["content"])

    def _chunks(self, delta, reason):
        usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
        chunk = {"id": "chunk", "object": "chat.completion.chunk", "created": 1, "model": "scripted", "usage": usage}
        choices = ({"delta": {"role": "assistant", **delta}}, {"delta": {}, "finish_reason": reason})
        return [chunk | {"choices": [{"index": 0, **choice}]} for choice in choices]


class OpenCode(ChatClient):
    name, prefix = "opencode", "waypost_"

    def __init__(self, sandbox):
        self.sandbox = sandbox
        switches = ("MODELS_FETCH", "AUTOUPDATE", "DEFAULT_PLUGINS")
        self.environment = {f"OPENCODE_DISABLE_{each}": "1" for each in switches}
        options = {"baseURL": f"{sandbox.url}/v1", "apiKey": "dummy"}
        provider = {"npm": "@ai-sdk/openai-compatible", "options": options, "models": {"scripted": {}}}
        settings = {"model": "test/scripted", "provider": {"test": provider}}
        sandbox.write(".config/opencode/opencode.json", json.dumps(settings))

    def command(self, prompt, arguments):
        # With no title, it first asks the model for one.
        return [program("opencode-linux-*/bin/opencode"), "run", "--title", "test", *arguments, prompt]


class Copilot(ChatClient):
    name, prefix = "copilot", "waypost-"

    def __init__(self, sandbox):
        self.sandbox = sandbox
        self.environment = {
            "COPILOT_OFFLINE": "true",
            "COPILOT_PROVIDER_BASE_URL": f"{sandbox.url}/v1",
            "COPILOT_MODEL": "scripted",
        }

    def trust(self, root):
        self.sandbox.write(".copilot/config.json", json.dumps({"trustedFolders": [str(root)]}))

    def command(self, prompt, arguments):
        return [program("@github/copilot-linux-*/copilot"), "-p", prompt, "--allow-tool", "waypost", *arguments]


class Cline(ChatClient):
    name, prefix = "cline", "waypost__"

    def __init__(self, sandbox):
        self.sandbox = sandbox
        # Otherwise it may leave a daemon behind.
        self.environment = {"CLINE_SESSION_BACKEND_MODE": "local", "CLINE_NO_AUTO_UPDATE": "1"}
        self._program = program("@cline/cli-linux-*/bin/cline")
        provider = ("-p", "openai-compatible", "-k", "dummy", "-m", "scripted", "-b", f"{sandbox.url}/v1")
        sandbox.run(self._program, "auth", *provider, env=self.environment)

    def command(self, prompt, arguments):
        # It takes a prompt of one word for a command. Without --act it loads no skills, and a reply ends no turn.
        return [self._program, "--act", "--auto-approve", "true", *arguments, f"Now: {prompt}"]
