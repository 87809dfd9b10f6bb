"""Turns one file's bytes into settings. A broken file never denies less than it did, or than it meant to."""

import contextlib
import difflib
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate
from pathlib import Path
from typing import TYPE_CHECKING, Any

from waypost.config.kept import read_kept, write_kept
from waypost.config.place import Place
from waypost.config.settings import ConfigFile
from waypost.config.state import read_record, write_record
from waypost.config.syntax import MAX_VALUES, Malformed, YamlTree, read_yaml, spellings
from waypost.model.encoding import decode
from waypost.model.errors import Invalid, WaypostError
from waypost.model.globs import Globs, split_patterns
from waypost.model.stamps import stamp_at
from waypost.model.text import version_of

if TYPE_CHECKING:
    from waypost.config.validation import Mistake

# A file that is wrong throughout is better served by a few examples than by a list.
MAX_PROBLEMS = 20

# One wrong, missing, doubled or swapped letter in `deny` scores at least this.
_NEAR = 0.75
# More than anyone writes by mistake; they bound the work on a file that is made to be slow.
_MAX_BLOCKS, _MAX_BLOCK_LENGTH = 20, 20_000

# What stands under these in `files` is denied for as long as the file has a mistake.
_SECRET_KEYS = ("secret", "secrets")

_COMMENT = re.compile(r"""("[^"\n]*"|'[^'\n]*')|(?:^|(?<=\s))#.*""", re.MULTILINE)
_KEY = re.compile(r"""(?<![\w/.*-])["']?([\w-]{3,20})["']?(?:[ \t]*[:=]|(?<=deny)(?=\s))""")
_NEXT_KEY = re.compile(r"""["']?[\w-]+["']?:(\s|$)""")
_ALIAS = re.compile(r"""(?<![^\s\[,])\*[\w-]+(?![^\s\],])""")
_WORD = re.compile(r""""([^"]*)"|'([^']*)'|([^"']+)""")


def read_config(source: Path, place: Place, content: bytes | str) -> ConfigFile:
    """Parses one config file. `content` is its bytes, or the reason why they cannot be had."""
    file = ConfigFile(place, source.name, version_of(ascii(content)))
    # Either name of the file stands for the folder, so that a rename forgets nothing.
    subject = source.with_name("package" if place.below else "root")
    last = read_record("config", subject)
    try:
        text = decode(content)[0] if isinstance(content, bytes) else None
    except Invalid:
        text, content = None, "the file is binary. Save it as text"
    if text is None:
        file = replace(file, data=last.get("data", {}), closed=True, problems=(f"{file.path}:1: {content!s}.",))
    else:
        file = _parse(source, file, text, last.get("data", {}))
    if file.problems:
        file = replace(file, deny=tuple(dict.fromkeys((*last.get("deny", ()), *file.deny))))
        file = replace(file, key=version_of(ascii((file.key, file.deny, file.data))))
    if file.closed:
        closing = (
            f"{file.path}: its `deny` cannot be made out, so nothing else in its folder is served until it is mended."
        )
        file = replace(file, problems=(*file.problems, closing))
    record = {"data": file.data, "deny": list(file.deny)}
    if record != last:
        # With no place for the record, a broken file still denies all that can be made out in it.
        with contextlib.suppress(OSError):
            write_record("config", subject, record)
    return file


def _parse(source: Path, file: ConfigFile, text: str, last_data: dict[str, object]) -> ConfigFile:
    try:
        tree = read_yaml(text)
        data, mistakes = _validated(source, file, tree)
    except Malformed as error:
        deny = denials_in_text(text)
        fallback = "The last readable version stays in force" if last_data else "Until then only its `deny` applies"
        problem = f"{file.path}:{error.line}: {error.cause}. {fallback}."
        return replace(file, data=last_data, deny=tuple(deny or ()), closed=deny is None, problems=(_plain(problem),))
    file = replace(file, data=data, lines=tree.lines)
    problems = [f"{file.where(*mistake.keys)}: {mistake.cause}" for mistake in mistakes]
    problems = [_plain(problem if problem.endswith((".", "?")) else f"{problem}.") for problem in problems]
    if len(problems) > MAX_PROBLEMS:
        problems[MAX_PROBLEMS:] = [f"{file.path}: {len(problems) - MAX_PROBLEMS} more problems."]
    meant = denials_in_values(tree.value) if problems else []
    deny = [*data.get("deny", ()), *(meant or ())]
    # One string is split at its commas, but the comma may as well be part of a name.
    if "deny" in data and isinstance(tree.value["deny"], str):
        deny += denials_in_values({"deny": tree.value["deny"]}) or ()
    return replace(file, deny=tuple(dict.fromkeys(deny)), closed=meant is None, problems=tuple(problems))


