"""A client's session in which the test plays the model, one turn at a time."""

import json
import queue
import subprocess
import tempfile
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from clients.harness.sandbox import PATIENCE


@dataclass(frozen=True)
class Request:
    """What the model was sent. `tools` maps the name of each tool on offer to its definition."""

    body: dict
    tools: dict
    answer: queue.SimpleQueue = field(default_factory=queue.SimpleQueue, repr=False)

    @property
    def text(self):
        """Every string in it, unescaped."""
        return "\n".join(strings_in(self.body))


def strings_in(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from strings_in(item)


class Model(ThreadingHTTPServer):
    """Queues each request for a turn, and holds it open until the test answers with server-sent events."""

    def __init__(self, listener, client):
        super().__init__(None, Handler, bind_and_activate=False)
        self.socket.close()
        self.socket = listener.dup()
        self.client = client
        self.requests = queue.SimpleQueue()


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        if not self.path.partition("?")[0].endswith(self.server.client.endpoint):
            self.send_error(404)
            return
        body = json.loads(body)
        request = Request(body, self.server.client.tools(body))
        self.server.requests.put(request)
        events = request.answer.get()
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in events:
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())

    def log_message(self, *_):
        pass


class Conversation:
    """Starts the client. `sent` is always the request that waits for the model's answer."""

    def __init__(self, client, cwd, *arguments, prompt="Go.", env=None):
        self.client = client
        self._calls = 0
        self._model = Model(client.sandbox.listener, client)
        threading.Thread(target=self._model.serve_forever, args=(0.05,), daemon=True).start()
        self._log = tempfile.TemporaryFile("w+", encoding="utf-8")  # noqa: SIM115 (`close` closes it)
        command, env = client.command(prompt, arguments), client.environment | (env or {})
        self._process = client.sandbox.start(*command, cwd=cwd, env=env, stdout=self._log, stderr=subprocess.STDOUT)
        threading.Thread(target=self._watch, daemon=True).start()

    def wait(self):
        """Takes the next request."""
        self.sent = self._model.requests.get(timeout=PATIENCE)
        assert self.sent, f"The client ended where a request to the model was due:\n{self.output}"
        return self

    def offered(self, tool):
        """The definition of one of Waypost's tools in the waiting request, or None."""
        return self.sent.tools.get(self.client.name_of(tool))

    def call(self, tool, **arguments):
        """Calls one of Waypost's tools, and gives the result as the model is sent it."""
        return self.result(self.use(self.client.name_of(tool), arguments))

    def use(self, name, arguments):
        """Calls any tool, and gives the call's id. The next request may be a subagent's, with no result yet."""
        self._calls += 1
        call = f"call_{self._calls}"
        self.answer(self.client.calling(call, name, arguments))
        return call

    def run(self, command):
        """Runs a command in the client's shell, and gives the result as the model is sent it."""
        self._calls += 1
        call = f"call_{self._calls}"
        self.answer(self.client.running(call, command))
        return self.result(call)

    def result(self, call):
        return self.client.result(self.sent.body, call)

    def say(self, text):
        """Ends a turn after which another request is due: a subagent's last, or one that a hook holds back."""
        self.answer(self.client.saying(text))

    def finish(self):
        """Ends the last turn, after which the client must exit cleanly."""
        self.sent.answer.put(self.client.saying("Done."))
        assert self._model.requests.get(timeout=PATIENCE) is None, "The client asked the model for another turn."
        assert self._process.returncode == 0, self.output

    @property
    def output(self):
        self._log.seek(0)
        return self._log.read()

    def close(self):
        self._model.shutdown()
        self._model.server_close()
        self._log.close()

    def answer(self, events):
        """Sends these events as the model's turn, and takes the next request."""
        self.sent.answer.put(events)
        self.wait()

    def _watch(self):
        self._process.wait()
        self._model.requests.put(None)
