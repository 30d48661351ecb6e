"""The daemon beside a real nginx."""
import statistics
import time

import pytest

from harness import wait_until
from nginx import running_nginx

pytestmark = pytest.mark.threaded


@pytest.fixture
def nginx(tmp_path):
    with running_nginx(tmp_path) as server:
        yield server


def total(daemon, column):
    return sum(day[column] for day in daemon.items("/v1/days"))


def counts(daemon):
    status = daemon.get("/v1/status")
    return status["lines"], status["hits"], daemon.items("/v1/days"), daemon.items("/v1/paths")


def test_a_request_shows_in_the_status_and_the_days_within_two_seconds(db, nginx):
    with db.serve(nginx.log) as daemon:
        daemon.wait_hits(0)
        delays = []
        for path in "/", "/about", "/missing":
            start = time.monotonic()
            nginx.visit(path)
            wait_until(lambda: total(daemon, "hits") == nginx.requests)
            status = daemon.get("/v1/status")
            delays.append(time.monotonic() - start)
            assert status["hits"] == status["lines"]["parsed"] == nginx.requests

        # The median forgives one stall of a busy machine.
        assert statistics.median(delays) < 2
        assert (total(daemon, "page_views"), total(daemon, "errors_4xx")) == (2, 1)


def test_the_api_answers_and_lines_are_read_while_the_job_runs(db, nginx, planted):
    history = planted(days=20, sessions=150)
    with db.serve(history, nginx.log, settings={"classify.max_sessions": 600}) as daemon:
        before = daemon.wait_caught_up()["hits"]

        def answers_amid_a_job():
            assert daemon.request("POST", "/v1/runs").status == 202
            nginx.visit()
            paths = daemon.get("/v1/paths?limit=5")["items"]
            status = daemon.get("/v1/status")
            return status["job_running"] and len(paths) == 5 and status["hits"] > before

        wait_until(answers_amid_a_job)
        daemon.wait_hits(before + nginx.requests)
        assert daemon.wait_status(lambda status: not status["job_running"])["last_run"]


def test_a_restart_changes_no_count_and_misses_no_request(db, nginx):
    with db.serve(nginx.log, settings={"history.min_sessions": 1}) as daemon:
        for visitor in range(10):
            for path in "/", "/docs", "/docs":
                nginx.visit(path, agent=f"Mozilla/5.0 (X11; Linux) Firefox/{120 + visitor}.0")
        daemon.wait_hits(30)
        before = counts(daemon)

    with db.serve(nginx.log) as daemon:
        daemon.wait_caught_up()
        assert counts(daemon) == before

    nginx.visit("/while-it-was-down")
    wait_until(lambda: "/while-it-was-down" in nginx.log.read_text())
    with db.serve(nginx.log) as daemon:
        status = daemon.wait_caught_up()
        assert status["hits"] == status["lines"]["read"] == 31


def test_requests_around_a_rotation_count_once_each(db, nginx):
    with db.serve(nginx.log) as daemon:
        nginx.visit("/before")
        daemon.wait_hits(1)
        nginx.log.rename(nginx.log.with_name("access.log.1"))
        nginx.visit("/into-the-renamed-file")
        nginx.reopen_log()
        nginx.visit("/after")
        assert daemon.wait_hits(3)["lines"]["read"] == 3
