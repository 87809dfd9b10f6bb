"""What a file loses for being a test, a doc or the like, given what the query wishes for."""

import numpy as np
from numpy.typing import NDArray

from waypost.index.postings.extract import definition_key
from waypost.index.postings.reader import Floats, Ints
from waypost.index.postings.units import Kind
from waypost.model.file_class import SOURCE, Role
from waypost.search.ranked.corpus import Corpus
from waypost.search.ranked.matching import Matched
from waypost.search.ranked.paths import Paths
from waypost.search.ranked.units import Units
from waypost.search.ranked.weights import MENTIONED, NOT_ASKED, NOT_PREFERRED, ROLE_PENALTY, ROLE_SHARES, SAYS_TEST
from waypost.search.ranked.wishes import Wish

# The most that several roles cost together, in units of `ROLE_PENALTY`.
MAX_ROLE_SHARES = 1.5

# Who asks for docs is glad of a tutorial, and the other way round.
_FORGIVEN = {Role.DOC: Role.EXAMPLE, Role.EXAMPLE: Role.DOC}
_EVERY = np.arange(2 * max(Role))


def settled(wish: Wish, corpus: Corpus, matched: Matched) -> Wish:
    """The wish, or a mere mention if its words are a name in the source: "test runner" then means that."""
    return Wish(mentions=wish.prefers) if wish.pair and _source_has_name(corpus, matched, wish.pair) else wish


def role_penalties(paths: Paths, wish: Wish, report: float) -> Floats:
    """What each file loses, as a negative number."""
    penalties = _by_role(wish, report)[paths.roles]
    if Role.TEST in wish.mentions:
        # A question about testing is one about runners, clients and fixtures, and not about any one test.
        penalties = np.where(paths.named_as_test, _by_role(Wish(), report)[paths.roles] + SAYS_TEST, penalties)
    return -penalties


def inline_tests(corpus: Corpus, units: Units, wish: Wish, report: float) -> Floats:
    """What each unit in a Rust `mod tests` gains or loses, so that it ranks as if it lay in a test file."""
    modules = np.zeros(len(units.units))
    is_rust = _is_rust(corpus.paths, units.files) & (corpus.paths.roles[units.files] == SOURCE)
    if not is_rust.any():
        return modules
    found = units.own(corpus.find(np.array([definition_key("tests"), definition_key("test")], np.uint64))).unit
    modules[found] = is_rust[units.holder[found]] & (units.table["kind"][found] == Kind.TYPE)
    penalties = _by_role(wish._replace(mentions=SOURCE), report)
    gains: Floats = np.maximum(modules, units.handed_down(modules)) * (penalties[SOURCE] - penalties[Role.TEST])
    return gains


def _by_role(wish: Wish, report: float) -> Floats:
    """The penalty for each combination of roles."""
    wanted = wish.asks | wish.prefers
    welcome = wanted | sum(other for role, other in _FORGIVEN.items() if role in wanted)
    shares = np.zeros(len(_EVERY))
    for role, share in ROLE_SHARES.items():
        if role not in welcome:
            shares[_EVERY & role.value > 0] += share * (MENTIONED if role in wish.mentions else 1)
    penalties = ROLE_PENALTY.at(report) * np.minimum(shares, MAX_ROLE_SHARES)
    if wanted:
        penalties[_EVERY & (wanted & ~Role.OUTDATED).value == 0] += NOT_ASKED if wish.asks else NOT_PREFERRED
    return penalties


def _source_has_name(corpus: Corpus, matched: Matched, terms: tuple[str, ...]) -> bool:
    """Whether one name in the source has all these terms, as `discover_tests` has."""
    names = matched.name.units
    keys = [key for key, term in enumerate(matched.terms) if term in terms]
    units, counts = np.unique(names.unit[np.isin(names.key, keys)], return_counts=True)
    files = corpus.file_of(units[counts == len(set(terms))])
    # In Rust's source such a name is most often a test's.
    return bool(((corpus.paths.roles[files] == SOURCE) & ~_is_rust(corpus.paths, files)).any())


def _is_rust(paths: Paths, files: Ints) -> NDArray[np.bool_]:
    return np.array([paths.paths[file].endswith(".rs") for file in files.tolist()], np.bool_)
