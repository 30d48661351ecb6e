"""Sites at default settings, for the jobs that judge results and not time."""
import contextlib
import datetime as dt
import json
import os
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, TypeVar

# Nothing is tuned on the default ones.
SEEDS = [int(seed) for seed in os.environ.get("SEEDS", "101 102 103 104 105").split()]

Result = TypeVar("Result")


@dataclass
class Site:
    binary: Path
    folder: Path

    def run(self, *arguments: str | Path, stdin: IO[bytes] | None = None) -> str:
        result = subprocess.run([self.binary, *arguments], cwd=self.folder, text=True, stdin=stdin,
                                env={**os.environ, "TZ": "UTC"}, capture_output=True)
        if result.returncode != 0:
            raise SystemExit(f"cleopatra {arguments[0]} failed\n{result.stderr}")
        return result.stdout

    def items(self, route: str, query: str = "") -> list[dict[str, Any]]:
        return list(json.loads(self.run("get", f"{route}?limit=100000{query}"))["items"])

    def days(self) -> list[dt.date]:
        return [dt.date.fromisoformat(row["day"]) for row in self.items("/v1/days")]

    def cluster(self) -> None:
        self.run("analyze", "--only", "cluster")

    def replay(self, since: dt.date) -> list[dict[str, Any]]:
        """The runs, oldest first. There is one more before `since`, to compare the first with."""
        self.run("analyze", "--only", "cluster", "--since", str(since - dt.timedelta(1)))
        runs = sorted(self.items("/v1/runs", f"&from={since}"), key=lambda run: run["day"])
        if len(runs) != (self.days()[-1] - since).days + 1:
            raise SystemExit(f"the replay since {since} left {len(runs)} runs, not one a day")
        return runs

    def events(self, since: dt.date) -> list[dict[str, Any]]:
        return self.items("/v1/drift", f"&from={since}")


@contextlib.contextmanager
def imported(binary: Path, scratch: Path, *arguments: str | Path) -> Iterator[Site]:
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        site = Site(binary, Path(folder))
        site.run("import", *arguments)
        yield site


def truth_of(log: Path) -> dict[str, str | None]:
    """The group of each section of a planted log."""
    return dict(json.loads(log.with_suffix(".json").read_text()))


def for_each_seed(measure: Callable[[int], Result]) -> list[Result]:
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return list(pool.map(measure, SEEDS))
