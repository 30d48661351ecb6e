"""The time from asking Chromium for a view until none of its panels is loading, at 50,000 paths."""
import statistics
from pathlib import Path

from browser import VIEWS, Browser, chromium
from daemons import WIDE_PATHS, import_wide_site, scratch_database, wait_for_job
from harness import Daemon
from measure import ROUNDS, Row

MAX_SECONDS = 1


def load_seconds(browser: Browser, daemon: Daemon, address: str) -> float:
    browser.driver.execute_cdp_cmd("Network.clearBrowserCache", {})
    seconds = browser.open(daemon, address)
    if errors := browser.console_errors():
        raise SystemExit(f"the view {address} failed: {errors[0]}")
    return float(seconds)


def rows(binary: Path, scratch: Path) -> list[Row]:
    with scratch_database(scratch) as database:
        import_wide_site(database)
        with database.serve() as daemon, chromium() as browser:
            status = wait_for_job(daemon)
            clusters = daemon.items("/v1/clusters")
            if status["paths"] != WIDE_PATHS or not clusters:
                raise SystemExit(f"the site has {status['paths']} paths, {len(clusters)} clusters")
            views = {**VIEWS, "one cluster": f"#/clusters/{clusters[0]['id']}"}
            rounds = [[load_seconds(browser, daemon, address) for address in views.values()]
                      for _ in range(1 + ROUNDS)]
    # Later visits are answered from the daemon's cache, so the first must meet the target too.
    return [Row(f"dashboard at {WIDE_PATHS} paths, {name}",
                f"{first:.2f} s, then {statistics.median(later):.2f} s", "", "",
                f"under {MAX_SECONDS} s", max(first, statistics.median(later)) < MAX_SECONDS)
            for name, (first, *later) in zip(views, zip(*rounds))]
