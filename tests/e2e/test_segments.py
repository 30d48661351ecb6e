"""/v1/segments against a count made from the visits that the log was written from."""
import datetime as dt
import random
from collections import Counter, defaultdict

import pytest

from harness import BROWSER, log_line

START = dt.datetime(2026, 1, 5)
DAYS = 28
DEMAND = {
    "up": lambda day: 2 + 2 * day,
    "down": lambda day: 58 - 2 * day,
    "weekend": lambda day: 60 if day % 7 >= 5 else 5,
}
STEADY = [f"/steady{number}/" for number in range(12)]


def make_visits():
    """(visitor, start, pages) of each session. Nobody comes twice within two hours."""
    rng = random.Random(7)
    visits = []
    for day in range(DAYS):
        wanted = [[f"/{name}/{page}" for page in "abcd" if page == "a" or rng.random() < 0.8]
                  for name, demand in DEMAND.items() for _ in range(demand(day))]
        wanted += [[page] for page in STEADY for _ in range(12)]
        for pages, slot in zip(wanted, rng.sample(range(900 * 12), len(wanted))):
            if rng.random() < 0.1:
                pages = pages + rng.choice(wanted)
            start = START + dt.timedelta(days=day, hours=slot % 12 * 2)
            visits.append((f"10.0.{slot // 12 // 250}.{slot // 12 % 250}", start, pages))
    return visits


VISITS = make_visits()


def log_lines():
    lines = [log_line(page, start + dt.timedelta(seconds=step), client)
             for client, start, pages in VISITS for step, page in enumerate(pages)]
    for day in range(DAYS):
        when = START + dt.timedelta(days=day)
        lines += [log_line("/up/a", when, "192.0.2.1", agent="Googlebot/2.1"),
                  log_line("/logo.png", when, "192.0.2.2", agent=BROWSER)]
    return lines


def analysed(db):
    db.import_lines(log_lines())
    db.run("analyze", "--only", "cluster")
    return db


@pytest.fixture(scope="module")
def site(new_db):
    return analysed(new_db())


def supports(pages, path):
    rest = iter(pages)
    return all(page in rest for page in path)


def followed(members, first, last):
    """For each visitor of those days: their cluster or None, and their sessions."""
    sessions = defaultdict(list)
    for client, start, pages in VISITS:
        if first <= (start - START).days <= last:
            sessions[client].append((start, pages))
    result = {}
    for client, own in sessions.items():
        starts = {cluster: [start for start, pages in own if any(supports(pages, p) for p in paths)]
                  for cluster, paths in members.items()}
        result[client] = (max((cluster for cluster in starts if starts[cluster]), default=None,
                              key=lambda c: (len(starts[c]), max(starts[c]))), len(own))
    return result


def expected(db, first, last):
    members = {row["id"]: [path["pages"] for path in db.items(f"/v1/clusters/{row['id']}/members")]
               for row in db.items("/v1/clusters")}
    now = followed(members, first, last)
    before = followed(members, 2 * first - last - 1, first - 1)
    groups = defaultdict(Counter)
    for client in {*now, *before}:
        cluster, sessions = now.get(client, (None, 0))
        previous, previous_sessions = before.get(client, (None, 0))
        movement = ("new" if client not in before else "gone" if client not in now else
                    "stayed" if cluster == previous else "joined" if not previous else
                    "moved" if cluster else "left")
        groups[cluster, previous, movement].update(
            visitors=1, sessions=sessions, previous_sessions=previous_sessions)
    return {key: dict(counts) for key, counts in groups.items()}


@pytest.mark.parametrize("query, first, last", [
    ("", 21, 27),
    ("?to=2026-01-20", 9, 15),
    ("?from=2026-01-30", 25, 27),
    ("?from=2026-01-07&to=2026-01-18", 2, 13),
    ("?from=2026-01-10&to=2026-01-10", 5, 5),
])
def test_segments_equal_an_independent_count(site, query, first, last):
    rows = site.items(f"/v1/segments{query}")
    assert {
        (row["cluster"], row["previous_cluster"], row["movement"]):
        {key: row[key] for key in ("visitors", "sessions", "previous_sessions")} for row in rows
    } == expected(site, first, last)
    assert {(row["first_day"], row["last_day"]) for row in rows} == {
        tuple(str(START.date() + dt.timedelta(day)) for day in (first, last))}


def test_rows_are_labelled_and_largest_first(site):
    rows = site.items("/v1/segments")
    labels = {row["id"]: row["label"] for row in site.items("/v1/clusters")}
    assert {row["movement"] for row in rows} == {"new", "stayed", "moved", "joined", "left", "gone"}
    visitors = [row["visitors"] for row in rows]
    assert visitors == sorted(visitors, reverse=True)
    for row in rows:
        assert row["share"] == pytest.approx(row["visitors"] / sum(visitors), abs=1e-5)
        for prefix, absent in ("", "gone"), ("previous_", "new"):
            otherwise = "(not seen)" if row["movement"] == absent else "(no cluster)"
            assert row[f"{prefix}label"] == labels.get(row[f"{prefix}cluster"], otherwise)


def test_neither_the_key_nor_the_threads_matter(site, db):
    analysed(db)
    for threads in "1", "5":
        answer = db.get("/v1/segments", env={"CLEOPATRA_THREADS": threads})
        assert answer == site.get("/v1/segments")


def test_the_daemon_gives_the_same_answer(site):
    rows = site.items("/v1/segments")
    with site.serve() as daemon:
        assert daemon.items("/v1/segments") == rows


def test_nothing_to_group_gives_an_empty_list(site, db):
    assert site.items("/v1/segments?from=2020-01-01&to=2020-01-07") == []
    assert site.items("/v1/segments?from=2026-06-01") == []
    assert "no run '999'" in site.run("get", "/v1/segments?run=999", status=1).stderr
    db.import_lines([log_line()])
    assert db.items("/v1/segments") == []
    db.run("analyze", "--only", "cluster")
    assert db.items("/v1/segments") == []


def test_a_million_sessions_are_counted_in_passes_with_the_same_result(db):
    settings, copies = {"history.session_gap": 0}, 90
    url = "/v1/segments?from=2026-01-19"
    db.import_lines(log_lines(), settings=settings)
    db.run("analyze", "--only", "cluster")
    once = db.items(url)
    db.import_lines(line.replace("10.0.", "10.1.", 1) * copies
                    for line in log_lines())
    assert sum(row["sessions"] + row["previous_sessions"] for row in once) * copies > 1_000_000
    assert db.items(url) == [
        {**row, "visitors": 2 * row["visitors"], "sessions": (copies + 1) * row["sessions"],
         "previous_sessions": (copies + 1) * row["previous_sessions"]} for row in once]
