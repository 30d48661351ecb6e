#!/usr/bin/env python3
"""Score clusters against the truth of a planted_site.py log; prints the adjusted Rand index.

    cleopatra get --db site.db '/v1/paths?limit=100000' | score_clusters.py truth.json

A path belongs to the group of its last page's section. Steady paths, and paths that the product
left out of every cluster, each stand alone. 1 is perfect and 0 is chance.
"""
import json
import sys
from collections import Counter
from collections.abc import Hashable, Iterable
from math import comb
from typing import Any


def adjusted_rand(pairs: list[tuple[Hashable, Hashable]]) -> float:
    """`pairs` holds (true label, found label) for each item; None is a group of one."""
    def together(labels: Iterable[Hashable]) -> int:
        return sum(comb(n, 2) for n in Counter(labels).values())

    both = together(pair for pair in pairs if None not in pair)
    true = together(t for t, _ in pairs if t is not None)
    found = together(f for _, f in pairs if f is not None)
    chance = true * found / comb(len(pairs), 2)
    best = (true + found) / 2
    return 1.0 if best == chance else (both - chance) / (best - chance)


def score(paths: list[dict[str, Any]], truth: dict[str, str | None]) -> float:
    return adjusted_rand([(truth.get(p["pages"][-1].split("/")[1]), p["cluster"]) for p in paths])


if __name__ == "__main__":
    with open(sys.argv[1]) as truth_file:
        print(f"{score(json.load(sys.stdin)['items'], json.load(truth_file)):.3f}")
