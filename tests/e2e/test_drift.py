"""Ids that last, the eight kinds of event, and the replay of past days."""
import contextlib
import datetime as dt
import json
import random
import sqlite3

import pytest

from harness import log_line

START = dt.date(2026, 1, 5)  # a Monday, as on the planted sites
EVERY_HIT_A_SESSION = {"history.session_gap": 0, "history.window": 21}


def date(day):
    return str(START + dt.timedelta(day))


def site(days, **demand):
    """Lines for 60 steady pages and for sections of 12, whose daily hits `demand` gives."""
    sections = {**{f"steady{n}": lambda day: 10 for n in range(5)}, **demand}
    for day in days:
        for name, hits in sections.items():
            for page in range(12):
                count = hits(day) + random.Random(f"{day} {name} {page}").randint(-1, 1)
                yield log_line(f"/{name}/{page}", f"{date(day)} 12:00:00") * count


def weekends(day):
    return 30 if day % 7 >= 5 else 5


def midweek(day):
    return 30 if day % 7 in (1, 2) else 5


def replay(db, since, **options):
    db.run("analyze", "--only", "cluster", "--since", date(since), **options)
    return db.items("/v1/drift")


def story(db, days=range(50), since=20, **demand):
    db.import_lines(site(days, **demand), settings=EVERY_HIT_A_SESSION)
    return replay(db, since)


def kinds(events):
    return [event["kind"] for event in events]


def told(events):
    return [(event["kind"], event["day"]) for event in events]


def ids(api, run="latest"):
    return {(row["id"], row["first_seen"]) for row in api.items(f"/v1/clusters?run={run}")}


def sections(db, cluster, run="latest"):
    members = db.items(f"/v1/clusters/{cluster}/members?run={run}")
    return {member["pages"][-1].split("/")[1] for member in members}


def test_a_spike_is_born_once_and_dies_when_it_leaves_the_window(db):
    born, died = story(db, news=lambda day: 60 if day == 24 else 5, habit=weekends)
    assert told([born, died]) == [("born", date(24)), ("died", date(46))]
    assert born["cluster"] == died["cluster"]
    assert sections(db, born["cluster"], born["run"]) == {"news"}
    assert born["time"] == f"{date(24)}T00:00:00Z" and born["related"] is None
    assert born["tags"] == f"born,{born['cluster']}"
    assert all(words in born["text"] for words in (date(24), "12 paths", "/news/"))
    drift = {run["day"]: run["drift"] for run in db.items("/v1/runs")}
    assert (drift[date(20)], drift[date(23)]) == (None, 0) and 0.1 < drift[date(24)] < 0.5


def test_one_cluster_s_surge_is_not_another_s_drop(db):
    events = story(db, range(36), other=midweek,
                   habit=lambda day: weekends(day) * (8 if day in (30, 31) else 1))
    assert told(events) == [("surged", date(30))]
    assert sections(db, events[0]["cluster"]) == {"habit"}


def test_an_outage_drops_once(db):
    events = story(db, range(36), shop=lambda day: 0 if 28 <= day < 31 else 15 + weekends(day))
    assert told(events) == [("dropped", date(28))]


@pytest.mark.parametrize("before, after, kind",
                         [(weekends, midweek, "split"), (midweek, weekends, "merged")])
def test_a_section_that_changes_its_habit(db, before, after, kind):
    events = story(db, one=weekends, two=weekends,
                   mover=lambda day: before(day) if day < 24 else after(day))
    [event] = [event for event in events if event["kind"] == kind]
    assert set(kinds(events)) <= {kind, "surged", "dropped"}
    first = db.items("/v1/runs")[-1]["id"]
    stayed = event["related"] if kind == "split" else event["cluster"]
    assert {"one", "two"} <= sections(db, stayed, first) & sections(db, stayed)
    if kind == "split":
        assert sections(db, event["cluster"]) == {"mover"}
    else:
        assert sections(db, event["related"], first) == {"mover"}
        assert event in db.items(f"/v1/drift?cluster={event['related']}")


def test_a_section_that_follows_a_day_late_joins_and_one_that_stops_early_leaves(db):
    events = story(db, range(49), news=lambda day: 60 if 24 <= day <= 28 else 5,
                   late=lambda day: 60 if 25 <= day <= 27 else 5)
    assert told(events)[:2] == [("born", date(24)), ("grew", date(25))]
    assert told(events)[-1] == ("shrank", date(48))
    assert "12 paths joined" in events[1]["text"] and "12 paths left" in events[-1]["text"]


def test_a_cluster_that_comes_and_goes_keeps_its_id_and_falls_silent(db):
    events = story(db, range(100), news=lambda day: 60 if day % 24 == 0 and day else 5)
    assert kinds(events) == ["born", "died", "born", "surged", "surged"]
    assert len({event["cluster"] for event in events}) == 1


