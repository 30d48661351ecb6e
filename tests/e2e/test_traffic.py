"""Sections and traffic, against counts made here from the log's text."""
import datetime as dt
import re
import zlib
from collections import Counter, defaultdict, namedtuple
from urllib.parse import quote
from zoneinfo import ZoneInfo

import pytest

from harness import BROWSER, log_line

ZONE = ZoneInfo("America/New_York")
LINE = re.compile(
    r'(\S+) \S+ \S+ \[(.*?)\] "(\w+) (/[\w./-]*)(?:\?\S*)? HTTP/[\d.]+" (\d+) \S+ ".*" "(.*)"$',
    re.ASCII)
ROBOT = re.compile(r"bot|crawl|spider|http|^(?!Mozilla)", re.IGNORECASE)
ASSETS = ("css", "js", "png", "jpg", "gif", "ico")
NAMED = {"Mixed": "/ */2015/0* /docs/*", "Slashed": "*/"}
SETTINGS = {"history.timezone": ZONE.key, "pages.ignore": "", "pages.assets": ",".join(ASSETS),
            **{f"section {name}.pages": globs.replace(" ", ", ") for name, globs in NAMED.items()}}

Hit = namedtuple("Hit", "time page view error")


def day_of(time):
    return dt.datetime.fromtimestamp(time, ZONE).date()


def start_of(day):
    return int(dt.datetime.combine(day, dt.time(), ZONE).timestamp())


def matcher(name):
    globs = NAMED.get(name, name).split()
    return re.compile("|".join(re.escape(glob).replace(r"\*", ".*") for glob in globs)).fullmatch


def sections_of(page):
    own = re.sub(r"^(/[^/]*/).*", r"\1*", page)
    return [own] + [name for name in NAMED if matcher(name)(page)]


class Site:
    """A log with plain paths, and with agents that leave no doubt about who is a robot."""

    def __init__(self, db, log):
        lines, visits, self.days = [], defaultdict(list), set()
        for match in filter(None, map(LINE.match, log.read_text(errors="replace").splitlines())):
            client, stamp, method, page, status, agent = match.groups()
            if re.search("[0-9a-fA-F]{12}", page):
                continue
            time = int(dt.datetime.strptime(stamp, "%d/%b/%Y:%H:%M:%S %z").timestamp())
            robot = ROBOT.search(agent)
            agent = "Googlebot/2.1" if robot else f"{BROWSER}.{zlib.crc32(agent.encode())}"
            lines.append(log_line(page, time, client, agent, status, method))
            self.days.add(day_of(time))
            view = (method == "GET" and (status[0] == "2" or status == "304")
                    and page.lower().rpartition(".")[2] not in ASSETS)
            if not robot:
                visits[day_of(time), client, agent].append(Hit(time, page, view, status[0] in "45"))
        sessions = []
        for hits in visits.values():
            hits.sort(key=lambda hit: hit.time)
            for before, hit in zip([None] + hits, hits):
                if not before or hit.time - before.time > 1800:
                    sessions.append([])
                sessions[-1].append(hit)
        self.sessions = [hits for hits in sessions if all(h.page != "/robots.txt" for h in hits)]
        self.days = sorted(self.days)
        self.db = db
        db.import_lines(lines, settings={k: v for k, v in SETTINGS.items() if " " not in k})

    def get(self, url):
        return self.db.get(url, settings=SETTINGS)["items"]

    def sections(self, days):
        sessions, views = Counter(), Counter()
        for hits in self.sessions:
            if day_of(hits[0].time) in days:
                names = [name for hit in hits if hit.view for name in sections_of(hit.page)]
                views.update(names)
                sessions.update(set(names))
        return sorted(((name, sessions[name], views[name]) for name in views),
                      key=lambda row: (-row[1], row[0]))

    def traffic(self, page, step, first, last):
        def bucket(time):
            return start_of(day_of(time)) if step == "day" else time - time % 3600

        hours = [hour for day in self.days
                 for hour in range(start_of(day), start_of(day + dt.timedelta(1)), 3600)]
        rows = {bucket(hour): [0, 0, 0] for hour in hours if first - 3600 < hour <= last}
        fits = matcher(page or "*")
        for hits in self.sessions:
            hits = [hit for hit in hits if fits(hit.page)]
            opening = next((hit for hit in hits if hit.view), None)
            for hit in hits:
                if first <= hit.time <= last:
                    for column, count in enumerate((hit is opening, hit.view, hit.error)):
                        rows[bucket(hit.time)][column] += count
        return [(time, *counts) for time, counts in rows.items()]


def traffic_rows(items):
    return [(int(dt.datetime.fromisoformat(row["time"]).timestamp()), row["sessions"],
             row["page_views"], row["errors"]) for row in items]


def section_rows(items):
    return [(row["section"], row["sessions"], row["page_views"]) for row in items]


@pytest.fixture(scope="module", params=["planted", "blog-27-days"])
def site(request, new_db, planted):
    return Site(new_db(), planted(seed=2, days=30, sessions=300) if request.param == "planted"
                else request.getfixturevalue("shared_log")(request.param))


