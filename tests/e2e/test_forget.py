"""`forget` undoes an import, by source or by day."""
import pytest

from harness import append, log_line

EVERY_PATH = {"history.min_sessions": 1}


def days_of(name):
    return [log_line(f"/{name}?q={n}", f"2026-01-0{day} 1{n}:00") for day in range(1, 6)
            for n in range(3)]


def figures(db):
    status = db.get("/v1/status")
    return db.items("/v1/days"), db.items("/v1/paths"), status["hits"], status["lines"]["parsed"]


@pytest.fixture
def logs(db, tmp_path):
    files = [append(tmp_path / f"{name}.log", days_of(name)) for name in ("right", "wrong")]
    db.import_files(*files, settings=EVERY_PATH)
    return files


def test_without_yes_it_only_lists(db, logs):
    before = figures(db)
    listing = db.run("forget", "--from", "2026-01-04").stdout.splitlines()
    assert [line.split() for line in listing[:2]] == [
        ["6", "hits", "2026-01-04", "to", "2026-01-05", str(log)] for log in logs]
    assert "--yes" in listing[2] and figures(db) == before


def test_a_forgotten_source_leaves_no_trace(db, new_db, logs, tmp_path):
    db.run("analyze")
    db.run("forget", "--source", "wrong.log", "--yes", cwd=tmp_path)
    clean = new_db()
    clean.import_files(logs[0], settings=EVERY_PATH)
    assert figures(db) == figures(clean)
    assert [source["name"] for source in db.get("/v1/status")["sources"]] == [str(logs[0])]
    assert db.items("/v1/runs") == []


def test_forgotten_days_come_back_once_with_the_next_import(db, logs):
    before = figures(db)
    db.run("forget", "--from", "2026-01-02", "--to", "2026-01-03", "--yes")
    assert [day["day"][-1] for day in db.items("/v1/days")] == ["1", "4", "5"]
    for _ in range(2):
        db.import_files(*logs)
        assert figures(db)[:3] == before[:3]


def test_forgotten_days_stay_away_from_the_daemon(db, logs):
    db.run("forget", "--to", "2026-01-03", "--yes")
    append(logs[0], log_line("/new", "2026-01-06 10:00"))
    with db.serve(logs[0]) as daemon:
        daemon.wait_hits(13)


def test_it_makes_way_for_other_log_settings(db, logs):
    keep = {"log.keep_query": "q"}
    assert "forget" in db.import_files(logs[0], settings=keep, status=1).stderr
    db.run("forget", "--yes")
    assert figures(db) == ([], [], 0, 0)
    db.import_files(logs[0], settings=keep)
    assert {path["path"] for path in db.items("/v1/paths")} == {f"/right?q={n}" for n in range(3)}


@pytest.mark.parametrize("arguments, status, cause", [
    (["--source", "nothing.log"], 1, "lists the sources"),
    (["--from", "yesterday"], 2, "--from"),
    (["--from", "2026-01-03", "--to", "2026-01-02"], 2, "--from is after --to"),
    (["wrong.log"], 2, "--source"),
])
def test_a_mistake_forgets_nothing(db, logs, arguments, status, cause):
    assert cause in db.run("forget", "--yes", *arguments, status=status).stderr
    assert db.get("/v1/status")["hits"] == 30
