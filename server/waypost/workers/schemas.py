"""The shape of a report: the standard schema, the checks on a lead's own, and where the citations in either stand."""

import json
import re
import time
from collections.abc import Iterator, Mapping
from typing import Any

from waypost.model.errors import Invalid, TooLarge
from waypost.model.text import clip
from waypost.render.failure import FAULTS_SHOWN
from waypost.render.fence import inline

Schema = Mapping[str, Any]

ROUTES = ("done", "need_scope", "ask_user", "blocked")
VERDICTS = ("accept", "reject")
# The schema is part of the brief.
MAX_SCHEMA_LENGTH = 4000
# An honest schema takes milliseconds. Patterns and references can be made to take for ever.
_SECONDS = 2.0
_CITING_KEYS = ("evidence", "locator", "locators", "citation", "citations")
_CLAIM_KEYS = ("claim", "text", "finding", "summary", "answer", "title")
_VERSIONED = re.compile(r"\S+@[0-9a-f]{8,16}\Z")
_PATH_LIKE = re.compile(r"\S*[./#:]\S+\Z")

_TEXT = {"type": "string"}
_FINDING = {
    "type": "object",
    "properties": {"claim": _TEXT, "evidence": {"type": "array", "items": _TEXT, "minItems": 1}},
    "required": ["claim", "evidence"],
}
STANDARD: Schema = {
    "type": "object",
    "properties": {
        "status": {"enum": list(ROUTES)},
        "summary": _TEXT,
        "findings": {"type": "array", "items": _FINDING},
    },
    "required": ["status", "summary"],
}


def with_verdict(schema: Schema) -> dict[str, Any]:
    """A reviewer's schema. The verdict is asked for whatever else is."""
    properties = {**schema.get("properties", {}), "verdict": {"enum": list(VERDICTS)}}
    return {**schema, "properties": properties, "required": [*dict.fromkeys([*schema.get("required", ()), "verdict"])]}


def compact(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=str)


def checked_schema(schema: Schema) -> dict[str, Any]:
    """Return the schema, or refuse one that no report could be checked against."""
    from jsonschema import SchemaError
    from referencing import Registry
    from referencing.exceptions import Unresolvable
    from referencing.jsonschema import DRAFT202012

    try:
        if len(compact(schema)) > MAX_SCHEMA_LENGTH:
            raise TooLarge(f"schema is at most {MAX_SCHEMA_LENGTH:,} characters. Ask for fewer fields.")
        _dialect(schema).check_schema(dict(schema))
        resolver = Registry[Any]().resolver_with_root(DRAFT202012.create_resource(schema))
        for part in _objects(schema):
            if isinstance(part.get("$ref"), str):
                resolver.lookup(part["$ref"])
            if "patternProperties" in part or (part is not schema and isinstance(part.get("$schema"), str)):
                raise Invalid("schema may not use patternProperties, or $schema below its top. Name the fields.")
    except SchemaError as error:
        raise Invalid(f"schema is not a JSON Schema, at {_fault(error)}. Mend it, or omit it.") from None
    except (Unresolvable, ValueError):
        raise Invalid("schema has a $ref that leads nowhere in it, and nothing is fetched. Inline that part.") from None
    except RecursionError:
        raise TooLarge("schema is nested too deeply. Flatten it.") from None
    return dict(schema)


def faults_in(report: object, schema: Schema) -> list[str]:
    """What to mend, a line each."""
    import regex
    from jsonschema import ValidationError, validators
    from referencing import Registry

    base, deadline = _dialect(schema), time.thread_time() + _SECONDS

    def pattern(_: Any, wanted: str, value: object, __: Schema) -> Iterator[ValidationError]:
        if isinstance(value, str) and not regex.search(wanted, value, timeout=max(0.0, deadline - time.thread_time())):
            yield ValidationError(f"{value!r} does not match {wanted!r}")

    def reference(*arguments: Any) -> Any:
        if time.thread_time() > deadline:
            raise TimeoutError
        return base.VALIDATORS["$ref"](*arguments)

    extend: Any = validators.extend
    # With `$schema`, a reference to the top would bring back the dialect's own keywords. The registry fetches nothing.
    plain = {key: each for key, each in schema.items() if key != "$schema"}
    validator = extend(base, {"pattern": pattern, "$ref": reference})(plain, registry=Registry())
    try:
        errors = list(validator.iter_errors(report))
    except (TimeoutError, RecursionError):
        return ["The schema takes too long on this report. Simplify it, or submit status=blocked with a summary."]
    more = len(errors) - FAULTS_SHOWN
    return [f"Schema: {_fault(each)}" for each in errors[:FAULTS_SHOWN]] + ([f"and {more} more."] if more > 0 else [])


def claims_in(value: object, *, prose: bool, said: str = "") -> Iterator[tuple[str, list[str]]]:
    """Each claim with what it cites: all under a key such as `evidence`, and a versioned locator anywhere.

    With `prose`, such a key may also hold words, as a lead's own schema may mean it to.
    """
    if isinstance(value, list):
        for each in value:
            yield from claims_in(each, prose=prose, said=said)
    elif isinstance(value, dict):
        claim = next((value[key] for key in _CLAIM_KEYS if isinstance(value.get(key), str)), said)
        cited = [
            text.strip()
            for key, field in value.items()
            for text in (field if isinstance(field, list) else [field])
            if isinstance(text, str) and _is_citation(key, text.strip(), prose)
        ]
        if cited:
            yield claim or clip(compact(value), 200), cited
        yield from claims_in(list(value.values()), prose=prose, said=claim)


def _is_citation(key: str, text: str, prose: bool) -> bool:
    return bool(_VERSIONED.match(text) or (key in _CITING_KEYS and (not prose or _PATH_LIKE.match(text))))


def _dialect(schema: Schema) -> Any:
    from jsonschema import Draft202012Validator, validators

    named = schema if isinstance(schema.get("$schema"), str) else {}
    return validators.validator_for(named, default=Draft202012Validator)


def _objects(value: object) -> Iterator[Schema]:
    if isinstance(value, Mapping):
        yield value
    if isinstance(value, Mapping | list):
        for each in value.values() if isinstance(value, Mapping) else value:
            yield from _objects(each)


def _fault(error: Any) -> str:
    """One fault, clipped in its middle: the library's message opens with the value and ends with what is wrong."""
    message = error.message if len(error.message) <= 160 else f"{error.message[:50]}…{error.message[-100:]}"
    return inline([f"{clip(error.json_path, 80)}: {message}"])
