"""Chooses and orders the hits of an impact search: a first page with the best of each group, then all the rest."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

from waypost.impact.cochange import Partner
from waypost.impact.layout import ImpactHit, Shape
from waypost.impact.links import Link
from waypost.impact.targets import Asked, Target, callable_at, shape_of
from waypost.impact.tests import Candidate
from waypost.model.file_class import SOURCE, Role
from waypost.model.locator import Lines, Locator, escape, file_of, old_file, printed
from waypost.model.text import Document, clip
from waypost.search.findings import Hit
from waypost.search.graph.graph import CallGraph
from waypost.search.graph.layouts import hit_at
from waypost.search.hits import SNIPPET_LENGTH, shared_depth, span_hit

# What a first page holds of each kind. They come to about the default budget.
_CHANGED, _FAULTS, _CALLERS, _FURTHER, _GUESSES, _MENTIONS, _PARTNERS = 40, 20, 16, 10, 4, 4, 4
TESTS = 5
_ALL_CALLERS = 28
# So few calls are shown with their text.
_FEW_CALLS = 8

_REMARKS = {"signature": "new signature", "added": "added", "removed": "removed", "moved": "moved away"}
_HEADINGS = {"call": "callers of", "use": "uses of", "override": "overrides of", "subtype": "subtypes of"}
_NOTES = {"call": "resolved", "use": "uses it", "override": "overrides it", "subtype": "extends it", "guess": "by name"}


class Row(NamedTuple):
    """A hit that is built only when its page is asked for."""

    digest: str
    build: Callable[[], Hit]


@dataclass
class Rows:
    graph: CallGraph
    asked: Asked
    first: list[Row] = field(default_factory=list)
    later: list[Row] = field(default_factory=list)

    def add_targets(self) -> None:
        targets = [each for each in self.asked.targets if each.listed and self.graph.files.in_scope(each.file)]
        # A row for the file itself says nothing where its symbols have rows.
        with_symbols = {each.file.qualified for each in targets if each.nodes}
        targets = [each for each in targets if each.nodes or each.remark or each.file.qualified not in with_symbols]
        by_need = sorted(targets, key=lambda each: (not (each.before or each.is_gone), each.file.role != SOURCE))
        in_file = Counter[str]()
        shown = set[Target]()
        for each in by_need:
            # A test file's own tests are many, and one of them is enough to name the file.
            in_file[each.file.qualified] += 1
            if len(shown) < _CHANGED and (Role.TEST not in each.file.role or in_file[each.file.qualified] <= 3):
                shown.add(each)
        for each in sorted(
            targets, key=lambda each: (each.file.order, each.nodes[0].symbol.start if each.nodes else 0)
        ):
            digest = f"{printed(each.file.qualified)}: {each.state} {each.name} {each.remark}"
            (self.first if each in shown else self.later).append(Row(digest, partial(self._target_hit, each)))

    def add_faults(self, links: Sequence[Link]) -> None:
        """The lines that the diff left behind, and apart from them those that are only guessed to be."""
        for guessed, most in ((False, _FAULTS), (True, 2 * _GUESSES)):
            found = sorted((each for each in links if each.is_doubtful == guessed), key=_in_order)
            heading = "perhaps not updated" if guessed else "not updated"
            self._add(found, found[:most], heading, "lines", "caller")

    def add_callers(self, links: Sequence[Link]) -> None:
        """Direct dependents by target, the nearest first. Each target gets its turn before any gets a second."""
        groups = defaultdict[tuple[Target | None, str, str], list[Link]](list)
        for link in sorted(links, key=self._by_nearness):
            groups[link.target, link.target.name if link.target else link.name, link.tie].append(link)
        guesses = [key for key in groups if key[2] == "guess"]
        sure = [found for key, found in groups.items() if key not in guesses]
        # A list that is a little too long is worth finishing.
        shown = self._in_turns(sure, _ALL_CALLERS if sum(map(len, sure)) <= _ALL_CALLERS else _CALLERS)
        shown |= self._in_turns([groups[key] for key in guesses], _GUESSES if shown else _CALLERS // 2)
        order = {target: position for position, target in enumerate(self.asked.targets)}
        for key in sorted(groups, key=lambda key: (key in guesses, order.get(key[0], -1) if key[0] else -1, key[2])):
            target, name, tie = key
            heading = f"{_HEADINGS.get(tie, 'may call (by name only)')} {escape(name)}"
            with_text = (target and target.before) or (not self.asked.diffs and len(shown) <= _FEW_CALLS)
            shape: Shape = "lines" if with_text and tie in ("call", "use", "guess") else "places"
            self._add(groups[key], [each for each in groups[key] if each in shown], heading, shape, "caller")

    def add_further(self, links: Sequence[Link], direct: Sequence[Link]) -> None:
        """One call for each function that is reached only through others."""
        seen = {callable_at(each.file, each.line) for each in direct} | {n for t in self.asked.targets for n in t.nodes}
        by_distance = defaultdict[int, list[Link]](list)
        for link in sorted(links, key=lambda each: (each.distance, _in_order(each))):
            if (caller := callable_at(link.file, link.line)) not in seen or not caller:
                seen.add(caller)
                by_distance[link.distance].append(link)
        room = _FURTHER if len(direct) <= _CALLERS else 0
        for distance, found in by_distance.items():
            by_file = defaultdict(list)
            for link in found:
                by_file[link.file].append(link)
            shown = self._in_turns([each for file, each in by_file.items() if file.role == SOURCE], room)
            room -= len(shown)
            self._add(found, [each for each in found if each in shown], f"{distance} calls away", "places", "caller")

    def add_tests(self, shown: Sequence[Candidate], links: Sequence[Link]) -> None:
        for each in shown:
            self.first.append(Row(f"{printed(each.path)}: test", partial(self._test_hit, each)))
        named = {each.link for each in shown}
        self._add(
            sorted((each for each in links if each not in named), key=_in_order), [], "in tests", "places", "test"
        )

    def add_mentions(self, links: Sequence[Link]) -> None:
        """A line of each doc or config file. What names something that is gone or has a new signature comes first."""
        counts = Counter(each.file for each in links)
        touched = self.asked.touched

        def need(link: Link) -> tuple[bool, bool, int]:
            is_outdated = link.target and (link.target.is_gone or link.target.before)
            return not is_outdated, link.file.qualified in touched, -counts[link.file]

        firsts: dict[object, Link] = {}
        for link in sorted(links, key=lambda each: (need(each), _in_order(each))):
            firsts.setdefault(link.file, link)
        shown = list(firsts.values())[:_MENTIONS]
        shape: Shape = "lines" if shown and not need(shown[0])[0] else "places"
        self._add(sorted(links, key=_in_order), shown, "named in", shape, "mention")

    def add_partners(self, partners: Sequence[Partner]) -> None:
        for position, each in enumerate(partners):
            row = Row(f"{printed(each.path)}: cochange", partial(self._partner_hit, each))
            (self.first if position < _PARTNERS else self.later).append(row)

    def _add(self, links: Sequence[Link], shown: Sequence[Link], heading: str, shape: Shape, group: str) -> None:
        counted = f"{heading} ({len(shown)} of {len(links)})" if len(shown) < len(links) else heading
        places = {link.file: None for link in shown}
        for file in places:
            lines = sorted((each for each in shown if each.file is file), key=lambda each: each.line)
            self.first += [self._row(each, counted, shape, group) for each in lines]
        chosen = set(shown)
        self.later += [self._row(each, heading, shape, group) for each in links if each not in chosen]

    def _row(self, link: Link, heading: str, shape: Shape, group: str) -> Row:
        symbol = link.file.parse.enclosing(link.line)
        digest = f"{printed(link.file.qualified)}: {symbol.name if symbol else ''} {link.tie} {link.name} {link.fault}"
        return Row(digest, partial(self._link_hit, link, heading, shape, group))

    def _in_turns(self, groups: Sequence[Sequence[Link]], most: int) -> set[Link]:
        """The first of each group, then the second. A caller that the diff shows anyway is passed over."""
        queues = [[each for each in _one_a_caller(group) if not self._is_in_diff(each)] for group in groups]
        turns = sorted(((turn, link) for queue in queues for turn, link in enumerate(queue)), key=lambda each: each[0])
        return {link for _, link in turns[:most]}

    def _is_in_diff(self, link: Link) -> bool:
        is_new = link.target is not None and link.target.state == "added" and link.tie != "override"
        return is_new or link.line in self.asked.touched.get(link.file.qualified, ())

    def _by_nearness(self, link: Link) -> tuple[object, ...]:
        home = link.target.file.path if link.target else ""
        return link.file.order[0], -shared_depth(link.file.path, home), link.file.path, link.line

    def _link_hit(self, link: Link, heading: str, shape: Shape, group: str) -> Hit:
        note = _NOTES.get(link.tie, "") if link.distance == 1 else f"{link.distance} calls away, through {link.name}"
        remark = f"{link.fault}; by name only" if link.fault and link.tie == "guess" else link.fault
        if remark:
            note = f"{'perhaps ' if link.is_doubtful else ''}not updated: {remark}"
        hit = hit_at(self.graph, link.file, link.line, link.name, group, note)
        return _dressed(hit, heading, shape, link.file.qualified, remark)

    def _target_hit(self, target: Target) -> Hit:
        file, document = target.file, target.document
        remark = target.remark or _REMARKS.get(target.state, "")
        if document is None:
            hit = Hit(Locator(file.path, repo=file.repo.name), 1, 1)
        elif target.nodes:
            old = set(map(shape_of, target.before))
            new = [node.symbol for node in target.nodes if shape_of(node.symbol) not in old] or [target.nodes[0].symbol]
            hit = span_hit(file.repo.name, document, file.parse, new[0])
        else:
            hit = _whole(file.repo.name, document)
        fields: dict[str, object] = {"group": "changed", "note": remark}
        if target.before:
            sides = (("was", target.before[0]), ("now", new[0]))
            fields["snippet"] = tuple(
                (hit.start_line, f"{word} {clip(s.signature, SNIPPET_LENGTH)}") for word, s in sides
            )
        if target.is_gone and target.change and target.change.base:
            fields["locator"] = old_file(hit.locator, target.change.base[:8]).at(hit.locator.version)
        return _dressed(
            hit, "changed" if self.asked.diffs else "asked about", "symbols", file.qualified, remark, **fields
        )

    def _test_hit(self, test: Candidate) -> Hit:
        file = self.graph.files.file(test.repo, test.path)
        document = self.graph.files.document(file)
        hit = (
            hit_at(self.graph, file, test.link.line, test.link.name, "")
            if test.link
            else _whole(test.repo.name, document)
        )
        reasons = "; ".join(test.reasons(document.text))
        parts = tuple((name, value) for name, value in test.parts.items() if value)
        return _dressed(
            hit, "tests", "files", file.qualified, reasons, group="test", note=reasons, score=test.score, parts=parts
        )

    def _partner_hit(self, partner: Partner) -> Hit:
        place = file_of(partner.path)
        repo = next(repo for repo in self.graph.files.repos if repo.name == place.repo)
        hit = _whole(repo.name, self.graph.files.document(self.graph.files.file(repo, place.target)))
        note = (
            f"in {partner.together} of the last {partner.commits} commits of {printed(partner.of.rpartition('/')[2])}"
        )
        heading = "usually changed too, and not here" if self.asked.diffs else "usually changed with it"
        return _dressed(hit, heading, "files", partner.path, note, group="cochange", note=note)


def _dressed(hit: Hit, heading: str, shape: Shape, path: str, remark: str, **fields: Any) -> Hit:
    return ImpactHit(**(vars(hit) | fields), heading=heading, shape=shape, file_path=path, remark=remark)


def _whole(repo: str, document: Document) -> Hit:
    span = Lines(1, max(1, len(document.lines)))
    return Hit(Locator(document.path, repo=repo).at(document.version), span.start, span.end)


def _in_order(link: Link) -> tuple[object, ...]:
    return link.file.order, link.line


def _one_a_caller(links: Iterable[Link]) -> Iterator[Link]:
    """The first line of each function, and only then their other lines."""
    firsts: dict[object, Link] = {}
    every = list(links)
    for link in every:
        firsts.setdefault((link.file, link.file.parse.enclosing(link.line)), link)
    yield from dict.fromkeys([*firsts.values(), *every])
