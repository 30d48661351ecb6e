"""A hundred senders post the default planted log, each its next body when the last is on disk."""
import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from daemons import TOKEN, scratch_database
from harness import Daemon, append
from inputs import planted_log
from measure import Row

ROUNDS = 3
SENDERS = 100
LARGE_BODY_LINES, LINES_A_SECOND = 2500, 500000
SMALL_BODY_LINES, BODIES_A_SECOND = 5, 1000
SMALL_BODIES = 10000


def send(daemon: Daemon, sender: int, bodies: list[bytes]) -> None:
    connection = daemon.connect()
    for body in bodies:
        connection.request("POST", f"/v1/ingest?source=web-{sender}", body,
                           {"Authorization": f"Bearer {TOKEN}"})
        answer = connection.getresponse()
        text = answer.read()
        if answer.status != 200:
            raise SystemExit(f"posting failed: {text!r}")
    connection.close()


def posting_seconds(scratch: Path, bodies: list[bytes], lines: int) -> float:
    """The daemon is killed at the last answer, and the next one must count every line."""
    with scratch_database(scratch) as database:
        settings = {"api.token_file": append(database.path.with_name("token"), TOKEN)}
        with database.serve(settings=settings) as daemon, ThreadPoolExecutor(SENDERS) as pool:
            start = time.perf_counter()
            list(pool.map(lambda n: send(daemon, n, bodies[n::SENDERS]), range(SENDERS)))
            seconds = time.perf_counter() - start
            daemon.kill()
        with database.serve() as daemon:
            status = daemon.wait_caught_up()
    if not status["hits"] == status["lines"]["parsed"] == lines:
        raise SystemExit(f"{lines} lines were posted, and {status['hits']} are counted")
    return seconds


def median_seconds(scratch: Path, lines: list[bytes], body_lines: int) -> float:
    bodies = [b"".join(lines[at:at + body_lines]) for at in range(0, len(lines), body_lines)]
    return statistics.median(posting_seconds(scratch, bodies, len(lines)) for _ in range(ROUNDS))


def rate_row(body_lines: int, rate: float, unit: str, target: int) -> Row:
    return Row(f"POST /v1/ingest, {SENDERS} senders, {body_lines:,} lines a body",
               f"{rate:,.0f} {unit}/s", "", "", f"{target:,} or more", rate >= target)


def rows(binary: Path, scratch: Path) -> list[Row]:
    with planted_log().open("rb") as log:
        lines = list(log)
    few = lines[:SMALL_BODIES * SMALL_BODY_LINES]
    line_rate = len(lines) / median_seconds(scratch, lines, LARGE_BODY_LINES)
    body_rate = SMALL_BODIES / median_seconds(scratch, few, SMALL_BODY_LINES)
    return [rate_row(LARGE_BODY_LINES, line_rate, "lines", LINES_A_SECOND),
            rate_row(SMALL_BODY_LINES, body_rate, "bodies", BODIES_A_SECOND)]
