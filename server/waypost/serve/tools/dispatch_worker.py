"""The `dispatch_worker` tool."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from waypost.serve.tools.tool import Arguments, Strings, Tool, from_json


class Dispatch(Arguments):
    task: str
    question: str
    scope: Strings = Field(default_factory=list)
    lens: str = ""
    # `schema` is a method of pydantic's models.
    report_schema: Annotated[dict[str, Any] | None, BeforeValidator(from_json)] = Field(None, alias="schema")
    delegate: bool = False


TOOL = Tool(
    "dispatch_worker",
    "Brief a read-only subagent on an independent question. scope: domains, globs. lens: a risk, or review.",
    Dispatch,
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
