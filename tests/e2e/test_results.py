"""Clusters as a person reads them: shapes, periods, curves and the printed table."""
import datetime as dt
import unicodedata

import pytest

from harness import log_line

FIRST = dt.datetime(2026, 1, 3, 12)  # a Saturday
ONE_HIT_SESSIONS = {"history.session_gap": 0}


def import_site(db, days, demand, section="news", settings=None):
    """Twelve steady pages, and four in `section` with demand(day) sessions each."""
    def lines():
        for day in days:
            pages = [f"/steady{i}" for i in range(12)] * 5
            pages += [f"/{section}/{i}" for i in range(4)] * demand(day)
            for second, page in enumerate(pages):
                yield log_line(page, FIRST + dt.timedelta(day, second))
    db.import_lines(lines(), settings={**ONE_HIT_SESSIONS, **(settings or {})})


def analyze(db, **options):
    settings = {f"cluster.{key}": value for key, value in options.items()}
    return db.run("analyze", "--only", "cluster", settings=settings).stdout


def test_the_table_shows_a_dip_and_the_missing_days(db):
    import_site(db, [*range(5), *range(7, 30)], lambda day: 0 if 15 <= day < 20 else 12)
    summary = analyze(db)
    cluster, = db.items("/v1/clusters")
    assert cluster["label"] == "/news/*"
    assert cluster["shape"] == "a dip from 2026-01-18 to 2026-01-22"
    assert cluster["id"] in summary and cluster["shape"] in summary
    assert "█" * 5 + "  " + "█" * 8 + "▁" * 5 + "█" * 10 + "\n" in summary


def test_the_table_fits_and_is_plain_text_whatever_the_pages_are_called(db):
    import_site(db, range(130), lambda day: 12 * (day > 99), "%1B[2J%C2%9B" + "語" * 90)
    lines = analyze(db).splitlines()
    assert any("語…" in line for line in lines)
    for line in lines:
        assert sum(1 + (unicodedata.east_asian_width(c) == "W") for c in line) <= 100
        assert line.isprintable()


@pytest.mark.parametrize("method", ["trend", "paper"])
def test_parts_of_weeks_at_the_ends_are_no_change(db, method):
    import_site(db, range(2 + 70 + 3), lambda day: 30 if day % 7 < 2 else 2)
    analyze(db, method=method)
    assert "weekends" in [cluster["shape"] for cluster in db.items("/v1/clusters")]
    analyze(db, method=method, period="week")
    assert "/news/*" not in [cluster["label"] for cluster in db.items("/v1/clusters")]


@pytest.mark.parametrize("period", ["week", "month"])
def test_longer_periods_find_a_step_and_keep_the_curve_daily(db, period):
    import_site(db, range(240), lambda day: 9 if day >= 130 else 1,
                settings={"history.window": 365})
    analyze(db, period=period)
    cluster, = db.items("/v1/clusters")
    assert cluster["shape"] == "a step up on 2026-05-13"
    assert len(db.items(f"/v1/clusters/{cluster['id']}/history")) == 240


@pytest.mark.parametrize("method", ["trend", "paper"])
@pytest.mark.parametrize("period, days", [("week", 3), ("week", 10), ("month", 10), ("month", 60)])
def test_too_few_periods_are_named_in_the_reason(db, method, period, days):
    import_site(db, range(days), lambda day: day)
    analyze(db, method=method, period=period)
    assert period in db.items("/v1/runs")[0]["reason"]


def test_history_gives_many_paths_the_curves_that_each_has_alone(db, planted):
    assert db.run("import", str(planted(seed=2, days=30, sessions=300))).returncode == 0
    paths = [path for order in ("-depth", "-sessions")
             for path in db.get(f"/v1/paths?limit=3&sort={order}")["items"]]
    assert max(path["depth"] for path in paths) > 1
    ids = [path["id"] for path in paths]
    asked = "".join(f"&path={each}" for each in [*ids, ids[0], "0123456789abcdef"])
    days = "from=2026-01-08&to=2026-01-20"
    rows = db.items(f"/v1/history?of=paths&{days}{asked}")
    assert [row["id"] for row in rows] == ids * 13
    for path in paths:
        alone = db.items(f"/v1/paths/{path['id']}/history?{days}")
        assert [(row["label"], row["day"], row["sessions"], row["support"])
                for row in rows if row["id"] == path["id"]] == [
            (path["path"], row["day"], row["sessions"], row["support"]) for row in alone]
    assert db.items("/v1/history?of=paths&path=0123456789abcdef") == []


def test_history_gives_each_clusters_curve_with_local_midnights(db):
    assert db.run("import", "-").returncode == 0 and db.items("/v1/history?of=clusters") == []
    import_site(db, range(30), lambda day: day, settings={"history.timezone": "Asia/Tokyo"})
    analyze(db)
    cluster, = db.items("/v1/clusters")
    assert len(db.items("/v1/history?of=clusters")) == 30
    query = f"of=clusters&from=2026-01-08&to=2026-01-08&run={cluster['run']}"
    assert db.items(f"/v1/history?{query}") == [
        {"time": "2026-01-07T15:00:00Z", "day": "2026-01-08", "id": cluster["id"],
         "label": "/news/*", "sessions": 20, "support": 0.25}]
    refusal = db.run("get", "/v1/history?of=cats", status=1)
    assert "must be clusters" in refusal.stdout + refusal.stderr
