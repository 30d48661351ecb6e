"""POST /v1/ingest: the token, limits, retries, crashes, and the recipe for syslog-ng."""
import contextlib
import gzip
import http.client
import random
import re
import resource
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from harness import BINARY, append, log_line, wait_until
from inputs import ROOT

TOKEN = "c2f1e0a97b3d4865"
BEARER = {"Authorization": f"Bearer {TOKEN}"}
NOON = 1767614400
MIB = 1 << 20


@pytest.fixture
def settings(tmp_path):
    return {"api.token_file": append(tmp_path / "token", f"\ufeff{TOKEN}\r\n")}


@pytest.fixture
def daemon(db, settings):
    with db.serve(settings=settings) as running:
        yield running


def lines(first, last, client="203.0.113.7"):
    return "".join(log_line(f"/{n}", NOON + n, client) for n in range(first, last)).encode()


def post(daemon, body, source="web-1", headers=None):
    return daemon.request("POST", f"/v1/ingest?source={source}", body,
                          {**BEARER, **(headers or {})})


def counts(response):
    assert response.status == 200, response.body
    return tuple(response.json()[key] for key in ("parsed", "rejected", "skipped", "repeated"))


def hits(daemon):
    return daemon.wait_caught_up()["hits"]


def answer_to_headers(daemon, headers):
    with contextlib.closing(daemon.connect()) as connection:
        connection.request("POST", "/v1/ingest?source=a", headers=headers)
        return connection.getresponse().status


def test_caught_up_covers_what_was_acknowledged(daemon):
    assert counts(post(daemon, lines(0, 5) + b"nonsense\n\n#Remark: x\n")) == (5, 1, 1, 0)
    assert hits(daemon) == 5
    assert counts(post(daemon, lines(5, 7).rstrip())) == (2, 0, 0, 0)
    assert hits(daemon) == 7
    assert counts(post(daemon, b"")) == counts(post(daemon, b"\n")) == (0, 0, 0, 0)


def test_only_the_token_opens_the_route(daemon):
    for offer in ("", "Bearer", f"Bearer {TOKEN[:-1]}", f"Bearer {TOKEN}0", f"Basic {TOKEN}"):
        response = post(daemon, lines(0, 5), headers={"Authorization": offer})
        assert response.status == 401
        assert response.headers["WWW-Authenticate"].startswith("Bearer")
        assert TOKEN.encode() not in response.body
    assert answer_to_headers(daemon, {"Content-Length": "99", "Expect": "100-continue"}) == 401
    assert hits(daemon) == 0
    assert post(daemon, lines(0, 5), headers={"Authorization": f"bearer {TOKEN}"}).status == 200
    assert TOKEN not in daemon.messages()


def test_without_a_token_file_the_route_is_closed(db):
    with db.serve() as daemon:
        response = post(daemon, lines(0, 1))
        assert response.status == 403 and "api.token_file" in response.json()["detail"]


@pytest.mark.parametrize("content", [None, "", "\n", "hunter2\n", "hunter2hunter2\nmore\n"])
def test_a_bad_token_file_stops_the_start(db, tmp_path, content):
    if content is not None:
        append(tmp_path / "bad", content)
    result = db.run("serve", "--listen", "127.0.0.1:0", status=1,
                    settings={"api.token_file": tmp_path / "bad"})
    assert "api.token_file" in result.stderr and "hunter2" not in result.stderr


def test_bad_requests_store_nothing(daemon):
    packed = gzip.compress(lines(0, 50))
    for source in ("", "/var/log/access.log", "a%0Ab", "x" * 254):
        assert post(daemon, packed, source).status == 400
    assert post(daemon, packed[:-9]).status == 400
    assert post(daemon, packed[:-8] + bytes(4) + packed[-4:]).status == 400
    assert post(daemon, lines(0, 1), headers={"Content-Encoding": "gzip"}).status == 400
    assert post(daemon, packed, headers={"Content-Encoding": "br"}).status == 415
    assert answer_to_headers(daemon, {**BEARER, "Content-Length": str(32 * MIB + 1)}) == 413
    assert post(daemon, (b"\n" * MIB for _ in range(33))).status == 413
    assert hits(daemon) == 0


