"""Every public name of this release, one to a line, so that a removal is a missing line."""

import argparse
import dataclasses
import inspect
import re
import runpy
import typing
from pathlib import Path

import anyio
from mcp import Client

import waypost
from support.stored import printed
from waypost.cli.main import build_parser
from waypost.config.schema import json_schema
from waypost.model.errors import Code
from waypost.model.modes import MODES
from waypost.serve.host import Host
from waypost.serve.server import build_server

TOP = Path(__file__).parents[2]
PROMISED = TOP / "tests/compat/promised.txt"

# Of a workspace, only the methods that stand for a tool or are in the manual are public.
_UNPUBLISHED = ("acting_for",)
# The keys of these objects are data, such as paths and ranking signals.
_FREE_KEYS = (
    "parts",
    "texts",
    "stages",
    "skipped",
    "left_out",
    "unparsed",
    "arguments",
    "tokens_by_kind",
    "tokens_by_tier",
)
_SPAN = "till/label.py#label"
_WHAT_IS_ASKED = re.compile(r" (till/|label|cursor|another|--).*")
_PRINTING = (
    "map",
    f"read {_SPAN} missing.py",
    "search label --limit 1",
    "index",
    "init --dry-run",
    "doctor",
    "install cursor --dry-run",
    "task list",
    "task show",
    "task export",
    "task extend",
    "memory list",
    "memory export",
    "memory draft",
    "report",
    "report last",
    "token list",
    "token create another",
    "token revoke another",
    "memory forget --all",
    "task remove last",
)


def public_names(project):
    """`project` is one from `play_tasks`. Its tasks and memories are used up."""
    return {
        *anyio.run(_protocol, project),
        *_commands(),
        *_schema("config ", json_schema(), json_schema()["$defs"]),
        *_python(),
        *_printed_fields(project),
        *(f"error code {code}" for code in typing.get_args(Code)),
        *(f"search mode {mode}" for mode in MODES),
    }


async def _protocol(project):
    host, names = Host(project.root), []
    try:
        async with Client(build_server(host)) as client:
            for tool in (await client.list_tools()).tools:
                names += [f"tool {tool.name}", *_schema(f"tool {tool.name} ", tool.input_schema, {})]
            for prompt in (await client.list_prompts()).prompts:
                names.append(f"prompt {prompt.name}")
                for each in prompt.arguments or ():
                    names += _argument(f"prompt {prompt.name} {each.name}", optional=not each.required)
        return names + [f"resource {each.uri}" for each in host.workspace().resources.all]
    finally:
        host.close()


def _schema(prefix, schema, definitions):
    if "$ref" in schema:
        yield from _schema(prefix, definitions[schema["$ref"].rpartition("/")[2]], definitions)
    for option in schema.get("anyOf", ()):
        yield from _schema(prefix, option, definitions)
    place = prefix.rstrip(". ")
    yield from [f"{place}: {schema['type']}"] if "type" in schema else ()
    yield from (f"{place} = {value}" for value in schema.get("enum", ()))
    for key, mark in (("items", "[]."), ("additionalProperties", ".NAME.")):
        if isinstance(schema.get(key), dict):
            yield from _schema(place + mark, schema[key], definitions)
    for name, field in schema.get("properties", {}).items():
        yield from [f"{prefix}{name} is optional"] * (name not in schema.get("required", ()))
        yield from _schema(f"{prefix}{name}.", field, definitions)
    yield from _needs(place, schema.get("required", ())) if "properties" in schema else ()


def _argument(name, *, optional):
    return [name, *[f"{name} is optional"] * optional]


def _needs(place, required):
    """A new argument that is required breaks callers as a removal does, so it changes this line."""
    return [f"{place} needs {', '.join(sorted(required)) or 'nothing'}"]


def _commands():
    parser = build_parser()
    commands = runpy.run_path(str(TOP / "scripts/reference.py"))["commands"]
    for name, command in (("", parser), *commands(parser)):
        place = f"command waypost {name}".strip()
        actions = [each for each in command._actions if not isinstance(each, argparse._SubParsersAction)]
        # Before Python 3.12, argparse calls an argument with nargs="*" required.
        yield from _needs(place, [each.dest for each in actions if each.required and each.nargs not in ("*", "...")])
        for action in actions:
            spellings = action.option_strings or [action.dest]
            yield from (f"{place} {spelling}" for spelling in spellings)
            yield from (f"{place} {spellings[-1]} = {choice}" for choice in action.choices or ())


def _python():
    for name in waypost.__all__:
        public = getattr(waypost, name)
        yield f"python {name}"
        fields = typing.get_type_hints(public)
        for field, hint in fields.items():
            yield f"python {name}.{field}"
            literal = typing.get_args(hint) if typing.get_origin(hint) is typing.Literal else ()
            yield from (f"python {name}.{field} = {value}" for value in literal)
        for member, function in inspect.getmembers(public, inspect.isroutine):
            # Results are made by Waypost alone.
            is_made_by_users = not dataclasses.is_dataclass(public) or name in ("Draft", "Item", "Part")
            is_public = not member.startswith("_") or (member == "__init__" and is_made_by_users)
            if is_public and member not in _UNPUBLISHED and getattr(function, "__module__", None) is not None:
                yield from _signature(f"python {name}.{member}", function)


def _signature(place, function):
    declared = inspect.signature(function).parameters.values()
    parameters = [each for each in declared if each.name != "self" and not each.name.startswith("_")]
    yield from _needs(place, [each.name for each in parameters if each.default is each.empty])
    for position, each in enumerate(parameters, 1):
        yield f"{place}({each.name})"
        if each.kind is each.POSITIONAL_OR_KEYWORD:
            yield f"{place}({each.name}) is argument {position}"


def _printed_fields(project):
    versioned = project.read_one(_SPAN).locator
    outputs = {"fresh": printed(project, "fresh", versioned), "failure": printed(project, "read", "missing.py")}
    outputs |= {line: printed(project, *line.split()) for line in _PRINTING}
    for line, output in outputs.items():
        assert ("error" in output) == (line == "failure"), (line, output)
        yield from (f"json {_WHAT_IS_ASKED.sub('', line)}: {field}" for field in _fields(output))


def _fields(value, prefix=""):
    if isinstance(value, list):
        for each in value:
            yield from _fields(each, f"{prefix.removesuffix('.')}[].")
    elif isinstance(value, dict):
        for key, each in value.items():
            yield prefix + key
            if not (key in _FREE_KEYS and isinstance(each, dict)):
                yield from _fields(each, f"{prefix}{key}.")
