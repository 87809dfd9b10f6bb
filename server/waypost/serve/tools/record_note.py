"""The `record_note` tool."""

from typing import Annotated, Any

from pydantic import AliasChoices, BeforeValidator, Field, model_validator

from waypost.serve.tools.tool import Arguments, Strings, Tool, as_list, from_json
from waypost.tasks.records import KINDS, Draft


class Note(Arguments):
    kind: str = Field(json_schema_extra={"enum": list(KINDS)}, validation_alias=AliasChoices("kind", "type"))
    text: str
    evidence: Strings = Field(default_factory=list, validation_alias=AliasChoices("evidence", "locators"))
    quote: str = ""
    settles: Strings = Field(default_factory=list)
    touches: Strings = Field(default_factory=list)

    @model_validator(mode="before")
    @classmethod
    def _forgive(cls, given: Any) -> Any:
        """A note may come as JSON in a string, and with null for what it does not mean."""
        note = from_json(given)
        return {key: each for key, each in note.items() if each not in (None, "")} if isinstance(note, dict) else note

    def draft(self) -> Draft:
        settles = (item for each in self.settles for item in each.split(","))
        return Draft(self.kind, self.text, tuple(self.evidence), self.quote, tuple(settles), tuple(self.touches))


class Record(Arguments):
    task: str
    notes: Annotated[list[Note], BeforeValidator(as_list)] = Field(validation_alias=AliasChoices("notes", "note"))

    @model_validator(mode="before")
    @classmethod
    def _forgive(cls, given: Any) -> Any:
        """One note's fields may stand beside `task`."""
        return {**given, "notes": [given]} if "text" in given and "notes" not in given else given


TOOL = Tool(
    "record_note",
    "Save notes that outlive compaction. fact and decision need evidence: locators read in this task, or a path plus "
    "a quote. touches: paths a decision will edit. settles: ids answered. choice: only the user can say.",
    Record,
    lambda workspace, given: workspace.record_note(given.task, [note.draft() for note in given.notes]),
    read_only=False,
)
