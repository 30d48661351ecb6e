"""The API's rows, paging, filters and errors, on logs that are small enough to count by hand."""
import csv
import datetime as dt
import io
import json
import unicodedata
from urllib.parse import quote

import pytest

from harness import log_line, wait_until

EVERY_PATH = {"history.min_sessions": 1}

# Each string is a session, and each letter a page. January 7 has only a robot.
VISITS = {
    "2026-01-05": ["ab", "axb", "b", "a"],
    "2026-01-06": ["ab", "x"],
    "2026-01-08": ["ba", "b", "abx", "a", "x"],
}


def with_query(url, query):
    return f"{url}{'&' if '?' in url else '?'}{query}"


def session_lines(day, sessions):
    return [log_line(page, f"{day} 12:00:{step:02}", client=f"203.0.113.{visitor}")
            for visitor, pages in enumerate(sessions) for step, page in enumerate(pages)]


def csv_rows(text):
    return list(csv.DictReader(io.StringIO(text)))


def column(rows, name):
    return [row[name] for row in rows]


def path_named(db, name):
    return next(row for row in db.items("/v1/paths") if row["path"] == name)


@pytest.fixture(scope="module")
def site(new_db):
    lines = [line for day, visits in VISITS.items()
             for line in session_lines(day, [[f"/{page}" for page in visit] for visit in visits])]
    lines += [log_line("/a", "2026-01-07 09:00:00", agent="Googlebot/2.1", status=status)
              for status in (200, 404, 404, 503)]
    db = new_db()
    db.import_lines(lines + ["not a log line\n"], settings=EVERY_PATH)
    return db


@pytest.fixture(scope="module")
def analysed(new_db, planted):
    db = new_db()
    db.import_files(planted(seed=2, days=30, sessions=300), settings={"history.min_sessions": 3})
    db.run("analyze", settings={"cluster.epsilon": 0.2, "cluster.smoothing": 20})
    return db


def test_status_counts_lines_hits_and_days(site):
    status = site.get("/v1/status")
    assert status["lines"] == {"read": 23, "parsed": 22, "rejected": 1, "skipped": 0}
    assert (status["hits"], status["days"], status["caught_up"]) == (22, 4, True)
    assert column(status["rejects"], "lines") == [1]
    assert [(row["format"], row["lag"]) for row in status["sources"]] == [("combined", 0)]
    assert status["window"]["last_day"] == "2026-01-08"
    assert status["last_run"] is None
    assert ["1 of the last 23 lines" in warning for warning in status["warnings"]] == [True]


def test_days_include_one_with_only_robots(site):
    days = site.items("/v1/days")
    assert column(days, "sessions") == [4, 2, 0, 5]
    assert days[2] == {"day": "2026-01-07", "hits": 4, "page_views": 1, "sessions": 0,
                       "bot_sessions": 1, "errors_4xx": 2, "errors_5xx": 1, "finished": True}


def test_a_path_is_the_same_in_the_list_and_alone(site):
    row = path_named(site, "/a > /b")
    assert row == {"id": row["id"], "path": "/a > /b", "pages": ["/a", "/b"], "depth": 2,
                   "parent": path_named(site, "/a")["id"], "starts": 3, "sessions": 4,
                   "degree_of_dynamic": 0.5, "cluster": None}
    assert site.get(f"/v1/paths/{row['id']}") == row


def test_parent_walks_the_whole_tree(site):
    def below(parent):
        rows = site.items(f"/v1/paths?parent={parent or ''}")
        assert all(row["parent"] == parent for row in rows)
        return rows + [descendant for row in rows for descendant in below(row["id"])]

    assert sorted(column(below(None), "id")) == sorted(column(site.items("/v1/paths"), "id"))


def test_q_matches_within_one_page(site):
    assert sorted(column(site.items("/v1/paths?q=/x"), "path")) == [
        "/a > /b > /x", "/a > /x", "/a > /x > /b", "/x"]
    assert site.items("/v1/paths?q=a+/b") == site.items("/v1/paths?q=%") == []


