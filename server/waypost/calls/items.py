"""Opens the items of a read or a search: each becomes reads, a search or a failure, and none fails another."""

import re
from collections.abc import Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field, replace

from waypost.calls.light import LightCall
from waypost.model.call import checkpoint
from waypost.model.errors import Ambiguous, Invalid, NoSuchPath, NotFound, TooLarge, WaypostError
from waypost.model.evidence import Freshness, Passage
from waypost.replies.folded_reads import check_foldable, matching_lines
from waypost.replies.hit_list import Search, page_of
from waypost.replies.queries import SearchQuery
from waypost.replies.reader import Reader
from waypost.replies.reads import Read
from waypost.replies.requests import ReadRequest, is_file, meant_by, read_request, search_request, within
from waypost.sources.spans import MAX_CANDIDATES
from waypost.sources.spellings import bare_name

# At the largest budget, a hundred tokens each.
MAX_BATCH = 100
# Each may read the whole repository.
MAX_SEARCHES = 20
# Namesakes of up to this many characters in all come together, since choosing would cost a call.
MAX_NAMESAKES_LENGTH = 4000
_LOCATOR = re.compile(r"\.|[^\s]*(?:[/\\#]|:\d)[^\s]*|(?:git|query|run|stage|report|memory|dep|jira|confluence):\S+")


@dataclass
class CallItem:
    """One thing that a call asks for, and what came of it."""

    asked: str
    reads: list[Read] = field(default_factory=list)
    search: Search | None = None
    error: WaypostError | None = None
    unsent: Search | None = None
    """A search whose hits only programs get, because its query was a locator and was read."""

    @property
    def passages(self) -> list[Passage]:
        return [self.search.listing] if self.search else [each.passage for each in self.reads]


def checked_batch(items: Sequence[str], most: int = MAX_BATCH) -> list[str]:
    distinct = list(dict.fromkeys([items] if isinstance(items, str) else items))
    if len(distinct) > most:
        raise TooLarge(f"One call takes at most {most} locators. Split them over several calls.")
    return distinct


