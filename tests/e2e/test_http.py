"""What surrounds the routes: the dashboard's files, tags, gzip, kept answers, tokens, origins."""

import contextlib
import gzip
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from harness import append, log_line

WEB = Path(__file__).parents[2] / "api" / "web"
TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript",
         ".svg": "image/svg+xml"}
LONG = "/v1/days"
FULL, READ = "the-full-token", "the-read-token"
FRIEND = "https://grafana.example.com"


def lines_of(days):
    return [log_line("/", when=f"2026-01-{day:02} 12:00:00") for day in days]


def bearer(token):
    return {"Authorization": f"Bearer {token}"} if token else {}


def status_of(daemon, method, url, headers=None):
    return daemon.request(method, url, headers=headers).status


def token_settings(folder, *keys):
    tokens = {"api.token_file": FULL, "api.read_token_file": READ}
    return {key: append(folder / key, tokens[key] + "\n") for key in keys}


@pytest.fixture(scope="module")
def daemon(new_db):
    db = new_db()
    db.import_lines(lines_of(range(1, 21)))
    with db.serve() as daemon:
        daemon.wait_caught_up()
        yield daemon


def test_every_file_of_the_dashboard_is_served_as_it_is(daemon):
    files = [file for file in WEB.rglob("*") if file.suffix in TYPES]
    assert files
    for file in files:
        response = daemon.request("GET", f"/web/{file.relative_to(WEB)}")
        assert response.body == file.read_bytes()
        assert response.headers.get_content_type() == TYPES[file.suffix]
    assert daemon.request("GET", "/").body == (WEB / "index.html").read_bytes()


def test_chart_js_is_served_and_asks_for_no_source_map(daemon):
    body = daemon.request("GET", "/web/chart.js").body
    assert b"window.Chart" in body and b"sourceMappingURL" not in body


def test_only_the_embedded_files_can_be_had_and_only_read(daemon):
    for url in "/web/", "/web/missing.js", "/web/../api.c", "/web/%2e%2e/api.c":
        assert status_of(daemon, "GET", url) == 404
    response = daemon.request("POST", "/")
    assert (response.status, response.headers["Allow"]) == (405, "GET, HEAD")


@pytest.mark.parametrize("url", ["/", LONG, "/missing"])
def test_every_answer_has_a_strict_policy(daemon, url):
    headers = daemon.request("GET", url).headers
    policy = headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy
    assert "unsafe" not in policy
    assert headers["Referrer-Policy"] == "no-referrer"
    assert headers["X-Content-Type-Options"] == "nosniff"


@pytest.mark.parametrize("sent, status", [
    ("{}", 304), ("W/{}", 304), ('"other", W/{} , "more"', 304), ("*", 304), ('"other"', 200)])
def test_a_known_tag_spares_the_body(daemon, sent, status):
    first = daemon.request("GET", LONG)
    again = daemon.request("GET", LONG, None, {"If-None-Match": sent.format(first.headers["ETag"])})
    assert (again.status, again.body) == (status, first.body if status == 200 else b"")
    assert again.headers["ETag"] == first.headers["ETag"]
    assert again.headers["Cache-Control"] == "private, no-cache"


def test_an_error_has_no_tag_and_is_not_stored(daemon):
    response = daemon.request("GET", "/v1/days?from=never", headers={"If-None-Match": "*"})
    assert response.status == 400 and "ETag" not in response.headers
    assert response.headers["Cache-Control"] == "no-store"


@pytest.mark.parametrize("accepted, packed", [
    ("gzip", True), ("br, GZIP ; q=0.5", True), ("*", True), ("*;q=0, gzip", True), ("", False),
    ("gzip;q=0", False), ("*, gzip; q=0.000", False), ("br", False), ("*;q=0, identity", False)])
def test_gzip_is_sent_to_those_who_accept_it(daemon, accepted, packed):
    plain = daemon.request("GET", LONG)
    response = daemon.request("GET", LONG, headers={"Accept-Encoding": accepted})
    assert response.headers["Content-Encoding"] == ("gzip" if packed else None)
    assert (gzip.decompress(response.body) if packed else response.body) == plain.body
    assert (response.headers["ETag"] != plain.headers["ETag"]) == packed
    assert response.headers["Vary"] == "Accept-Encoding"


def test_a_tiny_body_stays_plain(daemon):
    response = daemon.request("GET", "/healthz", headers={"Accept-Encoding": "gzip"})
    assert response.json() == {"status": "ok"}


