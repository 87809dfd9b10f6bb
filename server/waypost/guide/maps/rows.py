"""The one line that a map gives a domain or a folder, at any level of detail."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, islice

from waypost.guide.domains.survey import is_generated
from waypost.guide.domains.tree import Folder
from waypost.guide.file_cache import FileCache
from waypost.model.locator import printed
from waypost.model.text import clip
from waypost.render.budget import Budget
from waypost.render.tokens import count_tokens

# No row names more of its contents than this.
MAX_NAMES = 14
# Prose takes about this many characters a token.
_CHARACTERS_PER_TOKEN = 5
# A sentence cut shorter than this says nothing.
_MIN_SUMMARY = 60
# A sub-folder with this share of a folder's source is all there is to say of it; for `src` or `lib`, half will do.
_DOMINANT, _DOMINANT_SRC = 0.9, 0.5
_PLUMBING = frozenset({"__init__.py", "package-info.java", "doc.go", "mod.rs", "conftest.py", "setup.py"})


@dataclass(frozen=True)
class MapRow:
    label: str
    count: int = 0
    summary: str = ""
    contents: tuple[str, ...] = ()
    """The names of its largest parts, largest first."""
    more: bool = False
    """It has further parts."""
    owners: tuple[str, ...] = ()

    def text(self, tokens: int) -> str:
        """The label, and a description of about so many tokens."""
        head = " ".join(filter(None, (self.label, f"({self.count})" if self.count else "", *self.owners[:2])))
        if not tokens:
            return head
        summary = shortened(self.summary, max(_MIN_SUMMARY, tokens * _CHARACTERS_PER_TOKEN))
        count = bisect_right(self._costs, tokens - len(summary) // _CHARACTERS_PER_TOKEN)
        # Beside a summary, a name or two would only distract.
        names = self.contents[: max(count, 1)] if count >= 3 or not summary else ()
        listed = " ".join(names) + ("…" if names and (self.more or len(names) < len(self.contents)) else "")
        said = "; ".join(filter(None, (summary, listed)))
        return f"{head}: {said}" if said else head

    @cached_property
    def _costs(self) -> list[int]:
        return list(accumulate(count_tokens(f" {name}") for name in self.contents))


def shortened(sentence: str, length: int) -> str:
    if len(sentence) <= length:
        return sentence
    return (sentence[:length].rpartition(" ")[0] or sentence[:length]).rstrip(" ,;:(") + "…"


def contents_of(cache: FileCache, folder: Folder, *, files_only: bool = False) -> tuple[tuple[str, ...], bool]:
    """The names that say most of what a folder holds, and whether there are more."""
    main = folder if files_only else _dominant_folder(folder)
    own = bool(main.weight)
    files = {name: main.files[name] for name in main.source_names} if own else main.files
    inner = {} if files_only else {f"{name}/": each.weight if own else each.bulk for name, each in main.folders.items()}
    weights = {name: weight for name, weight in (files | inner).items() if weight and name not in _PLUMBING}
    weights = weights or {**main.files, **inner}
    # Folders too are compared in steps, so that one file's growth seldom reorders them.
    ranked = sorted(weights, key=lambda name: (-(weights[name] ** 2).bit_length(), name))
    if own:
        ranked = _without_headers(ranked)
    written = (name for name in ranked[: 3 * MAX_NAMES] if name in inner or not is_generated(cache, main.join(name)))
    names = tuple(clip(printed(name), 60) for name in islice(written, MAX_NAMES))
    way = main.path[len(folder.path) :].strip("/")
    if way and names:
        names = (f"in {printed(way)}/: {names[0]}", *names[1:])
    return names, len(ranked) > MAX_NAMES


def listed(label: str, items: Sequence[str], tokens: int, separator: str = " ", rest: str = "") -> str:
    """`label: a b +3 more`, with as many items as fit."""

    def line(count: int) -> str:
        more = [f"+{len(items) - count} more{rest}"] if count < len(items) else []
        return f"{label}: {separator.join([*items[:count], *more]) if count else f'{len(items)} not shown{rest}'}"

    return line(Budget(tokens).most(min(len(items), tokens), line)) if items else ""


def fitted(text: str, tokens: int) -> str:
    """`text` on one line, cut to so many tokens."""
    text = "".join(char if char.isprintable() else " " for char in text[: tokens * 10])
    return clip(text, max(1, Budget(tokens).most(len(text), lambda length: clip(text, length))))


def joined(lines: Iterable[str]) -> str:
    return "".join(f"{line}\n" for line in lines if line)


def _dominant_folder(folder: Folder) -> Folder:
    while folder.folders:
        inner = max(folder.folders.values(), key=lambda each: (each.weight, each.bulk))
        part, whole = (inner.weight, folder.weight) if folder.weight else (inner.bulk, folder.bulk)
        share = part / whole if whole else inner.count / folder.count
        if share < (_DOMINANT_SRC if inner.name in ("src", "lib") else _DOMINANT):
            break
        folder = inner
    return folder


def _without_headers(names: list[str]) -> list[str]:
    """The names without the headers and stubs whose source is among them: `a.h` beside `a.c`."""
    stems = {name.rpartition(".")[0] for name in names if name.endswith((".c", ".cc", ".cpp", ".py"))}
    return [name for name in names if not (name.endswith((".h", ".hpp", ".pyi")) and name.rpartition(".")[0] in stems)]
