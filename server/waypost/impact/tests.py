"""Ranks the test files that are likeliest to cover the targets, each with its reasons."""

import math
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple
from weakref import WeakKeyDictionary

from waypost.impact.cochange import Past
from waypost.impact.links import Link
from waypost.impact.targets import Asked, Target
from waypost.index.postings.terms import parts_of, stem
from waypost.index.snapshot import Selector
from waypost.model.errors import WaypostError
from waypost.model.file_class import FileClass, Role, classify
from waypost.model.locator import printed, qualified, unqualified
from waypost.model.scope import Scope
from waypost.model.text import plural
from waypost.search.graph.graph import CallGraph
from waypost.search.graph.nodes import File
from waypost.sources.repo import Repo

# Fitted by `benchmarks/impact.py fit`.
WEIGHTS = {
    "calls": 2.02,
    "reaches": 1.42,
    "guessed": 1.63,
    "same_name": 1.82,
    "like_name": 1.76,
    "words": 2.47,
    "beside": 0.33,
    "together": 5.1,
    "with_folder": 1.79,
    "size": 0.13,
}

# How many words of the changed lines are looked for in the tests, and how short a word may be.
_MAX_WORDS, _MIN_WORD = 24, 6
_CHECKED_HOLDERS = 5
_WEAK_REASONS = {
    "like_name": "a like name",
    "beside": "in its folder",
    "with_folder": "changed with its folder",
    "words": "like words",
}
_TEST_NAME = re.compile(
    r"(?:^|[._-])(?i:tests?|specs?|unittest|cy|e2e)(?:[._-]|\Z)|[a-z0-9](?:Tests?|Spec|IT|TestCase)\d*\Z|^Tests?[A-Z]"
)
# In these a test is any file in a folder of tests.
_UNMARKED = ("Rust", "Tcl", "Shell", "C", "C++", "Lua", "Perl", "R", "Julia", "Haskell", "SQL")
_SUPPORT = re.compile(r"(?i)(?:^|/)(?:fixtures?|testdata|__mocks__|support|helpers?|common|node_modules)/")
_ENTRY_POINTS = frozenset({"__init__", "index", "mod", "lib", "main", "test", "tests", ""})
_AFFIXES = frozenset({"test", "tests", "spec", "specs", "it", "src", "main", "java", "py"})
_WORD = re.compile(r"[A-Za-z_][\w-]{3,}")


class _Suite(NamedTuple):
    """The test files in a scope."""

    paths: frozenset[str]
    by_name: Mapping[tuple[str, ...], Sequence[str]]
    by_term: Mapping[str, Sequence[str]]
    by_folder: Mapping[str, Sequence[str]]

    def tells_apart(self, holders: int) -> bool:
        """Whether a word that so many tests have says anything: it is in ten at most, or in a quarter."""
        return holders <= max(10, len(self.paths) / 4)


@dataclass
class Candidate:
    repo: Repo
    path: str
    signals: dict[str, float] = field(default_factory=lambda: defaultdict(float))
    link: Link | None = None
    """Its nearest line that depends on a target."""
    together: int = 0
    words: list[str] = field(default_factory=list)
    """Words of the targets that it may hold, the rarest first."""
    is_changed: bool = False
    caller: str = ""
    """The path of a calling file that it is named after."""

    @property
    def parts(self) -> dict[str, float]:
        return {name: WEIGHTS[name] * value for name, value in self.signals.items()}

    @property
    def score(self) -> float:
        return sum(WEIGHTS[name] * value for name, value in self.signals.items())

    def reasons(self, text: str) -> list[str]:
        """Why it is named, the strongest first. `text` is the file's."""
        link, reasons = self.link, ["in the diff"] if self.is_changed else []
        if link and link.distance > 1:
            reasons.append(f"calls {link.name}, which leads to {link.target.name if link.target else 'it'}")
        elif link:
            verbs = {"call": "calls", "guess": "may call", "override": "overrides", "subtype": "extends"}
            reasons.append(f"{verbs.get(link.tie, 'names')} {link.target.name if link.target else link.name}")
        if self.signals["same_name"] or self.caller:
            named = "the file" if self.signals["same_name"] else printed(posixpath.basename(self.caller))
            reasons.append(f"named after {named}")
        if self.together > (1 if reasons else 0):
            reasons.append(f"changed with it in {plural(self.together, 'commit')}")
        if not reasons and (word := next((each for each in self.words if each in text), "")):
            reasons.append(f"holds {word}")
        weak = (words for signal, words in _WEAK_REASONS.items() if self.signals[signal])
        return reasons or [next(weak, "asked about")]


_suites: WeakKeyDictionary[Selector, dict[Scope, _Suite]] = WeakKeyDictionary()


