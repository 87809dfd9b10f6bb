"""Words what others have changed in the code that a conversation read: the symbols, and a short diff."""

from collections.abc import Sequence
from typing import NamedTuple

from waypost.model.diffing import Step
from waypost.model.locator import Lines, Locator
from waypost.model.scope import EVERYTHING
from waypost.model.symbols import Parse
from waypost.model.text import Document, and_more, clip, plural, split_lines, version_of
from waypost.render.fence import fence, inline
from waypost.sources.repo import Repo
from waypost.watch.tracking import Changed

# Together these keep a notice to about 600 tokens, however much a pull has brought.
_MAX_DIFFS, _MAX_NAMED, _MAX_CHARACTERS = 4, 8, 1800
_MAX_SIDE, _MAX_ROWS, _MAX_WIDTH = 6, 20, 160


class Drift(NamedTuple):
    """What has changed in one symbol, or in lines that lie in none."""

    locator: Locator
    lines: Lines
    """Where the change stands now."""
    diff: str
    """Empty for a file that is gone."""
    calls: str
    """The edited symbol that it calls, if that is why it was watched."""


def drift_in(repo: Repo, changes: Sequence[Changed]) -> list[Drift]:
    found = []
    for position, change in enumerate(each for each in changes if repo.gate.shows(each.before.path, EVERYTHING)):
        path, calls = change.before.path, change.before.calls
        if change.is_gone:
            found.append(Drift(Locator(path), Lines(1, 1), "", calls))
            continue
        old, new = split_lines(change.before.text), split_lines(change.after.text)
        texts = (change.before.text, change.after.text)
        before, after = (
            repo.index.parse(as_document(path, each)) if position < _MAX_NAMED else Parse() for each in texts
        )
        by_name: dict[str, list[Step]] = {}
        for step in change.steps:
            _, a, b, c, d = step
            if _words(old[a:b]) != _words(new[c:d]):
                line = next((at + 1 for at in range(a, b) if old[at].strip()), 0)
                added = next((at + 1 for at in range(c, d) if new[at].strip()), c + 1)
                symbol = before.enclosing(line) if line else after.enclosing(added)
                by_name.setdefault(symbol.name if symbol else "", []).append(step)
        for name, steps in by_name.items():
            lines = Lines(steps[0][3] + 1, max(steps[0][3] + 1, steps[-1][4]))
            locator = Locator(path).named(name) if name else Locator(path).over(lines)
            found.append(Drift(locator, lines, _diff(old, new, steps), calls))
    return found


def drift_text(found: Sequence[Drift]) -> str:
    if not found:
        return ""
    parts, others, room = list[str](), list[str](), _MAX_CHARACTERS
    for each in found:
        if each.diff and len(parts) < _MAX_DIFFS and (not parts or len(each.diff) <= room):
            reason = f"It calls {inline([each.calls])}, which you edited:\n" if each.calls else ""
            parts.append(reason + fence(each.diff, str(each.locator)))
            room -= len(each.diff)
        else:
            others.append(f"{each.locator}{'' if each.diff else ' (deleted)'}")
    if others:
        parts.append(f"{'Also: ' if parts else ''}{inline(others[:_MAX_NAMED])}{and_more(len(others) - _MAX_NAMED)}")
    return "\n".join(("Waypost: code that you rely on was changed, and not by you.", *parts))


def as_document(path: str, text: str) -> Document:
    return Document(path, text, version_of(text))


def _words(lines: Sequence[str]) -> list[str]:
    return [line.rstrip() for line in lines if line.strip()]


def _diff(old: Sequence[str], new: Sequence[str], steps: Sequence[Step]) -> str:
    rows: list[str] = []
    for position, (_, a, b, c, d) in enumerate(steps):
        if len(rows) >= _MAX_ROWS:
            rows.append(f"… {plural(len(steps) - position, 'more change')}")
            break
        rows.append(f"@@ L{c + 1}")
        for sign, lines in (("-", old[a:b]), ("+", new[c:d])):
            rows += [sign + clip(line, _MAX_WIDTH) for line in lines[:_MAX_SIDE]]
            rows += [f"{sign}… {plural(len(lines) - _MAX_SIDE, 'more line')}"] if len(lines) > _MAX_SIDE else []
    return "\n".join(rows)
