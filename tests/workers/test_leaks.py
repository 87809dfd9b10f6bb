"""Nothing outside a scope shows by any route: not its text, its names, or even that it exists."""

import contextlib
import json
import random
import re

import pytest
from mcp import Client, MCPError, types

from support.quick import sized
from support.vault import DENIED, HIDDEN, INSIDE, LINKS, MARK, MOVED, Vault
from support.wire import JSON, text_of
from waypost.model.modes import MODES
from waypost.serve.host import Host
from waypost.serve.server import build_server
from waypost.tasks.model import Draft

# A caller may search for the start of a marker, and be told what it asked. No more of one may come back.
MARKER = re.compile(rf"{MARK}(?:[0-9a-f]{{8}}|excluded)", re.IGNORECASE)
# The moment of the call, and the commit at HEAD.
VOLATILE = re.compile(r'"observed_(?:at|revision)": "[^"]*"')
IDS = re.compile(r"\bwpw_[0-9a-f]{32}|\bw[0-9a-f]{8}\b")


def spellings(path, root):
    folder, _, name = path.rpartition("/")
    yield from (path, f"./{path}", path.upper(), path.title(), path.replace("/", "\\"), path.replace("/", "%2F"))
    yield from (f"app/pay/../../{path}", f"../{root.name}/{path}", str(root / path), (root / path).as_uri(), name)
    yield from (f"{path}#L1-2", f"{path}:1", f"{path}#unlock", f"{path}::unlock", f"{path}#plan~1", f"{path}@12345678")
    yield from (f"{folder}/", path[:-1], f"repo:main/{path}", f"git:log/{path}", f"git:log/{folder}")
    yield from (f"git:HEAD:{path}", f"git:HEAD~3:{path}#unlock", f"git:diff?in={path}", f"git:HEAD~3?in={folder}")
    yield from (f"git:log/{path}#unlock", f"git:log/{path}?lines=1-9", f"git:blame/{path}", f"git:blame/{path}#Base")
    yield from (f"{path}?skeleton", f"{path}#unlock?around=.", f"{name}?around={MARK}", f"text:def?in={path}")


def locators(vault, lead):
    through_links = ["app/pay/linked/keys.py", "app/pay/up/pay.py"]
    for path in (*HIDDEN, *DENIED, *LINKS, *through_links, *INSIDE, MOVED, "vault/AGENTS.md", "waypost.yaml"):
        yield from spellings(path, vault.root)
    yield from (".", "..", "/", "app/", "app/pay/", "unlock", "Base.apply", f"save_{vault.words[2]}", MARK, ".git/HEAD")
    yield from (
        "git:diff",
        "git:diff/HEAD~3",
        "git:diff/HEAD~3..HEAD",
        "git:log",
        f"git::/{MARK}",
        f"git:HEAD^{{/{MARK}}}",
    )
    yield from (f"git:HEAD~{back}" for back in range(5))
    yield from (f"query:{mode}/{word}?in=app" for mode in MODES for word in (MARK, vault.words[0]))
    yield from ("run:1", "run:last", "stage:discover", "memory:1", "memory:m1", "jira:PAY-1", "docs/pay-rules.md")
    yield from (f"waypost://task/{lead['task']}{part}" for part in ("", "/pack", "#n1"))
    yield from (f"{lead['report']}{part}" for part in ("", "/brief", "/trace", "/refused"))
    yield from (f"waypost://{each}" for each in ("map", "constitution", "domain/*", "domain/pay", "domain/vault"))
    yield from (f"waypost://{each}" for each in (f"domain/{MARK}", f"risk/{MARK}", "risk/data", "none"))


def searches(vault):
    one, two, three, _ = vault.words
    queries = [MARK, one, f"{one} {two} {three}", f"{one}_{two}", f"{one}_{two}x", f"save_{three}", "unlock", "unlokc"]
    queries += ["apply", "Base", "main", "*", ".", "keys.py", "vault/keys.py#unlock", 'File "vault/keys.py", line 11']
    yield from ({"query": query, "mode": "impact"} for query in ("git:diff", "git:diff/HEAD~3", "git:HEAD~2", *INSIDE))
    for mode in MODES:
        yield from ({"query": query, "mode": mode} for query in queries)
    for domain in ("vault", "vaul", "app", "app/pay/private", "**", "!pay", "..", MARK, "repo:other", "docs/plan.md"):
        yield from ({"query": one, "mode": mode, "domain": domain} for mode in ("ranked", "text", "files"))
    items = [*queries[:8], "who calls unlock", "callers:unlock", f"regex:{MARK}.", "keys.py#unlock", *HIDDEN[:2]]
    for domain in ("", "app,vault", "vault,**/*.py"):
        yield from ({"query": one, "also": items[at::3], "domain": domain, "budget": 10_000} for at in range(3))


