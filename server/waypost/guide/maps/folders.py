"""A folder's map: its sub-folders with a line each, and its files with the names that they define."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from waypost.guide.domains.survey import Survey, is_generated
from waypost.guide.domains.tree import Folder
from waypost.guide.file_cache import FileCache
from waypost.guide.maps.domain_rows import folder_row
from waypost.guide.maps.rows import MapRow, joined
from waypost.model.call import checkpoint
from waypost.model.errors import WaypostError
from waypost.model.evidence import View
from waypost.model.file_class import Role, classify
from waypost.model.locator import printed
from waypost.model.symbols import FUNCTION_KINDS, TYPE_KINDS, Parse, Symbol
from waypost.model.text import clip, plural

# Only this many files and folders are opened to be described, the largest, so that a cold map comes quickly.
MAX_DESCRIBED = 80
# Tokens that describe one file or folder.
_DETAIL, _LESS_DETAIL = 20, 7
_NAMES_PER_LINE = 10


@dataclass(frozen=True)
class FolderMap:
    head: Sequence[str]
    folders: Sequence[MapRow]
    files: Sequence[MapRow]

    def text(self, detail: int = _DETAIL) -> str:
        rows = [row.text(detail) for row in (*self.folders, *self.files) if row.summary or row.contents]
        bare = [row for row in (*self.folders, *self.files) if not (row.summary or row.contents)]
        return joined([*self.head, *rows, *_packed(bare)])

    def views(self) -> Iterator[View]:
        hint = "a larger budget shows more of each"
        yield View(self.text(_LESS_DETAIL), "outline", hint)
        yield View(joined([*self.head, *_packed([*self.folders, *self.files])]), "list", hint)
        kinds = Counter(f"*.{row.label.rpartition('.')[2]}" if "." in row.label else "other" for row in self.files)
        files = ", ".join(f"{count} {clip(kind, 20)}" for kind, count in kinds.most_common(6))
        counts = f"{plural(len(self.files), 'file')} here: {files}" if files else ""
        hint = "to list the files, search with mode=files and this folder as domain"
        yield View(joined([*self.head, *_packed(self.folders), counts]), "list", hint)
        yield View(joined([*_packed([MapRow(row.label) for row in self.folders]), counts]), "list", hint)
        largest = sorted(self.folders, key=lambda row: -row.count)[:_NAMES_PER_LINE]
        folders = f"{plural(len(self.folders), 'folder')}, the largest: {' '.join(_packed(largest))}" if largest else ""
        yield View(joined([folders, counts]), "list", hint)


def folder_contents(cache: FileCache, survey: Survey, folder: Folder, head: Sequence[str] = ()) -> FolderMap:
    inner = sorted(folder.folders.values(), key=lambda each: -each.count)
    folders = [
        folder_row(cache, survey, each, f"{printed(each.name)}/")
        if position < MAX_DESCRIBED
        else MapRow(f"{printed(each.name)}/", each.count)
        for position, each in enumerate(inner)
    ]
    by_size = sorted(folder.files, key=lambda name: (-folder.files[name].bit_length(), name))
    # Beside the source, a test file's name says what it tests.
    wanted = (name for name in by_size if not (folder.weight and Role.TEST in classify(name).role))
    described = set(islice(filter(folder.files.get, wanted), MAX_DESCRIBED))
    files = [
        _file_row(cache, survey, folder.join(name)) if name in described else MapRow(printed(name))
        for name in folder.files
    ]
    return FolderMap(head, sorted(folders, key=lambda row: row.label), files)


def _file_row(cache: FileCache, survey: Survey, path: str) -> MapRow:
    checkpoint()
    name = path.rpartition("/")[2]
    if is_generated(cache, path):
        return MapRow(printed(name), summary="generated")
    symbols = _parse(survey, path).symbols
    if not survey.snapshot.classify(path).language:
        title = next((symbol.signature for symbol in symbols if symbol.kind == "section"), "")
        return MapRow(printed(name), summary=" ".join(title.split()))
    names = _main_names(symbols)
    return MapRow(printed(name), contents=tuple(clip(printed(each), 60) for each in names))


def _parse(survey: Survey, path: str) -> Parse:
    """The file's parse, from the index if it has come to the file, and else from disk."""
    entry = survey.snapshot.entry(path)
    if entry and entry.blob is not None:
        return survey.snapshot.parse(path)
    try:
        return survey.repo.index.parse(survey.repo.gate.read(path, survey.scope))
    except WaypostError:
        checkpoint()
        return Parse()


def _main_names(symbols: Sequence[Symbol]) -> list[str]:
    """The outermost types and functions: the public before the private, the large before the small."""
    outer = [
        symbol
        for symbol in symbols
        if symbol.kind in TYPE_KINDS | FUNCTION_KINDS
        and symbol.kind != "module"
        and (symbol.parent < 0 or symbols[symbol.parent].kind == "module")
    ]
    sizes: Counter[str] = Counter()
    for symbol in outer:
        # Methods that are written outside their type count for it.
        sizes[symbol.name.split(".")[-2] if symbol.parent < 0 and "." in symbol.name else symbol.leaf] += (
            symbol.end - symbol.start + 1
        )
    return sorted(sizes, key=lambda name: (name.startswith("_"), -sizes[name].bit_length()))


def _packed(rows: Sequence[MapRow]) -> list[str]:
    labels = [MapRow(row.label.partition(" ")[0], row.count).text(0) for row in rows]
    return [" ".join(labels[start : start + _NAMES_PER_LINE]) for start in range(0, len(labels), _NAMES_PER_LINE)]