def test_a_body_that_inflates_past_the_limit_is_refused_in_512_mb(db, settings, monkeypatch):
    if BINARY.parent.name not in ("asan", "tsan"):  # a sanitizer reserves terabytes
        plain = db.command_line
        monkeypatch.setattr(db, "command_line", lambda *words: [
            "sh", "-c", 'ulimit -v 524288 && exec "$@"', "sh", *plain(*words)])
    bomb = gzip.compress(lines(0, 1)) + gzip.compress(b"\n" * MIB) * 2048
    with db.serve(settings=settings) as daemon, ThreadPoolExecutor(6) as pool:
        assert set(pool.map(lambda _: post(daemon, bomb).status, range(6))) == {413}
        assert counts(post(daemon, gzip.compress(lines(0, 3)) + gzip.compress(lines(3, 5))))[0] == 5
        assert hits(daemon) == 5


def test_the_bodies_held_at_once_are_bounded(daemon):
    """Those that find room are then refused as damaged gzip, so nothing is stored."""
    headers = {**BEARER, "Content-Length": str(32 * MIB), "Content-Encoding": "gzip"}
    with contextlib.ExitStack() as stack:
        senders = [stack.enter_context(contextlib.closing(daemon.connect())) for _ in range(8)]
        for sender in senders:
            sender.request("POST", "/v1/ingest?source=slow", bytes(32 * MIB - 1), headers)
        statuses = []
        for sender in senders:
            sender.send(b"x")
            response = sender.getresponse()
            statuses.append(response.status)
            assert ("Retry-After" in response.headers) == (response.status == 503)
        assert set(statuses) == {400, 503}
    wait_until(lambda: post(daemon, lines(0, 5)).status == 200)
    assert hits(daemon) == 5


def test_a_failed_write_is_a_503_and_can_be_repeated(daemon):
    assert counts(post(daemon, lines(0, 5)))[0] == hits(daemon) == 5
    pid, unlimited = daemon.process.pid, resource.RLIM_INFINITY
    resource.prlimit(pid, resource.RLIMIT_FSIZE, (4096, unlimited))
    response = post(daemon, lines(5, 9))
    assert response.status == 503 and "Retry-After" in response.headers
    assert "posted lines" in str(daemon.get("/v1/status")["warnings"])
    resource.prlimit(pid, resource.RLIMIT_FSIZE, (unlimited, unlimited))
    assert counts(post(daemon, lines(5, 9))) == (4, 0, 0, 0)
    assert hits(daemon) == 9


def test_a_retry_adds_nothing_after_other_bodies_and_a_restart(db, settings):
    with db.serve(settings=settings) as daemon:
        post(daemon, lines(0, 5))
        post(daemon, lines(5, 9))
        daemon.kill()
    with db.serve(settings=settings) as daemon:
        assert counts(post(daemon, gzip.compress(lines(0, 5)))) == (5, 0, 0, 5)
        assert counts(post(daemon, lines(0, 5), "web-2")) == (5, 0, 0, 0)


@pytest.mark.parametrize("bodies", [[(0, 10), (10, 20), (10, 25), (10, 30)],
                                    [(0, 10), (10, 25), (10, 15), (15, 30)],
                                    [(0, 10), (10, 20), (0, 7), (7, 14), (14, 30)]])
def test_a_retry_may_be_batched_differently(daemon, bodies):
    for first, last in bodies:
        assert counts(post(daemon, lines(first, last)))[0] == last - first
    assert hits(daemon) == 30


def test_a_visitors_repeat_across_two_bodies_counts(daemon):
    for body in (lines(0, 4), lines(4, 5), lines(4, 8), lines(7, 9)):
        post(daemon, body)
    assert hits(daemon) == 11


def test_a_senders_log_can_be_imported_on_top(db, settings, tmp_path):
    with db.serve(settings=settings) as daemon:
        post(daemon, lines(10, 20))
        post(daemon, lines(20, 30))
    db.import_files(append(tmp_path / "access.log", lines(0, 40)))
    assert db.get("/v1/status")["hits"] == 40


def test_a_forgotten_source_can_post_again(db, settings):
    for _ in range(2):
        with db.serve(settings=settings) as daemon:
            assert counts(post(daemon, lines(0, 5))) == (5, 0, 0, 0)
            assert hits(daemon) == 5
        db.run("forget", "--source", "web-1", "--yes")


