"""What a webhook on loopback is told, through failures and restarts."""
import contextlib
import datetime as dt
import http.server
import json
import random
import sqlite3
import threading

import pytest

from harness import append, log_line, wait_until

SECRET = "T0-very-secret"
DIRECT = {"no_proxy": "*"}

# A zone in which it is about noon, so that no day ends during a test.
ZONE = dt.timezone(dt.timedelta(hours=12 - dt.datetime.now(dt.timezone.utc).hour))
NOON = dt.datetime.now(ZONE).replace(minute=0, second=0, microsecond=0)
SETTINGS = {"history.session_gap": 0, "history.window": 21,
            "history.timezone": NOON.isoformat()[-6:]}


class Hook(http.server.ThreadingHTTPServer):
    """Answers with the statuses in `script`, and then with `status`. None is no answer."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Receiver)
        self.url = f"http://127.0.0.1:{self.server_port}/hooks/{SECRET}"
        self.script, self.status = [], 200
        self.tried, self.accepted = [], []
        self.closing = threading.Event()


class Receiver(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        hook = self.server
        assert self.headers["Content-Type"] == "application/json"
        message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        status = hook.script.pop(0) if hook.script else hook.status
        hook.tried.append(message)
        if status is None:
            hook.closing.wait()
            return
        if status == 200:
            hook.accepted.append(message)
        self.send_response(status)
        self.send_header("Location", hook.url)
        self.end_headers()
        self.wfile.write(hook.url.encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def hook():
    with Hook() as server:
        threading.Thread(target=server.serve_forever, args=(0.02,)).start()
        yield server
        server.closing.set()
        server.shutdown()


def site(days, spike=-1):
    """Lines for `days`, counted from today. On day `spike` a cluster grows and surges."""
    def hits(name, day):
        if name == "@here":
            return 60 if day == spike else 5
        if name == "habit":
            return (30 if day % 7 >= 5 else 5) + (200 if day == spike else 0)
        return 10

    for day in days:
        for name in ("@here", "habit", *(f"steady{n}" for n in range(9))):
            for page in range(12):
                count = hits(name, day) + random.Random(f"{day} {name} {page}").randint(-1, 1)
                yield log_line(f"/{name}/{page}", NOON + dt.timedelta(day)) * count


@pytest.fixture
def log(db):
    """A site with a run for each day up to the one before yesterday, none of them caught up."""
    path = append(db.path.parent / "access.log", site(range(-26, -2)))
    db.import_files(path, settings=SETTINGS)
    with db.serve(path) as daemon:
        settle(daemon, -3)
    db.import_files(append(path, site([-2])))
    db.run("analyze", "--only", "cluster")
    return path


def serve(db, log, hook, **settings):
    settings = {"alert.webhook": hook.url, "schedule.every": "1s",
                **{f"alert.{key}": value for key, value in settings.items()}}
    return db.serve(log, settings=settings, env=DIRECT)


def date(day):
    return str((NOON + dt.timedelta(day)).date())


def settle(daemon, day=-1):
    daemon.wait_status(lambda status: status["caught_up"] and not status["job_running"] and
                       status["last_run"] and status["last_run"]["day"] == date(day))


def finish_yesterday(daemon, log):
    """Returns the events that it brings."""
    append(log, site([-1]))
    events = wait_until(lambda: daemon.items(f"/v1/drift?from={date(-1)}"))
    assert len(events) == 2
    return events


def wait_webhook(daemon, **counts):
    return daemon.wait_status(lambda status: counts.items() <= status["webhook"].items())


def told(messages):
    return [(message["kind"], message["cluster"]) for message in messages]


def change(db, statement, *values):
    with contextlib.closing(sqlite3.connect(db.path)) as connection, connection:
        connection.execute(statement, values)


def assert_nothing_is_queued(db, log, hook):
    """A daemon looks for news before it can stop, so no stored event is left unjudged."""
    with serve(db, log, hook) as daemon:
        settle(daemon)
    assert db.get("/v1/status")["webhook"]["pending"] == 0


def test_each_event_is_told_once_in_order_through_failures_restarts_and_redone_runs(db, log, hook):
    hook.status = 503
    with serve(db, log, hook) as daemon:
        events = finish_yesterday(daemon, log)
        status = daemon.wait_status(lambda status: status["webhook"]["failure"])
        assert status["webhook"]["pending"] == 2 and status["webhook"]["last_delivery"] is None
        assert any("alert.webhook" in line and "503" in line for line in status["warnings"])
        assert SECRET not in daemon.messages() + json.dumps(status)
        daemon.kill()

    hook.script, hook.status = [429], 200
    with serve(db, log, hook) as daemon:
        status = wait_webhook(daemon, pending=0, delivered=2, failure=None)
        assert status["webhook"]["last_delivery"]
        assert not any("webhook" in line for line in status["warnings"])
        daemon.request("POST", "/v1/runs")
        wait_until(lambda: daemon.items("/v1/drift")[-1]["run"] != events[0]["run"])
    assert_nothing_is_queued(db, log, hook)

    assert told(hook.accepted) == told(events)
    for message, event in zip(hook.accepted, events):
        assert message["topic"] == "drift" and date(-1) in message["text"]
        assert all(message[key] == event[key] for key in ("time", "day", "tags", "score"))
        assert "@" not in message["text"] + message["title"]
    assert any("/\uff20here/" in message["text"] for message in hook.accepted)
    assert not any(SECRET.encode() in path.read_bytes() for path in db.path.parent.iterdir())


def test_a_refused_message_is_given_up_and_does_not_hold_up_the_next(db, log, hook):
    hook.script = [400]
    with serve(db, log, hook) as daemon:
        events = finish_yesterday(daemon, log)
        wait_webhook(daemon, pending=0, delivered=1, given_up=1)
        assert "given up: it answered 400" in daemon.messages()
    assert told(hook.tried) == told(events)


def test_a_silent_webhook_delays_nothing_and_stale_messages_expire(db, log, hook):
    hook.status = None
    with serve(db, log, hook) as daemon:
        finish_yesterday(daemon, log)
        wait_until(lambda: hook.tried)
        hits = daemon.wait_caught_up()["hits"]
        append(log, log_line("/", NOON))
        daemon.wait_hits(hits + 1)
    assert "tried again" not in db.run("get", "/v1/status").stdout  # no timeout had to pass

    change(db, "UPDATE outbox SET added_at = added_at - 86401")
    with serve(db, log, hook) as daemon:
        status = wait_webhook(daemon, pending=0, given_up=2)
        assert "more than a day" in status["webhook"]["failure"]
    assert len(hook.tried) == 1


def test_only_the_kinds_that_are_asked_for_are_told(db, log, hook):
    with serve(db, log, hook, kinds="Surged, errors") as daemon:
        finish_yesterday(daemon, log)
        wait_webhook(daemon, pending=0, delivered=1)
    assert [message["kind"] for message in hook.tried] == ["surged"]


@pytest.mark.parametrize("bot_share, messages", [(0.4, 2), (0.6, 0)])
def test_a_cluster_of_robots_is_not_told(db, log, hook, bot_share, messages):
    with serve(db, log, hook) as daemon:
        settle(daemon, -2)
    db.import_files(append(log, site([-1])))
    db.run("analyze")
    change(db, "UPDATE clusters SET bot_share = ?", bot_share)
    with serve(db, log, hook) as daemon:
        settle(daemon)
    webhook = db.get("/v1/status")["webhook"]
    assert webhook["pending"] + webhook["delivered"] == messages


def test_an_alert_is_told_once_unless_it_is_replayed_or_old(db, hook):
    log = append(db.path.parent / "access.log", [])
    with serve(db, log, hook):
        pass
    now = int(NOON.timestamp()) - 3600
    for watch, time, replay in (("old", now - 3 * 86400, 0), ("replayed", now, 1), ("new", now, 0)):
        change(db, "INSERT INTO alerts (time, replay, kind, scope, watch, title, text, score)"
               " VALUES (?, ?, 1, 2, ?, 'Errors', '/<!channel> fails.', 1)", time, replay, watch)
    for _ in range(2):
        with serve(db, log, hook) as daemon:
            daemon.wait_status(lambda status: status["webhook"]["delivered"])
    message, = (message for message in hook.tried if message["kind"] == "errors")
    assert (message["topic"], message["watch"]) == ("alerts", "new")
    assert message["text"] == "/\u2039!channel\u203a fails."
    assert db.get("/v1/status")["webhook"]["pending"] == 0


def test_a_new_webhook_is_not_told_what_was_known_before(db, log, hook):
    with db.serve(log, settings={"schedule.every": "1s"}) as daemon:
        finish_yesterday(daemon, log)
        assert daemon.get("/v1/status")["webhook"] is None
    assert_nothing_is_queued(db, log, hook)
    assert hook.tried == []


@pytest.mark.parametrize("known_days", [0, 23], ids=["first start", "days missed"])
def test_a_catch_up_is_not_told(db, hook, known_days):
    days = range(-26, 0)
    log = append(db.path.parent / "access.log", site(days[:known_days]))
    db.import_lines(site(days[:1]), settings=SETTINGS)
    if known_days:
        with serve(db, log, hook) as daemon:
            settle(daemon, days[known_days - 1])
    append(log, site(days[known_days:]))
    with serve(db, log, hook) as daemon:
        wait_until(lambda: daemon.items(f"/v1/drift?from={date(-1)}"))
    assert_nothing_is_queued(db, log, hook)
    assert hook.tried == []


@pytest.mark.parametrize("answer, status, words", [
    (200, 0, "it answered 200"), (404, 1, "it answered 404"), (307, 1, "not followed")])
def test_check_sends_a_test_and_says_what_happened(db, hook, answer, status, words):
    hook.status = answer
    result = db.run("check", "--alert", settings={"alert.webhook": hook.url}, status=status,
                    env=DIRECT)
    assert words in result.stdout + result.stderr and SECRET not in result.stdout + result.stderr
    message, = hook.tried
    assert message["topic"] == "test" and "test" in message["text"]


def test_check_needs_a_webhook_to_test(db):
    assert "alert.webhook is not set" in db.run("check", "--alert", status=1).stderr


@pytest.mark.parametrize("line, cause", [
    (f"webhook = ftp://127.0.0.1/{SECRET}", "not an http or https URL"),
    (f"webhook = chat.example/{SECRET}", "not an http or https URL"),
    (f"webhook = https://chat.example/a b/{SECRET}", "not an http or https URL"),
    (f"webhook https://chat.example/{SECRET}", "webhook"),
    (f"webhook: https://chat.example/{SECRET}?a=b", "webhook"),
    (f"kinds = https://chat.example/{SECRET}", "source_silent"),
])
def test_a_mistake_in_the_settings_does_not_show_the_url(db, tmp_path, line, cause):
    config = append(tmp_path / "site.conf", f"[alert]\n{line}\n")
    for arguments in (("--config", config), ("--set", f"alert.{line}")):
        result = db.run("check", *arguments, status=None)
        assert result.returncode and cause in result.stderr
        assert SECRET.lower() not in result.stderr.lower()
