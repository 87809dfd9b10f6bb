"""Advice for the config, from what keeps happening across tasks."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import combinations

from waypost.guide.domains import Domains
from waypost.metrics.trace import Trace
from waypost.model.file_class import classify
from waypost.model.locator import FILE, Locator, file_of, parse_locator

# Twice may be chance.
MIN_TASKS = 3
# What counts as always.
_ALWAYS = 0.8
_MOST_OF_KIND = 5


@dataclass(frozen=True)
class Advice:
    kind: str
    """`uncited_rule`, `coupled_domains` or `demoted_doc`."""
    subjects: tuple[str, ...]
    tasks: int
    text: str


def advice_for(traces: Sequence[Trace], domains: Domains) -> list[Advice]:
    groups = (_uncited_rules(traces), _coupled_domains(traces, domains), _demoted_docs(traces))
    return [each for group in groups for each in list(group)[:_MOST_OF_KIND]]


def _uncited_rules(traces: Sequence[Trace]) -> Iterator[Advice]:
    sent, tokens = Counter[Locator](), Counter[Locator]()
    for trace in traces:
        rules = [
            (parse_locator(each.evidence.locator).whole(), each)
            for each in trace.pieces
            if each.evidence.trust == "rule"
        ]
        sent.update({file for file, _ in rules if file.scheme == FILE})
        for file, piece in rules:
            tokens[file] += piece.tokens
    cited = {each.place.whole() for trace in traces for each in trace.citations()}
    for file, cost in tokens.most_common():
        always = sent[file] >= max(MIN_TASKS, _ALWAYS * len(traces))
        if always and file not in cited and traces[0].reader.open(file):
            text = (
                f"was sent in {sent[file]} of {len(traces)} tasks, for {cost:,} tokens, and never cited. If it is not "
                "quietly obeyed, shorten it, or attach it to a narrower domain or risk."
            )
            yield Advice("uncited_rule", (str(file),), sent[file], text)


def _coupled_domains(traces: Sequence[Trace], domains: Domains) -> Iterator[Advice]:
    inferred = [each for each in domains.all(traces[0].reader.scope) if not each.declared]
    inferred.sort(key=lambda each: -len(each.folder or ""))

    @cache
    def narrowest(path: str) -> str:
        """The path's domain; none for tests and docs, which are read with whatever they are about."""
        if classify(path).role or not traces[0].redactor.shows_path(path):
            return ""
        return next((each.name for each in (*domains.of(path), *inferred) if each.covers(path)), "")

    alone, together = Counter[str](), Counter[tuple[str, str]]()
    for trace in traces:
        names = sorted({narrowest(place.path) for _, place in trace.files_read()} - {""})
        alone.update(names)
        together.update(combinations(names, 2))
    for (a, b), count in together.most_common():
        if count >= max(MIN_TASKS, _ALWAYS * (either := alone[a] + alone[b] - count)):
            text = (
                f"were read together in {count} of the {either} tasks that read either. Consider one domain for both."
            )
            yield Advice("coupled_domains", (a, b), count, text)


def _demoted_docs(traces: Sequence[Trace]) -> Iterator[Advice]:
    demoted = Counter(file for trace in traces for file in dict.fromkeys(_demoted(trace)))
    for file, count in demoted.most_common():
        reader = traces[0].reader
        if count >= MIN_TASKS and reader.open(file) and (reason := reader.why_outdated(file.path)):
            text = f"was demoted in {count} tasks ({reason}). Bring it up to date, delete it, or list it under ignore."
            yield Advice("demoted_doc", (str(file),), count, text)


def _demoted(trace: Trace) -> Iterator[Locator]:
    yield from (file_of(path) for call in trace.calls for path in call.arguments.get("outdated", ()))
    for evidence in (piece.evidence for piece in trace.pieces):
        if evidence.source_type in ("doc", "rule") and evidence.flags and evidence.tier in ("P2", "P3"):
            yield parse_locator(evidence.locator).whole()
