"""The walkthrough in docs/tasks.md says what happens."""

import json
import re
from pathlib import Path

from support.agent import agent_in, run
from support.shop import CHECK, SHOP

PAGE = Path(__file__).parents[2] / "docs" / "tasks.md"
SHOWN_ID = "t82bc4a"
SHOWN_HEAD = "main@a674ca3e"
SHOWN_CHECK = "python -m unittest -q tests.test_refund"


def steps():
    """Each edit, command or tool call: its kind or tool, its input, and the reply that the page shows."""
    for language, block in re.findall(r"```(console|diff)\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.DOTALL):
        if language == "diff":
            yield "edit", block, ""
            continue
        for step in re.split(r"(?m)^(?=[>$] )", block)[1:]:
            if step.startswith("$"):
                command, _, shown = step.removeprefix("$ waypost run -- ").partition("\n")
                yield "run", command, shown
            else:
                tool, _, rest = step[2:].partition(" ")
                arguments, end = json.JSONDecoder().raw_decode(rest)
                yield tool, arguments, rest[end:]


def edit(project, diff):
    """Apply a diff of one line."""
    header, old, new = diff.splitlines()
    path = header.removeprefix("--- ")
    assert old[1:] in SHOP[path]
    project.write(path, SHOP[path].replace(old[1:], new[1:]))


def is_shown(reply, shown):
    """Whether the page shows this reply. It may wrap lines, and `…` stands for any text."""
    parts = (re.escape(" ".join(part.split())) for part in shown.split("…"))
    return re.fullmatch(".*".join(parts), " ".join(reply.split()))


async def test_the_walkthrough_plays_as_it_is_shown(repo):
    project = repo(SHOP)
    async with agent_in(project, process=True) as agent:
        for action, given, shown in steps():
            if action == "edit":
                edit(project, given)
                continue
            if action == "run":
                reply = run(project, given.replace(SHOWN_CHECK, CHECK)).stderr
            elif action == "start_task":
                reply = (await agent.start(**given)).text
            else:
                reply = (await agent.call(action, **given | {"task": agent.task})).text
            reply = re.sub(r"main@\w+", SHOWN_HEAD, reply).replace(agent.task, SHOWN_ID).replace(CHECK, SHOWN_CHECK)
            assert is_shown(reply, shown), f"{action}\n{reply}"
    assert reply.startswith("Verdict: done.")
