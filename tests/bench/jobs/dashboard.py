"""The time from asking Chromium for a view until none of its panels is loading, at 50,000 paths."""
import statistics
import tempfile
from pathlib import Path

from browser import VIEWS, Browser, chromium
from harness import Daemon, Database
from inputs import planted_log
from measure import ROUNDS, Row

PATHS = 50000
MAX_SECONDS = 1
SETTINGS = {"history.min_sessions": 3, "history.max_paths": PATHS}


def load_seconds(browser: Browser, daemon: Daemon, address: str) -> float:
    browser.driver.execute_cdp_cmd("Network.clearBrowserCache", {})
    seconds = browser.open(daemon, address)
    if errors := browser.console_errors():
        raise SystemExit(f"the view {address} failed: {errors[0]}")
    return float(seconds)


def rows(binary: Path, scratch: Path) -> list[Row]:
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        database = Database(Path(folder) / "site.db")
        database.import_files(planted_log(sections=2200, sessions=5000), settings=SETTINGS)
        with database.serve() as daemon, chromium() as browser:
            status = daemon.wait_status(lambda now: now["last_run"] and not now["job_running"])
            clusters = daemon.items("/v1/clusters")
            if status["paths"] != PATHS or not clusters:
                raise SystemExit(f"the site has {status['paths']} paths, {len(clusters)} clusters")
            views = {**VIEWS, "one cluster": f"#/clusters/{clusters[0]['id']}"}
            rounds = [[load_seconds(browser, daemon, address) for address in views.values()]
                      for _ in range(1 + ROUNDS)]
    # Later visits are answered from the daemon's cache, so the first must meet the target too.
    return [Row(f"dashboard at {PATHS} paths, {name}",
                f"{first:.2f} s, then {statistics.median(later):.2f} s", "", "",
                f"under {MAX_SECONDS} s", max(first, statistics.median(later)) < MAX_SECONDS)
            for name, (first, *later) in zip(views, zip(*rounds))]
