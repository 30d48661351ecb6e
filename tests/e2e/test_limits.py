"""Crowds of slow clients, large requests and long scans leave the daemon at work."""
import contextlib
import resource
import select
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness import PATIENCE, append, log_line, wait_until

TOKEN = "a-token-for-these-tests"
BEARER = {"Authorization": f"Bearer {TOKEN}"}
CROWD, KEPT, MIB = 2000, 512, 1 << 20
INGEST = f"POST /v1/ingest?source=slow HTTP/1.1\r\nHost: localhost\r\nContent-Length: {32 * MIB}"
OPENINGS = {
    "idle": "",
    "headers": "GET /v1/status HTTP/1.1\r\nHost: localhost\r\nX-Slow: ",
    "refused body": f"{INGEST}\r\n\r\n",
    "open body": f"POST /v1/classify HTTP/1.1\r\nHost: localhost\r\nContent-Length: {MIB}\r\n\r\n",
    "lines": f"{INGEST}\r\nAuthorization: Bearer {TOKEN}\r\n\r\n",
}
SCANS = ["/v1/explain", "/v1/traffic?page=/a", "/v1/history?of=sections", "/v1/funnel?page=/a",
         "/v1/transitions?page=/a", "/v1/sections", "/v1/support?page=/a", "/v1/movers"]


@contextlib.contextmanager
def descriptor_limit(soft):
    before = resource.getrlimit(resource.RLIMIT_NOFILE)
    if before[1] < soft:
        pytest.skip(f"needs {soft} descriptors")
    resource.setrlimit(resource.RLIMIT_NOFILE, (soft, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, before)


@pytest.fixture
def settings(tmp_path):
    return {"api.token_file": append(tmp_path / "token", TOKEN)}


@contextlib.contextmanager
def served_within(descriptors, db, *logs, settings):
    """The daemon, and a stack for sockets that stay open until it has stopped."""
    with descriptor_limit(2 * CROWD), contextlib.ExitStack() as sockets, \
            contextlib.ExitStack() as serving:
        with descriptor_limit(descriptors):
            daemon = serving.enter_context(db.serve(*logs, settings=settings))
        yield daemon, sockets


def open_socket(stack, daemon, opening):
    client = stack.enter_context(socket.create_connection((daemon.host, daemon.port), PATIENCE))
    client.sendall(opening.encode())
    return client


def count_cut_off(clients):
    poll = select.poll()
    for client in clients:
        poll.register(client, select.POLLRDHUP)
    return len(poll.poll(0))


@pytest.mark.threaded
@pytest.mark.parametrize("kind, descriptors", [*((kind, 1024) for kind in OPENINGS), ("idle", 256)])
def test_work_goes_on_in_a_crowd(db, tmp_path, settings, kind, descriptors):
    log = append(tmp_path / "access.log", log_line("/first"))
    with served_within(descriptors, db, log, settings=settings) as (daemon, sockets):
        daemon.wait_hits(1)
        crowd = [open_socket(sockets, daemon, OPENINGS[kind]) for _ in range(CROWD)]
        for client in crowd if OPENINGS[kind] else []:
            with contextlib.suppress(ConnectionError):
                client.send(b"x")

        log.rename(tmp_path / "access.log.1")
        append(log, log_line("/second"))
        posted = daemon.request("POST", "/v1/ingest?source=web", log_line("/third"), BEARER)
        assert posted.status == 200
        daemon.wait_hits(3)
        assert daemon.items("/v1/support?page=/third")[0]["sessions"] == 1

        # Some are still there, so it was not the idle timeout that let the others in.
        wait_until(lambda: count_cut_off(crowd) >= CROWD - descriptors // 2)
        assert count_cut_off(crowd) <= CROWD - descriptors // 4


def test_a_body_under_way_outlasts_idle_connections(db, settings):
    line = log_line().encode()
    with served_within(1024, db, settings=settings) as (daemon, sockets):
        sender = sockets.enter_context(contextlib.closing(daemon.connect()))
        sender.request("POST", "/v1/ingest?source=web", headers={
            **BEARER, "Content-Length": len(line), "Expect": "100-continue"})
        assert b" 100 " in sender.sock.recv(100)
        crowd = [open_socket(sockets, daemon, "") for _ in range(KEPT + 100)]
        wait_until(lambda: count_cut_off(crowd) > 100)
        sender.send(line)
        assert sender.getresponse().status == 200


def test_bodies_that_need_no_token_cannot_keep_out_log_lines(db, settings):
    with contextlib.ExitStack() as sockets, db.serve(settings=settings) as daemon:
        for _ in range(130):
            open_socket(sockets, daemon, OPENINGS["open body"] + " " * (MIB - 1))
        assert daemon.request("POST", "/v1/ingest?source=web", log_line(), BEARER).status == 200


def test_headers_and_bodies_have_a_limit(db):
    with db.serve() as daemon:
        assert daemon.request("GET", "/healthz", headers={"X-Long": "x" * 16000}).status == 200
        for opening, status in ("GET /healthz HTTP/1.1\r\nX-Long: ", b" 431 "), ("GET /", b" 414 "):
            with contextlib.ExitStack() as sockets:
                assert status in open_socket(sockets, daemon, opening + "x" * 33000).recv(100)
        for body in bytes(MIB + 1), iter([bytes(MIB), b"x"]):
            assert daemon.request("POST", "/v1/classify", body).status == 413


@pytest.fixture(scope="module")
def month(new_db):
    db = new_db()
    db.import_lines(log_line("/a", f"2026-01-{day:02} 12:00:00") for day in range(1, 31))
    return db


def test_a_scan_ends_at_its_deadline_and_get_has_none(month):
    settings = {"api.scan_seconds": "0.000001"}
    with month.serve(settings=settings) as daemon:
        for url in SCANS:
            response = daemon.request("GET", url)
            assert response.status == 503 and "api.scan_seconds" in response.json()["detail"], url
            assert "items" in month.get(url, settings=settings)
        assert len(daemon.items("/v1/days")) == 30


@pytest.mark.threaded
def test_many_scans_at_once_get_their_own_answers(month):
    with month.serve() as daemon, ThreadPoolExecutor(16) as pool:
        urls = [f"/v1/support?page=/a&to=2026-01-{day:02}" for day in range(1, 31)]
        answers = list(pool.map(daemon.items, urls + SCANS))
        assert [len(rows) for rows in answers[:30]] == list(range(1, 31))
