#!/usr/bin/env python3
"""Score clusters on a real log, which has no truth: find them in its even hours, test on the odd.

    score_held_out.py calgary.log --even | cleopatra import - --set history.session_gap=0 \\
        --set history.timezone=America/Edmonton
    cleopatra analyze --only cluster
    cleopatra get '/v1/paths?limit=100000' | score_held_out.py calgary.log

It prints the share of the tracked pages' day-to-day variation, in the odd hours, that the pooled
curve of each page's cluster-mates explains. No clusters score 0, and wrong ones below 0.
"""
import json
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable
from math import log
from typing import Any

REQUEST = re.compile(r'\[(\d+/\w+/\d+):(\d\d):.*?"GET /?([^ ?"]*).*" (?:2\d\d|304) ')


def even_hours(lines: Iterable[str]) -> list[str]:
    return [line for line in lines if (m := REQUEST.search(line)) and int(m[2]) % 2 == 0]


def score(paths: list[dict[str, Any]], lines: Iterable[str]) -> float:
    cluster = {p["pages"][0]: p["cluster"] for p in paths if len(p["pages"]) == 1}
    counts, traffic, pooled = defaultdict(Counter), Counter(), defaultdict(Counter)
    for m in filter(None, map(REQUEST.search, lines)):
        day, page = m[1], "/" + m[3]
        if int(m[2]) % 2 and page in cluster:
            for tally in counts[page], traffic, pooled[cluster[page]]:
                tally[day] += 1
    ordinary = {day: n / traffic.total() for day, n in traffic.items()}
    prior = len(ordinary)
    explained = variation = 0.0
    for page, own in counts.items():
        variation += sum(n * log(n / own.total() / ordinary[day]) for day, n in own.items())
        if cluster[page] is not None:
            mates = pooled[cluster[page]] - own
            explained += sum(n * log((mates[day] / ordinary[day] + prior) / (mates.total() + prior))
                             for day, n in own.items())
    return explained / variation


if __name__ == "__main__":
    with open(sys.argv[1], errors="replace") as log_file:
        if "--even" in sys.argv:
            sys.stdout.writelines(even_hours(log_file))
        else:
            print(f"{score(json.load(sys.stdin)['items'], log_file):.3f}")