def ranked_tests(graph: CallGraph, asked: Asked, links: Sequence[Link], pasts: Mapping[str, Past]) -> list[Candidate]:
    """Every test file in scope for which anything speaks, the best first. `pasts` is by the targets' paths."""
    found: dict[tuple[Repo, str], Candidate] = {}

    def candidate(repo: Repo, path: str) -> Candidate:
        if (repo, path) not in found:
            found[repo, path] = Candidate(repo, path)
        return found[repo, path]

    suites = {repo: _suite(graph, repo) for repo in graph.files.repos}
    for link in sorted((each for each in links if each.is_test), key=lambda each: (each.distance, each.tie != "call")):
        if link.file.path in suites[link.file.repo].paths or Role.TEST not in link.file.role:
            each = candidate(link.file.repo, link.file.path)
            each.link = each.link or link
            each.signals["reaches" if link.distance > 1 else "guessed" if link.tie == "guess" else "calls"] = 1.0
    by_file = defaultdict[tuple[Repo, str], list[Target]](list)
    for target in asked.targets:
        if target.file.path in suites[target.file.repo].paths:
            candidate(target.file.repo, target.file.path).is_changed = bool(asked.diffs)
        elif target.document and not target.file.generated and classify(target.file.path).kind != "doc":
            by_file[target.file.repo, target.file.path].append(target)
    # A manifest changes with everything, so it speaks only where no code does.
    by_file = defaultdict(list, {key: each for key, each in by_file.items() if classify(key[1]).language} or by_file)
    for (repo, path), targets in by_file.items():
        signals = [*_by_name(suites[repo], path, targets), *_by_past(suites[repo], repo, path, pasts)]
        for test, signal, value in signals:
            each = candidate(repo, test)
            if signal == "commits":
                each.together = max(each.together, int(value))
            else:
                each.signals[signal] = max(each.signals[signal], value)
    for file, test in _of_callers(suites, links, asked):
        candidate(file.repo, test).caller = file.path
    for repo, suite in suites.items():
        own = [target for (home, _), targets in by_file.items() if home is repo for target in targets]
        for test, (share, words) in _by_words(graph, repo, suite, own).items():
            candidate(repo, test).signals["words"], candidate(repo, test).words = share, words
    _add_priors(graph, list(found.values()))
    return sorted(found.values(), key=lambda each: (-each.score, each.path))


def _of_callers(suites: Mapping[Repo, _Suite], links: Sequence[Link], asked: Asked) -> Iterator[tuple[File, str]]:
    """Each file that calls a target, with the nearest test that is named after it. For a diff, only those it breaks."""
    sure = (each for each in links if each.distance == 1 and not (each.is_test or each.is_doubtful))
    for file in dict.fromkeys(each.file for each in sure if each.fault or (each.tie == "call" and not asked.diffs)):
        if tests := suites[file.repo].by_name.get(_name_terms(file.path)):
            yield file, max(tests, key=lambda test: _shared_folders(test, file.path))


def _shared_folders(one: str, other: str) -> int:
    return len(set(one.split("/")[:-1]) & set(other.split("/")[:-1]))


def _add_priors(graph: CallGraph, found: Sequence[Candidate]) -> None:
    """Adds each file's size, and takes from a kind of link as much as it is common."""
    for signal in ("calls", "reaches", "guessed"):
        linked = [each for each in found if each.link and signal in each.signals]
        for each in linked:
            each.signals[signal] /= 1 + math.log(len(linked)) / 2
    for each in found:
        each.signals["size"] = math.log1p(graph.files.snapshots[each.repo].entries[each.path].size / 1000)


def _by_name(suite: _Suite, path: str, targets: Sequence[Target]) -> Iterator[tuple[str, str, float]]:
    yield from ((test, "same_name", 1.0) for test in suite.by_name.get(_name_terms(path), ()))
    yield from ((test, "beside", 1.0) for test in suite.by_folder.get(posixpath.dirname(path), ()))
    terms = dict.fromkeys(_terms(" ".join(target.name for target in targets if target.nodes)), 0.5)
    terms |= dict.fromkeys(_terms(" ".join(path.split("/")[-3:-1])), 0.7) | dict.fromkeys(_name_terms(path), 1.0)
    shared = defaultdict[str, float](float)
    for term, weight in terms.items():
        tests = suite.by_term.get(term, ())
        for test in tests if suite.tells_apart(len(tests)) else ():
            shared[test] += weight * math.log((len(suite.paths) + 1) / len(tests)) / math.log(len(suite.paths) + 1)
    yield from ((test, "like_name", value) for test, value in shared.items())


