"""What a tool is: a flat schema for the model, forgiving validation, and one call into the workspace."""

import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated, Any, Generic, TypeVar

from mcp import types
from pydantic import AliasChoices, BaseModel, BeforeValidator, ConfigDict, ValidationError

from waypost.calls.identify import require_no_task_needed
from waypost.calls.results import Result
from waypost.model.errors import Invalid
from waypost.model.locator import escape
from waypost.model.text import clip
from waypost.render.budget import Budget
from waypost.render.failure import with_names
from waypost.workspace import Workspace


def from_json(value: object) -> object:
    """Parse a list or an object that a model sent as JSON in a string."""
    if isinstance(value, str) and value.lstrip().startswith(("[", "{")):
        with suppress(ValueError, RecursionError):
            return json.loads(value)
    return value


def as_list(value: object) -> object:
    """Wrap an item that a model sent bare in a list."""
    items = from_json(value)
    return items if isinstance(items, list | tuple) else [value]


Strings = Annotated[list[str], BeforeValidator(as_list)]
CommaList = Annotated[
    str, BeforeValidator(lambda value: ",".join(map(str, value)) if isinstance(value, list) else value)
]


class Arguments(BaseModel):
    """Unknown arguments are no error, because some clients add their own."""

    model_config = ConfigDict(extra="ignore", coerce_numbers_to_str=True, frozen=True)


_A = TypeVar("_A", bound=Arguments)
_ADDED_BY_CLIENTS = ("wait_for_previous",)
_IGNORED_ROOM = Budget(30)
_READS = types.ToolAnnotations(read_only_hint=True)
# The other tools only add to Waypost's own store. Unless both hints say so, `codex exec` refuses them.
_KEEPS_RECORDS = types.ToolAnnotations(destructive_hint=False, open_world_hint=False)


@dataclass(frozen=True)
class Tool(Generic[_A]):
    name: str
    description: str
    arguments: type[_A]
    run: Callable[[Workspace, _A], Result]
    read_only: bool = True

    def listing(self) -> types.Tool:
        schema = self.arguments.model_json_schema()
        return types.Tool(
            name=self.name,
            description=self.description,
            input_schema=_flat(schema, schema.get("$defs", {}), described=False),
            annotations=_READS if self.read_only else _KEEPS_RECORDS,
        )

    def ignored(self, given: Mapping[str, Any]) -> str:
        """A line that names the arguments that had no effect, or nothing."""
        known = set(_ADDED_BY_CLIENTS)
        for name, field in self.arguments.model_fields.items():
            alias = field.validation_alias
            names = map(str, alias.choices) if isinstance(alias, AliasChoices) else [field.alias or name]
            known.add(next((each for each in names if given.get(each) not in (None, "")), name))
        unknown = [escape(clip(name, 30)) for name in given if name not in known and given[name] not in (None, "")]
        return with_names("Ignored arguments: {}".format, unknown, _IGNORED_ROOM) if self.read_only else ""

    def call(self, given: Mapping[str, Any], workspace: Workspace, *, with_tasks: bool = False) -> Result:
        # Models fill the optional arguments that they do not mean with null or an empty string.
        fields = {field.alias or name: field for name, field in self.arguments.model_fields.items()}
        optional = {name for name, field in fields.items() if not field.is_required()}
        required = fields.keys() - optional
        present = {name: value for name, value in given.items() if name in required or value not in (None, "")}
        try:
            arguments = self.arguments.model_validate(present)
        except ValidationError as error:
            faults = (f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors()[:3])
            listed = self.listing().input_schema["properties"]
            takes = ", ".join(f"{name}?" if name in optional else name for name in listed)
            raise Invalid(f"{'; '.join(faults)}. Call {self.name} with {takes}.") from None
        if with_tasks and self.read_only and not present.get("task"):
            require_no_task_needed(workspace.repos)
        return self.run(workspace, arguments)


def _flat(schema: Mapping[str, Any], definitions: Mapping[str, Any], *, described: bool = True) -> dict[str, Any]:
    """The schema with one plain type for each property, and no keyword that clients drop or reject."""
    flat = {"description": schema["description"]} if described and "description" in schema else {}
    if "$ref" in schema:
        return _flat(definitions[schema["$ref"].rpartition("/")[2]], definitions, described=False) | flat
    if "anyOf" in schema:
        return _flat(schema["anyOf"][0], definitions) | flat
    flat = {key: schema[key] for key in ("type", "enum") if key in schema} | flat
    if "items" in schema:
        flat["items"] = _flat(schema["items"], definitions)
    if "properties" in schema:
        flat["properties"] = {name: _flat(each, definitions) for name, each in schema["properties"].items()}
    return flat | ({"required": schema["required"]} if "required" in schema else {})
