"""Movers: their figures against a count, and what is and is not listed."""
import datetime as dt
import json

import pytest

import naive
from harness import log_line
from test_journeys import journeys
from test_traffic import Site, sections_of

START = dt.date(2026, 1, 5)
STEADY = {f"/steady/{n}": lambda day: 30 for n in range(8)}


def day_after(days):
    return START + dt.timedelta(days)


def week_from(first):
    return f"/v1/movers?limit=100000&from={first}&to={first + dt.timedelta(6)}"


def lines_of(demand, days=28):
    """`demand` gives each page, or pages joined by spaces, its sessions as a function of day."""
    for day in range(days):
        visits = [pages for pages, sessions in demand.items() for _ in range(sessions(day))]
        for n, pages in enumerate(visits):
            for page in pages.split():
                yield log_line(page, f"{day_after(day)} 12:00:00", f"10.0.{n // 256}.{n % 256}")


def step(before, after):
    return lambda day: before if day < 21 else after


def listed(db, url="/v1/movers"):
    return [(row["path"], row["kind"], row["status"], row["repeats"]) for row in db.items(url)]


def holds(row, pages):
    if row["kind"] == "section":
        return any(row["path"] in sections_of(page) for page in pages)
    return naive.contains(pages, row["pages"])


@pytest.mark.parametrize("name, first", [("planted", day_after(23)),
                                         ("blog-27-days", dt.date(2016, 3, 3))])
def test_figures_agree_with_a_count(request, db, planted, name, first):
    site = Site(db, planted(seed=2, days=30, sessions=300) if name == "planted"
                else request.getfixturevalue("shared_log")(name))
    rows = site.get(week_from(first))
    assert len(rows) >= 3
    for column, offset in (("before", -7), ("after", 0)):
        days = [day for day in site.days if 0 <= (day - first).days - offset < 7]
        sessions = [pages for pages in journeys(site, days) if pages]
        for row in rows:
            count = sum(holds(row, pages) for pages in sessions)
            assert row[column] == pytest.approx(count / len(days))
            assert row[f"share_{column}"] == pytest.approx(count / len(sessions))


def launch_day(db, section):
    rows = db.items(f"/v1/support?page={section}")
    jumps = {row["day"]: row["support"] - before["support"] for before, row in zip(rows, rows[1:])}
    return dt.date.fromisoformat(max(jumps, key=jumps.get))


def test_a_launch_puts_its_sections_first(db, planted):
    log = planted(seed=3, days=60, sessions=600)
    db.import_files(log)
    groups = {f"/{name}/*": group
              for name, group in json.loads(log.with_suffix(".json").read_text()).items()}
    launched = {section for section, group in groups.items() if group == "late-launch"}
    rows = db.items(week_from(min(launch_day(db, section) for section in launched)))
    assert {row["path"] for row in rows[:3]} == launched
    assert all(groups[row["path"]] for row in rows if row["kind"] == "section")
    assert {row["kind"] for row in rows if row["repeats"]} == {"page", "path"}


@pytest.mark.parametrize("seed", range(1, 6))
def test_a_steady_site_lists_one_row_at_most(db, planted, seed):
    db.import_files(planted(seed=seed, days=30, sessions=300, groups=0))
    assert len(db.items("/v1/movers")) <= 1


def test_pages_move_whether_tracked_or_not(db):
    db.import_lines(lines_of({**STEADY, "/new": step(0, 9), "/gone": step(6, 0),
                              "/up": step(10, 40), "/down": step(60, 25)}),
                    settings={"history.min_sessions": 500})
    assert sorted(listed(db)) == [("/down", "page", "down", ""), ("/gone", "page", "gone", ""),
                                  ("/new", "page", "new", ""), ("/up", "page", "up", "")]
    [row] = db.items("/v1/movers?q=/up")
    assert [row[key] for key in ("before", "after", "previous_first_day", "previous_last_day",
                                 "first_day", "last_day")] == [
        10, 40, "2026-01-19", "2026-01-25", "2026-01-26", "2026-02-01"]


def test_a_flood_does_not_list_the_rest_and_its_section_leads(db):
    db.import_lines(lines_of({**STEADY, "/sale/a /sale/b": step(20, 900)}))
    assert listed(db) == [("/sale/*", "section", "up", ""), ("/sale/a", "page", "up", "/sale/*"),
                          ("/sale/b", "page", "up", "/sale/*"),
                          ("/sale/a > /sale/b", "path", "up", "/sale/*")]


def test_a_page_that_outruns_its_section_stands_by_itself(db):
    db.import_lines(lines_of({**STEADY, "/blog/old": step(40, 40), "/blog/hit": step(0, 100)}))
    assert listed(db) == [("/blog/hit", "page", "new", ""), ("/blog/*", "section", "up", "")]


def test_an_erratic_page_needs_a_larger_change(db):
    swings = [2, 90, 5, 1, 70, 3, 39]
    db.import_lines(lines_of({**STEADY, "/calm": step(30, 60),
                              "/erratic": lambda day: swings[day % 7] * step(1, 2)(day)}))
    assert listed(db) == [("/calm", "page", "up", "")]


def test_a_partly_covered_day_makes_no_movers(db):
    last = f"/v1/movers?from={day_after(27)}"
    morning = {page: lambda day: 30 if day < 27 else 3 for page in STEADY}
    db.import_lines(lines_of({**morning, "/early": lambda day: 40}))
    assert listed(db) == listed(db, last) == []


def test_a_period_without_sessions_gives_no_rows(db):
    db.import_lines(lines_of(STEADY, days=5))
    for period in ("", "?from=2020-01-01&to=2020-01-07", "?from=2026-01-10", "?from=0", "?to=0"):
        assert listed(db, f"/v1/movers{period}") == []
