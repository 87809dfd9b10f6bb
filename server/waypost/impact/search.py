"""Puts the answer of the `impact` mode together."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import partial

from waypost.guide.rules.rules import Risk, Rules
from waypost.impact import layout
from waypost.impact.cochange import Partner, Past, past_of
from waypost.impact.commands import commands_for
from waypost.impact.dependents import Dependents, dependents_of
from waypost.impact.hits import TESTS, Rows
from waypost.impact.links import Link
from waypost.impact.targets import Asked, asked_about
from waypost.impact.tests import Candidate, ranked_tests
from waypost.model.evidence import Passage
from waypost.model.locator import Lines, Locator, escape, file_of, qualified
from waypost.model.text import Document, and_more, plural
from waypost.search.findings import Findings, Request
from waypost.search.graph.graph import CallGraph
from waypost.search.graph.layouts import WHOLE_LIST, Marks, marked_snippets, marked_symbols, mention_hit, mention_row
from waypost.search.graph.parts import PARTS, Count, counts_of, fields_of, locator_of, sentence_on, split_part
from waypost.search.graph.subjects import near, unindexed
from waypost.sources.repo import Repos

# So many tests are named beside those that the diff changes.
_OTHER_TESTS = 3
# How many places of a risk, and how many names that were not followed, the reply names.
_NAMED = 3
# A longer locator costs more than saying how to make it.
_LONGEST_LOCATOR = 100


def find_impact(repos: Repos, request: Request) -> Findings:
    graph = CallGraph(repos.searched(request.scope), request.scope)
    query, part = split_part(request.text)
    asked = asked_about(repos, graph, query)
    found = dependents_of(graph, asked)
    if part:
        return _part(graph, found, part)
    links, pasts = found.links, pasts_of(graph, asked)
    tests = _likeliest(ranked_tests(graph, asked, links, pasts))
    faults, rest = [each for each in links if each.fault], [each for each in links if not each.fault]
    code = [each for each in rest if each.tie != "mention" and not each.is_test]
    direct = [each for each in code if each.distance == 1]
    rows = Rows(graph, asked)
    rows.add_targets()
    rows.add_faults(faults)
    rows.add_callers(direct)
    rows.add_further([each for each in code if each.distance > 1], [*direct, *faults])
    rows.add_tests(tests, [each for each in rest if each.is_test and each.distance == 1])
    rows.add_mentions([each for each in rest if each.tie == "mention" and not each.is_test])
    rows.add_partners(_partners(graph, asked, pasts, tests))
    every = [*rows.first, *rows.later]

    counts = counts_of([mention for _, mention in found.counted], "impact", query, request.scope)
    commands, risks = _commands(graph, tests), _risks(repos, asked, request)
    gaps = _gaps(graph, asked, found)
    aside = [*(f"run: {each}" for each in commands), *map(_risk_row, risks), _partial_row(found, request)]
    aside += [_counts_row(counts), *(near(graph, each) for each in asked.undefined[:_NAMED])]
    return Findings(
        summary=_summary(asked, links, tests, has_past=bool(pasts), narrowed=bool(request.scope.domain))
        + sentence_on(counts)
        + gaps,
        total=len(every),
        page=lambda start, stop: [row.build() for row in every[start:stop]],
        digest="\n".join(sorted(row.digest for row in every)),
        layouts=(layout.in_full, layout.lean),
        limit=max(1, len(rows.first)),
        exhaustive=not gaps and all(each.complete for each in found.accounts),
        aside="\n".join(filter(None, aside)),
        extra={"commands": commands, "risks": [risk.name for risk in risks], **fields_of(counts)},
    )


def pasts_of(graph: CallGraph, asked: Asked) -> dict[str, Past]:
    """The past around each target's file, where there is one."""
    by_folder: dict[tuple[object, str], Past | None] = {}
    for file in (target.file for target in asked.targets):
        if (file.repo, file.folder) not in by_folder:
            by_folder[file.repo, file.folder] = past_of(file.repo, file.path, graph.files.visible)
    pasts = ((each.file.qualified, by_folder[each.file.repo, each.file.folder]) for each in asked.targets)
    return {path: past for path, past in pasts if past}


def _likeliest(tests: Sequence[Candidate]) -> list[Candidate]:
    """The best few, after those that the diff itself changes; and those named after its callers."""
    others = [each for each in tests if not each.is_changed]
    changed = [each for each in tests if each.is_changed][:TESTS]
    count = max(TESTS - len(changed), _OTHER_TESTS)
    return [*changed, *others[:count], *[each for each in others[count:] if each.caller][:TESTS]]


def _partners(graph: CallGraph, asked: Asked, pasts: Mapping[str, Past], tests: Sequence[Candidate]) -> list[Partner]:
    named = {*asked.paths, *(qualified(each.repo.name, each.path) for each in tests)}
    found = [partner for path, past in pasts.items() for partner in past.partners(path, named)]
    best: dict[str, Partner] = {}
    for partner in sorted(found, key=lambda each: (-each.together / (each.commits + 2), each.path)):
        place = file_of(partner.path)
        snapshot = next(each for repo, each in graph.files.snapshots.items() if repo.name == place.repo)
        entry = snapshot.entry(place.target)
        if entry and entry.version and graph.files.scope.allows(partner.path):
            best.setdefault(partner.path, partner)
    return list(best.values())


def _commands(graph: CallGraph, tests: Sequence[Candidate]) -> list[str]:
    return [
        command + (f"  # in repo:{escape(repo.name)}" if repo.name else "")
        for repo in graph.files.repos
        for command in commands_for(graph.files, repo, [each.path for each in tests if each.repo is repo])
    ]


