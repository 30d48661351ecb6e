"""A daemon that has read the default planted log and run its job: idle, and then under wrk."""
import os
import re
import shutil
import statistics
import subprocess
import time
from pathlib import Path

from daemons import memory_bytes, processor_seconds, scratch_database, wait_for_job
from harness import Daemon
from inputs import planted_log
from measure import ROUNDS, Row
from nginx import running_nginx

IDLE_SECONDS = 20
IDLE_MEGABYTES = 40
IDLE_SHARE = 0.005

ROUTE = "/v1/clusters"
CONNECTIONS = 64
SHARE_OF_NGINX = 0.5

# At its best: it logs nothing, and keeps both the file and the connections open.
FILE_SERVER = """
server {
    listen 127.0.0.1:PORT;
    root .;
    default_type application/json;
    access_log off;
    open_file_cache max=10;
    keepalive_requests 100000000;
}
"""


def idle_rows(daemon: Daemon) -> list[Row]:
    before = processor_seconds(daemon)
    time.sleep(IDLE_SECONDS)
    share = (processor_seconds(daemon) - before) / IDLE_SECONDS
    megabytes = memory_bytes(daemon, "VmRSS") / 1e6
    return [Row("idle daemon, resident memory", f"{megabytes:.0f} MB", "", "",
                f"under {IDLE_MEGABYTES} MB", megabytes < IDLE_MEGABYTES),
            Row("idle daemon, share of a core", f"{share:.2%}", "", "",
                f"under {IDLE_SHARE:.1%}", share < IDLE_SHARE)]


def requests_a_second(port: int) -> float:
    report = subprocess.check_output(
        ["wrk", "--threads=1", f"--connections={CONNECTIONS}", "--duration=1s",
         f"http://127.0.0.1:{port}{ROUTE}"], text=True)
    if re.search("Non-2xx|Socket errors", report):
        raise SystemExit(f"requests failed under wrk\n{report}")
    return float(report.partition("Requests/sec:")[2].split()[0])


def rate_row(daemon: Daemon, prefix: Path) -> Row:
    answer = daemon.request("GET", ROUTE)
    if not answer.json()["items"]:
        raise SystemExit("the planted site has no clusters")
    file = prefix / ROUTE.lstrip("/")
    file.parent.mkdir()
    file.write_bytes(answer.body)
    with running_nginx(prefix, FILE_SERVER, workers=len(os.sched_getaffinity(0))) as nginx:
        rounds = [[requests_a_second(port) for port in (daemon.port, nginx.port)]
                  for _ in range(1 + ROUNDS)]
    ours, theirs = map(statistics.median, zip(*rounds[1:]))
    return Row(f"GET {ROUTE}, {len(answer.body)} bytes, {CONNECTIONS} connections",
               f"{ours:,.0f}/s", f"nginx {theirs:,.0f}/s", f"{ours / theirs:.2f}x",
               f"{SHARE_OF_NGINX}x or more", ours >= SHARE_OF_NGINX * theirs)


def rows(binary: Path, scratch: Path) -> list[Row]:
    with scratch_database(scratch) as database, database.serve(planted_log()) as daemon:
        wait_for_job(daemon)
        idle = idle_rows(daemon)
        if not shutil.which("wrk"):
            print(f"Skipping the rate of {ROUTE}, which needs wrk")
            return idle
        return [*idle, rate_row(daemon, database.path.parent)]