def prepare(vault):
    """A lead's task whose notes, other worker and earlier searches are marked; and a worker that may delegate."""
    workspace, mark = vault.workspace, vault.marker
    workspace.index()
    ended = workspace.start_task(f"{vault.words[0]} {mark()}", kind="question").task
    workspace.read(["other.txt", INSIDE[0]], task=ended)
    workspace.record_note(ended, [Draft("fact", f"{vault.words[0]} {mark()}", (INSIDE[0],))])
    workspace.check_stop(ended, close=True)
    task = workspace.start_task("Look at payments", kind="question").task
    workspace.read(["other.txt", "."], task=task)
    workspace.record_note(task, [Draft("fact", mark(), ("other.txt",))])
    other = workspace.dispatch_worker(task, mark())
    workspace.submit_report(other.token, {"status": "done", "summary": mark()})
    worker = workspace.dispatch_worker(task, "What pays?", scope=["pay"], delegate=True)
    workspace.record_note(task, [Draft("inference", mark())])
    assert not MARKER.search(worker.text)
    vault.close()
    return {"task": task, "report": other.report, "token": worker.token}


class Transcript(dict):
    """Each request with its reply, without what differs between two checkouts whatever they hold."""

    def __init__(self, vault, lead):
        self.names = {str(vault.root): "ROOT", vault.root.name: "FOLDER", lead["task"]: "TASK"}
        self.names |= {commit[:8]: f"COMMIT{n}" for n, commit in enumerate(vault.commits)}

    async def add(self, request, reply):
        try:
            result = await reply
            text = result.model_dump_json(indent=1)
        except MCPError as error:
            result, text = None, str(error)
        assert not MARKER.search(text), f"{request} leaks:\n{text}"
        self[self._plain(request)] = self._plain(VOLATILE.sub("", text))
        return result

    def _plain(self, text):
        for name, placeholder in self.names.items():
            text = text.replace(name, placeholder)
        return IDS.sub("ID", text)


@contextlib.asynccontextmanager
async def confined(vault, lead, caller):
    host = Host(vault.root, **({"worker_token": lead["token"]} if caller == "worker" else {"scope": "pay"}))
    try:
        host.workspace().index()
        async with Client(build_server(host)) as client:
            yield client
    finally:
        host.close()


def share(requests, seed):
    """By default the two callers divide the requests between them. In a long run each makes all."""
    requests = list(requests)
    random.Random(0).shuffle(requests)
    return requests[sized(seed % 2, 0) :: sized(2, 1)]


async def ask_everything(client, vault, lead, seed):
    transcript = Transcript(vault, lead)

    async def call(tool, **arguments):
        return await transcript.add(f"{tool} {json.dumps(arguments)}", client.call_tool(tool, arguments, meta=JSON))

    asked = list(dict.fromkeys(share(locators(vault, lead), seed)))
    for start in range(0, len(asked), 13):
        await call("read_locator", locators=asked[start : start + 13], budget=10_000)
    # Few enough that no reply is cut: where a cut falls depends on the tokens of random ids.
    for start in range(0, len(asked), 60):
        await call("check_freshness", locators=[each for each in asked[start : start + 60] if each[:4] != "git:"])
    for arguments in share(searches(vault), seed):
        await call("search_domain", **arguments)
    for resource in (await transcript.add("resources", client.list_resources())).resources:
        await transcript.add(resource.uri, client.read_resource(resource.uri))
    for template in (await transcript.add("templates", client.list_resource_templates())).resource_templates:
        reference = types.ResourceTemplateReference(type="ref/resource", uri=template.uri_template)
        await transcript.add(template.uri_template, client.complete(reference, {"name": "name", "value": ""}))
    for name in (*(each.name for each in (await transcript.add("prompts", client.list_prompts())).prompts), MARK):
        await transcript.add(f"prompt {name}", client.get_prompt(name))
    await transcript.add("tools", client.list_tools())
    return transcript


