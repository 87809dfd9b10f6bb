"""A settings file as values that can be read and changed, whatever its format."""

import copy
import json
from pathlib import Path
from typing import Any, Protocol, TypeVar

from waypost.cli.install import toml
from waypost.model import jsonc
from waypost.model.errors import Invalid

Keys = tuple[str | int, ...]
Container = TypeVar("Container", dict[str, Any], list[Any])


class SettingsFormat(Protocol):
    """Edits of a text that keep its comments and layout. Bad syntax raises `ValueError`."""

    def loads(self, text: str) -> Any: ...

    def put(self, text: str, keys: Keys, value: Any) -> str: ...

    def drop(self, text: str, keys: Keys) -> str: ...

    def is_bare(self, text: str, keys: Keys) -> bool: ...


class Settings:
    """One file's values. Each change is read back, and refused unless it changed that one value and no other."""

    def __init__(self, path: Path, text: str) -> None:
        self.text = text
        self.changes: list[str] = []
        self._path = path
        self._format: SettingsFormat = toml if path.suffix == ".toml" else jsonc
        try:
            self._values = self._format.loads(text)
        except RecursionError:
            raise self._refusal("it is nested too deeply") from None
        except ValueError as error:
            raise self._refusal(str(error)) from None

    @property
    def is_empty(self) -> bool:
        """Whether it holds neither a value nor a comment."""
        return self.text.strip() in ("", "{}")

    @property
    def is_blank(self) -> bool:
        """Whether it has only empty tables and lists, and no comment."""
        return _is_blank(self._values) and not {"#", "/"} & set(self.text)

    def get(self, keys: Keys, kind: type[Container]) -> Container | None:
        """The table or list at `keys`, or None where there is nothing."""
        value = self._values
        for depth, key in enumerate(keys):
            self._expect(value, dict, keys[:depth])
            if key not in value:
                return None
            value = value[key]
        return self._expect(value, kind, keys)

    def put(self, keys: Keys, value: Any) -> None:
        """Sets a value, making the tables above it. The index after a list's last appends."""
        values = copy.deepcopy(self._values)
        parent, last = _parent(values, keys), keys[-1]
        if isinstance(last, int):
            parent[last : last + 1] = [value]
        elif last in parent and parent[last] == value:
            return
        else:
            parent[last] = value
        self._accept(self._format.put(self.text, keys, value), values)
        self.changes.append(f"set {_spell(keys)} = {json.dumps(value, ensure_ascii=False)}")

    def append(self, keys: Keys, item: Any) -> None:
        """Adds to the list at `keys`, making it if there is none."""
        items = self.get(keys, list)
        if items is None:
            self.put(keys, [item])
        else:
            self.put((*keys, len(items)), item)

    def drop(self, keys: Keys) -> None:
        """Removes a value, and the tables and lists above it that then hold nothing, not even a comment."""
        self.changes.append(f"remove {_spell(keys)}")
        while keys:
            values = copy.deepcopy(self._values)
            del _parent(values, keys)[keys[-1]]
            self._accept(self._format.drop(self.text, keys), values)
            keys = keys[:-1]
            if keys and not self._format.is_bare(self.text, keys):
                return

    def _accept(self, text: str, expected: Any) -> None:
        try:
            values = self._format.loads(text)
        except ValueError:
            values = None
        if values is None or _canonical(values) != _canonical(expected):
            raise self._refusal("its layout cannot be edited without harm to other settings")
        self.text, self._values = text, values

    def _expect(self, value: Any, kind: type[Container], keys: Keys) -> Container:
        if not isinstance(value, kind):
            place = f"`{_spell(keys)}`" if keys else "its top level"
            raise self._refusal(f"{place} is not {'a list' if kind is list else 'a table of keys and values'}")
        return value

    def _refusal(self, cause: str) -> Invalid:
        return Invalid(f"Cannot edit {self._path}: {cause}. Nothing was changed. Mend the file and run this again.")


def _parent(values: Any, keys: Keys) -> Any:
    for key in keys[:-1]:
        values = values.setdefault(key, {})
    return values


def _is_blank(value: Any) -> bool:
    return all(map(_is_blank, value.values())) if isinstance(value, dict) else value == []


def _canonical(value: Any) -> Any:
    """`value` in a form to compare: NaN equals itself, and an empty table, which TOML need not spell, is absent."""
    if isinstance(value, dict):
        return {key: inner for key, item in value.items() if (inner := _canonical(item)) != {}}
    return [_canonical(item) for item in value] if isinstance(value, list) else repr(value)


def _spell(keys: Keys) -> str:
    return "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in keys).removeprefix(".")
