"""How the hits of an exact search are printed, beyond the layouts that all modes share."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import groupby

from waypost.model.locator import escape
from waypost.search.exact.matching import line_around
from waypost.search.findings import Hit, Layout
from waypost.search.hits import SNIPPET_LENGTH, by_file

DEFINITION = "definition"
GENERATED = "generated"
"""The group of hits in generated files, where others stand in files that people wrote."""

# How much of a long line is shown before the match.
LEAD = 40
# Enough places to choose a narrower domain by.
PLACES = 10


def snippet_around(text: str, offset: int) -> str:
    """The line at this offset, or as much of it around the offset as a snippet holds."""
    start, end = line_around(text, offset)
    if end - start <= 2 * SNIPPET_LENGTH and len(line := text[start:end].strip()) <= SNIPPET_LENGTH:
        return line
    first = max(start, min(offset - LEAD, end - SNIPPET_LENGTH))
    last = min(end, first + SNIPPET_LENGTH)
    return ("…" if first > start else "") + text[first:last].strip() + ("…" if last < end else "")


def generated_apart(layout: Layout) -> Layout:
    """The layout, with hits in generated files last and without text: bundles repeat the source many times."""

    def apart(hits: Sequence[Hit]) -> str:
        generated = [hit for hit in hits if hit.group == GENERATED]
        rows = layout([hit for hit in hits if hit.group != GENERATED])
        return f"{rows}\nin generated files:\n{with_lines(generated)}".lstrip("\n") if generated else rows

    return apart


def with_lines(hits: Sequence[Hit]) -> str:
    return "\n".join(f"{heading} {','.join(str(hit.start_line) for hit in run)}" for heading, run in by_file(hits))


def by_folder(hits: Sequence[Hit]) -> str:
    """Paths alone, with each folder said once."""
    rows = []
    for folder, run in groupby((hit.locator.base for hit in hits), key=lambda path: path[: path.rfind("/") + 1]):
        paths = list(run)
        names = (path[len(folder) :] for path in paths)
        rows.append(f"{folder}: {' '.join(names)}" if folder and len(paths) > 1 else "\n".join(paths))
    return "\n".join(rows)


def places(counts: Mapping[str, int]) -> str:
    """Counts by file, or where there are too many files, by folder."""
    groups = Counter(counts) if len(counts) <= PLACES else _within("", counts)
    # A folder that holds most of the hits says little about where they are, so it is opened.
    while (top := groups.most_common(1)[0])[0].endswith("/") and 2 * top[1] > groups.total():
        del groups[top[0]]
        groups += _within(top[0], counts)
    ranked = sorted(groups.items(), key=lambda each: (-each[1], each[0]))
    cells = [f"{escape(place, keep=':')} {count}" for place, count in ranked[:PLACES]]
    rest = sum(count for _, count in ranked[PLACES:])
    return "all, by place: " + ", ".join([*cells, f"elsewhere {rest}"] if rest else cells)


def _within(folder: str, counts: Mapping[str, int]) -> Counter[str]:
    groups: Counter[str] = Counter()
    for path, count in counts.items():
        if path.startswith(folder):
            groups[path[: path.find("/", len(folder)) + 1] or path] += count
    return groups