def test_sections_agree_with_a_count(site):
    expected = site.sections(site.days)
    assert len(expected) > 10 and set(NAMED) <= {row[0] for row in expected}
    assert section_rows(site.get("/v1/sections?limit=100000")) == expected
    days = site.days[3:9]
    assert section_rows(site.get(f"/v1/sections?limit=100000&from={days[0]}&to={days[-1]}")) == (
        site.sections(days))
    assert [row["section"] for row in site.get("/v1/sections?q=Mixed")] == ["Mixed"]


def test_curves_agree_with_a_count(site):
    days = site.days[3:9]
    daily = {day: {row[0]: row[1] for row in site.sections([day])} for day in days}
    groups = {row["day"]: row["sessions"] for row in site.get("/v1/days")}
    busiest = [row[0] for row in site.sections(days)[:10]]
    asked = f"&page={quote(busiest[-1])}&page=mixed&page=/no/such/*&page=Mixed"
    for query, names in ("", busiest), (asked, [busiest[-1], "Mixed"]):
        rows = site.get(f"/v1/history?of=sections&from={days[0]}&to={days[-1]}{query}")
        assert [(row["day"], row["id"], row["sessions"]) for row in rows] == [
            (str(day), name, daily[day].get(name, 0)) for day in days for name in names]
        assert [row["support"] for row in rows] == pytest.approx(
            [row["sessions"] / groups[row["day"]] for row in rows], abs=1e-6)


@pytest.mark.parametrize("step", ["hour", "day"])
@pytest.mark.parametrize("page", ["", "/", "Mixed", "/*s*"])
def test_traffic_agrees_with_a_count(site, page, step):
    end = start_of(site.days[-1] + dt.timedelta(1)) - 1
    url = f"/v1/traffic?page={page}&step={step}"
    expected = site.traffic(page, step, start_of(site.days[-7 if page else 0]), end)
    assert sum(row[1] for row in expected) > 100
    assert traffic_rows(site.get(url)) == expected
    first, last = start_of(site.days[2]) + 45678, end - 34567
    assert traffic_rows(site.get(f"{url}&from={first}&to={last}")) == (
        site.traffic(page, step, first, last))


def test_a_name_stands_for_its_pages_in_a_sequence(site):
    rows = site.get("/v1/support?page=slashed&page=Slashed")
    assert rows == site.get("/v1/support?page=*/&page=*/") and any(row["sessions"] for row in rows)


@pytest.mark.parametrize("day, hours", [("2025-03-09", 23), ("2025-11-02", 25)])
def test_a_day_on_which_the_clocks_change(db, day, hours):
    start = start_of(dt.date.fromisoformat(day))
    db.import_lines([log_line("/a", start + 3600 * hour + 3599) for hour in range(hours)],
                    settings=SETTINGS)
    for page in "", "/a":
        assert traffic_rows(db.items(f"/v1/traffic?page={page}")) == [
            (start + 3600 * hour, 1, 1, 0) for hour in range(hours)]
        assert traffic_rows(db.items(f"/v1/traffic?page={page}&step=day")) == [
            (start, hours, hours, 0)]


def test_silent_broken_and_unknown_pages(db):
    for url in "/v1/traffic", "/v1/traffic?page=/a", "/v1/sections", "/v1/history?of=sections":
        db.import_lines([])
        assert db.items(url) == []
    db.import_lines([log_line("/old", "2026-01-05 12:00:00"),
                     log_line("/broken", "2026-01-20 12:00:00", status=500),
                     log_line("/broken", "2026-01-20 12:00:00", status=500, agent="Googlebot")])

    def counts(query):
        return [row[1:] for row in traffic_rows(db.items(f"/v1/traffic?step=day&{query}"))]

    assert counts("page=/old") == [(0, 0, 0)]
    assert counts("page=/broken") == [(0, 0, 1)]
    assert counts("page=/old&page=/broken&from=2026-01-01") == [(1, 1, 0), (0, 0, 1)]
    assert counts("page=/unknown") == []


def test_a_scan_has_a_limit_and_the_whole_site_has_none(db):
    db.import_lines([log_line("/a", 1700000000 + 86400 * day) for day in range(367)])
    assert len(db.items("/v1/traffic?step=day")) == 367
    assert len(db.items("/v1/traffic?step=day&page=/a&from=2023-11-15")) == 366
    assert "the most is 366" in db.run("get", "/v1/traffic?page=/a&from=0", status=1).stderr


@pytest.mark.parametrize("url, cause", [
    ("/v1/traffic?step=week", "'step' must be hour or day"),
    ("/v1/traffic?from=2026-02-01&to=2026-01-01", "'from' is later than 'to'"),
    ("/v1/sections?to=soon", "'to' must be"),
    ("/v1/history?path=0123456789abcdef", "'path' needs of=paths"),
    ("/v1/history?of=paths", "needs a 'path'"),
    ("/v1/history?of=paths&path=/a", "'path' must be a path's id"),
    ("/v1/history?page=/a", "'page' needs of=sections")])
def test_a_bad_request_names_its_parameter(db, url, cause):
    db.import_lines([log_line()])
    assert cause in db.run("get", url, status=1).stderr


def test_a_section_needs_pages(db):
    refusal = db.run("check", settings={"section shop.pages": ""}, status=None)
    assert refusal.returncode and "section shop.pages: it needs a page" in refusal.stderr
