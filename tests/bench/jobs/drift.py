"""A replay of the last weeks of planted sites: one group launches, and the others stay the same."""
import datetime as dt
import itertools
import math
import random
from collections import Counter, defaultdict
from pathlib import Path
from typing import NamedTuple

import planted_site
from inputs import planted_log
from measure import Row
from sites import Site, for_each_seed, imported, truth_of

LAUNCH = "late-launch"
LAST_DAYS = 14
MAX_DELAY = 2
MAX_EVENTS = 15

Truth = dict[str, str | None]


class Outcome(NamedTuple):
    delay: float  # days; infinite when the launch is never reported
    pieces: int   # the most clusters that the launch had in one run
    groups: int
    groups_with_one_id: int
    events: int


def launch_day(seed: int, days: list[dt.date], truth: Truth) -> dt.date:
    """Repeats the generator's random draws as far as the curves."""
    rng = random.Random(seed)
    words = [a + b for a, b in itertools.product(planted_site.SYLLABLES, repeat=2)]
    names = rng.sample(words, len(truth))
    if names != list(truth):
        raise SystemExit("planted_site.py no longer draws its sections as launch_day expects")
    for name in names:
        planted_site.make_section(name, rng)
    curve = planted_site.curves(len(days), days[0], rng)[LAUNCH]
    return days[max(range(len(days)), key=curve)]


def clusters_by_group(site: Site, run: str, truth: Truth) -> dict[str | None, list[str]]:
    """A cluster belongs to the group that has most of its paths. The largest comes first."""
    sizes = Counter((path["cluster"], truth.get(path["pages"][-1].split("/")[1]))
                    for path in site.items("/v1/paths", f"&run={run}") if path["cluster"])
    owners: dict[str, str | None] = {}
    for (cluster, group), _ in sizes.most_common():
        owners.setdefault(cluster, group)
    clusters = defaultdict(list)
    for cluster, group in owners.items():
        clusters[group].append(cluster)
    return clusters


def replay(site: Site, seed: int, truth: Truth) -> Outcome:
    days = site.days()
    start, recent = launch_day(seed, days, truth), days[-LAST_DAYS]
    found = {dt.date.fromisoformat(run["day"]): clusters_by_group(site, run["id"], truth)
             for run in site.replay(min(start, recent))}
    launched = {(day - start).days: len(clusters[LAUNCH]) for day, clusters in found.items()
                if day >= start and clusters[LAUNCH]}
    # A day on which a group has no cluster counts as a lost id.
    ids = [{next(iter(found[day][group]), None) for day in days[-LAST_DAYS:]}
           for group in set(truth.values()) - {None, LAUNCH}]
    return Outcome(min(launched, default=math.inf), max(launched.values(), default=0), len(ids),
                   sum(len(own) == 1 and None not in own for own in ids), len(site.events(recent)))


def rows(binary: Path, scratch: Path) -> list[Row]:
    def measure(seed: int) -> Outcome:
        log = planted_log(seed=seed)
        with imported(binary, scratch, log) as site:
            return replay(site, seed, truth_of(log))

    def row(job: str, values: tuple[float, ...], target: str, met: bool) -> Row:
        return Row(f"{job}, by site", " ".join(map(str, values)), "", "", target, met)

    delays, pieces, groups, kept, events = zip(*for_each_seed(measure))
    return [
        row("days until a launch is reported", delays, f"{MAX_DELAY} at most",
            max(delays) <= MAX_DELAY),
        row("most clusters that it has at once", pieces, "1", set(pieces) == {1}),
        row(f"other groups with one id for {LAST_DAYS} days", kept, f"all {groups[0]}",
            kept == groups),
        row(f"events in the last {LAST_DAYS} days", events, f"{MAX_EVENTS} at most",
            max(events) <= MAX_EVENTS),
    ]
