"""The walkthrough in docs/tasks.md says what happens."""

import json
import re
from pathlib import Path

from support.agent import agent_in, run
from support.shop import CHECK, MENDED, SHOP

PAGE = Path(__file__).parents[2] / "docs" / "tasks.md"
SHOWN_ID = "t4f2a9c"


def steps():
    """Each call or command, with the reply that the page shows for it."""
    script = "".join(re.findall(r"```console\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.DOTALL))
    for step in re.split(r"(?m)^(?=[>$] )", script)[1:]:
        if step.startswith("$"):
            command, _, shown = step[2:].partition("\n")
            yield command, None, shown
        else:
            tool, _, rest = step[2:].partition(" ")
            arguments, end = json.JSONDecoder().raw_decode(rest)
            yield tool, arguments, rest[end:]


async def test_the_walkthrough_plays_as_it_is_shown(repo):
    project = repo(SHOP)
    async with agent_in(project, process=True) as agent:
        for action, arguments, shown in steps():
            if action == "start_task":
                reply = (await agent.start(**arguments)).text
            elif arguments:
                reply = (await agent.call(action, **arguments | {"task": agent.task})).text
            elif action.startswith("edit "):
                reply = project.write(action.removeprefix("edit "), MENDED) or ""
            else:
                reply = run(project, CHECK).stderr
            pattern = ".*".join(re.escape(part.strip()) for part in shown.replace(SHOWN_ID, agent.task).split("…"))
            assert re.fullmatch(pattern, reply.strip(), re.DOTALL), f"{action}\n{reply}"
    assert reply.startswith("Verdict: done.")
