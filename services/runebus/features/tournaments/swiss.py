"""A Swiss round as a maximum-weight matching. Pairs that have met, and second byes, have no edge."""

from collections.abc import Iterable, Mapping, Sequence
from random import Random

import rustworkx

from runebus_domain.tournaments.schedules import Group, Past

# With an odd field, whoever is matched with this has the bye.
BYE = -1
# Each is first offered only so many of those next to them by points. All 1,024 would take many times longer.
NEIGHBOURS = 40
# How many other pairings, and how many ways to go on from each, are tried to keep later rounds possible.
ALTERNATIVES, CONTINUATIONS = 40, 25

# A pair's costs, the worst first. The sum of all lesser costs can't make up for one of a greater kind.
_BREAKS_BALANCE = 10**18
_BYE_PER_HALF = 10**14
_PER_GAP_SQUARED = 10**6
_SAME_WISH = 100
_WORTH = 10**19

Edge = tuple[int, int, int]


def pair_swiss(field: Mapping[int, Past], rounds_after: int) -> list[Group]:
    """The boards by seeds, the leaders' first and the bye last. None if every pairing has a repeat."""
    order = sorted(field, key=lambda seed: (-field[seed].halves, seed))
    nodes = [*order, BYE] if len(order) % 2 else order
    reach = NEIGHBOURS
    while True:
        edges = _edges(nodes, field, reach)
        pairs = _match(len(nodes), edges)
        is_balanced = not any(_breaks_balance(field, nodes[a], nodes[b]) for a, b in pairs)
        if reach >= len(nodes) or (pairs and is_balanced):
            break
        reach *= 4
    most_met = max(len(past.met) + past.had_bye for past in field.values())
    # By Dirac's theorem there is a pairing as long as everyone may still meet half the field.
    if pairs and rounds_after and 2 * (most_met + rounds_after + 1) > len(nodes):
        pairs = _with_a_future(len(nodes), edges, pairs, rounds_after)
    groups = [tuple(nodes[each] for each in pair if nodes[each] != BYE) for pair in pairs]
    return sorted(groups, key=len, reverse=True)


def _edges(nodes: Sequence[int], field: Mapping[int, Past], reach: int) -> list[Edge]:
    """Between places in `nodes`, each with its weight."""
    pasts = [field[seed] for seed in nodes if seed != BYE]
    must, wish = [past.must_sit for past in pasts], [_wish(past) for past in pasts]
    edges = []
    for a, past in enumerate(pasts):
        for b in range(a + 1, min(a + 1 + reach, len(pasts))):
            if nodes[b] not in past.met:
                cost = _PER_GAP_SQUARED * (past.halves - pasts[b].halves) ** 2
                cost += _BREAKS_BALANCE * (must[a] == must[b] != 0) + _SAME_WISH * (wish[a] == wish[b] != 0)
                edges.append((a, b, _WORTH - cost))
        if len(pasts) < len(nodes) and not past.had_bye:
            edges.append((a, len(pasts), _WORTH - _BYE_PER_HALF * past.halves))
    return edges


def _wish(past: Past) -> int:
    """Above 0 for one who is due to move first, and below 0 for one who is due to move second."""
    due = next((each for each in past.claim if each), 0)
    return (due > 0) - (due < 0)


def _breaks_balance(field: Mapping[int, Past], a: int, b: int) -> bool:
    return BYE not in (a, b) and field[a].must_sit == field[b].must_sit != 0


def _match(count: int, edges: Iterable[Edge]) -> list[tuple[int, int]]:
    """The heaviest matching that takes in every node, or nothing."""
    graph: rustworkx.PyGraph[int, int] = rustworkx.PyGraph()
    graph.add_nodes_from(range(count))
    graph.add_edges_from(edges)
    pairs = rustworkx.max_weight_matching(graph, max_cardinality=True, weight_fn=int)
    return sorted((min(pair), max(pair)) for pair in pairs) if 2 * len(pairs) == count else []


def _with_a_future(
    count: int, edges: list[Edge], best: list[tuple[int, int]], rounds_after: int
) -> list[tuple[int, int]]:
    """Where nearly all play all, the best pairs can leave a later round with none. Then others are tried."""
    random, pairs = Random(0), best
    for tried in range(1, ALTERNATIVES + 1):
        if any(_can_go_on(count, _without(edges, pairs), rounds_after, random) for _ in range(CONTINUATIONS)):
            return pairs
        noise = _PER_GAP_SQUARED * 2**tried
        pairs = _match(count, [(a, b, weight - random.randrange(noise)) for a, b, weight in edges])
    return best


def _can_go_on(count: int, edges: list[Edge], rounds: int, random: Random) -> bool:
    for _ in range(rounds):
        if not (pairs := _match(count, [(a, b, random.randrange(1, 1000)) for a, b, _ in edges])):
            return False
        edges = _without(edges, pairs)
    return True


def _without(edges: list[Edge], pairs: Iterable[tuple[int, int]]) -> list[Edge]:
    used = set(pairs)
    return [edge for edge in edges if edge[:2] not in used]
