"""The eight tools as a model sees them: each one's arguments, its description, and the call that answers it."""

from typing import Annotated, Any

from pydantic import AliasChoices, BeforeValidator, Field, WithJsonSchema, model_validator
from pydantic.json_schema import SkipJsonSchema

from waypost.model.globs import split_patterns
from waypost.model.modes import MODES
from waypost.serve.tool_schema import Arguments, CommaList, Strings, Tool, as_list, from_json
from waypost.tasks.model import KINDS, Draft


class ReadArguments(Arguments):
    locators: Strings = Field(validation_alias=AliasChoices("locators", "locator", "paths", "path", "file_path"))
    budget: int | None = None
    why: str = ""
    task: str = ""


READ_LOCATOR = Tool(
    "read_locator",
    "Read several at once: . (map), dir/, file, file#Class.method, file#L10-40, a name, git:diff, git:log/FILE#name, "
    "git:blame/FILE#name, dep:PACKAGE/FILE, MODE:TEXT. Append ?around=REGEX or ?skeleton to fold a long span. "
    "budget: tokens, default 2000, max 10000.",
    ReadArguments,
    lambda workspace, given: workspace.read(given.locators, budget=given.budget, why=given.why, task=given.task),
)


class SearchArguments(Arguments):
    query: str = Field(validation_alias=AliasChoices("query", "pattern"))
    also: Strings = Field(default_factory=list)
    # The other names are those of the clients' own search tools.
    domain: CommaList = Field("", validation_alias=AliasChoices("domain", "path", "paths", "dir_path", "directory"))
    files: SkipJsonSchema[CommaList] = Field("", validation_alias=AliasChoices("glob", "include", "include_pattern"))
    mode: str = Field("ranked", json_schema_extra={"enum": list(MODES)})
    limit: int | None = Field(None, validation_alias=AliasChoices("limit", "head_limit", "max_results"))
    budget: int | None = None
    why: str = ""
    task: str = ""

    def places(self) -> str:
        """The domain; with a glob beside it, the files that match the glob within each of its folders."""
        folders, globs = split_patterns(self.domain), split_patterns(self.files)
        if not (folders and globs):
            return self.domain or self.files
        included = [each.rstrip("/") for each in folders if not each.startswith("!")] or ["."]
        wanted = [f"{folder}/**/{glob}" for folder in included for glob in globs if not glob.startswith("!")]
        return ",".join((*(wanted or included), *(each for each in (*folders, *globs) if each.startswith("!"))))


SEARCH_DOMAIN = Tool(
    "search_domain",
    "Find code and get its text. Save turns: put all that you may need in also, each item words, MODE:TEXT or a "
    "locator, with budget 5000: it is only a ceiling. mode: ranked (default: words, names, a bug report); text, regex, "
    "files (like rg); references, callers, callees, implementations of a name; trace (A -> B); impact (of a name or "
    "git:diff; finds tests); history (commits changing a text). domain: folders or globs, comma-separated, ! excludes; "
    "or dep:PACKAGE.",
    SearchArguments,
    lambda workspace, given: workspace.search(
        given.query,
        also=given.also,
        domain=given.places(),
        mode=given.mode.strip().lower(),
        limit=given.limit,
        budget=given.budget,
        why=given.why,
        task=given.task,
    ),
)


class CheckArguments(Arguments):
    locators: Strings | None = None
    task: str = ""


CHECK_FRESHNESS = Tool(
    "check_freshness",
    "Check if locator@version is current. Default: all served.",
    CheckArguments,
    lambda workspace, given: workspace.check_freshness(given.locators, task=given.task),
)


class StartArguments(Arguments):
    goal: str = ""
    kind: str = "change"
    sources: Strings = Field(default_factory=list)
    accept: Strings = Field(default_factory=list)
    non_goals: Strings = Field(default_factory=list)
    budget: int | None = None
    task: str = ""


START_TASK = Tool(
    "start_task",
    "Begin multi-step work: get the code and rules for a goal, and a task id to pass on. kind: change, question or "
    "review. sources: locators. task=ID or last resumes, e.g. after compaction.",
    StartArguments,
    lambda workspace, given: workspace.start_task(
        given.goal,
        kind=given.kind,
        sources=given.sources,
        accept=given.accept,
        non_goals=given.non_goals,
        budget=given.budget,
        task=given.task,
    ),
    read_only=False,
)


