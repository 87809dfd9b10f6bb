"""What a call under way has done so far, which a task enters in its trace."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from waypost.model.evidence import Evidence
from waypost.replies.reply import Reply


@dataclass
class CallTrace:
    arguments: dict[str, Any]
    text: str = ""
    outcome: str = "ok"
    delivered: Sequence[Evidence] = ()
    events: list[str] = field(default_factory=list)

    def finish(self, reply: Reply) -> tuple[str, tuple[Evidence, ...]]:
        """Finish the reply, note what it holds, and return its text and evidence."""
        text, evidence = reply.finish()
        self.text, self.delivered = text, reply.delivered
        if reply.outdated:
            self.arguments["outdated"] = reply.outdated
        return text, evidence