def _risks(repos: Repos, asked: Asked, request: Request) -> list[Risk]:
    """The risks that the targets' own lines hit. The other lines of a file are left blank, to keep the numbers."""
    lines, documents = defaultdict[Locator, set[int]](set), dict[Locator, Document | None]()
    for target in asked.targets:
        file = Locator(target.file.path, repo=target.file.repo.name)
        lines[file].update(target.lines)
        documents |= {file: target.document} if target.lines else {}
    passages = []
    for file, numbers in lines.items():
        document, span = documents.get(file), Lines(min(numbers, default=1), max(numbers, default=1))
        rows = (
            [document.lines[at - 1] if at in numbers else "" for at in range(span.start, span.end + 1)]
            if document
            else []
        )
        passages.append(Passage(file, "\n".join(rows), "code", "source", ranges=(span,)))
    return Rules(repos).risks(passages, request.scope)


def _risk_row(risk: Risk) -> str:
    places = " ".join(map(str, risk.places[:_NAMED])) + and_more(len(risk.places) - _NAMED)
    rules = "".join(f"; its rule is {rule.passage.locator}" for rule in risk.rules[:1])
    return f"risk {escape(risk.name)}{' (needs approval)' if risk.approve else ''}: {places}{rules}"


def _partial_row(found: Dependents, request: Request) -> str:
    names = list(dict.fromkeys(escape(each.name) for each in found.partial))
    example = next((each.nodes[0].locator for each in found.partial if each.nodes), None)
    how = f"; for all callers of one, read {locator_of('callers', str(example), request.scope)}" if example else ""
    return f"followed in part: {' '.join(names[: 4 * _NAMED])}{and_more(len(names) - 4 * _NAMED)}{how}" if names else ""


def _counts_row(counts: Sequence[Count]) -> str:
    """The first count's locator, and the endings that make the others' of it."""
    if not counts:
        return ""
    if len(first := str(counts[0].locator)) > _LONGEST_LOCATOR:
        return f"not listed: end the query with {' or '.join(f';{each.part}' for each in counts)}"
    return " or ".join((f"not listed: {first}", *(f";{each.part}" for each in counts[1:])))


def _summary(asked: Asked, links: Sequence[Link], tests: Sequence[Candidate], *, has_past: bool, narrowed: bool) -> str:
    if not asked.targets and not links:
        if not asked.diffs:
            return "Not found: nothing defines or uses that. Pass names, locators or git:diff; for words, omit mode."
        return "No served file changed." if any(each.denied for each in asked.diffs) else "No changes."
    states = Counter[str](each.state for each in asked.targets if each.nodes and each.listed)
    sentences = [f"{plural(states.total(), 'symbol')} in {plural(len(asked.paths), 'file')}"] if asked.targets else []
    kinds = {"signature": "with a new signature", "removed": "removed", "moved": "moved", "added": "added"}
    if notable := [f"{states[state]} {words}" for state, words in kinds.items() if states[state]]:
        sentences[0] += f" ({', '.join(notable)})"
    if asked.undefined:
        sentences.append(f"{plural(len(asked.undefined), 'name')} with no definition here")
    faults = Counter(each.is_doubtful for each in links if each.fault)
    if faults or any(each.before or each.is_gone for each in asked.targets if each.nodes):
        perhaps = f", and perhaps {faults[True]} more" if faults[True] else ""
        sentences.append(f"Found {plural(faults[False], 'line')} not updated{perhaps}")
    direct = Counter[str](each.tie for each in links if each.distance == 1 and not each.is_test)
    nouns = {"call": "resolved call", "use": "other use", "override": "override", "subtype": "subtype"}
    parts = [plural(direct[tie], noun) for tie, noun in nouns.items() if direct[tie] or tie == "call"]
    parts += [f"{direct['guess']} by name only"] if direct["guess"] else []
    sentences.append(f"{'In the domain, outside' if narrowed else 'Outside'} tests: {', '.join(parts)}")
    sentences += [] if tests else ["No test found"]
    sentences += [] if has_past or not asked.targets else ["No history was used"]
    return " ".join(f"{each}." for each in sentences)


def _gaps(graph: CallGraph, asked: Asked, found: Dependents) -> str:
    """Sentences on where the search did not look, or nothing."""
    parts = [caveat for diff in asked.diffs for caveat in diff.caveats]
    parts += [f"{plural(asked.unparsed, 'changed file')} not parsed"] if asked.unparsed else []
    parts += [f"{plural(len(found.partial), 'name')} followed only in part"] if found.partial else []
    unread = next((each.coverage for each in found.accounts if not each.coverage.complete), None)
    skipped = unread.left_out(in_full=False) if unread else ""
    return (f" Incomplete: {'; '.join(parts)}." if parts else "") + skipped + unindexed(graph)


def _part(graph: CallGraph, found: Dependents, part: str) -> Findings:
    """The lines that the whole answer counts as this part."""
    by_line = {
        (each.file, each.line): (subject, each) for subject, each in found.counted if each.kind in PARTS[part].kinds
    }
    lines = sorted(by_line.values(), key=lambda each: (each[1].file.order, each[1].line))
    return Findings(
        summary=f"{plural(len(lines), 'line')}, {PARTS[part].reason}.",
        total=len(lines),
        page=lambda start, stop: [mention_hit(graph, subject, each, "mention") for subject, each in lines[start:stop]],
        digest="\n".join(mention_row(each) for _, each in lines),
        layouts=tuple(partial(each, Marks()) for each in (marked_snippets, marked_symbols)),
        limit=WHOLE_LIST,
        exhaustive=not found.partial and all(each.complete for each in found.accounts),
    )
