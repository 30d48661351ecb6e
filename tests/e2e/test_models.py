"""The ensemble on logs, through `analyze` and /v1/models."""
import contextlib
import json
import random
import sqlite3
import time

import pytest

from harness import append, log_line, wait_until

MONDAY = 1767571200  # 2026-01-05
HOUR, DAY = 3600, 86400
MODELS = ["tree", "knn", "nb", "bn", "boost", "vote:knn+nb", "vote:knn+bn", "vote:nb+bn",
          "vote:knn+nb+bn", "stack", "majority"]


def visits(count=600, habit=0.9, hours=(9, 15, 20), clients=200, days=12):
    """One-page sessions. With probability `habit` a visitor reads /news/ only before noon."""
    chance = random.Random(1)
    lines = []
    for number in range(count):
        hour = chance.choice(hours)
        section = "news" if (hour < 12) == (chance.random() < habit) else "films"
        when = MONDAY + number * days // count * DAY + hour * HOUR + chance.randrange(HOUR)
        lines.append(log_line(f"/{section}/{chance.randrange(9)}", when,
                              client=f"198.51.100.{number % clients}",
                              size=chance.randrange(50000)))
    return lines


def summary_of(api, target="daypart"):
    return {row["target"]: row for row in api.items("/v1/models")}[target]


def train(db, lines, settings=None, **options):
    """What `analyze` prints, the target's summary and its models."""
    db.import_lines(lines, settings=settings)
    printed = db.run("analyze", "--only", "classify", settings=settings, **options).stdout
    return printed, summary_of(db), db.items("/v1/models/daypart")


@pytest.mark.threaded
def test_a_habit_of_the_morning_is_found(db):
    robots = [log_line("/news/1", MONDAY + n * HOUR, agent="Googlebot/2.1") for n in range(30)]
    printed, summary, models = train(db, visits() + robots)
    assert [row["model"] for row in models] == MODELS
    assert (summary["sessions"], summary["folds_by"], summary["reason"]) == (600, "visitor", None)
    assert (summary["from"], summary["to"]) == ("2026-01-05", "2026-01-16")
    for row in models[:-1]:
        assert row["accuracy"] > 0.85 and row["roc_area"] > 0.85 and row["beats_floor"]
        assert sum(map(sum, row["confusion"])) == 600
    assert models[-1]["kappa"] == 0 and models[-1]["accuracy"] == summary["floor_accuracy"]
    [served] = [row for row in models if row["served"]]
    assert served["roc_area"] == max(row["roc_area"] for row in models) == summary["roc_area"]
    assert f"{served['model']}, is better than the floor" in printed


def test_a_model_that_learnt_nothing_says_so(db):
    printed, summary, models = train(db, visits(habit=0.5))
    assert not summary["beats_floor"] and not any(row["beats_floor"] for row in models)
    assert "no better than the floor" in summary["verdict"] and summary["verdict"] in printed


def test_noon_is_noon_in_the_historys_time_zone(db):
    lines = visits()
    _, _, models = train(db, lines, {"history.timezone": "America/New_York"})
    forenoon = sum("2026:20:" not in line for line in lines)
    assert [row["sessions"] for row in models[0]["per_class"]] == [forenoon, 600 - forenoon]


def test_scores_depend_on_neither_key_nor_order_nor_threads(new_db):
    def scores(lines, threads):
        _, summary, models = train(new_db(), lines, {"classify.max_sessions": 250},
                                   env={"CLEOPATRA_THREADS": threads})
        assert (summary["sessions"], summary["sessions_available"]) == (250, 600)
        return [{**row, "build_seconds": 0} for row in models]

    assert scores(visits(), "1") == scores(visits()[::-1], "5")


@pytest.mark.parametrize("days, folds_by", [(12, "day"), (2, "session")])
def test_a_log_with_two_clients_is_folded_another_way(db, days, folds_by):
    printed, summary, _ = train(db, visits(clients=2, days=days), {"history.session_gap": "0"})
    assert (summary["folds_by"], summary["sessions"]) == (folds_by, 600)
    assert summary["beats_floor"] and summary["note"] in printed


@pytest.mark.parametrize("lines, cause", [
    (lambda: visits(hours=[15]), "one class"),
    (lambda: visits(count=9), "too few sessions"),
    (lambda: [log_line(when=int(time.time()) + 2 * DAY)], "no day with sessions has finished"),
])
def test_what_cannot_be_learnt_gets_a_reason(db, lines, cause):
    printed, summary, models = train(db, lines())
    assert cause in summary["reason"] and cause in printed and summary["model"] is None
    assert [(row["model"], row["reason"], row["accuracy"], row["served"]) for row in models] == [
        (model, summary["reason"], None, False) for model in MODELS]


def test_the_daemon_retrains_only_when_something_changed(db, tmp_path):
    _, _, trained = train(db, visits())
    log = tmp_path / "access.log"
    log.touch()
    with db.serve(log) as daemon:
        daemon.wait_status(lambda status: status["last_run"])
        assert daemon.items("/v1/models/daypart") == trained  # build times and all
    with db.serve(log, settings={"classify.neighbors": 3}) as daemon:
        wait_until(lambda: summary_of(daemon)["neighbors"] == 3)
        assert daemon.items("/v1/models/daypart")[1]["rmse"] != trained[1]["rmse"]


@pytest.mark.parametrize("day, sessions", [(11, 600), (12, 601)])
def test_a_new_day_is_trained_on_and_a_late_line_is_not(db, tmp_path, day, sessions):
    train(db, visits())
    log = append(tmp_path / "access.log", [log_line("/late", MONDAY + day * DAY)])
    with db.serve(log) as daemon:
        daemon.wait_status(lambda status: status["last_run"] and status["hits"] == 601)
        assert summary_of(daemon)["sessions"] == sessions


def test_a_model_of_other_features_is_trained_again(db, tmp_path):
    train(db, visits())
    with contextlib.closing(sqlite3.connect(db.path)) as stored, stored:
        stored.execute("UPDATE model_reports SET features = 'other', blueprint = x'00',"
                       " basis = replace(basis, 'hits/0', 'other/0')")
        stored.execute("DELETE FROM screening")
    db.run("analyze", "--only", "cluster")  # which would fail if it read a blueprint
    with db.serve(append(tmp_path / "access.log", "")):
        with contextlib.closing(sqlite3.connect(db.path)) as stored:
            wait_until(lambda: not stored.execute(
                "SELECT * FROM model_reports WHERE features = 'other'").fetchall())


def test_the_served_model_outlasts_a_restart_and_gives_way_to_the_next(db, tmp_path):
    def answer(daemon):
        body = json.dumps({"hits": [{"time": MONDAY, "path": "/news/1", "bytes": 900}]})
        response = daemon.request("POST", "/v1/classify", body,
                                  {"Content-Type": "application/json"})
        assert response.status == 200, response.body
        return response.json()

    train(db, visits())
    log = append(tmp_path / "access.log", "")
    with db.serve(log) as daemon:
        before = answer(daemon)
    assert "forenoon" in json.dumps(before)
    with db.serve(log) as daemon:
        daemon.wait_status(lambda status: status["last_run"])
        assert answer(daemon) == before
        append(log, visits(count=3000, habit=0))
        daemon.wait_hits(3600)
        assert daemon.request("POST", "/v1/runs").status == 202
        wait_until(lambda: answer(daemon) != before)
