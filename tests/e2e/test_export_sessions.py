"""`export sessions`, against sessions made by hand, the models' rows, and Weka."""
import csv
import io
import json
from collections import Counter

import pytest

import weka
from harness import execute, log_line

GOAL = {"classify.goal": "/done"}
TARGETS = ["daypart", "bot", "goal"]


def visits():
    """Forty visitors come on each of twelve days, in pairs that begin in the same second."""
    for day in range(1, 13):
        for visitor in range(40):
            who = {"client": f"203.0.113.{visitor}"}
            if visitor % 4 == 0:
                who["agent"] = "Googlebot/2.1"
            pages = ["/", "/a", "/b", "/done" if visitor % 3 else "/c"]
            for second, page in enumerate(pages):
                yield log_line(page, f"2025-01-{day:02} {visitor // 2:02}:00:0{second}", **who)


@pytest.fixture(scope="module")
def site(new_db):
    db = new_db()
    db.import_lines(visits())
    db.run("analyze", "--only", "classify", settings=GOAL)
    return db


def export(db, *arguments):
    return db.run("export", "sessions", *arguments, settings=GOAL).stdout


def objects(db, *arguments):
    return [json.loads(line) for line in export(db, "--format", "jsonl", *arguments).splitlines()]


def test_a_session_is_described(site):
    rows = objects(site)
    assert len(rows) == 12 * 40
    assert rows[40].items() >= {
        "day": "2025-01-02", "visitor": 1, "start": "2025-01-02T00:00:00Z", "seconds": 3,
        "hit_count": 4, "page_view_count": 4, "entry_page": "/", "exit_page": "/c",
        "network": "203.0.113.0/24", "agent": "Googlebot/2.1", "declared": True,
        "weekday": "thursday", "class": "bot"}.items()


def test_visitors_keep_their_number_from_day_to_day(site):
    assert [row["visitor"] for row in objects(site)] == list(range(1, 41)) * 12


def test_another_database_of_the_same_log_gives_the_same_bytes(site, db):
    db.import_lines(visits())
    assert export(db) == export(site)


def test_csv_has_the_columns_of_json_lines_once_each(site):
    header, *rows = csv.reader(io.StringIO(export(site)))
    assert header == list(objects(site)[0])
    assert len(rows) == 12 * 40 and {len(row) for row in rows} == {len(header)}


@pytest.mark.parametrize("target", TARGETS)
def test_a_target_has_the_rows_and_features_of_its_models(site, target):
    summary, = (row for row in site.items("/v1/models") if row["target"] == target)
    rows = objects(site, "--target", target)
    assert list(rows[0]) == ["day", "visitor", *summary["features"], "class"]
    model = site.items(f"/v1/models/{target}")[0]
    assert Counter(row["class"] for row in rows) == dict(
        zip(model["classes"], map(sum, model["confusion"])))


@pytest.mark.parametrize("choice", [(), *(("--target", target) for target in TARGETS)])
def test_evaluate_reads_an_export(site, choice):
    answer = site.run("evaluate", "-", "--json", stdin=export(site, "--format=arff", *choice))
    model = json.loads(answer.stdout)["items"][0]
    assert sum(map(sum, model["confusion"])) == len(objects(site, *choice))
    assert list(model) == list(site.items("/v1/models/bot")[0])


@pytest.mark.skipif(not weka.JAR.exists(), reason=weka.WANTED)
@pytest.mark.parametrize("choice", [(), ("--target", "bot")])
def test_weka_loads_an_export(site, tmp_path, choice):
    file = tmp_path / "sessions.arff"
    file.write_text(export(site, "--format=arff", *choice))
    summary = execute(["java", "-cp", weka.JAR, "weka.core.Instances", file]).stdout
    assert f"Num Instances:  {12 * 40}\n" in summary


def test_an_agent_cannot_become_a_formula(db):
    db.import_lines([log_line(agent="=cmd(1,2)")])
    row, = csv.DictReader(io.StringIO(export(db)))
    assert row["agent"] == "'=cmd(1,2)"


def test_a_target_without_rows_says_why(db):
    db.import_lines([log_line(agent="Googlebot/2.1"), log_line(agent="curl/8")])
    result = db.run("export", "sessions", "--target=daypart")
    assert result.stdout.count("\n") == 1 and "no rows for daypart" in result.stderr


@pytest.mark.parametrize("arguments, named", [
    (("sessions", "--target=age"), "daypart, bot, goal"),
    (("sessions", "--target=goal"), "classify.goal"),
    (("sessions", "--format=xml"), "arff"),
    (("history", "--format=arff"), "csv or jsonl"),
    (("history", "--target=bot"), "only to sessions"),
])
def test_wrong_usage_says_what_is_expected(site, arguments, named):
    assert named in site.run("export", *arguments, status=2).stderr
