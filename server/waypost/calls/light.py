"""What the three tools that need no task share: the task, if there is one, and the opening of the reply.

The code of tasks is imported by the first call that names one, as it would cost a command a tenth of its time.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, NamedTuple

from waypost.render.budget import Budget
from waypost.replies.call_trace import CallTrace
from waypost.replies.reader import Reader
from waypost.replies.reply import Reply
from waypost.tasks.store.database import Store

if TYPE_CHECKING:
    from waypost.tasks.reading_limit import ReadingLimit
    from waypost.tasks.view import TaskView


class LightCall(NamedTuple):
    reader: Reader
    trace: CallTrace
    task: "TaskView | None" = None
    limit: "ReadingLimit | None" = None

    def reply(self, budget: Budget, asked: Sequence[str] = (), *, with_map: bool = False) -> Reply:
        """Opens the reply: the task's id, and what else than `asked` has changed."""
        reader, limit = self.reader, self.limit
        reply, changed = Reply(reader, limit.cap(budget) if limit else budget), reader.take_changes(asked)
        if limit:
            reply.notice(limit.heading(reply.budget))
            changed = [each for each in changed if not limit.is_own_edit(each.path)]
        reply.announce(changed, with_map=with_map)
        return reply


@contextmanager
def light_call(
    store: Store, reader: Reader, task_id: str, tool: str, *, judging: bool = False, **arguments: Any
) -> Iterator[LightCall]:
    """One call, traced if it belongs to a task. It needs none unless its connection serves only workers."""
    if not task_id.strip() and reader.caller.worker_token is None:
        yield LightCall(reader, CallTrace(arguments))
        return
    from waypost.calls.identify import identify
    from waypost.tasks.reading_limit import ReadingLimit
    from waypost.tasks.tracing import traced

    reader, task = identify(store, reader, task_id, judging=judging)
    limit = ReadingLimit(reader, task)
    with traced(store, task, tool, **arguments, why=reader.caller.why) as trace:
        yield LightCall(reader, trace, task, limit)
