"""The seven measures: what each counts, what it cannot see, and how it is put in words."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from waypost.metrics import measures
from waypost.metrics.measures import worker_yield
from waypost.metrics.review import review_findings
from waypost.metrics.trace import Tally, Trace
from waypost.model.text import plural

Counts = Mapping[str, float]


@dataclass(frozen=True)
class Measure:
    title: str
    figure: str
    """The headline; a dash where there was nothing to measure."""
    summary: str
    counts: Counts
    details: tuple[str, ...]
    definition: str
    blind_spots: str

    @property
    def is_empty(self) -> bool:
        """Whether it counted nothing at all."""
        return not any(self.counts.values())


@dataclass(frozen=True)
class _Definition:
    key: str
    title: str
    tally: Callable[[Trace], Tally]
    words: Callable[[Counts], tuple[str, str]]
    definition: str
    blind_spots: str


def measures_of(traces: Sequence[Trace]) -> dict[str, Measure]:
    """Over several tasks the counts are summed, so a share is of the sum and a small task weighs little."""
    found = {}
    for each in _DEFINITIONS:
        tallies, counts = [each.tally(trace) for trace in traces], Counter[str]()
        for tally in tallies:
            counts.update(tally.counts)
        details = tallies[0].details if len(tallies) == 1 else ()
        found[each.key] = Measure(
            each.title, *each.words(counts), dict(counts), details, each.definition, each.blind_spots
        )
    return found


def percent(part: float, whole: float) -> str:
    return f"{part / whole:.0%}" if whole else _NOTHING


def _some(count: float, noun: str) -> str:
    return plural(int(count), noun)


def _unrelated(n: Counts) -> tuple[str, str]:
    if not n["edited_tasks"]:
        return _NOTHING, "no useful edit was seen"
    return f"{n['unrelated']:,}", f"of {_some(n['read'], 'file')} read before the first useful edit"


def _traced(n: Counts) -> tuple[str, str]:
    return percent(n["traced"], n["decisions"]), f"{n['traced']:,} of {_some(n['decisions'], 'decision')}"


def _rework(n: Counts) -> tuple[str, str]:
    told = f"{_some(n['stale_items'], 'stale item')}; {_some(n['decisions_replaced'], 'decision')} replaced"
    return f"{n['tokens']:,} tokens", f"in {_some(n['calls'], 'call')}, for {told}"


def _resumes(n: Counts) -> tuple[str, str]:
    if not (count := n["resumes"]):
        return "0", "no resume was needed"
    cost = f"{n['tokens'] / count:,.0f} tokens and {n['seconds'] / count:,.0f} s"
    return f"{count:,}", f"costing {cost}{' each, on average' * (count > 1)}"


def _shares(n: Counts) -> tuple[str, str]:
    rules, source, output, overhead = (percent(n[each], sum(n.values())) for each in measures.SHARES)
    return f"{source} source", f"{rules} rules, {output} tool output, {overhead} overhead"


def _workers(n: Counts) -> tuple[str, str]:
    if not n["workers"]:
        return _NOTHING, "no worker was dispatched"
    adopted = f"{n['adopted']:,} of {_some(n['findings'], 'finding')} adopted"
    return (
        f"{percent(n['duplicated_lines'], n['lines'] or 1)} duplicated",
        f"of {_some(n['lines'], 'line')} read; {adopted}",
    )


def _review(n: Counts) -> tuple[str, str]:
    if not (n["missing"] or n["overload"]):
        return _NOTHING, "none given: pass TASK --finding PATH:LINE"
    told = f"from missing context, and {n['overload']:,} from overload"
    return f"{n['missing']:,} of {n['missing'] + n['overload']:,}", told


_NOTHING = "–"
_DEFINITIONS = (
    _Definition(
        "unrelated_reads",
        "Unrelated files",
        measures.unrelated_reads,
        _unrelated,
        "Files served to the lead before the first useful edit that no note cites and no useful edit changes. An edit "
        "is useful if a decision planned it and it still stands at the end. Rules and lists of hits do not count.",
        "Reads with the agent's own tools are unseen. An edit is noticed only at the next note, gate or run. A file "
        "that was rightly ruled out counts as unrelated unless a note cites it.",
    ),
    _Definition(
        "traced_decisions",
        "Decisions on current source",
        measures.traced_decisions,
        _traced,
        "Of the decisions that stand, those that cite code, config, an exact search, a diff or a run, and whose "
        "evidence nobody else had changed when the task ended; for an open task, now.",
        "Decisions that were never recorded are unseen. A citation shows what was read, not that it supports the "
        "decision.",
    ),
    _Definition(
        "stale_rework",
        "Rework from stale evidence",
        measures.stale_rework,
        _rework,
        "The lead's calls from a verdict or resume that finds stale evidence until all of it is settled, and calls "
        "that were refused as stale. What a new requirement reopens does not count.",
        "Edits that were redone, and the model's own tokens, are unseen. Other work in that stretch is counted too.",
    ),
    _Definition(
        "resumes",
        "Resumes",
        measures.resumes,
        _resumes,
        "Calls of start_task that resume the task. One costs its own reply and the reads after it that serve only "
        "what was served before, and lasts until the first call that does anything else.",
        "A compaction is unseen unless the agent resumes, and a resume may have another reason. The time includes "
        "thinking, other tools and waiting for the user.",
    ),
    _Definition(
        "token_shares",
        "Shares of tokens",
        measures.token_shares,
        _shares,
        "Of all tokens served, workers included. Source is code, config, docs and outside items. Tool output is "
        "searches, runs, diffs, history and reports. Overhead is Waypost's own words, maps, notes, briefs and memory.",
        "The system prompt, tool schemas, rules that the client loads and other tools' output are unseen. Tokens are "
        "counted with cl100k_base, and a model's own count differs.",
    ),
    _Definition(
        "workers",
        "Workers' reading",
        worker_yield,
        _workers,
        "Of the lines that each worker read, those that the lead or another worker had read before. A finding is "
        "adopted if a later fact or decision of the lead cites its span, a part of it, or a span around it.",
        "A reviewer is meant to read the same code again. The lead may cite a span for a reason of its own, or use a "
        "finding without recording a note.",
    ),
    _Definition(
        "review_findings",
        "Review findings",
        review_findings,
        _review,
        "Review findings, given with --finding or made by a review worker that rejected. One is missing context if "
        "the lead was never served that place as text, and overload if it was, in a span or a diff.",
        "The agent may have read the place with its own tools, or in a list of hits. A line that was added inside a "
        "served span counts as served. Being served does not prove that overload was the cause.",
    ),
)
