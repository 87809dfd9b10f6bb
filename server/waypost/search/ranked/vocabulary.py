"""The words of a query that say little, and those that stand for one another."""

from waypost.index.postings.terms import terms_of

FILLER = frozenset(terms_of("code function method class logic implementation defined work happen responsible used"))
"""Terms that a question uses for code as such, more often than for its subject."""
FAULTS = frozenset(
    terms_of("fix bug issue problem regression incorrect incorrectly wrong correctly properly minor potential")
)
"""Terms that say that something is amiss, and not where."""

# Words that programmers use for one another, and common short forms.
_ALIKE = (
    "delete remove",
    "create make build",
    "get fetch retrieve",
    "save store persist",
    "run execute",
    "error exception err",
    "initialize init",
    "configuration config settings",
    "authentication auth",
    "database db",
    "directory folder dir",
    "argument arg",
    "parameter param",
    "application app",
    "context ctx",
    "message msg",
    "connection conn",
    "command cmd",
    "environment env",
    "utility util helper",
    "synchronize sync",
    "asynchronous async",
    "allocate alloc",
)
SYNONYMS = {term: group for group in map(terms_of, _ALIKE) for term in group}
