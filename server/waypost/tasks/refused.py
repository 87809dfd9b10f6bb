"""Keeps the text of a batch of notes that was refused. It is in the call's trace, and no part of the journal."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from waypost.model.errors import WaypostError
from waypost.model.text import clip
from waypost.render.budget import Budget
from waypost.render.fence import fence
from waypost.replies.call_trace import CallTrace
from waypost.tasks.drafts import MAX_TEXT
from waypost.tasks.model import Draft
from waypost.tasks.notes import MAX_NOTES
from waypost.tasks.view import TaskView

_KEY = "unrecorded"
# A batch that was not sent again within so many calls has been given up.
_CALLS = 20


@contextmanager
def keeping_text(trace: CallTrace, drafts: Sequence[Draft]) -> Iterator[None]:
    try:
        yield
    except WaypostError:
        trace.arguments[_KEY] = [clip(each.text.strip(), MAX_TEXT) for each in drafts[:MAX_NOTES] if each.text.strip()]
        raise


def refused_text(task: TaskView, room: Budget) -> str:
    """What a resume says of the latest batch, if that was refused: a compaction may have come before it was mended."""
    batches = (call.arguments for call in task.latest_calls(_CALLS) if {_KEY, "ids"} & call.arguments.keys())
    texts = next(batches, {}).get(_KEY, [])

    def listed(count: int) -> str:
        remark = f"(cut: {len(texts) - count} more)" if count < len(texts) else ""
        said = "Your last notes were refused, and are not recorded. Send again those that still hold:"
        return f"{said}\n{fence(chr(10).join(texts[:count]), remark)}" if count else ""

    return listed(room.most(len(texts), listed))
