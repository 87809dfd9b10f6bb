"""Resolves outside locators, after deciding from the locator alone whether a request may be made."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, replace

from waypost.access.loading import missing
from waypost.config.settings import SourceSpec
from waypost.config.trust import trusted_sources
from waypost.model.caller import Caller
from waypost.model.errors import Denied, NotFound, Unavailable, WaypostError
from waypost.model.evidence import Passage
from waypost.model.locator import Locator
from waypost.model.scope import EVERYTHING, Scope
from waypost.sources.outside.addresses import WEB, Address, address_of, candidates, is_outside, scheme_of
from waypost.sources.outside.failures import Refused
from waypost.sources.outside.item import DISCUSSION
from waypost.sources.outside.layout import BODY, Layout, lay_out
from waypost.sources.outside.lookup import Flights, Visit
from waypost.sources.outside.source import built_in
from waypost.sources.repo import Repos

# A pasted issue may link dozens of others, and each costs requests.
MAX_REFERENCES = 5

_visit: ContextVar[Visit | None] = ContextVar("waypost_visit", default=None)


@dataclass(frozen=True)
class Split:
    """A reference as locators, without versions."""

    requirement: str
    """Comments, and changes of state, assignee or labels, leave it fresh."""
    discussion: str | None = None


class Outside:
    def __init__(self, repos: Repos) -> None:
        self._repo = repos.main
        self._flights = Flights()

    def close(self) -> None:
        """Stops the look-ups that calls have left running."""
        self._flights.cancel()

    def schemes(self) -> list[str]:
        return ["https" if name == WEB else name for name in built_in()]

    def locate(self, text: str, scope: Scope = EVERYTHING) -> Locator | None:
        """The printed form of an outside locator or a browser's URL; None for any other text."""
        return self._address(text, scope).locator if self._claims(text) else None

    def resolve(self, locator: Locator, caller: Caller) -> Passage:
        scope = caller.scope
        address = self._admit(str(locator), scope)
        found = (_visit.get() or Visit(self._flights)).found(address.source, address.target)
        layout, flags = lay_out(found.item, self._shows), (found.doubt,) if found.doubt else ()
        if parts := self._parts_for(address.locator, scope):
            return replace(_only(layout, parts, address.locator), doubt=found.doubt, flags=flags)
        try:
            passage = layout.passage(replace(address.locator, lines=None))
        except WaypostError as error:
            if not self._in_scope(address.locator.whole(), scope):
                raise missing() from None
            if found.doubt and isinstance(error, NotFound):
                raise Unavailable(f"That part is not in the {found.doubt}") from None
            raise
        # A loosely written name may have led to another part.
        if not self._in_scope(passage.locator, scope):
            raise missing()
        return replace(passage, doubt=found.doubt, flags=flags)

    @contextmanager
    def batch(self, texts: Iterable[str], scope: Scope) -> Iterator[None]:
        if _visit.get():
            yield
            return
        texts = list(texts)
        outside = [text for text in texts if self._claims(text)]
        visit = Visit(self._flights, hurried=len(outside) < len(texts))
        for text in outside:
            with suppress(WaypostError):
                address = self._admit(text, scope)
                visit.start(address.source, address.target)
        token = _visit.set(visit)
        try:
            yield
        finally:
            _visit.reset(token)

    def references(self, goal: str, branch: str = "", scope: Scope = EVERYTHING) -> list[str]:
        """The locators that a goal or a branch name refers to, among the trusted sources. It makes no request."""
        found: dict[str, None] = {}
        trusted = self._trusted()
        for text in candidates(goal, branch, self._repo.git, trusted) if trusted else ():
            with suppress(WaypostError):
                found[str(self._admit(text, scope).locator.bare())] = None
            if len(found) == MAX_REFERENCES:
                break
        # Where a part is named, a short reference to its whole is most likely the same words read twice.
        return [each for each in found if not any(other.startswith(f"{each}#") for other in found)]

    def split(self, reference: str, scope: Scope = EVERYTHING) -> Split:
        """A reference's direct requirement and its discussion. A part or a range is its own requirement."""
        address = self._admit(reference, scope)
        locator = address.locator.bare()
        if locator.fragment:
            return Split(str(locator))
        item = (_visit.get() or Visit(self._flights)).found(address.source, address.target).item
        names = {symbol.name for symbol in lay_out(item, self._shows).symbols}
        if item.comments is None:
            return Split(str(locator), item.discussion or None)
        discussion = str(locator.named(DISCUSSION)) if DISCUSSION in names else item.discussion
        return Split(str(locator.named(BODY)), discussion or None)

    def _claims(self, text: str) -> bool:
        scheme = scheme_of(text)
        return bool(scheme) and is_outside(scheme, self._configured())

    def _address(self, text: str, scope: Scope) -> Address:
        try:
            return address_of(text, self._configured())
        except WaypostError:
            if scope.confined:
                raise missing() from None
            raise

    def _admit(self, text: str, scope: Scope) -> Address:
        address = self._address(text, scope)
        if not (self._in_scope(address.locator.bare(), scope) or self._parts_for(address.locator, scope)):
            if scope.confined:
                raise missing()
            raise Denied("This token may not read that source. Ask the server's admin for one made with --allow.")
        source, name = address.source, address.source.settings.name
        if name not in self._configured() or not (source.url or name == WEB):
            key = ".allow" if name == WEB else "" if source.default_url else ".url"
            raise Refused(
                f"That source is not set up. Ask the user to add sources.{name}{key} "
                "to waypost.yaml, and to run: waypost trust"
            )
        # The settings are compared, since the file may have changed after the source was made from them.
        if self._trusted().get(name) != source.settings:
            raise Refused(f"sources.{name} is not trusted yet, or has changed. Ask the user to run: waypost trust")
        if not source.allows(address.target):
            raise Denied(f"It is outside sources.{name}.allow. Ask the user to add it there, and to run: waypost trust")
        return address

    def _in_scope(self, locator: Locator, scope: Scope) -> bool:
        if scope.allows_outside(str(locator)):
            return True
        listed = tuple(str(self._spelled(each) or each) for each in scope.outside)
        return replace(scope, outside=listed).allows_outside(str(locator))

    def _parts_for(self, locator: Locator, scope: Scope) -> list[Locator]:
        """For a range of an item that the caller has only in part: the parts that it has."""
        if not locator.lines or self._in_scope(locator.whole(), scope):
            return []
        return [each for each in map(self._spelled, scope.outside) if each and each.name and each.base == locator.base]

    def _spelled(self, grant: str) -> Locator | None:
        """A prefix such as `github:owner/repo` is no locator, and counts as it is written."""
        try:
            locator = self.locate(grant)
        except WaypostError:
            return None
        return locator and locator.bare()

    def _shows(self, path: str) -> bool:
        return not {"", ".."} & set(path.split("/")) and self._repo.gate.shows(path, EVERYTHING)

    def _configured(self) -> Mapping[str, SourceSpec]:
        return self._repo.configs.at().sources

    def _trusted(self) -> Mapping[str, SourceSpec]:
        return trusted_sources(self._repo.root, self._repo.configs.at())


def _only(layout: Layout, parts: Iterable[Locator], asked: Locator) -> Passage:
    """The item as far as these parts show it, each at its own lines, so that a cut reply's remainder can be read."""
    passages = []
    for part in parts:
        with suppress(NotFound):
            passages += [each for each in [layout.passage(part)] if each.locator == part]
    shown = {line for each in passages for span in each.ranges for line in range(span.start, span.end + 1)}
    if not asked.lines or asked.lines.start not in shown:
        raise missing()
    text = "".join(f"{line if number in shown else ''}\n" for number, line in enumerate(layout.lines[: max(shown)], 1))
    first = passages[0]
    return Passage(asked.whole(), text, first.source_type, first.trust, first.tier, revision=first.revision)