def test_one_connection_carries_head_304_an_error_and_get(daemon):
    whole = daemon.request("GET", LONG)
    length = whole.headers["Content-Length"]
    with contextlib.closing(daemon.connect()) as connection:
        def ask(method, url, headers):
            connection.request(method, url, headers=headers)
            response = connection.getresponse()
            assert not response.will_close
            return response.status, response.headers["Content-Length"], response.read()

        assert ask("HEAD", LONG, {}) == (200, length, b"")
        assert ask("GET", LONG, {"If-None-Match": whole.headers["ETag"]})[0] == 304
        assert ask("GET", "/missing", {})[0] == 404
        assert ask("GET", LONG, {}) == (200, length, whole.body)


@pytest.mark.threaded
def test_a_kept_answer_never_outlives_a_commit(db, tmp_path):
    log = append(tmp_path / "access.log", lines_of([1]))
    with db.serve(log) as daemon, ThreadPoolExecutor(4) as pool:
        daemon.wait_hits(1)
        for day in range(2, 6):
            polls = [pool.submit(daemon.items, LONG) for _ in range(20)]
            append(log, lines_of([day]))
            daemon.wait_hits(day)
            assert {len(poll.result()) for poll in polls} <= {day - 1, day}
            assert [len(rows) for rows in pool.map(daemon.items, [LONG] * 8)] == [day] * 8


def test_answers_stay_right_when_more_are_asked_for_than_can_be_kept(daemon):
    script = daemon.request("GET", "/web/chart.js").body
    for number in [*range((40 << 20) // len(script)), 0]:
        assert daemon.request("GET", f"/web/chart.js?{number}").body == script


@pytest.mark.parametrize("host, status", [
    ("localhost", 200), ("LocalHost:9000", 200), ("127.0.0.2:1", 200), ("[::1]", 200),
    ("[::1]:8470", 200), ("other.example", 403), ("localhost.other.example", 403),
    ("127.0.0.1.other.example:8470", 403), ("", 403)])
def test_only_a_loopback_host_is_answered(daemon, host, status):
    assert status_of(daemon, "GET", LONG, {"Host": host}) == status


@pytest.mark.parametrize("origin", [FRIEND, "null", "http://127.0.0.1:1"])
def test_another_origin_can_neither_read_nor_start_anything(daemon, origin):
    for method, url in ("GET", LONG), ("POST", "/v1/runs"), ("OPTIONS", LONG):
        response = daemon.request(method, url, headers={"Origin": origin})
        assert response.status == 403 and "Access-Control-Allow-Origin" not in response.headers


def test_the_own_origin_and_links_pass_but_embedding_does_not(daemon):
    assert status_of(daemon, "GET", LONG, {"Origin": f"http://{daemon.host}:{daemon.port}"}) == 200
    for site, use, status in [("cross-site", "document", 200), ("cross-site", "image", 403),
                              ("same-site", "iframe", 403), ("same-origin", "empty", 200)]:
        headers = {"Sec-Fetch-Site": site, "Sec-Fetch-Dest": use}
        assert status_of(daemon, "GET", LONG, headers) == status


def test_a_listed_origin_gets_cors_and_still_needs_the_token(db, tmp_path):
    settings = token_settings(tmp_path, "api.read_token_file")
    settings["api.cors_origin"] = "http://localhost:3000, HTTPS://Grafana.example.com:443/"
    with db.serve(settings=settings) as daemon:
        preflight = daemon.request("OPTIONS", LONG, headers={"Origin": FRIEND})
        assert preflight.status == 204
        assert "Authorization" in preflight.headers["Access-Control-Allow-Headers"]
        for origin in FRIEND, "http://localhost:3000":
            for token, status in (None, 401), (READ, 200):
                response = daemon.request("GET", LONG, None, {"Origin": origin, **bearer(token)})
                assert response.status == status and "Origin" in response.headers.get_all("Vary")
                assert response.headers["Access-Control-Allow-Origin"] == origin
        assert status_of(daemon, "GET", LONG, {"Origin": FRIEND + ".other", **bearer(READ)}) == 403


def test_a_listed_host_is_an_own_origin_and_still_needs_a_token(db, tmp_path):
    settings = {"api.hosts": "Stats.example.com", **token_settings(tmp_path, "api.token_file")}
    with db.serve(settings=settings) as daemon:
        for headers, status in [({"Host": "stats.example.com"}, 401),
                                ({"Origin": "https://stats.example.com"}, 200),
                                ({"Origin": "https://stats.example.com:3000"}, 403)]:
            assert status_of(daemon, "GET", LONG, headers) == status, headers


@pytest.mark.parametrize("key, value", [
    ("api.cors_origin", "*"), ("api.cors_origin", "example.com"),
    ("api.cors_origin", FRIEND + "/board"), ("api.hosts", FRIEND)])
def test_a_bad_setting_is_named(db, key, value):
    assert key in db.run("check", settings={key: value}, status=1).stderr
