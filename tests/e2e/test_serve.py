"""The daemon's life: starting, its schedule, HTTP, failures and stopping."""
import contextlib
import os
import signal
import socket
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from harness import append, log_line, wait_until


@pytest.fixture
def log(tmp_path):
    return append(tmp_path / "access.log", [log_line("/"), log_line("/about")])


# Under a sanitizer, training on all of the site's sessions takes most of a minute.
SHORT_TRAINING = {"classify.max_sessions": 400}


@pytest.fixture
def site(planted):
    return planted(days=20, sessions=150)


def count_lines(path):
    return path.read_bytes().count(b"\n")


def wait_job(daemon):
    return daemon.wait_status(lambda status: status["caught_up"] and not status["job_running"])


def refusal(db, *arguments):
    message = db.run(*arguments, status=1).stderr
    assert message.count("\n") == 1, message
    return message


@pytest.mark.parametrize("address, cause", [
    ("0.0.0.0:0", "api.token_file"),
    ("[::]:0", "api.token_file"),
    ("127.0.0.1", "ADDRESS:PORT"),
    ("127.0.0.1:65536", "ADDRESS:PORT"),
    (":0", "ADDRESS:PORT"),
    ("[:0", "ADDRESS:PORT"),
])
def test_a_bad_address_is_refused_before_a_database_is_made(db, log, address, cause):
    assert cause in refusal(db, "serve", "--listen", address, log)
    assert list(db.path.parent.iterdir()) == []


def test_a_port_in_use_is_refused_before_a_database_is_made(db, log):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        address = f"127.0.0.1:{taken.getsockname()[1]}"
        assert f"{address}: the port is in use" in refusal(db, "serve", "--listen", address, log)
    assert list(db.path.parent.iterdir()) == []


def test_a_missing_log_is_refused_before_a_database_is_made(db):
    assert "absent.log" in refusal(db, "serve", "--listen", "127.0.0.1:0", "absent.log")
    assert list(db.path.parent.iterdir()) == []


def test_the_logs_and_the_address_can_come_from_the_settings(db, log):
    with db.serve(listen=None, settings={"log.paths": log, "api.listen": "localhost:0"}) as daemon:
        assert daemon.wait_caught_up()["hits"] == 2
        assert daemon.host == "127.0.0.1" and daemon.port != 8470


def test_without_a_log_it_serves_what_is_stored_under_the_new_settings(db, log):
    db.import_files(log)
    with db.serve(settings={"history.session_gap": 0}) as daemon:
        daemon.wait_caught_up()
        assert [day["sessions"] for day in daemon.items("/v1/days")] == [2]


def test_a_second_writer_is_told_the_route_to_use_and_readers_go_on(db, log):
    with db.serve(log) as daemon:
        daemon.wait_hits(2)
        for command in ["import", log], ["analyze"], ["serve", "--listen", "127.0.0.1:0", log]:
            assert f"POST http://127.0.0.1:{daemon.port}/v1/runs" in refusal(db, *command)
        assert db.items("/v1/days") == daemon.items("/v1/days")
        append(log, log_line("/later"))
        daemon.wait_hits(3)


def test_a_restart_gets_the_same_port_at_once(db, log):
    with db.serve(log) as daemon, contextlib.closing(daemon.connect()) as connection:
        connection.request("GET", "/healthz")
        connection.getresponse().read()
        daemon.stop(signal.SIGINT)
    with db.serve(log, listen=f"127.0.0.1:{daemon.port}") as again:
        assert again.wait_caught_up()["hits"] == 2


@pytest.mark.threaded
def test_the_first_caught_up_has_every_line_and_the_job_follows(db, site):
    with db.serve(site, settings=SHORT_TRAINING) as daemon:
        assert daemon.wait_caught_up()["hits"] == count_lines(site)
        wait_job(daemon)
        assert daemon.get("/v1/runs/latest")["day"] == "2026-01-24"
        assert daemon.items("/v1/models/daypart")


def test_the_job_runs_again_on_schedule(db, site, tmp_path):
    live = append(tmp_path / "live.log", "")
    with db.serve(site, live, settings={"schedule.every": "1s", **SHORT_TRAINING}) as daemon:
        wait_until(lambda: daemon.items("/v1/runs"))
        append(live, log_line(when="2026-01-25 12:00:00"))
        wait_until(lambda: daemon.items("/v1/runs")[0]["day"] == "2026-01-25")


def test_a_post_starts_a_run_ahead_of_the_schedule(db, site, tmp_path):
    live = append(tmp_path / "live.log", "")
    with db.serve(site, live, settings=SHORT_TRAINING) as daemon:
        hits = wait_job(daemon)["hits"]
        append(live, log_line(when="2026-01-25 12:00:00"))
        daemon.wait_hits(hits + 1)
        assert daemon.get("/v1/runs/latest")["day"] == "2026-01-24"
        assert daemon.request("POST", "/v1/runs", body=b"x" * 100000).status == 202
        wait_job(daemon)
        assert [run["day"] for run in daemon.items("/v1/runs")[:2]] == ["2026-01-25", "2026-01-24"]