def test_w3c_fields_hold_for_later_bodies_of_that_source(db, settings):
    row = b"2026-01-05 12:00:00 203.0.113.7 GET /a 200\n"
    with db.serve(settings=settings) as daemon:
        fields = b"#Fields: date time c-ip cs-method cs-uri-stem sc-status\n"
        assert counts(post(daemon, fields)) == (0, 0, 1, 0)
    with db.serve(settings=settings) as daemon:
        assert counts(post(daemon, row)) == (1, 0, 0, 0)
        assert counts(post(daemon, row, "web-2")) == (0, 1, 0, 0)


def test_a_source_named_like_a_site_is_read_as_that_site(db, settings):
    site = {"site shop.example.format": "$status|$remote_addr|$time_iso8601|$request"}
    row = b"200|203.0.113.7|2026-01-05T12:00:00+00:00|GET /a HTTP/1.1\n"
    with db.serve(settings={**settings, **site}) as daemon:
        assert counts(post(daemon, row, "shop.example")) == (1, 0, 0, 0)
        assert counts(post(daemon, row, "other")) == (0, 1, 0, 0)


@pytest.mark.parametrize("end", ["kill", "stop"])
def test_three_senders_lose_and_double_nothing(db, settings, end):
    chance, bodies, acknowledged = random.Random(5), 150, [0, 0, 0]

    def send(daemon, sender):
        with contextlib.suppress(OSError, http.client.HTTPException):
            while (done := acknowledged[sender]) < bodies:
                body = lines(20 * done, 20 * done + 20, f"203.0.113.{sender}")
                status = post(daemon, body, f"web-{sender}").status
                assert status in (200, 503)
                acknowledged[sender] += status == 200

    while sum(acknowledged) < 3 * bodies:
        goal = min(sum(acknowledged) + chance.randint(5, 40), 3 * bodies)
        with ThreadPoolExecutor(3) as pool, db.serve(settings=settings) as daemon:
            senders = [pool.submit(send, daemon, sender) for sender in range(3)]
            wait_until(lambda: sum(acknowledged) >= goal)
            getattr(daemon, end)()
        for sender in senders:
            sender.result()
    with db.serve(settings=settings) as daemon:
        assert hits(daemon) == 3 * bodies * 20


@contextlib.contextmanager
def syslog_ng(folder, port):
    program = shutil.which("syslog-ng", path="/usr/sbin:/usr/bin")
    if not program or not any(Path("/usr/lib/syslog-ng").glob("*/libhttp.so")):
        pytest.skip("needs syslog-ng-mod-http, which would replace this machine's syslog daemon")
    recipe = (ROOT / "conf" / "syslog-ng.conf").read_text()
    values = {"log": folder / "access.log", "token": TOKEN, "buffer": folder,
              "url": f"http://127.0.0.1:{port}/v1/ingest?source=web-1"}
    recipe = re.sub(r"(@define cleopatra_(\w+)) .*", lambda m: f'{m[1]} "{values[m[2]]}"', recipe)
    process = subprocess.Popen(
        [program, "--foreground", "--stderr", "--no-caps", "-R", folder / "persist",
         "-f", append(folder / "syslog-ng.conf", "@version: 3.38\n" + recipe),
         "-p", folder / "pid", "-c", folder / "control"], env={"no_proxy": "*"})
    try:
        yield
    finally:
        process.kill()
        process.wait()


def test_the_syslog_ng_recipe_delivers_through_a_full_disk_and_a_crash(db, settings, tmp_path):
    log = append(tmp_path / "access.log", lines(0, 6000))
    with contextlib.ExitStack() as stack:
        with db.serve(settings=settings) as daemon:
            stack.enter_context(syslog_ng(tmp_path, daemon.port))
            daemon.wait_status(lambda status: status["hits"] > 0)
            resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, (4096, 4096))
            append(log, lines(6000, 6500))
            daemon.wait_status(lambda status: "posted lines" in str(status["warnings"]))
            daemon.kill()
        append(log, lines(6500, 7000))
        with db.serve(settings=settings, listen=f"127.0.0.1:{daemon.port}") as daemon:
            daemon.wait_hits(7000)
    db.import_files(log)
    assert db.get("/v1/status")["hits"] == 7000