class NoteArguments(Arguments):
    kind: str = Field(json_schema_extra={"enum": list(KINDS)}, validation_alias=AliasChoices("kind", "type"))
    text: str
    evidence: Strings = Field(default_factory=list, validation_alias=AliasChoices("evidence", "locators"))
    quote: str = ""
    settles: Strings = Field(default_factory=list)
    touches: Strings = Field(default_factory=list)

    @model_validator(mode="before")
    @classmethod
    def _forgive(cls, given: Any) -> Any:
        """Accept a note as JSON in a string, and with null for what it does not mean."""
        note = from_json(given)
        return {key: each for key, each in note.items() if each not in (None, "")} if isinstance(note, dict) else note

    def draft(self) -> Draft:
        settles = (item for each in self.settles for item in each.split(","))
        return Draft(self.kind, self.text, tuple(self.evidence), self.quote, tuple(settles), tuple(self.touches))


class RecordArguments(Arguments):
    task: str
    notes: Annotated[list[NoteArguments], BeforeValidator(as_list)] = Field(
        validation_alias=AliasChoices("notes", "note")
    )

    @model_validator(mode="before")
    @classmethod
    def _forgive(cls, given: Any) -> Any:
        """Accept one note's fields beside `task`."""
        return {**given, "notes": [given]} if "text" in given and "notes" not in given else given


RECORD_NOTE = Tool(
    "record_note",
    "Save notes that outlive compaction. fact and decision need evidence: locators read in this task, or a path plus "
    "a quote. touches: paths a decision will edit. settles: ids answered. choice: only the user can say.",
    RecordArguments,
    lambda workspace, given: workspace.record_note(given.task, [note.draft() for note in given.notes]),
    read_only=False,
)


class CheckStopArguments(Arguments):
    task: str
    done: bool = False
    # Their fields are listed once, with record_note.
    notes: Annotated[
        list[NoteArguments], BeforeValidator(as_list), WithJsonSchema({"type": "array", "items": {"type": "object"}})
    ] = Field(default_factory=list, validation_alias=AliasChoices("notes", "note"))
    finish: bool = False
    close: bool = False


CHECK_STOP = Tool(
    "check_stop",
    "Say what the task lacks. done: verify the finished work and end the task. notes: as in record_note, saved first. "
    "finish: end one stage. close: give up.",
    CheckStopArguments,
    lambda workspace, given: workspace.check_stop(
        given.task,
        finish=given.finish,
        close=given.close,
        done=given.done,
        notes=[note.draft() for note in given.notes],
    ),
    read_only=False,
)


class DispatchArguments(Arguments):
    task: str
    question: str
    scope: Strings = Field(default_factory=list)
    lens: str = ""
    # `schema` is a method of pydantic's models.
    report_schema: Annotated[dict[str, Any] | None, BeforeValidator(from_json)] = Field(None, alias="schema")
    delegate: bool = False


DISPATCH_WORKER = Tool(
    "dispatch_worker",
    "Brief a read-only subagent on an independent question. scope: domains, globs. lens: a risk, or review.",
    DispatchArguments,
    lambda workspace, given: workspace.dispatch_worker(
        given.task,
        given.question,
        scope=given.scope,
        lens=given.lens,
        schema=given.report_schema,
        delegate=given.delegate,
    ),
    read_only=False,
)


class SubmitArguments(Arguments):
    task: str
    # Whatever is sent reaches the checks, which keep its text.
    report: Any = Field(json_schema_extra={"type": "object"})


SUBMIT_REPORT = Tool(
    "submit_report",
    "Workers: hand in the report. task: your token.",
    SubmitArguments,
    lambda workspace, given: workspace.submit_report(given.task, given.report),
    read_only=False,
)


# Each set is in the fixed order in which it is listed.
LIGHT: tuple[Tool[Any], ...] = (READ_LOCATOR, SEARCH_DOMAIN, CHECK_FRESHNESS)
WORKER: tuple[Tool[Any], ...] = (*LIGHT, SUBMIT_REPORT)
DELEGATING: tuple[Tool[Any], ...] = (*LIGHT, DISPATCH_WORKER, SUBMIT_REPORT)
# Subagents often share their parent's server, so it has their tool too.
ALL: tuple[Tool[Any], ...] = (*LIGHT, START_TASK, RECORD_NOTE, CHECK_STOP, DISPATCH_WORKER, SUBMIT_REPORT)


def offered(*, light: bool) -> tuple[Tool[Any], ...]:
    return LIGHT if light else ALL
