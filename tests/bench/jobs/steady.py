"""Sites with nothing to find must give no cluster and no event, even when a page is flooded."""
import datetime as dt
import random
from collections.abc import Iterator
from pathlib import Path

from inputs import planted_log
from measure import Row
from planted_site import BROWSERS
from sites import SEEDS, Site, for_each_seed, imported

REPLAY_DAYS = 30
FLOODED_SHARE = 0.15  # of the days
FLOOD_TIMES = (3, 8)  # the day's own sessions


def flood_lines(site: Site, rng: random.Random) -> Iterator[str]:
    """Visits to one page, each from an address of its own."""
    page = rng.choice(site.items("/v1/paths", "&parent="))["path"]
    days = site.items("/v1/days")
    for day in rng.sample(days, round(FLOODED_SHARE * len(days))):
        stamp = dt.date.fromisoformat(day["day"]).strftime("%d/%b/%Y")
        for n in range(round(day["sessions"] * rng.uniform(*FLOOD_TIMES))):
            yield (f"172.{16 + n // 65536}.{n // 256 % 256}.{n % 256} - - "
                   f"[{stamp}:{rng.randrange(24):02}:{rng.randrange(60):02}:00 +0000] "
                   f'"GET {page} HTTP/1.1" 200 900 "-" "{rng.choice(BROWSERS)}"\n')


def findings(site: Site) -> tuple[int, int]:
    """The clusters of all the runs of a replay, and its events."""
    since = site.days()[-REPLAY_DAYS]
    return sum(run["clusters"] for run in site.replay(since)), len(site.events(since))


def rows(binary: Path, scratch: Path) -> list[Row]:
    def measure(seed: int) -> list[tuple[int, int]]:
        log = planted_log(seed=seed, groups=0)
        with imported(binary, scratch, log) as plain:
            flood = plain.folder / "flood.log"
            flood.write_text("".join(flood_lines(plain, random.Random(seed))))
            with imported(binary, scratch, log, flood) as flooded:
                return [findings(plain), findings(flooded)]

    table = []
    for name, sites in zip(("steady", "flooded"), zip(*for_each_seed(measure))):
        clusters, events = map(sum, zip(*sites))
        table.append(Row(f"{REPLAY_DAYS}-day replay, {len(SEEDS)} {name} sites",
                         f"{clusters} clusters, {events} events", "", "", "none",
                         clusters == events == 0))
    return table