class Opener:
    """Opens the items of one call, under its domain and its task's reading limit."""

    def __init__(self, call: LightCall, domain: str = "") -> None:
        self.refused = ""
        """The last reason for which the task refused an item."""
        self.call, self.reader, self.limit = call, call.reader, call.limit
        self._domain = domain
        self._searches = 0

    def query(self, query: SearchQuery, most: int | None) -> CallItem:
        """A search's own query."""
        try:
            # A pasted report may open with `trace:` too, but it has a space or a line end after that.
            is_item = query.mode == "ranked" and re.match(r"\w+:\S[^\n]*\Z", query.text)
            spelled = search_request(self.reader, query.text, query.domain) if is_item else None
            search = self._search(spelled or query, most)
            reads = self._as_span(query.text.strip()) if query.mode == "ranked" and not spelled else []
            item = CallItem(query.text, reads, unsent=search) if reads else CallItem(query.text, search=search)
            return self._allowed(item)
        except WaypostError as error:
            return CallItem(query.text, error=error)

    def items(self, texts: Sequence[str], *, or_words: bool = False) -> list[CallItem]:
        """Locators and `MODE:TEXT`; with `or_words`, whatever is neither is a ranked search."""
        items = []
        with self.reader.batch(texts) if texts else nullcontext():
            for text in texts:
                try:
                    items.append(self._allowed(self._item(text, or_words=or_words)))
                except WaypostError as error:
                    items.append(CallItem(text, error=error))
                checkpoint()
        return items

    def _item(self, text: str, *, or_words: bool) -> CallItem:
        if query := search_request(self.reader, text, self._domain):
            return CallItem(text, search=self._search(query))
        request = read_request(self.reader, text)
        locator = request.locator.strip()
        if not or_words or is_file(self.reader, locator.partition("#")[0]) or _LOCATOR.fullmatch(locator):
            try:
                return CallItem(text, self._reads(request))
            except NoSuchPath as error:
                # A model leaves out the first folders. A plain read says so; here that would cost it the next call.
                longer = [each for each in error.candidates if each.endswith(f"/{locator}")]
                if len(longer) != 1 or not (or_words or request.around or request.skeleton):
                    raise
                return CallItem(text, self._reads(request, longer))
        if bare_name(locator):
            try:
                return CallItem(text, self._reads(request, self._definitions(locator)))
            except (NotFound, Ambiguous):
                if request.around or request.skeleton:
                    raise
        return CallItem(text, search=self._search(within(SearchQuery(text, "ranked", self._domain))))

    def _as_span(self, text: str) -> list[Read]:
        """The read that a ranked query is, if it is all one locator: of a part of a file, or of a search."""
        file, mark, _ = text.partition("#")
        with suppress(WaypostError):
            if len(text.split()) == 1 and (text.startswith("query:") or (mark and is_file(self.reader, file))):
                return self._reads(read_request(self.reader, text))
        return []

    def _definitions(self, name: str) -> list[str]:
        """The locators of what a bare name defines within the domain."""
        reader = self.reader
        scope = reader.domains.narrowing(reader.scope, self._domain).scope
        found = _with_namesakes(reader.for_caller(replace(reader.caller, scope=scope), reader.pinned), name)
        if not all(passage.source_type == "code" for passage, _ in found):
            raise NotFound("No definition has that name. Search for it, or pass its path.")
        return [str(passage.locator) for passage, _ in found]

    def _reads(self, request: ReadRequest, locators: Sequence[str] = ()) -> list[Read]:
        reads = []
        for locator in locators or [request.locator]:
            for passage, freshness in _with_namesakes(self.reader, locator):
                if request.around or request.skeleton:
                    check_foldable(passage)
                matches = matching_lines(passage, request.around) if request.around else ()
                reads.append(Read(locator, passage, freshness, matches, request.skeleton))
        return reads

    def _search(self, query: SearchQuery, most: int | None = None) -> Search:
        self._searches += 1
        if self._searches > MAX_SEARCHES:
            raise Invalid(f"One call runs at most {MAX_SEARCHES} searches. Send this one again.")
        listing, query = None, self.limit.narrowed(query) if self.limit else query
        if exact := meant_by(query):
            with suppress(NotFound, Ambiguous, Invalid):
                found = self.reader.search(exact, most)
                # With no hit and no such definition, the words were no name after all.
                listing = found if found.findings.total or self.reader.check(exact.text).status != "gone" else None
        listing = listing or self.reader.search(query, most)
        citable = listing.findings.exhaustive and (bool(self.reader.caller.task) or not listing.findings.total)
        return Search(listing, page_of(listing, most, self.reader), most is not None, citable)

    def _allowed(self, item: CallItem) -> CallItem:
        """The item, unless the task refuses it."""
        asked: list[tuple[Passage, Freshness | None]] = [(each.passage, each.freshness) for each in item.reads]
        for passage, freshness in [(item.search.listing, None)] if item.search else asked:
            if self.limit and (reason := self.limit.objection(passage, freshness)):
                self.refused = reason
                raise self.limit.error(reason)
        return item


def _with_namesakes(reader: Reader, locator: str) -> list[tuple[Passage, Freshness]]:
    """What the locator names; or, where it names a few short things, all of them."""
    try:
        return [reader.read(locator)]
    except Ambiguous as error:
        # A list as long as the most that an error offers may have been cut.
        passages = [reader.open(each) for each in error.candidates] if len(error.candidates) < MAX_CANDIDATES else []
        found = [(each, Freshness(locator, "unknown")) for each in passages if each and each.parse]
        if len(found) < max(2, len(passages)) or sum(len(each.text) for each, _ in found) > MAX_NAMESAKES_LENGTH:
            raise
        return found