def test_history_skips_the_gap_and_compares_across_it(site):
    url = f"/v1/paths/{path_named(site, '/a > /b')['id']}/history"
    expected = [
        {"day": "2026-01-05", "sessions": 2, "support": 0.5, "version_dynamic": 0},
        {"day": "2026-01-06", "sessions": 1, "support": 0.5, "version_dynamic": 0},
        {"day": "2026-01-08", "sessions": 1, "support": 0.2, "version_dynamic": 0.6},
    ]
    for route in (url, "/v1/support?page=/a&page=/b"):
        assert site.items(route) == expected
        assert site.items(with_query(route, "from=2026-01-08")) == expected[2:]
        assert site.items(with_query(route, "from=2026-01-07&to=2026-01-07")) == []


@pytest.mark.parametrize("query, sessions", [
    ("page=/b&page=/a", [0, 0, 1]),
    ("page=/*", [4, 2, 5]),
    ("page=/*&page=/b", [2, 1, 1]),
    ("page=%2F%2561", [3, 1, 3]),
    ("page=/never", [0, 0, 0]),
])
def test_support_counts_any_sequence(site, query, sessions):
    assert column(site.items(f"/v1/support?{query}"), "sessions") == sessions


@pytest.mark.parametrize("moment", [
    "2026-01-06", "2026-01-06T00:00:00Z", "2026-01-06t23:59:59.999z", "2026-01-06T10:00:00",
    "2026-01-07T01:00:00+02:00", "2026-01-07T01:00:00%2B02:00", "2026-01-05T23:00:00-02:00",
    "2026-01-06+10:00:00Z", "1767700800", "1767700800000",
])
def test_every_spelling_of_a_time_picks_its_day(site, moment):
    assert column(site.items(f"/v1/days?from={moment}&to={moment}"), "day") == ["2026-01-06"]


def test_a_range_may_be_wider_than_any_log(site):
    for query in ("from=0001-01-01&to=9999-12-31", "from=0&to=9999-12-31T23:59:59-12:00", "to="):
        assert len(site.items(f"/v1/days?{query}")) == 4
        assert len(site.items(f"/v1/support?page=/a&{query}")) == 3


def test_times_fall_on_days_in_the_zone_of_the_history(db):
    db.import_lines([log_line(when="2026-01-05 16:00:00")],
                    settings={"history.timezone": "Asia/Tokyo"})
    assert column(db.items("/v1/days?from=2026-01-05T15:00:00Z"), "day") == ["2026-01-06"]
    assert db.items("/v1/days?to=2026-01-05T14:59:59Z") == []
    assert db.items("/v1/days?to=2026-01-05T23:59:59") == []


def test_a_future_day_is_listed_but_in_no_history(db):
    future = dt.date.today() + dt.timedelta(days=30)
    db.import_lines(session_lines("2026-01-05", [["/a"]]) + session_lines(future, [["/a"]]),
                    settings=EVERY_PATH)
    assert column(db.items("/v1/days"), "finished") == [True, False]
    for url in ("/v1/support?page=/a", f"/v1/paths/{path_named(db, '/a')['id']}/history"):
        assert column(db.items(url), "day") == ["2026-01-05"]
    assert "after today" in db.get("/v1/status")["warnings"][0]


@pytest.mark.parametrize("url", ["/v1/paths", "/v1/days", "/v1/paths?sort=-parent"])
def test_pages_of_any_size_add_up_to_the_list(site, url):
    whole = site.get(url)
    assert whole["next"] == ""
    for limit in (1, 3, len(whole["items"])):
        assert len(site.get(with_query(url, f"limit={limit}"))["items"]) == limit
        assert site.items(with_query(url, f"limit={limit}")) == whole["items"]
    assert site.get(with_query(url, f"limit={len(whole['items'])}"))["next"] == ""
    assert site.get(with_query(url, "cursor=999")) == {"items": [], "next": ""}


