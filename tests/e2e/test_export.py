"""`export history`, against the API and against counts made by hand."""
import csv
import datetime as dt
import io
import json
import subprocess

import pytest

from harness import execute, log_line

DAYS = [dt.date(2025, 1, 1) + dt.timedelta(days=2 * n) for n in range(70)]


@pytest.fixture(scope="module")
def site(new_db):
    """Each day one visitor sees /a and then "/b,c", and a changing number see /a alone."""
    lines = [log_line("/a", f"{dt.date.today() + dt.timedelta(days=30)} 12:00:00")]
    for number, day in enumerate(DAYS):
        lines += [log_line("/a", f"{day} 12:00:00", client=f"203.0.113.{visitor}")
                  for visitor in range(1 + number % 4)]
        lines.append(log_line("/b,c", f"{day} 12:00:05", client="203.0.113.0"))
    db = new_db()
    db.import_lines(lines, settings={"history.min_sessions": 1})
    return db


def exported_objects(db):
    lines = db.run("export", "history", "--format", "jsonl").stdout.splitlines()
    return [json.loads(line) for line in lines]


def test_every_path_has_a_row_on_every_past_day(site):
    ids = {row["path"]: row["id"] for row in site.items("/v1/paths")}
    assert exported_objects(site) == [
        {"day": str(day), "path_id": ids[path], "path": path, "sessions": sessions,
         "support": pytest.approx(sessions / (1 + number % 4), abs=1e-12)}
        for number, day in enumerate(DAYS)
        for path, sessions in (("/a", 1 + number % 4), ("/b,c", 1), ("/a > /b,c", 1))]


def test_csv_is_the_default_and_has_the_same_rows(site):
    rows = csv.DictReader(io.StringIO(site.run("export", "history").stdout))
    assert [{**row, "sessions": int(row["sessions"]), "support": float(row["support"])}
            for row in rows] == exported_objects(site)


def test_an_empty_history_is_a_header(db):
    db.import_lines([log_line(agent="Googlebot/2.1")])
    assert db.run("export", "history").stdout == "day,path_id,path,sessions,support\n"
    assert exported_objects(db) == []


@pytest.mark.parametrize("arguments, named", [
    ((), "history"), (("everything",), "history"), (("history", "--format", "xml"), "--format"),
])
def test_wrong_usage_says_what_is_expected(site, arguments, named):
    assert named in site.run("export", *arguments, status=2).stderr


@pytest.mark.parametrize("command, argument", [("export", "history"), ("get", "/healthz")])
def test_a_full_disk_is_a_failure(site, command, argument):
    with open("/dev/full", "wb") as full:
        result = subprocess.run(site.command_line(command, [argument], None), stdout=full,
                                stderr=subprocess.PIPE, text=True)
    assert result.returncode == 1 and "No space left" in result.stderr


@pytest.mark.threaded
def test_many_threads_keep_the_rows_in_order_and_all_stop_at_a_full_disk(db):
    db.import_lines([log_line(f"/p{page}", f"{day} 12:00:00", client=f"203.0.113.{page}")
                     for day in DAYS for page in range(60)], settings={"history.min_sessions": 1})
    for table in "history", "sessions":
        arguments = [table, "--format", "jsonl"]
        alone, shared = (db.run("export", *arguments, env={"CLEOPATRA_THREADS": threads}).stdout
                         for threads in ("1", "5"))
        assert shared == alone and alone.count("\n") == 60 * len(DAYS)
        to_full_disk = ["sh", "-c", '"$@" > /dev/full', "sh"]
        result = execute([*to_full_disk, *db.command_line("export", arguments, None)], status=1,
                         env={"CLEOPATRA_THREADS": "5"})
        assert result.stderr.count("No space left") == 1
