"""Strongly connected components, for finding the circles in a call graph."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Hashable, Mapping
from typing import TypeVar

_N = TypeVar("_N", bound=Hashable)


def components(graph: Mapping[_N, Collection[_N]]) -> list[list[_N]]:
    """Callees before their callers, by Kosaraju's method. SciPy has this, but takes 0.3 s to import."""
    callers: dict[_N, list[_N]] = defaultdict(list)
    for node, callees in graph.items():
        for callee in callees:
            callers[callee].append(node)
    seen: set[_N] = set()
    order = [node for root in (*graph, *callers) for node in _postorder(callers, root, seen)]
    seen.clear()
    return [found for root in reversed(order) if (found := _postorder(graph, root, seen))]


def is_circle(graph: Mapping[_N, Collection[_N]], component: list[_N]) -> bool:
    return len(component) > 1 or component[0] in graph.get(component[0], ())


def _postorder(graph: Mapping[_N, Collection[_N]], root: _N, seen: set[_N]) -> list[_N]:
    finished = []
    path = [] if root in seen else [(root, iter(graph.get(root, ())))]
    seen.add(root)
    while path:
        for onward in path[-1][1]:
            if onward not in seen:
                seen.add(onward)
                path.append((onward, iter(graph.get(onward, ()))))
                break
        else:
            finished.append(path.pop()[0])
    return finished