def test_missing_and_partly_covered_days_make_no_event(db):
    days = [day for day in range(40) if day not in (25, 26, 27, 32)]
    db.import_lines(site(days, habit=weekends), settings=EVERY_HIT_A_SESSION)
    # The log ends early, in the hours at which one section is read the most.
    db.import_lines(log_line(f"/{name}/{page}", f"{date(40)} 03:00:00") * count
                    for name, count in [*((f"steady{n}", 2) for n in range(4)), ("steady4", 9)]
                    for page in range(12))
    assert replay(db, 20) == []
    assert [run["day"] for run in db.items("/v1/runs")][::-1] == [*map(date, days[20:]), date(40)]


def test_reruns_and_other_settings_double_nothing(db):
    events = story(db, range(28), news=lambda day: 60 if day == 27 else 5, habit=weekends)
    clusters = ids(db)
    assert {first_seen for _, first_seen in clusters} == {date(20), date(27)}
    assert told(replay(db, 20)) == told(events) == [("born", date(27))] and ids(db) == clusters

    # Late lines give the new cluster another busiest member.
    db.import_lines(log_line(f"/news/{page}", f"{date(27)} 23:00:00") * 20 for page in (3, 7))
    db.run("analyze", "--only", "cluster")
    assert told(db.items("/v1/drift")) == told(events) and ids(db) == clusters
    assert told(replay(db, 20, settings={"cluster.beta": 0.5})) == told(events)
    assert db.items("/v1/drift?kind=died") == db.items(f"/v1/drift?to={date(26)}") == []
    assert len(db.items(f"/v1/drift?kind=died&kind=born&from={date(27)}")) == 1


def test_bad_requests_name_the_cause(db):
    db.import_lines([log_line()])
    assert "must be a date" in db.run("analyze", "--since", "soon", status=2).stderr
    assert "--only" in db.run("analyze", "--since", date(0), "--only", "classify", status=2).stderr
    assert "must be born, died" in db.run("get", "/v1/drift?kind=rose", status=1).stderr
    assert replay(db, 500) == []


def serve_until_idle(db):
    with db.serve() as daemon:
        daemon.wait_status(lambda status: status["caught_up"] and status["last_run"]
                           and not status["job_running"])
        return daemon.items("/v1/runs")


def test_serve_replays_recent_missed_and_unfinished_days(db):
    demand = {"habit": weekends, "news": lambda day: 60 if day == 24 else 5}
    db.import_lines(site(range(30), **demand), settings=EVERY_HIT_A_SESSION)
    runs = serve_until_idle(db)
    assert [run["day"] for run in runs] == [date(day) for day in range(29, 14, -1)]
    assert [run["replay"] for run in runs] == [False] + [True] * 14
    assert runs[0]["drift"] == 0 and told(db.items("/v1/drift")) == [("born", date(24))]
    assert serve_until_idle(db) == runs
    clusters = ids(db)

    with contextlib.closing(sqlite3.connect(db.path)) as interrupted:
        interrupted.executescript(f"PRAGMA foreign_keys = ON; DELETE FROM runs WHERE replay"
                                  f" AND id > {runs[8]['id']}")
    resumed = serve_until_idle(db)
    assert resumed[8:] == runs[8:] and len(resumed) == 15 and ids(db) == clusters

    db.import_lines(site(range(30, 48), **demand))
    assert [run["day"] for run in serve_until_idle(db)] == [date(day) for day in range(47, 14, -1)]
    assert kinds(db.items("/v1/drift")) == ["born", "died"]


def test_a_steady_site_has_no_event_even_under_floods(db, planted):
    db.import_files(planted(groups=0, days=45, sessions=300))
    assert replay(db, 14) == []
    db.import_lines(log_line("/", f"{date(day)} 12:00:00", f"172.16.{n // 250}.{n % 250}")
                    for day in (9, 20, 21, 33, 44) for n in range(1500))
    assert replay(db, 14) == []


def test_a_planted_launch_is_reported_and_the_other_groups_keep_their_ids(db, planted):
    log = planted(days=45, sessions=800, sections=60)
    truth = json.loads(log.with_suffix(".json").read_text())
    launched = {name for name, group in truth.items() if group == "late-launch"}
    db.import_files(log)
    events = replay(db, 30)
    query = f"/v1/support?page=/{min(launched)}/"
    start = max(db.items(query), key=lambda row: row["support"])["day"]
    [born] = [event for event in events if event["kind"] == "born"
              and sections(db, event["cluster"], event["run"]) & launched]
    assert abs(dt.date.fromisoformat(born["day"]) - dt.date.fromisoformat(start)).days <= 2
    assert launched <= sections(db, born["cluster"]) and len(events) <= 15
    assert sum(first_seen == date(30) for _, first_seen in ids(db)) == 8
