"""The watches: on past days through `analyze --since`, and live under a clock that we move."""
import datetime as dt
import itertools
import math
import random

import pytest

from clock import Clock
from harness import append, log_line, wait_until
from test_webhook import DIRECT, hook  # noqa: F401

HOUR, DAY = 3600, 86400
START = int(dt.datetime(2026, 3, 2, tzinfo=dt.timezone.utc).timestamp())  # a Monday
NOON = START + 9 * DAY + 12 * HOUR
SITE = {"docs": 1000, "blog": 1200, "shop": 600}


def visits(days=11, site=SITE, seed=1):
    """(time, section, visitor) of Poisson visits, with quiet nights and weekends."""
    chance, visitors, found = random.Random(seed), itertools.count(), []
    for section, daily in site.items():
        when = START
        while (when := when + chance.expovariate(1.8 * daily / DAY)) < START + days * DAY:
            rate = 1 - 0.8 * math.cos(2 * math.pi * (when % DAY - 2 * HOUR) / DAY)
            if chance.random() < rate / 1.8 * (0.6 if (when - START) // DAY % 7 >= 5 else 1):
                found.append((int(when), section, next(visitors)))
    return sorted(found)


def lines(chosen, status=lambda when, section, visitor: 200):
    """A status of None leaves the visit out."""
    return [log_line(f"/{section}/{visitor % 5}", when, status=code,
                     client=f"11.{visitor >> 16}.{visitor >> 8 & 255}.{visitor & 255}")
            for when, section, visitor in chosen if (code := status(when, section, visitor))]


def outage(code, sections=("docs",), start=NOON, hours=3):
    return lambda when, section, visitor: (
        code if section in sections and start <= when < start + hours * HOUR else 200)


def replay(db, settings=None):
    output = db.run("analyze", "--since", "2026-01-01", "--only", "cluster", settings=settings)
    return db.items("/v1/alerts"), " ".join(output.stdout.split())


def told(alerts):
    return [(alert["kind"], alert["watch"]) for alert in alerts]


def time_of(alert):
    return dt.datetime.fromisoformat(alert["time"].replace("Z", "+00:00")).timestamp()


@pytest.mark.parametrize("code, kind", [(None, "dropped"), (500, "errors"), (404, "errors")])
@pytest.mark.parametrize("start", [NOON, NOON + 3 * DAY], ids=["weekday", "weekend"])
def test_a_broken_section_is_one_alert_within_an_hour_and_one_recovery(db, code, kind, start):
    db.import_lines(lines(visits(14), outage(code, start=start)))
    alerts, output = replay(db)
    assert told(alerts) == [(kind, "/docs/*"), ("recovered", "/docs/*")]
    assert start < time_of(alerts[0]) <= start + HOUR
    assert start + 3 * HOUR < time_of(alerts[1]) <= start + 5 * HOUR
    assert all(alert["replay"] and not alert["open"] and alert["text"] in output
               for alert in alerts)
    assert replay(db)[0] == alerts
    assert db.items("/v1/alerts?kind=recovered") == alerts[1:]
    assert db.items(f"/v1/alerts?to={START + 8 * DAY}") == []


@pytest.mark.parametrize("code, kind", [(None, "dropped"), (503, "errors")])
@pytest.mark.parametrize("sections, watch", [(SITE, "site"), (["docs"], "/docs/*")])
def test_the_site_tells_only_of_trouble_that_its_sections_share(db, code, kind, sections, watch):
    db.import_lines(lines(visits(site={**SITE, "docs": 5000}), outage(code, sections)))
    assert told(replay(db)[0]) == [(kind, watch), ("recovered", watch)]


def test_an_incident_stays_open_through_nights_and_while_it_becomes_the_habit(db):
    db.import_lines(lines(visits(24), outage(None, hours=1000)))
    alerts = replay(db)[0]
    assert told(alerts) == [("dropped", "/docs/*")] and alerts[0]["open"]


def test_a_holiday_missing_days_and_one_odd_day_raise_nothing(db):
    def status(when, section, visitor):
        day = (when - START) / DAY
        return None if 9.5 < day < 12.5 or 15 < day < 16 and visitor % 5 < 2 else 200
    burst = [(START + DAY + second, "docs", 1_000_000 + second) for second in range(0, DAY, 8)]
    db.import_lines(lines(sorted(visits(17) + burst), status))
    alerts, output = replay(db)
    assert alerts == [] and "would have raised nothing" in output


@pytest.mark.parametrize("folder, code, kinds", [
    ("docs", 404, []), ("plugins", 500, []), ("docs", 500, ["errors", "recovered"])])
def test_an_unknown_page_fails_only_with_a_5xx_in_a_section_in_use(db, folder, code, kinds):
    probes = [log_line(f"/{folder}/{i}.php", NOON + i, client=f"12.0.{i}.1", status=code)
              for i in range(200)]
    db.import_lines(lines(visits()) + probes)
    assert [alert["kind"] for alert in replay(db)[0]] == kinds


def test_the_sunday_in_a_mondays_stretch_is_compared_with_weekends(db):
    db.import_lines(lines(visits(16)))
    assert replay(db, {"watch all.drop": "20%", "watch all.over": "12h"})[0] == []


def test_thirty_steady_days_raise_at_most_one(db, planted):
    db.import_files(planted(seed=3, days=30, sessions=3000, groups=0))
    assert len(replay(db)[0]) <= 1


def test_a_named_watch_has_its_own_limits_and_takes_its_sections_place(db):
    def status(when, section, visitor):
        lost = section == "docs" and NOON < when < NOON + 6 * HOUR and visitor % 5 < 2
        return None if lost else 200
    db.import_lines(lines(visits(site={"docs": 6000, "blog": 1000}), status))
    assert replay(db)[0] == []
    settings = {"watch manual.pages": "/docs/*", "watch manual.drop": "20%",
                "watch manual.over": "2h"}
    assert told(replay(db, settings)[0]) == [("dropped", "manual"), ("recovered", "manual")]
    refusal = db.run("analyze", settings={"watch manual.drop": "50"}, status=None)
    assert refusal.returncode and "watch manual.drop" in refusal.stderr


def test_the_daemon_follows_the_wall_clock_through_restarts(db, tmp_path, hook):  # noqa: F811
    clock, log, everything = Clock(tmp_path / "clock"), tmp_path / "access.log", visits()
    written = [START]

    def advance(hours, broken=(), code=None):
        end = NOON + hours * HOUR
        append(log, lines([visit for visit in everything if written[0] <= visit[0] < end],
                          lambda when, section, visitor: code if section in broken else 200))
        written[0] = end
        clock.set(end)

    def expect(daemon, *news):
        expected.extend(news)
        wait_until(lambda: len(daemon.items("/v1/alerts")) >= len(expected), timeout=30)
        assert [(alert["kind"], alert["watch"], alert["replay"])
                for alert in daemon.items("/v1/alerts")] == expected
        sent = [kind for kind, _, replayed in expected if not replayed]
        wait_until(lambda: len(hook.accepted) >= len(sent), timeout=30)
        assert [message["kind"] for message in hook.accepted] == sent

    expected = []
    options = {"env": {**clock.env, **DIRECT}, "settings": {
        "alert.webhook": hook.url, "alert.kinds": "dropped, errors, recovered, source_silent"}}
    advance(-4)
    with db.serve(log, **options) as daemon:
        daemon.wait_caught_up()
        advance(-2)
        advance(-1, ["docs"])
        expect(daemon, ("dropped", "/docs/*", False))
    advance(1)
    advance(2, ["shop"], 500)
    advance(4)
    with db.serve(log, **options) as daemon:
        expect(daemon, ("recovered", "/docs/*", False), ("errors", "/shop/*", True),
               ("recovered", "/shop/*", True))
        advance(5, SITE)
        expect(daemon, ("source_silent", str(log), False))
        advance(7)
        expect(daemon, ("recovered", str(log), False))
        live = daemon.items("/v1/alerts")
    assert replay(db)[0] == live
