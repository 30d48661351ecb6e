"""One daemon lives through 400 days, while clients query every route without a pause."""
import calendar
import contextlib
import itertools
import os
import sqlite3
import statistics
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from clock import Clock
from daemons import TOKEN, memory_bytes, urls
from harness import Daemon, Database, append, log_line
from inputs import planted_log
from measure import Row
from test_backup import restore

DAYS = 400
PACE = 0.5  # the fewest real seconds that a day takes
SETTLE_DAYS = 20  # this often, the roll-up and the job must catch up
KEPT_DAYS = 90
CLIENTS = 2
DAY = 86400
MIB = 1 << 20

# Long after the window has filled, up to which there is more to hold each day.
EARLIER, LATER = range(200, 300), range(300, DAYS + 1)


@dataclass
class Sample:
    day: int
    hits: int
    memory: int
    descriptors: int
    log_bytes: int
    database_bytes: int
    hit_bytes: int


def days_of(log: Path) -> Iterator[tuple[int, list[str]]]:
    """Each day's first second and lines, with pages and errors that no other day has."""
    with log.open() as text:
        for stamp, lines in itertools.groupby(text, lambda line: line.partition("[")[2][:11]):
            start = calendar.timegm(time.strptime(stamp, "%d/%b/%Y"))
            yield start, [*lines, *(
                log_line(page, start + DAY - 60 + n, f"172.16.{n}.1", status=status,
                         referrer=f"https://site-{start}-{n % 5}.example/")
                for n in range(30)
                for page, status in [(f"/news/{start}", 200), (f"/gone/{start}-{n}", 404)])]


def ask_until(stop: threading.Event, daemon: Daemon, client: int) -> Counter[tuple[str, int]]:
    answers: Counter[tuple[str, int]] = Counter()
    for turn in itertools.count(client, CLIENTS):
        if stop.is_set():
            break
        # The limit varies, which gets past the answer cache.
        values = {"limit": 1 + turn % 1000, "page": "/", "of": "sections"}
        answers.update((route, daemon.request("GET", url).status)
                       for route, url in urls(daemon, values))
    return answers


@contextlib.contextmanager
def queried(daemon: Daemon) -> Iterator[Counter[tuple[str, int]]]:
    """Afterwards, the counter holds the answers by route and status."""
    stop, answers = threading.Event(), Counter[tuple[str, int]]()
    with ThreadPoolExecutor(CLIENTS) as pool:
        clients = [pool.submit(ask_until, stop, daemon, client) for client in range(CLIENTS)]
        try:
            yield answers
        finally:
            stop.set()
    for client in clients:
        answers.update(client.result())


def take_sample(daemon: Daemon, database: Database, day: int, hits: int) -> Sample:
    process = Path(f"/proc/{daemon.process.pid}")
    with contextlib.closing(sqlite3.connect(f"file:{database.path}?mode=ro", uri=True)) as reader:
        # The file itself lags by what the write-ahead log holds.
        sizes, = reader.execute(
            "SELECT page_count * page_size, (SELECT total(length(data)) FROM blocks) "
            "FROM pragma_page_count, pragma_page_size")
    return Sample(day, hits, memory_bytes(daemon, "RssAnon"), len(os.listdir(process / "fd")),
                  os.path.getsize(f"{database.path}-wal"), *sizes)


def feed(daemon: Daemon, log: Path, lines: list[str]) -> None:
    """One line in four is posted by a second server."""
    append(log, [line for n, line in enumerate(lines) if n % 4])
    answer = daemon.request("POST", "/v1/ingest?source=web-2", "".join(lines[::4]),
                            {"Authorization": f"Bearer {TOKEN}"})
    if answer.status != 200:
        raise SystemExit(f"posting failed: {answer.body!r}")


def wait_settled(daemon: Daemon, hits: int, start: int) -> None:
    day = time.strftime("%F", time.gmtime(start))
    daemon.wait_status(
        lambda status: status["hits"] == hits and (status["last_run"] or {}).get("day") == day)