@pytest.mark.parametrize("route", ["paths", "days", "clusters"])
def test_every_column_sorts_both_ways_with_nulls_last(analysed, route):
    url = f"/v1/{route}?limit=100000"
    rows = analysed.items(url)
    for name in rows[0]:
        known = [row for row in rows if row[name] is not None]
        nulls = [row for row in rows if row[name] is None]
        for sign in ("", "-"):
            expected = sorted(known, key=lambda row: row[name], reverse=bool(sign)) + nulls
            assert analysed.items(f"{url}&sort={sign}{name}") == expected, sign + name


def test_the_default_limit_is_100(analysed):
    page = analysed.get("/v1/paths")
    assert len(page["items"]) == 100 and page["next"]


def test_csv_has_the_rows_of_the_json(site):
    rows = csv_rows(site.run("get", "/v1/paths?format=csv").stdout)
    for written, row in zip(rows, site.items("/v1/paths"), strict=True):
        assert list(written) == list(row)
        assert (written["path"], written["parent"]) == (row["path"], row["parent"] or "")
        assert written["pages"].split() == row["pages"]
        assert float(written["degree_of_dynamic"]) == row["degree_of_dynamic"]


def test_text_from_a_log_stays_text(db):
    pages = ['/a,\\"b\\";c', "/\\x1b[2J\\x7f\\xc2\\x9b", "/caf\\xc3\\xa9\\xff"]
    log = db.path.parent / "odd\x1b[2J\x9b.log"
    log.write_text("".join(session_lines("2026-01-05", [[page] for page in pages])) + "\x1b[2J\n")
    db.import_files(log, settings=EVERY_PATH)
    paths = column(db.items("/v1/paths"), "path")
    assert paths == ["/%1B[2J%7F%C2%9B", '/a,"b";c', "/café%FF"]
    written = column(csv_rows(db.run("get", "/v1/paths?format=csv").stdout), "path")
    assert written == paths
    for url in ("/v1/paths", "/v1/paths?format=csv", "/v1/status", "/%1B%7F%C2%9B%FF"):
        result = db.run("get", url, status=None)
        controls = {c for c in result.stdout + result.stderr if unicodedata.category(c) == "Cc"}
        assert controls == {"\n"}
    for path in paths:
        assert column(db.items(f"/v1/support?page={quote(path)}"), "sessions") == [1]


@pytest.mark.parametrize("url, status, named", [
    ("/v1/days?form=2026-01-05", 400, "'form'"),
    ("/v1/status?limit=1", 400, "'limit'"),
    ("/v1/days?limit%00x=1", 400, "unknown parameter"),
    ("/v1/days?limit=0", 400, "'limit'"),
    ("/v1/days?limit=100001", 400, "100000"),
    ("/v1/days?limit=1&limit=2", 400, "more than once"),
    ("/v1/days?cursor=-1", 400, "'cursor'"),
    ("/v1/days?format=xml", 400, "'format'"),
    ("/v1/days?sort=size", 400, "'sort'"),
    ("/v1/days?from=2026-02-30", 400, "'from'"),
    ("/v1/days?to=99999999999999999999", 400, "'to'"),
    ("/v1/days?from=2026-01-06&to=2026-01-05", 400, "'from' is later than 'to'"),
    ("/v1/paths?parent=xyz", 400, "'parent'"),
    ("/v1/support", 400, "'page' is missing"),
    ("/v1/support?page=/a%00b", 400, "NUL"),
    pytest.param("/v1/support?" + "page=/a&" * 101, 400, "100 times", id="101 pages"),
    ("/v1/day", 404, "/v1/day"),
    ("/v1/days%00", 404, "no route"),
    ("/v1/paths/0123456789abcdef", 404, "0123456789abcdef"),
    ("/v1/paths/xyz/history", 404, "xyz"),
    ("/v1/runs/7", 404, "'7'"),
    ("/v1/clusters?run=7", 404, "'7'"),
    ("/v1/clusters/0123456789abcdef/members", 404, "0123456789abcdef"),
    ("/v1/models/weather", 404, "weather"),
])
def test_an_error_names_its_cause(site, url, status, named):
    result = site.run("get", url, status=1)
    problem = json.loads(result.stdout)
    assert problem["status"] == status
    assert named in problem["detail"] and problem["detail"] in result.stderr


