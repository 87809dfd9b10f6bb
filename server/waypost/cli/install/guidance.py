"""What an agent is told about Waypost: which instruction file gets the block, and the skill."""

import re
from dataclasses import dataclass
from pathlib import Path

from waypost.cli.install.block import Block
from waypost.cli.install.edits import WholeFile
from waypost.cli.install.files import UserFile

AGENTS = "AGENTS.md"
# The line that imports it; or its name alone, which is what a link is in a checkout without links.
_LEADS_TO_AGENTS = re.compile(r"^@(?:\./)?AGENTS\.md\s*$|\A(?:\./)?AGENTS\.md\Z", re.MULTILINE)
_MARK = "<!-- Written by `waypost install`, which replaces and removes this file. Delete this line to keep edits. -->"
SKILL_FRONT = """\
---
name: waypost
description: Run a Waypost task or review. Use it for a change that may outlast the context window, to resume one, \
or to review a diff or a branch.
---
"""
SKILL_BODY = """\
# Tasks and reviews with Waypost

This needs the `waypost` MCP server. A quick question or a small edit needs no task: use `search_domain`.

## A change

1. Call `start_task` with the `goal` in the user's words, and `accept`: what must be true at the end. The reply has the
   task's id, the team's rules and the likeliest code.
2. Pass that id as `task` in every call. A call without it is no part of the task.
3. Before you change a signature, search its name with `mode=impact`, to get its callers and tests.
4. In long work, `record_note` each `fact` and `decision`, with the locators that you read as `evidence`. A decision
   names the files that it `touches`. Notes outlive a compaction.
5. Edit with your own tools. Run each check in the shell as `waypost run -- COMMAND`, so that it is recorded.
6. Call `check_stop` with `done=true` and a closing note that settles the acceptance items:
   `{"kind": "decision", "text": "what changed and why", "settles": ["a1"]}`.

| Verdict | Do |
|---|---|
| `done` | Report to the user. |
| `continue`, `unverified` | Supply what the reply lists as missing, and call again. |
| `stale` | Read again what has changed, and settle it with a note. |
| `ask_user` | Ask, and record the reply as an `answer` note. Never answer for the user. |

To resume, call `start_task` with `task` set to the id, or to `last`.

## A review

1. For a quick one, call `search_domain` with `mode=impact` and the query `git:diff`, or `git:diff/main` for a branch.
   Look first at the lines that it marks `not updated`.
2. For a whole one, call `start_task` with `kind=review` and that locator in `sources`.
3. Read each changed file. Record each finding as a `fact` with its evidence, then call `check_stop` with `done=true`.

For a second opinion on your own change, call `dispatch_worker` with `lens=review`. Start the worker as the reply says,
then read its `report:` locator.
"""
SKILL = f"{SKILL_FRONT}{_MARK}\n\n{SKILL_BODY}"


@dataclass(frozen=True)
class Guidance:
    """Where one client looks for instructions and skills."""

    instructions: tuple[Path, ...]
    """In the client's order. The first that exists gets the block; with none, the last is made."""
    home: Path
    """The folder that holds `skills/`."""
    root: Path | None = None
    """The repository, if the files are its own."""
    former: tuple[Path, ...] = ()
    """Files that only another version of the client reads. They get no block, but may have one to remove."""

    @classmethod
    def of_repository(cls, root: Path, *names: str, home: str = ".agents") -> "Guidance":
        return cls(tuple(root / name for name in names), root / home, root)

    @classmethod
    def of_user(cls, *instructions: Path, home: Path | None = None) -> "Guidance":
        return cls(instructions, home or Path.home() / ".agents")

    def wanted(self) -> list[Block | WholeFile]:
        if not self.instructions:
            return [self._skill]
        path = next((each for each in self.instructions if each.is_file()), self.instructions[-1])
        beside = path.with_name(AGENTS)
        if beside.is_file() and _LEADS_TO_AGENTS.search(UserFile.read(path).text):
            path = beside
        return [Block(path, self.root), self._skill]

    def possible(self) -> list[Block | WholeFile]:
        """All that an earlier install may have written, when other files were there."""
        paths = [*self.instructions, *self.former, *(each.with_name(AGENTS) for each in self.instructions)]
        return [*(Block(path, self.root) for path in paths if path.is_file()), self._skill]

    @property
    def _skill(self) -> WholeFile:
        return WholeFile(self.home / "skills" / "waypost" / "SKILL.md", SKILL, _MARK)
