"""Follows names and calls through the code: the `references`, `callers`, `callees` and `trace` modes."""

from waypost.search.graph.callees import find_callees
from waypost.search.graph.callers import find_callers
from waypost.search.graph.chains import Chain, EffectTrace, Lost, Route, route_through, trace_from
from waypost.search.graph.graph import CallGraph
from waypost.search.graph.nodes import Edge, Node
from waypost.search.graph.references import find_references
from waypost.search.graph.trace import find_trace

__all__ = [
    "CallGraph",
    "Chain",
    "Edge",
    "EffectTrace",
    "Lost",
    "Node",
    "Route",
    "find_callees",
    "find_callers",
    "find_references",
    "find_trace",
    "route_through",
    "trace_from",
]