@pytest.mark.parametrize("url", [
    "v1/days", "/v1/days/", "http://127.0.0.1:8470/v1/days", "localhost:8470/v1/days?",
    "localhost/v1/days", "https://[::1]/v1/days?&cursor=#top",
])
def test_get_takes_a_url_as_it_is_pasted(site, url):
    assert site.get(url) == site.get("/v1/days")


def test_get_needs_exactly_one_url(site):
    assert "URL" in site.run("get", status=2).stderr


def test_a_run_agrees_with_its_clusters(analysed):
    [run] = analysed.items("/v1/runs")
    assert run == analysed.get(f"/v1/runs/{run['id']}") == analysed.get("/v1/runs/latest")
    assert run == analysed.get("/v1/status")["last_run"]
    clusters = analysed.items(f"/v1/clusters?run={run['id']}")
    assert len(clusters) == run["clusters"] > 0
    assert sum(column(clusters, "size")) == run["members"]
    assert sum(column(clusters, "subtrees")) == run["subtrees"] > 0


def test_a_cluster_agrees_with_its_members_history_and_subtrees(analysed):
    paths = analysed.items("/v1/paths?limit=100000")
    for cluster in analysed.get("/v1/clusters?sort=-subtrees&limit=3")["items"]:
        url = f"/v1/clusters/{cluster['id']}"
        assert analysed.get(url) == cluster
        members = analysed.items(f"{url}/members?limit=100000")
        assert members == [path for path in paths if path["cluster"] == cluster["id"]]
        assert sum(column(analysed.items(f"{url}/history"), "sessions")) == cluster["sessions"]
        subtrees = analysed.items(f"{url}/subtrees")
        assert len(subtrees) == cluster["subtrees"]
        for subtree in subtrees:
            assert subtree["members"][0] == subtree["root"]
            assert set(subtree["members"]) <= set(column(members, "id"))
        assert cluster in analysed.items(f"/v1/clusters?q={members[-1]['pages'][-1]}")
    assert analysed.items("/v1/clusters?q=no-such-page") == []


def test_models_fill_every_column(analysed):
    [target] = [row for row in analysed.items("/v1/models") if row["target"] == "daypart"]
    models = analysed.items(f"/v1/models/{target['target']}")
    assert column(models, "served").count(True) == 1
    assert "majority" in column(models, "model")
    for row in (target, *models):
        empty = {name for name, value in row.items() if value is None}
        assert empty <= {"reason", "note", "verdict"}


def test_a_daemon_without_lines_gives_empty_lists_or_a_reason(db):
    log = db.path.parent / "access.log"
    log.touch()
    with db.serve(log) as daemon:
        assert daemon.wait_caught_up()["hits"] == 0
        assert daemon.get("/healthz") == {"status": "ok"}
        for route in ("days", "paths", "support?page=/a", "clusters"):
            assert daemon.get(f"/v1/{route}") == {"items": [], "next": ""}
            answer = daemon.request("GET", with_query(f"/v1/{route}", "format=csv"))
            assert answer.headers["Content-Type"].startswith("text/csv")
            assert answer.body.count(b"\n") == 1 and b"," in answer.body
        for route in ("runs", "models", "models/daypart"):
            rows = wait_until(lambda: daemon.items(f"/v1/{route}"))
            assert all(column(rows, "reason"))


def test_http_carries_statuses_and_headers(db):
    log = db.path.parent / "access.log"
    log.write_text("".join(session_lines("2026-01-05", [["/a", "/b"]])))
    with db.serve(log, settings=EVERY_PATH) as daemon:
        daemon.wait_hits(2)
        assert daemon.request("GET", "/v1/days").body.decode() == db.run("get", "/v1/days").stdout
        assert daemon.request("GET", "/v1/paths?format=csv&limit=1").headers["Next-Cursor"] == "1"
        assert daemon.request("POST", "/v1/runs").status == 202
        refusal = daemon.request("DELETE", "/v1/runs")
        assert (refusal.status, refusal.headers["Allow"]) == (405, "GET, HEAD, POST")
        assert refusal.headers["Content-Type"] == "application/problem+json"
