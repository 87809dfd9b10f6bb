"""Takes a written type apart, and knows what the standard libraries' generic types hold."""

import re
from functools import lru_cache
from typing import NamedTuple

from waypost.search.graph.signatures import split_list

# A repository writes a few thousand different types.
_CACHED_TYPES = 8192

SEQUENCE = "[]"
"""The name of an array or a slice, and of a Go map, whose items are its values."""

# A value of one of these is used as the type inside it is, at the latest once it is awaited or unwrapped.
_WRAPPERS = (
    "Box Arc Rc Pin Cow LazyLock Lazy unique_ptr shared_ptr Annotated Final ClassVar Type type Awaitable Readonly "
    "Partial Required Pick Omit NonNullable Promise PromiseLike Task ValueTask Nullable"
)
_SEQUENCES = (
    "[] list List set Set frozenset Sequence Iterable Iterator AsyncIterator AsyncIterable Collection deque Array "
    "ReadonlyArray ReadonlySet ArrayList LinkedList HashSet LinkedHashSet TreeSet Queue Deque ArrayDeque Stack Vec "
    "VecDeque BTreeSet FxHashSet IndexSet IList IEnumerable ICollection IReadOnlyList IReadOnlyCollection vector "
    "MutableList Seq Optional Mutex RwLock RefCell"
)
_MAPS = (
    "dict Dict Mapping MutableMapping defaultdict OrderedDict Map WeakMap ReadonlyMap HashMap LinkedHashMap TreeMap "
    "ConcurrentHashMap BTreeMap FxHashMap IndexMap Dictionary IDictionary IReadOnlyDictionary ConcurrentDictionary"
)
WRAPPERS, SEQUENCES, MAPS = (frozenset(each.split()) for each in (_WRAPPERS, _SEQUENCES, _MAPS))
OWN_WRAPPERS = {"python": ("Optional",), "rust": ("Option", "Result")}
"""Wrappers in one language, whose names mean something else in others."""

_ANYTHING = "Any any unknown never object Object dynamic mixed var auto const Record ReturnType Awaited InstanceType"
_ANY = frozenset(_ANYTHING.split())
_NOTHING = frozenset({"None", "null", "undefined", "false", "void", ""})
_NOISE = re.compile(
    r"\A(?:[\s*&?\"]|'\w+ |'|(?:const|mut|dyn|impl|struct|class|final|readonly|ref|out|in|extends|some|any) )+"
    r"|(?:[\s*&?!\"']| const)+\Z"
)
_GO_ITEMS = re.compile(r"(?:\[\w*\]|map\[(?:[^\[\]]|\[\w*\])*\])(.+)")
_GENERIC = re.compile(r"([^\W\d][\w.]*)\s*(?:<(.*)>|\[(.*)\])?\Z")
_SEPARATOR = re.compile(r"::|\\")


class Shape(NamedTuple):
    name: str
    """Dotted. Empty for a type that may be anything, or that has no name."""
    arguments: tuple[str, ...] = ()


@lru_cache(_CACHED_TYPES)
def shapes_of(written: str, family: str) -> tuple[Shape, ...]:
    """The types that a value may have: one, or each of a union's but `None`."""
    alternatives = split_list(_NOISE.sub("", written), "|&" if family == "javascript" else "|")
    return tuple(shape for each in alternatives if each not in _NOTHING for shape in _shapes(each, family))


def _shapes(written: str, family: str) -> tuple[Shape, ...]:
    written = _NOISE.sub("", written)
    if family == "rust":
        written = written.partition(" + ")[0] if "<" not in written else written
    if family == "go" and (items := _GO_ITEMS.match(written)):
        return (Shape(SEQUENCE, (items[1],)),)
    if written.endswith("[]"):
        return (Shape(SEQUENCE, (written[:-2].strip("()"),)),)
    if written.startswith("[") and family in ("rust", "swift"):
        return (Shape(SEQUENCE, (written[1:-1].partition(";")[0],)),)
    found = _GENERIC.match(_SEPARATOR.sub(".", written).lstrip(".").replace(".<", "<"))
    # In TypeScript, `Cart['items']` is the type of a field.
    if not found or found[1].rpartition(".")[2] in _ANY or (found[3] and family == "javascript"):
        return (Shape(""),)
    arguments = tuple(each for each in split_list(found[2] or found[3] or "") if not re.fullmatch(r"'\w+", each))
    if found[1].rpartition(".")[2] == "Union":
        return shapes_of("|".join(arguments), family)
    return (Shape(found[1], arguments),)
