"""Checks a file against the schema, explains each mistake, and keeps the part that is valid."""

import difflib
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, get_args

from pydantic import ValidationError

from waypost.config import schema
from waypost.config.place import Place, leaves
from waypost.config.syntax import Keys, Malformed, YamlTree

# A switch that cannot be read is taken to be on, since each of these makes Waypost stricter.
_SAFEGUARDS = ("approve", "review", "require_task")
# Half of a scope or a source could be wider than the whole.
_ALL_OR_NOTHING = ("scopes", "sources")
_CREDENTIAL = re.compile(r"(.*[_-])?(token|password|secret|api_?key)", re.IGNORECASE)
_EXPECTED = {
    "model_type": "write keys with values here",
    "dict_type": "write names with values here",
    "list_type": "write a list or one string here",
    "string_type": "write a string here, in quotes if it holds a colon, a bracket or a brace",
    "int_parsing": "write a whole number here",
    "int_type": "write a whole number here",
    "bool_parsing": "write true or false here",
    "bool_type": "write true or false here",
}


@dataclass(frozen=True)
class Mistake:
    keys: Keys
    cause: str


def validate(tree: YamlTree, place: Place) -> tuple[dict[str, Any], list[Mistake]]:
    """What the file validly says, and its mistakes in the order of their lines."""
    if not isinstance(tree.value, dict | None):
        raise Malformed(1, "the file must hold keys with values, such as `domains:`")
    model = schema.PackageFile if place.below else schema.RootFile
    data = _copy(tree.value or {})
    found: dict[Keys, Mistake] = {}
    while True:
        try:
            valid = model.model_validate(data).model_dump(exclude_unset=True)
            mistakes = [*_source_mistakes(valid), *_escapes(valid, place)]
        except ValidationError as error:
            mistakes = [_explain(model, each) for each in error.errors(include_url=False)]
        if not mistakes:
            return valid, sorted(found.values(), key=lambda mistake: tree.lines.get(mistake.keys, 0))
        found = {mistake.keys: mistake for mistake in mistakes} | found
        # From the back, so that removing one item of a list does not shift the next.
        for keys in reversed(dict.fromkeys(mistake.keys for mistake in mistakes)):
            _remove(data, keys)


def _copy(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _copy(each) for key, each in value.items()}
    return [_copy(each) for each in value] if isinstance(value, list) else value


def _explain(model: type[schema.Section], error: Mapping[str, Any]) -> Mistake:
    keys: Keys = tuple(key for key in error["loc"] if key != "[key]")
    if error["type"] == "extra_forbidden":
        return Mistake(keys, _unknown(model, keys))
    if keys == ("version",):
        return Mistake(keys, "this Waypost reads version 1. Write `version: 1`, or upgrade Waypost")
    cause = _EXPECTED.get(error["type"]) or error["msg"].removeprefix("Value error, ").replace(
        "Input should", "it must"
    )
    return Mistake(keys, cause)


def _unknown(model: type[schema.Section], keys: Keys) -> str:
    key = str(keys[-1])
    if len(keys) == 1 and key in schema.RootFile.model_fields:
        return f"only the root's file may set this. A package may set: {', '.join(model.model_fields)}"
    if len(keys) > 1:
        annotation: Any = model.model_fields[str(keys[0])].annotation
        model = get_args(annotation)[1] if get_args(annotation) else annotation
        if key in schema.RootFile.model_fields:
            return "this key belongs at the top level. Remove its indentation"
    near = difflib.get_close_matches(key.lower()[:100], model.model_fields, n=1)
    return "unknown key. " + (f"Did you mean `{near[0]}`?" if near else f"Use one of: {', '.join(model.model_fields)}")


def _source_mistakes(valid: Mapping[str, Any]) -> Iterator[Mistake]:
    for name, source in valid.get("sources", {}).items():
        for key in source.keys() - schema.Source.model_fields.keys():
            keys = ("sources", name, key)
            if _CREDENTIAL.fullmatch(key):
                yield Mistake(keys, "credentials do not belong here. Name an environment variable in `token_env`")
            elif name in schema.BUILT_IN_SOURCES:
                yield Mistake(keys, _unknown(schema.RootFile, keys))


def _escapes(valid: Mapping[str, Any], place: Place) -> Iterator[Mistake]:
    """Paths that lead out of the file's folder."""
    cause = "a path cannot leave this file's folder"
    if leaves(valid.get("constitution", "")):
        yield Mistake(("constitution",), cause)
    for section in ("domains", "risks", "goals"):
        for name, entry in valid.get(section, {}).items():
            if leaves(entry.get("procedure", "")):
                yield Mistake((section, name, "procedure"), cause)
            for key in ("rules", "entry"):
                for position, path in enumerate(entry.get(key, ())):
                    if leaves(path.partition("#")[0]) or (place.below and path.startswith("repo:")):
                        yield Mistake((section, name, key, position), cause)


def _remove(data: dict[str, Any], keys: Keys) -> None:
    if keys[0] in _ALL_OR_NOTHING:
        keys = keys[:2]
    holder: Any = data
    while len(keys) > 1 and isinstance(holder.get(keys[0]), dict | list):
        holder, keys = holder[keys[0]], keys[1:]
        if isinstance(holder, list):
            del holder[int(keys[0])]
            return
    if keys[0] in _SAFEGUARDS and holder.get(keys[0]) is not True:
        holder[keys[0]] = True
    else:
        holder.pop(keys[0], None)
