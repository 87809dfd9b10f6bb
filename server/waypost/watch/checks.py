"""Records the checks that a conversation runs. It is the one place where the watch judges whether one passed."""

from waypost.access.masking import mask
from waypost.model.text import clip
from waypost.tasks.runs.commands import without_secrets
from waypost.tasks.runs.results import read_result, runs_no_tests
from waypost.watch.actions import Action
from waypost.watch.events import Event
from waypost.watch.records import Records

_MAX_COMMAND, _MAX_DETAIL = 200, 240
# Runners sum up last.
_JUDGED_CHARACTERS = 200_000


def record_check(records: Records, event: Event, action: Action) -> None:
    [command] = without_secrets([" && ".join(action.checks)])
    result = read_result(event.output[-_JUDGED_CHARACTERS:], event.status if action.has_status else None)
    outcome = "unknown" if result.outcome == "passed" and runs_no_tests(command) else result.outcome
    detail = clip(mask("; ".join(filter(None, (result.counts, *result.failing[:3])))), _MAX_DETAIL)
    records.add(event.conversation, "check", command=clip(mask(command), _MAX_COMMAND), outcome=outcome, detail=detail)