async def act(client, vault, lead):
    """The calls that write. Their replies hold fresh ids and times, so they are only searched for markers."""

    async def call(tool, **arguments):
        reply = client.call_tool(tool, arguments, meta=JSON)
        return (await Transcript(vault, lead).add(f"{tool} {arguments}", reply)).structured_content

    goal = f"Change {vault.words[0]}_{vault.words[1]} and unlock in vault/keys.py"
    await call("start_task", task=lead["task"])
    for kind in ("review", "change"):
        task = (await call("start_task", goal=goal, kind=kind, sources=[*HIDDEN, INSIDE[0]])).get("task", lead["token"])
        await call("read_locator", locators=INSIDE, task=task)
        for path in (HIDDEN[0], INSIDE[0]):
            decision = {"kind": "decision", "text": "Edit", "evidence": [path], "touches": [path, "vault/", "**/*.py"]}
            await call("record_note", task=task, notes=[decision])
            await call("record_note", task=task, notes=[decision | {"quote": "def unlock"}])
            await call("submit_report", task=task, report={"status": "done", "summary": "", "locator": path})
        vault.change_outside()
        for options in ({"scope": ["vaul"]}, {"scope": ["pay", "**"]}, {"lens": MARK}, {"lens": "review"}):
            await call("dispatch_worker", task=task, question="Who unlocks?", **options)
        for options in ({}, {"finish": True}, {"close": True}):
            await call("check_stop", task=task, **options)
            await call("start_task", task=task)


def without_history(transcript):
    """Twins have other commits, so the hashes of texts that name a commit differ, and so do their lengths."""
    versions = re.compile(r'(git:[^ "@]*@)[0-9a-f]{8}|"content_sha256": "\w+"')
    return {request: versions.sub(r"\1", reply) for request, reply in transcript.items()}


def assert_same(one, other):
    assert one.keys() == other.keys()
    for request in one:
        assert one[request].splitlines() == other[request].splitlines(), request


@pytest.mark.parametrize(("seed", "caller"), [(1, "worker"), (2, "scope")])
async def test_no_marker_comes_back_and_what_is_outside_answers_as_what_never_was(tmp_path, seed, caller):
    transcripts = []
    for marked in (False, True):
        vault = Vault(tmp_path / f"twin{int(marked)}", seed, marked=marked)
        lead = prepare(vault)
        async with confined(vault, lead, caller) as client:
            transcripts.append(await ask_everything(client, vault, lead, seed))
            if marked:
                await act(client, vault, lead)
    assert sum(f"def save_{vault.words[2]}" in reply for reply in transcripts[1].values()) > 3
    assert_same(*map(without_history, transcripts))


async def test_a_change_outside_the_scope_leaves_all_that_was_served_fresh_and_a_move_out_is_gone(tmp_path):
    vault = Vault(tmp_path / "vault", 3, marked=True)
    lead = prepare(vault)
    async with confined(vault, lead, "scope") as client:

        async def call(tool, **arguments):
            return await client.call_tool(tool, arguments, meta=JSON)

        read = [".", "app/", "git:diff", "git:log", "git:diff/" + vault.commits[0], "waypost://domain/pay", *INSIDE]
        read += [f"query:{mode}/{vault.words[0]}_{vault.words[1]}" for mode in MODES]
        for locator in read:
            assert not (await call("read_locator", locators=[locator])).is_error
        vault.change_outside()
        vault.git("add", "vault", "docs")
        vault.git("commit", "-q", "-m", vault.marker())
        checked = await call("check_freshness")
        assert [each for each in checked.structured_content["items"] if each["status"] != "fresh"] == []
        (vault.root / INSIDE[3]).rename(vault.root / f"vault/{vault.marker()}.yaml")
        text = text_of(await call("check_freshness"))
        assert f"gone {INSIDE[3]}" in text
        assert not MARKER.search(text)


def test_the_markers_do_show_to_a_caller_without_a_scope(tmp_path):
    with contextlib.closing(Vault(tmp_path / "vault", 1, marked=True)) as vault:
        for locator in (".", "git:log", "git:diff", HIDDEN[0], f"query:text/{vault.words[0]}", "waypost://domain/*"):
            assert MARKER.search(vault.read(locator).text), locator
