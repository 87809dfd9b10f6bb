"""How a doc stands today: by its own account, by what other docs claim, and by the code."""

import os
import posixpath
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property

from waypost.guide.authority.claims import (
    DocClaim,
    Side,
    claim_of,
    claims_among,
    claims_below,
    indexed_claims,
    overlap,
    settle,
)
from waypost.guide.authority.declared import doc_referred_to, facts_of, is_design, is_record
from waypost.guide.authority.drift import drift_of
from waypost.guide.authority.vanished import dead_citations, vanished_names
from waypost.guide.file_cache import FileCache
from waypost.guide.rules.files import configured_paths, configured_sections, is_rule, rule_file_at
from waypost.model.evidence import Passage
from waypost.model.locator import Locator
from waypost.model.scope import EVERYTHING, Scope

# A header is paid for on every read, and the first few are enough to act on.
MAX_NAMED = 2
# The size of git's index at about 4,000 files. Past it, a search of all code for a doc's names is too slow.
SMALL_INDEX_BYTES = 400_000

ASK = "a person must decide"


@dataclass(frozen=True)
class DocStanding:
    """Whether a doc holds, and why not. Each remark is in Waypost's own words, with locators for names."""

    lapse: str = ""
    """Why the doc does not hold at all."""
    doubts: tuple[str, ...] = ()
    """Why it may no longer be right."""
    notes: tuple[str, ...] = ()
    """How it stands towards other docs, and what of its metadata could not be read."""

    @property
    def reason(self) -> str:
        return self.lapse or "; ".join(self.doubts)

    def mark(self, passage: Passage) -> Passage:
        """The passage, flagged and demoted by this standing.

        A rule in doubt still binds, since one edit to the code must not lift it. A lapsed one does not.
        """
        flags = (*passage.flags, *filter(None, (self.lapse, *self.doubts, *self.notes)))
        if self.lapse or (self.doubts and passage.trust != "rule"):
            return replace(passage, source_type="doc", trust="reference", tier="P3", flags=flags)
        return replace(passage, tier="P2" if self.doubts else passage.tier, flags=flags)


