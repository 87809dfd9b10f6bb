"""Searches as locators: `query:MODE/TEXT?in=DOMAIN&from=N`."""

import re
from dataclasses import dataclass, field, replace

from waypost.guide.domains import Domains
from waypost.guide.domains.argument import Unmatched
from waypost.model.caller import Caller
from waypost.model.errors import Invalid, TooLarge, Unavailable
from waypost.model.evidence import Passage
from waypost.model.locator import PACKAGE, Locator, escape, unescape, unqualified
from waypost.model.modes import EXACT_MODES, MAX_DOMAIN_LENGTH, MAX_QUERY_LENGTH, MODES
from waypost.model.text import version_of
from waypost.search.findings import Findings, Request
from waypost.sources.repo import Repos
from waypost.sources.snapshots import Snapshots

# Past this, a stored id costs fewer tokens than the text. Exact queries get more room, as they are the ones cited.
_INLINE_RANKED, _INLINE_EXACT = 32, 100
_STORED = re.compile(r"~[0-9a-f]{12}\Z")


@dataclass(frozen=True)
class SearchQuery:
    text: str
    mode: str = "ranked"
    domain: str = ""
    start: int = 0

    def __post_init__(self) -> None:
        if self.mode not in MODES:
            raise Invalid(f"No such mode. Use one of: {', '.join(MODES)}.")
        if not self.text.strip():
            raise Invalid("The query is empty. Pass words, a name, or text to find; or read . for the map.")
        if len(self.text) > MAX_QUERY_LENGTH:
            raise TooLarge(f"A query is at most {MAX_QUERY_LENGTH:,} characters. Keep its title and its error.")
        if len(self.domain) > MAX_DOMAIN_LENGTH:
            raise TooLarge(f"domain is at most {MAX_DOMAIN_LENGTH:,} characters. Use a glob for many folders.")


@dataclass(frozen=True, kw_only=True)
class HitList(Passage):
    """A search's findings. Its text is the digest of all hits, so its version covers them all."""

    query: SearchQuery
    findings: Findings = field(repr=False)
    unmatched: tuple[Unmatched, ...] = ()
    """The items of its domain that match no file."""

    def page_at(self, start: int) -> Locator:
        base = re.sub(r"[?&]from=\d+\Z", "", self.locator.target)
        return Locator(f"{base}{'&' if '?' in base else '?'}from={start}", "query")


class Queries:
    def __init__(self, repos: Repos, domains: Domains, snapshots: Snapshots) -> None:
        self.domains = domains
        self._repos = repos
        self._snapshots = snapshots

    def resolve(self, locator: Locator, caller: Caller) -> Passage:
        if locator.name:
            raise Invalid("A query has no named parts. Write a # in its text as %23.")
        return self.run(self._parse(locator.target, caller.user), caller)

    def run(self, query: SearchQuery, caller: Caller, limit: int | None = None) -> HitList:
        # A locator into a package is looked for there, with no need to name it as the domain too.
        is_packaged = query.text.startswith(PACKAGE) and query.mode not in ("ranked", *EXACT_MODES)
        domain = query.domain or (unqualified(query.text.partition("#")[0])[0] if is_packaged else "")
        narrowing = self.domains.narrowing(caller.scope, domain)
        narrowed = replace(narrowing.scope, domain=domain)
        request = Request(query.text, narrowed, query.start + (limit or 0) or 1)
        findings = _find(query.mode, self._repos, request)
        return HitList(
            self._locator(query, caller.user),
            findings.digest,
            "query",
            "source",
            "P2",
            "list",
            revision=self._repos.main.git.head().commit,
            query=query,
            findings=findings,
            unmatched=narrowing.unmatched,
        )

    def _locator(self, query: SearchQuery, user: str) -> Locator:
        text = self._printed(query.text, _INLINE_RANKED if query.mode == "ranked" else _INLINE_EXACT, ":,\\", user)
        options = [f"in={self._printed(query.domain, _INLINE_EXACT, ':,', user)}"] if query.domain else []
        options += [f"from={query.start}"] if query.start else []
        return Locator(f"{query.mode}/{text}{'?' if options else ''}{'&'.join(options)}", "query")

    def _printed(self, text: str, longest: int, keep: str, user: str) -> str:
        printed = escape(text[: longest + 1], keep).replace("&", "%26")
        if len(printed) <= longest:
            return printed
        stored = f"~{version_of(text)[:12]}"
        self._snapshots.keep(Locator(stored, "query"), user, text, None)
        return stored

    def _parse(self, target: str, user: str) -> SearchQuery:
        mode, slash, rest = target.partition("/")
        if not slash:
            raise Invalid("Write query:MODE/TEXT, as in query:text/refund_window.")
        found = re.fullmatch(r"(.*?)(?:\?(?:in=([^&]*))?&?(?:from=([0-9]{1,9}))?(?<![?&]))?", rest, re.DOTALL)
        assert found
        query = SearchQuery(self._text(found[1], user), mode, self._text(found[2] or "", user))
        return replace(query, start=int(found[3] or 0))

    def _text(self, printed: str, user: str) -> str:
        if not _STORED.match(printed):
            return unescape(printed)
        text = self._snapshots.find(Locator(printed, "query"), user).text
        if text is None:
            raise Unavailable("That query's text is no longer stored. Run the search again.")
        return text


def _find(mode: str, every: Repos, request: Request) -> Findings:
    """Run one mode. Each is imported on first use, so that a read does not pay for the ranker's libraries."""
    if mode == "impact":
        from waypost.impact import find_impact

        return find_impact(every, request)
    repos = every.searched(request.scope)
    if mode == "ranked":
        from waypost.search.ranked.search import find

        return find(repos, request)
    if mode in EXACT_MODES:
        from waypost.search.exact import find_files, find_regex, find_text

        return {"text": find_text, "regex": find_regex, "files": find_files}[mode](repos, request)
    if mode == "history":
        from waypost.search.history import find_history

        return find_history(repos, request)
    from waypost.search import graph

    modes = {
        "references": graph.find_references,
        "callers": graph.find_callers,
        "callees": graph.find_callees,
        "implementations": graph.find_implementations,
        "trace": graph.find_trace,
    }
    return modes[mode](repos, request)