@pytest.mark.threaded
@pytest.mark.parametrize("ending", ["stop", "kill"])
def test_an_end_during_catch_up_loses_and_doubles_nothing(db, planted, ending):
    site = planted(days=30, sessions=600)
    quick_job = {**SHORT_TRAINING, "history.max_paths": 100}
    with db.serve(site, settings=quick_job) as daemon:
        getattr(daemon, ending)()
    with db.serve(site, settings=quick_job) as daemon:
        daemon.wait_status(lambda status: status["lines"]["read"] > 0)
        getattr(daemon, ending)()
    with db.serve(site, settings=quick_job) as daemon:
        status = daemon.wait_caught_up()
    assert status["hits"] == status["lines"]["read"] == count_lines(site)


def test_a_failing_roll_up_is_logged_once_shown_and_retried(db, log):
    def alter(statement):
        with contextlib.closing(sqlite3.connect(db.path)) as connection:
            connection.execute(statement)

    db.import_files(log)
    alter("CREATE TRIGGER fault BEFORE INSERT ON days BEGIN SELECT RAISE(ABORT, 'injected'); END")
    append(log, log_line("/later", when="2026-01-06 12:00:00"))
    with db.serve(log) as daemon:
        status = daemon.wait_status(lambda status: "injected" in str(status["warnings"]))
        assert not status["caught_up"] and status["hits"] == 2
        alter("DROP TRIGGER fault")
        assert "injected" not in str(daemon.wait_hits(3)["warnings"])
        assert daemon.messages().count("injected") == 1


def test_midnight_moves_the_window_with_no_new_line(db, tmp_path):
    """The zone is an offset that puts midnight four seconds ahead."""
    now = int(time.time())
    offset = (now + 4) % 86400
    zone = f"-{offset // 3600:02}:{offset // 60 % 60:02}:{offset % 60:02}"
    log = append(tmp_path / "access.log", [log_line("/old", now - 86400), log_line("/new", now)])
    with db.serve(log, settings={"history.timezone": zone, "history.min_sessions": 1}) as daemon:
        wait_until(lambda: len(daemon.items("/v1/paths")) == 2)
        assert [day["finished"] for day in daemon.items("/v1/days")] == [True, True]


def test_one_connection_carries_get_head_and_errors(db, log):
    with db.serve(log) as daemon, contextlib.closing(daemon.connect()) as connection:
        def exchange(method, url):
            connection.request(method, url)
            response = connection.getresponse()
            assert not response.will_close
            return response.status, response.headers, response.read()

        daemon.wait_hits(2)
        status, _, body = exchange("GET", "/v1/days")
        assert (status, body.decode()) == (200, db.run("get", "/v1/days").stdout)
        status, headers, nothing = exchange("HEAD", "/v1/days")
        assert (status, int(headers["Content-Length"]), nothing) == (200, len(body), b"")
        status, headers, _ = exchange("GET", "/v1/nowhere")
        assert (status, headers["Content-Type"]) == (404, "application/problem+json")
        status, headers, _ = exchange("DELETE", "/v1/days")
        assert status == 405 and "GET" in headers["Allow"]
        assert exchange("GET", "/healthz")[0] == 200


@pytest.mark.threaded
def test_many_clients_get_whole_answers_while_others_hang_or_hang_up(db, site):
    with db.serve(site) as daemon, contextlib.ExitStack() as clients:
        daemon.wait_caught_up()
        days = daemon.get("/v1/days")
        for number in range(16):
            client = clients.enter_context(socket.create_connection((daemon.host, daemon.port)))
            client.sendall(b"GET /v1/paths HTTP/1.1\r\nHost: localhost\r\n")
            if number % 2:
                client.close()
        with ThreadPoolExecutor(8) as pool:
            assert list(pool.map(daemon.get, ["/v1/days"] * 64)) == [days] * 64
        daemon.stop()


def test_the_workers_give_way_to_the_threads_that_answer(db, log):
    with db.serve(log) as daemon:
        wait_job(daemon)
        threads = {int(task.name): (task / "comm").read_text()
                   for task in Path(f"/proc/{daemon.process.pid}/task").iterdir()}
        niceness = {thread: os.getpriority(os.PRIO_PROCESS, thread) for thread in threads}
        own = os.getpriority(os.PRIO_PROCESS, 0)
        assert {niceness[thread] for thread in threads if "MHD" in threads[thread]} == {own}
        assert set(niceness.values()) == {own, min(own + 10, 19)}