def _validated(source: Path, file: ConfigFile, tree: YamlTree) -> "tuple[dict[str, Any], Sequence[Mistake]]":
    """A file with no mistake is validated once, since pydantic's import would cost each command a fifth of its time."""
    code = [stamp_at(Path(__file__).with_name(name)) for name in ("schema.py", "validation.py")]
    kept = source.parent, source.name, (file.key, file.place, code)
    if (data := read_kept(*kept)) is not None:
        return data, ()
    from waypost.config.validation import validate

    data, mistakes = validate(tree, file.place)
    if not mistakes:
        write_kept(*kept, data)
    return data, mistakes


def _plain(problem: str) -> str:
    return "".join(char if char.isprintable() else "?" for char in problem)


def denials_in_values(value: Any) -> list[str] | None:
    """Returns the globs that a file of valid YAML means to deny, or None if there is no telling."""
    return _usable([text for denied in _under_deny(value) for text in _strings(denied)])


def denials_in_text(text: str) -> list[str] | None:
    """Returns the globs that a file of invalid YAML means to deny, or None if there is no telling."""
    text = _COMMENT.sub(lambda found: found[1] or "", text)
    keys = list(_KEY.finditer(text))
    files_at = next((key.start() for key in keys if key[1] == "files"), len(text))
    keys = [key for key in keys if _is_deny(key[1]) or (key.start() > files_at and key[1] in _SECRET_KEYS)]
    if len(keys) > _MAX_BLOCKS:
        return None
    found: list[str] = []
    for key in keys:
        block = _block(text, key)
        if len(block) > _MAX_BLOCK_LENGTH or _ALIAS.search(block) or not block.strip().strip("[-\"'"):
            return None
        try:
            value = read_yaml(block).value
        except Malformed:
            value = None
        # A list may parse and still be wrong: a missing comma or dash joins two globs into one.
        found += [*_strings(value), *_words(block)]
    return _usable(found)


def _is_deny(key: str) -> bool:
    key = key.lower()
    if key.startswith(("deny", "denie")):
        return True
    return len(key) <= 5 and difflib.SequenceMatcher(None, key, "deny").ratio() >= _NEAR


def _under_deny(value: Any) -> Iterator[Any]:
    if isinstance(value, dict):
        for key, each in value.items():
            yield from [each] if _is_deny(key) else _under_deny(each)
            if key == "files" and isinstance(each, dict):
                yield from (each[name] for name in _SECRET_KEYS if name in each)
    elif isinstance(value, list):
        for each in value:
            yield from _under_deny(each)


def _strings(value: Any) -> list[str]:
    if isinstance(value, dict):
        value = [*value, *value.values()]
    if isinstance(value, list):
        return [text for each in value for text in _strings(each)]
    return [value] if isinstance(value, str) else []


def _block(text: str, key: re.Match[str]) -> str:
    """What follows a key, up to the next key that is not indented further."""
    column = key.start() - text.rfind("\n", 0, key.start()) - 1
    first, *rest = text[key.end() :].split("\n")
    lines = [first]
    for line in rest:
        if len(line) - len(line.lstrip()) <= column and _NEXT_KEY.match(line.lstrip()):
            break
        lines.append(line)
    return "\n".join(lines)


def _words(block: str) -> Iterator[str]:
    for line in block.split("\n"):
        for double, single, bare in _WORD.findall(line):
            if double or single:
                yield double or single
            for part in (*split_patterns(bare), *bare.split(), *bare.split(",")):
                part = part.strip(" \t,").removeprefix("-").strip()
                yield from (part, part.lstrip("[").rstrip("]}"))


def _usable(texts: list[str]) -> list[str] | None:
    globs = dict.fromkeys(each.strip() for text in texts for each in (text, *split_patterns(text)))
    usable = [glob for glob in globs if glob and not glob.startswith("!")]
    if any(total > MAX_VALUES for total in accumulate(map(spellings, usable))):
        return None
    try:
        Globs.of(usable)
    except WaypostError:
        return None
    return usable