def _by_past(suite: _Suite, repo: Repo, path: str, pasts: Mapping[str, Past]) -> Iterator[tuple[str, str, float]]:
    name = qualified(repo.name, path)
    if past := pasts.get(name):
        signals: list[Mapping[str, float]] = [
            past.affinity(name),
            past.affinity(posixpath.dirname(name) + "/"),
            past.together(name),
        ]
        for signal, values in zip(("together", "with_folder", "commits"), signals, strict=True):
            tests = ((unqualified(each)[1], value) for each, value in values.items())
            yield from (
                (test, signal, value if signal == "commits" else value**0.5)
                for test, value in tests
                if test in suite.paths
            )


def _by_words(
    graph: CallGraph, repo: Repo, suite: _Suite, targets: Sequence[Target]
) -> dict[str, tuple[float, list[str]]]:
    """For each test that may hold rare words of the targets, their weight against the best test's, and the words."""
    names = [part for target in targets if target.nodes for part in target.name.split(".")]
    # Changed lines say what a change is about. A whole definition's other words, such as `classmethod`, say nothing.
    parts = [target for target in targets if target.state != "asked" or not _is_whole(target)]
    rows = (each.document.lines[line - 1][:200] for each in parts if each.document for line in each.lines[:60])
    written = sorted({word for row in rows for word in _WORD.findall(row)}, key=lambda word: (-len(word), word))
    words = [word for word in dict.fromkeys([*names, *written]) if len(word) >= _MIN_WORD][:_MAX_WORDS]
    weights, held = defaultdict[str, float](float), defaultdict[str, list[str]](list)
    snapshot = graph.files.snapshots[repo]
    holders = {word: suite.paths.intersection(snapshot.containing([word])) for word in words}
    # The index errs towards yes, and a rare word's one false holder would weigh most of all.
    for word, tests in holders.items():
        if len(tests) <= _CHECKED_HOLDERS:
            holders[word] = frozenset(each for each in tests if word in _text_of(graph, repo, each))
    for word, tests in sorted(holders.items(), key=lambda each: len(each[1])):
        for test in tests if suite.tells_apart(len(tests)) else ():
            weights[test] += math.log((len(suite.paths) + 1) / len(tests)) ** 2
            held[test].append(word)
    best = max(weights.values(), default=1.0)
    return {test: (weight / best, held[test]) for test, weight in weights.items()}


def _text_of(graph: CallGraph, repo: Repo, path: str) -> str:
    try:
        return graph.files.document(graph.files.file(repo, path)).text
    except WaypostError:
        return ""


def _is_whole(target: Target) -> bool:
    return any(node.symbol.start in target.lines and node.symbol.end in target.lines for node in target.nodes)


def _suite(graph: CallGraph, repo: Repo) -> _Suite:
    snapshot, scope = graph.files.snapshots[repo], graph.files.scope
    known = _suites.setdefault(snapshot.select, {})
    if scope not in known:
        paths = [path for path in snapshot.select(scope) if is_test_file(path, snapshot.classify(path))]
        names = defaultdict[tuple[str, ...], list[str]](list)
        terms, folders = defaultdict[str, list[str]](list), defaultdict[str, list[str]](list)
        for path in paths:
            names[_name_terms(path)].append(path)
            folders[posixpath.dirname(path)].append(path)
            for term in set(_terms(" ".join(posixpath.splitext(path)[0].split("/")[-3:]))):
                terms[term].append(path)
        _suites[snapshot.select] = known = {scope: _Suite(frozenset(paths), names, terms, folders)}
    return known[scope]


def is_test_file(path: str, found: FileClass) -> bool:
    """Whether a runner takes the file for tests, and not for their helpers or data."""
    if not (found.language and found.is_own and Role.TEST in found.role):
        return False
    name, folder = posixpath.splitext(posixpath.basename(path))[0], posixpath.basename(posixpath.dirname(path))
    if _TEST_NAME.search(name) or (folder == "__tests__" and "util" not in name.lower()):
        return True
    is_unmarked = found.language in _UNMARKED or folder == "test"
    return is_unmarked and name not in ("mod", "main", "__init__", "conftest") and not _SUPPORT.search(path)


def _terms(text: str) -> list[str]:
    parts = (part for word in re.findall(r"[^\W_]+", text) for part in parts_of(word))
    return [stem(part) for part in parts if part not in _AFFIXES and len(part) > 1]


def _name_terms(path: str) -> tuple[str, ...]:
    """The words of a file's name without those that mark a test; for a folder's main file, the folder's."""
    folder, _, name = path.rpartition("/")
    name = posixpath.splitext(name)[0]
    return tuple(_terms(posixpath.basename(folder) if name in _ENTRY_POINTS else name))
