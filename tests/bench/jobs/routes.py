"""The time of every GET route while the daemon reads a stream at full speed and runs its job."""
import itertools
import multiprocessing
import statistics
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

from daemons import WIDE_PATHS, import_wide_site, scratch_database, urls, wait_for_job
from harness import Daemon, Database
from inputs import planted_log
from measure import Row
from stream import Stream

WAVES = 30
LIST_SECONDS = 0.025
SCAN_SECONDS = 0.25
SPELLINGS = 200  # of a URL; a commit has long emptied the cache when one comes again
LISTS_PER_SCAN = 10  # rounds of each, so that both get a like share of the time

SCANS = {"/v1/explain", "/v1/funnel", "/v1/movers", "/v1/sections", "/v1/segments", "/v1/support",
         "/v1/transitions"}

SITES: dict[str, Callable[[Database], object]] = {
    "the planted site": lambda database: database.import_files(planted_log()),
    f"{WIDE_PATHS} paths": import_wide_site,
}


def questions(daemon: Daemon) -> tuple[list[str], list[str]]:
    """The lists and the scans. Two more routes scan when they are asked about a page."""
    plain, with_page = dict(urls(daemon, {})), dict(urls(daemon, {"page": "/", "of": "sections"}))
    # Or it would count the stream itself, whose size is not the site's.
    last_day = daemon.get("/v1/status")["window"]["last_day"]
    return ([url for route, url in plain.items() if route not in SCANS],
            [*(with_page[route] for route in sorted(SCANS)), with_page["/v1/history"],
             f"{with_page['/v1/traffic']}&to={last_day}"])


def time_answers(daemon: Daemon, lists: list[str], scans: list[str],
                 goes_on: Callable[[], bool]) -> dict[str, list[float]]:
    def ask(method: str, url: str, status: int) -> float:
        start = time.perf_counter()
        connection.request(method, url)
        answer = connection.getresponse()
        body = answer.read()
        if answer.status != status:
            raise SystemExit(f"{method} {url} failed: {body!r}")
        return time.perf_counter() - start

    seconds = defaultdict(list)
    connection = daemon.connect()
    for turn in itertools.takewhile(lambda _: goes_on(), itertools.count(1)):
        ask("POST", "/v1/runs", 202)  # so the job starts again as soon as it ends
        for url in lists + (scans if turn % LISTS_PER_SCAN == 1 else []):
            # Empty arguments mean nothing, and keep the answer from coming out of the cache.
            seconds[url].append(ask("GET", url + "&" * (turn % SPELLINGS), 200))
    connection.close()
    return seconds


def slowest_row(name: str, seconds: dict[str, list[float]], chosen: list[str], limit: float) -> Row:
    p99, url = max((statistics.quantiles(seconds[url], n=100, method="inclusive")[-1], url)
                   for url in chosen)
    return Row(name, f"{p99 * 1000:.0f} ms, of {len(seconds[url])} to {url.partition('?')[0]}", "",
               "", f"under {limit * 1000:g} ms", p99 < limit)


def site_rows(site: str, database: Database) -> list[Row]:
    stream = Stream(database.path.with_name("access.log"))
    with database.serve(stream.log) as daemon:
        lines = wait_for_job(daemon)["lines"]["parsed"] + WAVES * stream.wave_lines
        lists, scans = questions(daemon)
        writer = multiprocessing.Process(target=stream.pour, args=(daemon, WAVES), daemon=True)
        start = time.perf_counter()
        writer.start()
        seconds = time_answers(daemon, lists, scans, writer.is_alive)
        rate = WAVES * stream.wave_lines / (time.perf_counter() - start)
        if daemon.get("/v1/status")["lines"]["parsed"] != lines:
            raise SystemExit("the daemon did not read the whole stream")
        daemon.kill()  # a stop would wait for the roll-up of the whole stream
    load = f"{site}, amid {rate / 1e6:.1f}M lines/s"
    return [slowest_row(f"worst p99 of {len(lists)} lists, {load}", seconds, lists, LIST_SECONDS),
            slowest_row(f"worst p99 of {len(scans)} scans, {load}", seconds, scans, SCAN_SECONDS)]


def rows(binary: Path, scratch: Path) -> list[Row]:
    measured = []
    for site, fill in SITES.items():
        with scratch_database(scratch) as database:
            fill(database)
            measured += site_rows(site, database)
    return measured