class DocJudge:
    """Works out the standing of docs for one call, ignoring what a confined caller cannot see."""

    def __init__(
        self, cache: FileCache, scope: Scope, disclosed: Collection[str] = (), *, thorough: bool = False
    ) -> None:
        self._look = cache
        self._scope = scope if scope.confined else EVERYTHING
        self._disclosed = disclosed
        self._thorough = thorough
        self._today = date.today()
        self._claims: dict[tuple[str, ...], list[DocClaim]] = {}

    def standing(self, path: str) -> DocStanding:
        facts = facts_of(self._look, path)
        own = claim_of(self._look, path) or DocClaim(path, facts.declared, frozenset())
        others = [claim for claim in self._claims_around(path) if claim.path != path]
        claimants = [claim for claim in others if path in claim.replaces]
        successors = [claim.path for claim in claimants if self._prevails(claim, own)]
        named = (doc_referred_to(self._look, path, each) for each in facts.declared.superseded_by)
        successors += (each for each in named if each and self._sees(each))
        if facts.declared.status == "superseded":
            successors += (claim.path for claim in claimants)
        if successors:
            return DocStanding(
                f"outdated: superseded by {_listed([*map(self._look.locator, dict.fromkeys(successors))])}"
            )
        if lapse := facts.declared.lapse(self._today):
            return DocStanding(lapse)
        doubts = (*self._disputes(own, claimants), *self._staleness(path, bool(facts.declared.covers)))
        unread = ("its dates cannot be read",) if facts.declared.problems else ()
        return DocStanding("", doubts, (*self._rivalries(own, others)[:MAX_NAMED], *unread))

    def _sees(self, path: str) -> bool:
        return path in self._disclosed or self._scope.allows(self._look.locator(path).path)

    @cached_property
    def head(self) -> str:
        return self._look.repo.git.head().commit

    @cached_property
    def _known_claims(self) -> tuple[DocClaim, ...]:
        cache = self._look
        return (*claims_among(cache, (*configured_paths(cache.config("")), *self._disclosed)), *indexed_claims(cache))

    def _claims_around(self, path: str) -> list[DocClaim]:
        """The claims in force in the doc's folder and the one above, in declared rules, and in the index."""
        folder = posixpath.dirname(path)
        folders: tuple[str, ...] = (folder, posixpath.dirname(folder))
        # Rules come with reads of other files, so fewer folders are checked. AGENTS.md lies among code.
        if configured_sections(self._look, path):
            folders = (folder,)
        elif rule_file_at(self._look, path):
            folders = ()
        if folders not in self._claims:
            near = (claim for each in folders for claim in claims_below(self._look, each))
            found = {claim.path: claim for claim in (*near, *self._known_claims)}
            self._claims[folders] = [
                found[each]
                for each in sorted(found)
                if found[each].declared.has_begun(self._today) and self._sees(each)
            ]
        return self._claims[folders]

    def _side(self, claim: DocClaim) -> Side:
        return Side(is_rule(self._look, claim.path), claim.declared.covers, claim.declared.effective)

    def _prevails(self, claimant: DocClaim, doc: DocClaim) -> bool:
        """Whether `claimant` replaces `doc`. Text alone cannot unseat a rule, any more than it can make one."""
        new, old = self._side(claimant), self._side(doc)
        if claimant.path not in doc.replaces:
            return new.is_rule or not old.is_rule
        settlement = settle(new, old)
        return settlement is not None and settlement.first_holds

    def _disputes(self, doc: DocClaim, claimants: Sequence[DocClaim]) -> Iterator[str]:
        for claim in claimants[:MAX_NAMED]:
            other = self._look.locator(claim.path)
            if claim.path not in doc.replaces:
                yield f"conflict: said to be superseded by {other}, which is not a rule; {ASK}"
            elif not self._prevails(doc, claim):
                yield f"conflict: this and {other} each supersede the other; {ASK}"

    def _rivalries(self, doc: DocClaim, others: Sequence[DocClaim]) -> list[str]:
        """Notes on the docs in force that replace the same one as `doc`, or claim to govern the same code."""
        if not doc.replaces and not doc.declared.covers:
            return []
        retired = {path for claim in (doc, *others) for path in claim.replaces}
        notes = []
        for other in others:
            if other.path in retired or doc.path in other.replaces or other.declared.lapse(self._today):
                continue
            if _rivals(doc, other):
                settlement, name = settle(self._side(doc), self._side(other)), self._look.locator(other.path)
                if settlement is None:
                    notes.append(f"conflict: {name} has equal standing; where they differ, {ASK}")
                elif not settlement.first_holds:
                    notes.append(f"where they differ, {name} holds: it is {settlement.ground}")
        return notes

    def _staleness(self, path: str, covers: bool) -> Iterator[str]:
        cache, scope = self._look, self._scope
        if covers:
            drift = drift_of(cache, path, self.head)
            if missing := [each for each in drift.missing if cache.repo.gate.shows(each.target, scope)]:
                yield f"outdated: covers {_listed(missing)}, now gone"
            elif changed := [each for each in drift.changed if cache.repo.gate.shows(each.target, scope)]:
                yield f"outdated: {_listed(changed)} changed after it was written"
        gone = dead_citations(cache, path, scope)
        if covers or self._describes_code(path):
            gone += vanished_names(cache, path, self.head, scope)
        if gone:
            yield f"outdated: names symbols that are gone, {_listed([*dict.fromkeys(gone)])}"

    def _describes_code(self, path: str) -> bool:
        """Whether to check the doc for vanished names. A decision record is meant to outlive its names."""
        if is_record(path):
            return False
        if is_design(path) or configured_sections(self._look, path):
            return self._thorough or self._is_small
        return self._thorough and is_rule(self._look, path)

    @cached_property
    def _is_small(self) -> bool:
        directory = self._look.repo.git.directory()
        try:
            return directory is not None and os.path.getsize(directory / "index") <= SMALL_INDEX_BYTES
        except OSError:
            return False


def _rivals(first: DocClaim, second: DocClaim) -> bool:
    ours, theirs = first.declared.covers, second.declared.covers
    if first.replaces & second.replaces:
        return not ours or not theirs or overlap(ours, theirs)
    # Decision records pile up over the same code by design.
    governing = all(
        (each.declared.status or each.declared.effective) and not is_record(each.path) for each in (first, second)
    )
    return governing and overlap(ours, theirs)


def _listed(locators: Sequence[Locator]) -> str:
    more = len(locators) - MAX_NAMED
    return ", ".join(map(str, locators[:MAX_NAMED])) + (f" and {more} more" if more > 0 else "")