def soak(database: Database, backup: Path) -> tuple[list[Sample], Counter[tuple[str, int]], int]:
    """The samples, the answers, and the number of days that have a run in the end."""
    folder = database.path.parent
    clock, log = Clock(folder / "clock"), append(folder / "access.log", "")
    settings = {"history.keep_hits": KEPT_DAYS, "schedule.every": "2s",
                "history.window": KEPT_DAYS, "classify.max_sessions": 2000,
                "api.token_file": append(folder / "token", TOKEN)}
    days = days_of(planted_log(days=DAYS, sessions=1000, sections=40))
    first = next(days)
    clock.set(first[0])
    samples, hits = [], 0
    with database.serve(log, settings=settings, env=clock.env) as daemon:
        with queried(daemon) as answers:
            for day, (start, lines) in enumerate(itertools.chain([first], days), 1):
                next_day_at = time.monotonic() + PACE
                feed(daemon, log, lines)
                clock.set(start + DAY)
                hits += len(lines)
                daemon.wait_status(lambda status: status["lines"]["parsed"] == hits)
                if day % SETTLE_DAYS == 0:
                    wait_settled(daemon, hits, start)
                samples.append(take_sample(daemon, database, day, hits))
                log.rename(f"{log}.1")
                log.touch()
                if day == DAYS // 2:
                    database.run("backup", backup)
                time.sleep(max(0, next_day_at - time.monotonic()))
        # The newest day's run is published again when those before it are done.
        daemon.wait_status(lambda status: status["last_run"]["drift"] is not None)
        return samples, answers, len({run["day"] for run in daemon.items("/v1/runs")})


def flat_row(name: str, samples: list[Sample], field: str, unit: int, slack: float) -> Row:
    """By the lower quartile: a leak raises it, and a job or a query under way does not."""
    earlier, later = (
        statistics.quantiles(getattr(each, field) for each in samples if each.day in days)[0] / unit
        for days in (EARLIER, LATER))
    return Row(f"soak, {name}", f"{earlier:.0f}, then {later:.0f}", "", f"{later / earlier:.2f}x",
               f"{slack:g}x or less", later <= slack * earlier)


def growth_row(name: str, samples: list[Sample], field: str, share: float) -> Row:
    def per_day(days: range) -> float:
        """In KiB."""
        points = [(each.day, getattr(each, field) / 1024) for each in samples if each.day in days]
        return statistics.linear_regression(*zip(*points)).slope

    before, after = per_day(range(KEPT_DAYS)), per_day(LATER)
    return Row(f"soak, KiB of {name} a day, before and with retention",
               f"{before:.0f}, then {after:.0f}", "", f"{after / before:.2f}x",
               f"{share:g}x or less", after <= share * before)


def rows(binary: Path, scratch: Path) -> list[Row]:
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        database, backup = Database(Path(folder) / "site.db"), Path(folder) / "backup.db"
        samples, answers, days_run = soak(database, backup)
        restore(backup, database)  # checks its integrity
        restored = database.get("/v1/status")["hits"]
    backed_up = next(sample.hits for sample in samples if sample.day == DAYS // 2)
    memory = max(sample.memory for sample in samples) / MIB
    log_size = max(sample.log_bytes for sample in samples) / MIB
    failed = sum(count for (_, status), count in answers.items() if status >= 500)
    if unserved := {route for route, _ in answers if not answers[route, 200]}:
        raise SystemExit(f"the soak got no answer from {', '.join(sorted(unserved))}")
    return [
        Row(f"soak, {DAYS} days of {samples[-1].hits} hits", f"{days_run} days with a run", "", "",
            "all", days_run == DAYS),
        Row("soak, queries", f"{failed} of {answers.total()} failed", "", "", "none", failed == 0),
        flat_row("MiB of memory", samples, "memory", MIB, 1.15),
        Row("soak, most memory", f"{memory:.0f} MiB", "", "", "under 200 MiB", memory < 200),
        flat_row("descriptors", samples, "descriptors", 1, 1.15),
        Row("soak, largest write-ahead log", f"{log_size:.0f} MiB", "", "", "under 64 MiB",
            log_size < 64),
        growth_row("hits", samples, "hit_bytes", 0.2),  # the site itself grows
        growth_row("database", samples, "database_bytes", 0.6),
        Row("soak, hits in the restored backup", str(restored), "", "", str(backed_up),
            restored == backed_up),
    ]
