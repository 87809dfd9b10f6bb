"""Answers `read_locator`."""

from collections.abc import Sequence

from waypost.calls.answer import answer, errors_of
from waypost.calls.items import Opener, checked_batch
from waypost.calls.light import light_call
from waypost.calls.results import ReadResult
from waypost.model.errors import Invalid, WaypostError
from waypost.render.budget import Budget
from waypost.replies.reader import Reader
from waypost.tasks.store.database import Store


def read_locator(store: Store, reader: Reader, locators: Sequence[str], budget: Budget, task_id: str) -> ReadResult:
    """Serve each locator or `MODE:TEXT`. If none can be, raise the first one's error, with all in its fields."""
    with light_call(store, reader, task_id, "read_locator", locators=locators) as call:
        if not (asked := checked_batch(locators)):
            raise Invalid("No locator was given. Pass a path such as src/app.py#name, or . for the map.")
        opener = Opener(call)
        items = opener.items(asked)
        try:
            text, evidence = answer(store, opener, items, budget)
        except WaypostError as error:
            error.fields = ReadResult("", (), errors_of(items)).fields()
            raise
    return ReadResult(text, evidence, errors_of(items))
