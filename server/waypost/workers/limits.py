"""How many workers there may be, how deep they go, and how many tokens each may read."""

from collections.abc import Sequence

from waypost.model.caller import Caller
from waypost.model.errors import Denied, Stopped
from waypost.tasks.meter import tokens_left
from waypost.tasks.store.workers import Worker
from waypost.tasks.view import TaskView

MAX_DEPTH = 3
MAX_CHILDREN = 5
# Halving alone would give the first of five workers sixteen times as much as the last.
_SHARE_OF_STAGE = 4
# With less, a worker could not read one span.
_MIN_ALLOWANCE = 100


def allowance_for(task: TaskView, parent: Caller, workers: Sequence[Worker], *, owed: bool) -> int:
    """A new child's tokens. A review that is `owed` is never refused, since the task could not end without it."""
    share = max(_MIN_ALLOWANCE, task.config.stop.tokens // _SHARE_OF_STAGE)
    try:
        return min(share, _half_of_rest(task, parent, workers))
    except (Denied, Stopped):
        if owed:
            return share
        raise


def _half_of_rest(task: TaskView, parent: Caller, workers: Sequence[Worker]) -> int:
    me = parent.worker
    children = [each for each in workers if each.parent == me]
    if len(children) >= MAX_CHILDREN:
        raise Denied(f"At most {MAX_CHILDREN} workers may be dispatched by one parent. Read the rest yourself.")
    if me:
        left = parent.allowance - task.tokens_served(me)
    else:
        left = tokens_left(task.record.meter, task.config.stop) - handed_on(task, workers, "")
    if left // 2 < _MIN_ALLOWANCE:
        step = "submit_report" if me else "check_stop"
        raise Stopped(f"Too few tokens are left to share with a worker. Call {step} with what you have.")
    return left // 2


def handed_on(task: TaskView, workers: Sequence[Worker], parent: str) -> int:
    """The tokens that a parent's children hold, or have used if they can read no more."""

    def cost(child: Worker) -> int:
        if not (child.ended or child.status == "done"):
            return child.allowance
        return sum(task.tokens_served(each.id) for each in workers if each.answers_to(child.id))

    return sum(cost(each) for each in workers if each.parent == parent and (parent or each.stage == task.record.stage))
