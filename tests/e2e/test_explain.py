"""Causes, referrers and errors, against counts made from the log itself."""
import datetime as dt
import re
from collections import Counter, defaultdict, namedtuple
from urllib.parse import quote, unquote_to_bytes, urlsplit

import pytest

from harness import BROWSER, driver, log_line
from test_drift import EVERY_HIT_A_SESSION, date, replay, site, weekends

Hit = namedtuple("Hit", "time day method page status referrer")
Session = namedtuple("Session", "day agent bot hits views")
LINE = re.compile(r'(\S+) \S+ \S+ \[(.*?)\] "(\S+) (/\S*) \S+" (\d+) \S+ "(.*?)" "(.*)"$')
ASSET = re.compile(r"\.(css|js|png|jpe?g|gif|ico|svg|woff2?|ttf|eot|map)$", re.I)

# These rules leave little of a real log to interpretation.
PLAIN_RULES = {"pages.assets": "css js png jpg jpeg gif ico svg woff woff2 ttf eot map",
               "pages.ignore": "/robots.txt", "history.timezone": "UTC"}


def unescape_unreserved(escape):
    return quote(unquote_to_bytes(escape[0]), safe="")


def read_sessions(log):
    visitors = defaultdict(list)
    for match in filter(None, map(LINE.match, log.read_text(errors="replace").splitlines())):
        client, stamp, method, target, status, referrer, agent = match.groups()
        time = dt.datetime.strptime(stamp, "%d/%b/%Y:%H:%M:%S %z").astimezone(dt.timezone.utc)
        page, referrer = (re.split("[?#]", text)[0] for text in (target, referrer))
        page = re.sub("%[0-9a-fA-F]{2}", unescape_unreserved, page)
        visitors[time.date(), client, agent].append(Hit(
            time.timestamp(), time.date(), method, page, int(status),
            "" if referrer == "-" else referrer))
    agents = sorted({agent for _, _, agent in visitors})
    claims = dict(zip(agents, driver("robots", stdin="\n".join(agents) + "\n").splitlines()))
    sessions = []
    for (day, _, agent), hits in visitors.items():
        hits.sort(key=lambda hit: hit.time)
        cuts = [n for n in range(1, len(hits)) if hits[n].time - hits[n - 1].time > 1800]
        for own in (hits[start:end] for start, end in zip([0] + cuts, cuts + [None])):
            bot = claims[agent] != "-" or any(hit.page == "/robots.txt" for hit in own)
            views = [hit for hit in own if hit.method == "GET" and not ASSET.search(hit.page)
                     and (hit.status // 100 == 2 or hit.status == 304)]
            sessions.append(Session(day, agent, bot, own, views))
    return sessions


def people(sessions):
    return [session for session in sessions if session.views and not session.bot]


def source(session, own):
    referrer = session.views[0].referrer
    host = urlsplit(referrer if "//" in referrer else "//" + referrer).hostname or "(direct)"
    return "(internal)" if host.removeprefix("www.") in own else host


@pytest.fixture(scope="module", params=["planted", "blog"])
def counted(request, new_db, planted):
    """A database, the sessions of its log, the site's own hosts and a glob of some of its pages."""
    if request.param == "blog":
        log = request.getfixturevalue("shared_log")("blog-27-days")
        # The last two look like other names for it: their front pages load its style sheets.
        own = {"blog.example", "site7.example", "site20.example"}
    else:
        log, own = planted(seed=2, days=30, sessions=300), {"example.org"}
    db = new_db()
    db.import_files(log, settings=PLAIN_RULES)
    sessions = read_sessions(log)
    sections = Counter(s.views[0].page.split("/")[1] for s in people(sessions))
    return db, sessions, own, "/" + max(filter(None, sections), key=sections.get) + "/"


def test_referrers_agree_with_the_log(counted):
    db, sessions, own, section = counted
    for query, start in (("", "/"), (f"?page={section}*", section)):
        expected = Counter(source(s, own) for s in people(sessions)
                           if s.views[0].page.startswith(start))
        del expected["(internal)"]
        rows = db.items("/v1/referrers" + query)
        assert {row["referrer"]: row["sessions"] for row in rows} == dict(expected)
        assert [row["sessions"] for row in rows] == sorted(expected.values(), reverse=True)


def test_errors_agree_with_the_log(counted):
    db, sessions, _, _ = counted
    hits, met, first = Counter(), Counter(), {}
    for session in sorted(sessions, key=lambda session: session.day):
        errors = [(hit.page, hit.status) for hit in session.hits if hit.status >= 400]
        hits.update(errors)
        met.update(() if session.bot else set(errors))
        first = {**dict.fromkeys(errors, str(session.day)), **first} if errors else first
    rows = db.items("/v1/errors?limit=100000")

    def is_plain(page):
        return re.fullmatch(r"/[\w./-]*", page, re.A) and not re.search(r"[0-9a-f-]{16}", page)

    assert {(row["page"], row["status"]): (row["hits"], row["sessions"], row["first_seen"])
            for row in rows if is_plain(row["page"])} == {
        key: (hits[key], met[key], first[key]) for key in hits if is_plain(key[0])}
    assert sum(row["hits"] for row in rows) == sum(
        day["errors_4xx"] + day["errors_5xx"] for day in db.items("/v1/days"))


@pytest.mark.parametrize("whole_site", [True, False])
def test_explain_agrees_with_the_log(counted, whole_site):
    db, sessions, own, section = counted
    days = {session.day for session in people(sessions)}
    expected = defaultdict(lambda: [0, 0])
    for period, weeks in enumerate((1, 0)):
        observed = {day for day in days if (max(days) - day).days // 7 == weeks}
        for session in people(sessions):
            if session.day in observed and (
                    whole_site or any(hit.page.startswith(section) for hit in session.views)):
                assets = any(hit.method == "GET" and ASSET.search(hit.page) for hit in session.hits)
                for key in (("referrer", source(session, own)), ("entry", session.views[0].page),
                            ("assets", "loaded" if assets else "not loaded"), ("agent", "any")):
                    expected[key][period] += 1 / len(observed)
    rows = db.items("/v1/explain" + ("" if whole_site else f"?page={section}*"))
    found = {(row["dimension"], row["value"]): [row["before"], row["after"]] for row in rows
             if row["dimension"] not in ("agent", "status")}
    found["agent", "any"] = [sum(row[period] for row in rows if row["dimension"] == "agent")
                             for period in ("before", "after")]
    assert found == {key: pytest.approx(value) for key, value in expected.items()}
    changes = [round(abs(row["change"]), 6) for row in rows]
    assert changes == sorted(changes, reverse=True)


def test_the_blog_s_missing_script_comes_before_the_probes(db, shared_log):
    db.import_files(shared_log("blog-27-days"))
    row = db.get("/v1/errors")["items"][0]
    assert row["page"].endswith("/jquery.easing.min.js") and row["status"] == 404
    assert row["internal"] and "www.blog.example" in row["top_referrer"]


def visit(day, number, page="/a", referrer="-", status=200, style=200, agent=BROWSER):
    who = {"when": f"{date(day)} 12:00:00", "client": f"10.0.{number // 200}.{number % 200}",
           "agent": agent}
    return (log_line(page, referrer=referrer, status=status, **who)
            + log_line("/site.css", referrer=f"https://www.own.example{page}", status=style, **who))


def fortnight(**second_week):
    return [visit(day, number, **(second_week if day >= 7 else {}))
            for day in range(14) for number in range(10)]


def changes(db, query, dimension):
    return [(row["value"], row["change"]) for row in db.items(f"/v1/explain?{query}")
            if row["dimension"] == dimension]


def test_a_burst_from_one_site_is_the_first_referrer(db):
    db.import_lines(
        fortnight() + [visit(12, 100 + n, referrer="https://News.example:443/x") for n in range(70)]
        + [visit(12, 300 + n, "/b", "http://own.example/a", agent=BROWSER + " Edg/130.0")
           for n in range(7)])
    assert changes(db, "page=/a", "referrer") == [("news.example", 10), ("(direct)", 0)]
    assert changes(db, "page=/b", "referrer") == [("(internal)", 1)]
    assert changes(db, "", "agent") == [("Firefox", 10), ("Edge", 1)]
    assert [(row["referrer"], row["sessions"]) for row in db.items("/v1/referrers")] == [
        ("(direct)", 140), ("news.example", 70)]
    assert [row["sessions"] for row in db.items(f"/v1/referrers?to={date(2)}")] == [30]
    assert [row["first_seen"] for row in db.items("/v1/referrers?q=news")] == [date(12)]
    for url in ("explain?page=/c", "explain?page=/a&page=/b", "explain?cluster=00000000000000ab",
                "referrers?page=/c", "errors"):
        assert db.items(f"/v1/{url}") == []


def test_a_broken_page_shows_in_the_status(db):
    db.import_lines(fortnight(status=500) + [visit(day, 50, "/b") for day in range(14)])
    assert changes(db, "page=/a", "status") == [("200", -10), ("500", 10)]


def test_a_missing_asset_comes_first_however_many_probes_there_are(db):
    probes = [log_line(f"/probe{n}", f"{date(8)} 01:00:00", status=404) for n in range(9000)]
    db.import_lines(fortnight(style=404) + probes)
    rows = db.items("/v1/errors?limit=100000")
    assert rows[0] == {
        "page": "/site.css", "status": 404, "hits": 70, "sessions": 70, "first_seen": date(7),
        "last_seen": date(13), "top_referrer": "https://www.own.example/a", "internal": True}
    assert len(rows) == 4000
    assert db.items("/v1/errors?page=*.css") == db.items("/v1/errors?q=site") == rows[:1]


def test_a_day_with_too_many_referrers_keeps_the_large_and_the_total(db):
    db.import_lines([visit(0, n, referrer=f"http://s{min(n, 5000)}.example/") for n in range(5100)])
    rows = db.items("/v1/referrers?limit=100000")
    assert [(row["referrer"], row["sessions"]) for row in rows[:2]] == [
        ("(other)", 1002), ("s5000.example", 100)]
    assert sum(row["sessions"] for row in rows) == 5100


def test_a_robot_that_always_names_a_search_engine_does_not_make_it_the_site(db):
    db.import_lines(log_line(page, referrer="http://search.example/")
                    for page in ("/", "/site.css", "/a"))
    assert [row["referrer"] for row in db.items("/v1/referrers")] == ["search.example"]


@pytest.mark.parametrize("extra, cause", [
    ({"referrer": "https://news.example/item"}, "The rise came mostly from news.example."),
    ({}, None)])
def test_an_event_names_a_cause_only_when_one_stands_out(db, extra, cause):
    burst = [log_line(f"/news/{page}", f"{date(24)} 13:00:00", **extra) * 55 for page in range(12)]
    db.import_lines([*site(range(27), news=lambda day: 5, habit=weekends), *burst],
                    settings=EVERY_HIT_A_SESSION)
    [born] = replay(db, 22)
    assert born["text"].endswith(cause) if cause else "mostly" not in born["text"]
    assert changes(db, f"cluster={born['cluster']}", "referrer")[0][0] == (
        "news.example" if cause else "(direct)")


def test_a_drop_names_the_error_behind_it(db):
    failed = [log_line(f"/shop/{page}", f"{date(28)} 13:00:00", status=500) * 20
              for page in range(12)]
    lines = site(range(29), shop=lambda day: 0 if day == 28 else 15 + weekends(day))
    db.import_lines([*lines, *failed], settings=EVERY_HIT_A_SESSION)
    [dropped] = replay(db, 26)
    assert dropped["text"].endswith("The fall came mostly from more answers with status 500.")
