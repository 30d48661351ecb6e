"""What the jobs that measure a running daemon share."""
import contextlib
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from harness import Daemon, Database
from inputs import planted_log

TOKEN = "the-senders-token"
WIDE_PATHS = 50000


@contextlib.contextmanager
def scratch_database(scratch: Path) -> Iterator[Database]:
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        yield Database(Path(folder) / "site.db")


def import_wide_site(database: Database) -> None:
    database.import_files(planted_log(sections=2200, sessions=5000),
                          settings={"history.min_sessions": 3, "history.max_paths": WIDE_PATHS})


def wait_for_job(daemon: Daemon) -> dict[str, Any]:
    return dict(daemon.wait_status(lambda now: now["last_run"] and not now["job_running"]))


def memory_bytes(daemon: Daemon, kind: str) -> int:
    """`kind` names a line of /proc/PID/status."""
    status = Path(f"/proc/{daemon.process.pid}/status").read_text()
    return 1024 * int(status.partition(f"{kind}:")[2].split()[0])


def processor_seconds(daemon: Daemon) -> float:
    fields = Path(f"/proc/{daemon.process.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def urls(daemon: Daemon, values: dict[str, object]) -> Iterator[tuple[str, str]]:
    """Each GET route, and a URL for it with those of `values` that it takes."""
    def first(route: str, column: str) -> str:
        rows = daemon.request("GET", f"{route}?limit=1").json().get("items")
        return rows[0][column] if rows else "none"

    ids = {"paths": first("/v1/paths", "id"), "clusters": first("/v1/clusters", "id"),
           "models": first("/v1/models", "target"), "runs": "latest"}
    for route, methods in daemon.get("/openapi.json")["paths"].items():
        if "get" in methods:
            known = ids[route.split("/")[2]] if "{" in route else None
            names = [each["name"] for each in methods["get"].get("parameters", [])]
            query = "&".join(f"{name}={values[name]}" for name in names if name in values)
            yield route, f"{route.format(id=known, target=known)}?{query}"
