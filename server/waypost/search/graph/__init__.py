"""Follows names and calls through the code: references, callers, callees, implementations and traces."""

from waypost.search.graph.callees import find_callees
from waypost.search.graph.callers import find_callers
from waypost.search.graph.chains import Chain, EffectTrace, Lost, Route, route_through, trace_from
from waypost.search.graph.graph import CallGraph
from waypost.search.graph.implementations import find_implementations
from waypost.search.graph.mentions import Account, Kind, Mention, account_for
from waypost.search.graph.nodes import Edge, Node
from waypost.search.graph.parts import Count, counts_of, fields_of, row_of, sentence_on
from waypost.search.graph.references import find_references
from waypost.search.graph.subjects import Subject, subject_for, subject_of
from waypost.search.graph.trace import find_trace

__all__ = [
    "Account",
    "CallGraph",
    "Chain",
    "Count",
    "Edge",
    "EffectTrace",
    "Kind",
    "Lost",
    "Mention",
    "Node",
    "Route",
    "Subject",
    "account_for",
    "counts_of",
    "fields_of",
    "find_callees",
    "find_callers",
    "find_implementations",
    "find_references",
    "find_trace",
    "route_through",
    "row_of",
    "sentence_on",
    "subject_for",
    "subject_of",
    "trace_from",
]
