"""SIGHUP: new settings take hold, bad ones change nothing, and every line counts once."""
import contextlib
import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness import append, log_line, wait_until

pytestmark = pytest.mark.threaded

TOKEN, OTHER_TOKEN = "a" * 32, "b" * 32
RELOADED, REFUSED = "reloaded the settings", "the reload failed, so the old settings stay: "
NOON = 1767614400  # 2026-01-05, in UTC


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def visits(first, count):
    return [log_line(f"/page/{n}", NOON + n) for n in range(first, first + count)]


def reload(daemon):
    """Returns the line that tells how it went."""
    def outcomes():
        assert daemon.process.poll() is None, daemon.messages()
        return [line for line in daemon.messages().splitlines()
                if RELOADED in line or REFUSED in line]

    before = len(outcomes())
    daemon.process.send_signal(signal.SIGHUP)
    return wait_until(lambda: outcomes()[before:])[0]


@pytest.fixture
def config(tmp_path):
    return append(tmp_path / "site.conf", "")


def test_log_paths_change(db, config, tmp_path):
    old = append(tmp_path / "old.log", visits(0, 3))
    new = append(tmp_path / "new.log", visits(10, 4))
    config.write_text(f"[log]\npaths = {old}\n")
    with db.serve("--config", config) as daemon:
        daemon.wait_hits(3)
        config.write_text(f"[log]\npaths = {new}\n")
        assert RELOADED in reload(daemon)
        append(old, visits(3, 2))
        append(new, visits(14, 1))
        assert daemon.wait_hits(8)["lines"]["read"] == 8


def test_history_is_derived_again_and_the_command_line_still_wins(db, config, tmp_path):
    log = append(tmp_path / "access.log", [log_line("/a", NOON), log_line("/b", NOON + 600)])
    with db.serve("--config", config, log, settings={"history.session_gap": "5m"}) as daemon:
        daemon.wait_hits(2)
        assert [day["day"] for day in daemon.items("/v1/days")] == ["2026-01-05"]
        config.write_text("[history]\ntimezone = Pacific/Auckland\nsession_gap = 1h\n")
        reload(daemon)
        daemon.wait_hits(2)
        assert [(day["day"], day["sessions"]) for day in daemon.items("/v1/days")] == [
            ("2026-01-06", 2)]


def test_a_new_watch_is_metered(db, config):
    with db.serve("--config", config) as daemon:
        assert b'"checkout"' not in daemon.request("GET", "/metrics").body
        config.write_text("[watch checkout]\npages = /checkout*\n")
        reload(daemon)
        assert b'"checkout"' in daemon.request("GET", "/metrics").body


def test_a_token_changes_on_a_connection_that_stays_open(db, tmp_path):
    token = append(tmp_path / "token", TOKEN)
    with db.serve(settings={"api.token_file": token}) as daemon, \
            contextlib.closing(daemon.connect()) as connection:
        def status_with(text):
            connection.request("POST", "/v1/ingest?source=web2", log_line(), bearer(text))
            response = connection.getresponse()
            response.read()
            assert not response.will_close
            return response.status

        assert status_with(TOKEN) == 200
        token.write_text(OTHER_TOKEN)
        reload(daemon)
        assert (status_with(OTHER_TOKEN), status_with(TOKEN)) == (200, 401)


def test_a_bad_config_changes_nothing_and_says_why(db, config, tmp_path):
    log = append(tmp_path / "access.log", visits(0, 1))
    good = f"[log]\npaths = {log}\n[api]\nlisten = 127.0.0.1:0\n"
    mistakes = [
        (good + "[history]\nwindow = wide\n", "history.window"),
        (good + "[history]\nwindwo = 5\n", "there is no setting history.windwo"),
        (good + f"token_file = {tmp_path}/absent\n", "api.token_file"),
        (good.replace("access.log", "absent.log"), "absent.log cannot be followed"),
        (good.replace(":0", ":1"), "takes a restart"),
        (None, config.name),
    ]
    config.write_text(good)
    with db.serve("--config", config, listen=None) as daemon:
        for number, (text, cause) in enumerate(mistakes, 1):
            config.unlink()
            if text:
                config.write_text(text)
            line = reload(daemon)
            assert REFUSED in line and cause in line
            assert line.removeprefix("cleopatra: ") in daemon.get("/v1/status")["warnings"]
            append(log, visits(number, 1))
        daemon.wait_hits(1 + len(mistakes))

        config.write_text(good)
        assert RELOADED in reload(daemon)
        assert not any(REFUSED in warning for warning in daemon.get("/v1/status")["warnings"])


def test_a_config_from_a_pipe_is_not_read_again(db, tmp_path):
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    threading.Thread(target=pipe.write_text, args=["[history]\nwindow = 9\n"], daemon=True).start()
    with db.serve("--config", pipe) as daemon:
        assert "not a regular file" in reload(daemon)


def test_no_line_is_lost_or_doubled_and_no_request_fails(db, tmp_path):
    log = append(tmp_path / "access.log", visits(0, 20000))
    token = append(tmp_path / "token", TOKEN)
    done = threading.Event()

    def send(daemon):
        rounds = 0
        while not done.is_set():
            append(log, visits(20000 + 2 * rounds, 1))
            body = visits(20001 + 2 * rounds, 1)[0]
            for request in ("POST", "/v1/ingest?source=web2", body), (
                    "GET", f"/v1/support?page=/page/{rounds}*", None):
                response = daemon.request(*request, bearer(TOKEN))
                assert response.status == 200, response.body
            rounds += 1
        return rounds

    with db.serve(log, settings={"api.token_file": token}) as daemon, \
            ThreadPoolExecutor() as pool:
        sender = pool.submit(send, daemon)
        try:
            for _ in range(15):
                assert RELOADED in reload(daemon)
        finally:
            done.set()
        expected = 20000 + 2 * sender.result()

        def counted():
            status = daemon.request("GET", "/v1/status", None, bearer(TOKEN)).json()
            return status["caught_up"] and status["hits"] >= expected and status

        status = wait_until(counted)
        assert (status["hits"], status["lines"]["read"]) == (expected, expected)


def test_it_stops_cleanly_amid_reloads(db, tmp_path):
    with db.serve(append(tmp_path / "access.log", visits(0, 5000))) as daemon:
        reload(daemon)
        for _ in range(200):
            daemon.process.send_signal(signal.SIGHUP)
    assert db.run("import", tmp_path / "access.log") and db.get("/v1/status")["hits"] == 5000
