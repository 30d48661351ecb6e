"""Sessions, WAS trees and supports worked out the slow, obvious way, to check the product by."""
import datetime as dt
import itertools
from collections import Counter, defaultdict, namedtuple

Hit = namedtuple("Hit", "time client page")


def sequences_by_day(hits, gap=1800):
    """Each UTC day's web access sequences. `hits` are page views, in log order."""
    visits = defaultdict(list)
    for hit in sorted(hits, key=lambda hit: hit.time):
        day = dt.datetime.fromtimestamp(hit.time, dt.timezone.utc).date().isoformat()
        sessions = visits[day, hit.client]
        if not sessions or gap == 0 or hit.time - sessions[-1][-1].time > gap:
            sessions.append([])
        sessions[-1].append(hit)
    days = defaultdict(list)
    for (day, _), sessions in visits.items():
        for session in sessions:
            days[day].append([page for page, _ in itertools.groupby(hit.page for hit in session)])
    return dict(sorted(days.items()))


def tree_nodes(sequence):
    nodes, trail = set(), []
    for page in sequence:
        trail = trail[:trail.index(page) + 1] if page in trail else trail + [page]
        nodes.add(tuple(trail))
    return nodes


def contains(sequence, path):
    rest = iter(sequence)
    return all(page in rest for page in path)


def support(sequences, path):
    return sum(contains(sequence, path) for sequence in sequences)


def tracked(sequences, min_sessions, max_depth, max_paths):
    """(pages, starts, sessions) of each tracked path, in the order of /v1/paths."""
    starts = Counter(node for sequence in sequences for node in tree_nodes(sequence))
    visits = Counter((page,) for sequence in sequences for page in set(sequence))
    paths = {path for counts in (starts, visits) for path, count in counts.items()
             if count >= min_sessions and len(path) <= max_depth}
    rows = [(path, starts[path], support(sequences, path)) for path in paths]
    return sorted(rows, key=lambda row: (-row[2], len(row[0]), row[0]))[:max_paths]
