"""history.keep_hits prunes old hits, and freezes what was derived from them."""
import time

import pytest

from harness import log_line

KEEP = {"history.keep_hits": "5d"}


def figures(db):
    return (db.items("/v1/days"), db.items("/v1/paths?limit=100000"),
            db.items("/v1/support?page=/"), db.items("/v1/referrers"))


def days_with_hits(db):
    rows = db.run("export", "sessions", "--format", "csv").stdout.splitlines()
    column = rows[0].split(",").index("day")
    return sorted({row.split(",")[column] for row in rows[1:]})


@pytest.fixture
def log(planted):
    return planted(seed=2, days=30, sessions=300)


def test_pruning_gives_space_back_and_changes_no_figure(db, log):
    db.import_files(log)
    before, size = figures(db), db.path.stat().st_size
    db.import_lines([], settings=KEEP)
    assert days_with_hits(db) == [day["day"] for day in before[0][-5:]]
    assert figures(db) == before
    assert db.path.stat().st_size < 0.85 * size


def test_a_changed_setting_leaves_frozen_days_alone(db, log):
    db.import_files(log, settings=KEEP)
    before = db.items("/v1/days")
    db.run("analyze", "--only", "cluster", settings={"history.session_gap": 0})
    after = db.items("/v1/days")
    assert after[:-5] == before[:-5]
    assert all(new["sessions"] > old["sessions"] for new, old in zip(after[-5:], before[-5:]))


def test_lines_for_a_frozen_day_are_rejected_as_expired(db, log):
    db.import_files(log, settings=KEEP)
    hits = db.get("/v1/status")["hits"]
    db.import_lines([log_line("/late", "2026-01-06 10:00"), log_line("/new", "2026-02-03 10:00")])
    status = db.get("/v1/status")
    assert (status["hits"], status["lines"]["parsed"]) == (hits + 1, hits + 1)
    assert [(row["reason"], row["lines"]) for row in status["rejects"]] == [("expired", 1)]


def test_days_in_the_future_push_none_out(db):
    db.import_lines([log_line("/", "2026-01-05 10:00")]
                    + [log_line("/", time.time() + 86400 * n) for n in range(10, 20)],
                    settings={"history.keep_hits": 1})
    assert days_with_hits(db)[0] == "2026-01-05"
