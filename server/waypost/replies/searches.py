"""Shares one room among the code and the lists of a call's searches, and sends no line twice."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from waypost.model.folding import runs_of
from waypost.model.locator import Lines
from waypost.render.budget import Budget, cost_of
from waypost.render.failure import with_names
from waypost.render.fit import Piece, folded
from waypost.replies.excerpts import Excerpt, Excerpts
from waypost.replies.hit_list import Listed, Search, Shown, fit_page
from waypost.replies.reply import Reply
from waypost.replies.source_file import SourceFile
from waypost.replies.used_names import used_by

# What the names of a ranking's other hits take, as a rule.
_RANKED_LIST = Budget(130, 650, 12)
# What a ranking is left for its code and its list, beside reads that want all the room.
_RANKED_ROOM = Budget(500, 2500, 60)
# The constants and helpers of the first excerpts come to at most this.
MAX_USED_TOKENS, WITH_DEFINITIONS = 200, 4
# Code that was just sent is named instead only if that saves this many characters.
_WORTH_NAMING = 600


@dataclass
class SearchPieces:
    """What one search puts into the reply."""

    code: list[Piece] = field(default_factory=list)
    remark: str = ""
    listed: Listed | None = None


def room_needed(searches: Sequence[Search], share: Budget) -> Budget:
    """What these searches should be left when reads share a reply with them, at most `share` each."""
    total = Budget(0, 0, 0)
    for search in searches:
        ranked = search.mode == "ranked" and search.page.hits
        total = total.plus(share.inside(_RANKED_ROOM) if ranked else _list_need(search, share))
    return total


def fit_searches(
    reply: Reply, searches: Sequence[Search], excerpts: Excerpts, room: Budget, shown: Shown
) -> list[SearchPieces]:
    """The code and the list of each search. `shown` are the lines that the reply's reads hold."""
    found = [SearchPieces() for _ in searches]
    needs = _shared_needs(searches, room)
    for need in needs:
        room = room.less(need)
    chosen = excerpts.fit(room, shown)
    own: list[dict[str, set[int]]] = [defaultdict(set) for _ in searches]
    taken = defaultdict(set, {key: set(lines) for key, lines in shown.items()})
    for each in chosen:
        own[each.search][each.file.key] |= each.piece.lines
        taken[each.file.key] |= each.piece.lines
    fresh = _name_repeats(reply, chosen, found)
    room = room.after(*(piece.text for each in found for piece in each.code), *(each.remark for each in found))
    if fresh:
        helpers = used_definitions(reply, fresh[:WITH_DEFINITIONS], room, taken)
        found[max(each.search for each in fresh[:WITH_DEFINITIONS])].code += helpers
        room = room.after(*(piece.text for piece in helpers))
    for position, search in enumerate(searches):
        room = room.plus(needs[position])
        others = {key: lines - own[position][key] for key, lines in taken.items()}
        if listed := fit_page(search, room, {key: lines for key, lines in own[position].items() if lines}, others):
            found[position].listed, room = listed, room.after(listed.piece.text)
            for key, line in listed.lines:
                taken[key].add(line)
    return found


def put_found(reply: Reply, search: Search, found: SearchPieces) -> None:
    """Add what a search found to the reply, and watch the hits that it names."""
    for piece in found.code:
        reply.put(piece, "among the best hits")
    reply.say(found.remark)
    if not (found.listed and reply.put(found.listed.piece, "searched for")):
        reply.say("The hits do not fit. Search again with a larger budget.")
        return
    hits = found.listed.hits
    reply.outdated += [hit.path for hit in hits if hit.path in search.page.outdated]
    reply.watch((hit.locator for hit in hits if search.mode != "files"), listed=True)


def lines_of(pieces: Iterable[Piece]) -> dict[str, set[int]]:
    """The lines that these pieces show, by the locator of their file."""
    lines: dict[str, set[int]] = {}
    for piece in pieces:
        lines.setdefault(piece.passage.locator.base, set()).update(piece.lines)
    return lines


def used_definitions(
    reply: Reply, excerpts: Sequence[Excerpt], room: Budget, taken: dict[str, set[int]]
) -> list[Piece]:
    """The short constants and helpers that the excerpts use, one fence a file. Their lines are added to `taken`."""
    room, kept = room.within(MAX_USED_TOKENS), dict[str, tuple[SourceFile, set[int]]]()
    pieces: list[Piece] = []
    for home, span in used_by(reply.reader, [(each.file, each.piece.lines) for each in excerpts]):
        lines = set(range(span.start, span.end + 1))
        if not lines.isdisjoint(taken.get(home.key, ())):
            continue
        more = kept | {home.key: (home, lines | kept.get(home.key, (home, set()))[1])}
        tried = [_used_piece(*each) for each in more.values()]
        if room.holds(each.text for each in tried):
            kept, pieces = more, tried
            taken.setdefault(home.key, set()).update(lines)
    return pieces


def _used_piece(file: SourceFile, lines: set[int]) -> Piece:
    runs = runs_of(lines)
    return folded(file.span(Lines(runs[0].start, runs[-1].end)), lines, "used above", mark_gaps=False)


def _list_need(search: Search, room: Budget) -> Budget:
    """What a search's list takes of this room. Only a ranking's yields to code: the others must be complete."""
    if search.mode == "ranked" and not search.limited:
        return room.part(2).inside(_RANKED_LIST.plus(_RANKED_LIST) if search.keeps_weak else _RANKED_LIST)
    listed = fit_page(search, room)
    return cost_of([listed.piece.text]) if listed else Budget(0, 0, 0)


def _shared_needs(searches: Sequence[Search], room: Budget) -> list[Budget]:
    """The room for each list. The searches share evenly, and what a short one leaves passes on to the longer."""
    needs = {}
    order = sorted(range(len(searches)), key=lambda at: (searches[at].mode != "ranked", len(searches[at].page.hits)))
    for turn, position in enumerate(order):
        search, share = searches[position], room.part(len(searches) - turn)
        needs[position] = _list_need(search, share)
        room = room.less(share if search.mode == "ranked" and search.page.hits else needs[position])
    return [needs[position] for position in range(len(searches))]


def _name_repeats(reply: Reply, chosen: Sequence[Excerpt], found: Sequence[SearchPieces]) -> list[Excerpt]:
    """Give each excerpt to its search; one that was just sent is only named. Returns the others."""
    known, fresh = reply.reader.ledger.just_sent(reply.request), []
    repeats: dict[int, list[Piece]] = defaultdict(list)
    for each in chosen:
        piece = each.piece
        if len(piece.text) > _WORTH_NAMING and known.issuperset(piece.sent_lines):
            repeats[each.search].append(piece)
            piece = replace(piece, text="")
        else:
            fresh.append(each)
        found[each.search].code.append(piece)
    for position, pieces in repeats.items():
        names, saved = [str(each.passage.locator) for each in pieces], cost_of([each.text for each in pieces])
        found[position].remark = with_names("Also a match, and just sent: {}".format, names, saved)
    return fresh
