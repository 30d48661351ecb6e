"""From hits to the H-WAS history: days, sessions, robots, the WAS tree and support."""
import datetime as dt
import gzip
import random
import time

import pytest

import naive
from harness import log_line

START = 1767571200  # 2026-01-05 00:00 UTC
EVERY_PATH = {"history.min_sessions": 1}


def visit(pages, client="203.0.113.7", start=START + 43200, **fields):
    return [log_line(f"/{page}", start + n, client, **fields) for n, page in enumerate(pages)]


def paths_of(db):
    return [(tuple(row["pages"]), row["starts"], row["sessions"])
            for row in db.items("/v1/paths?limit=100000")]


def day_column(db, name):
    return {row["day"]: row[name] for row in db.items("/v1/days")}


def test_the_tree_cuts_its_trail_back_and_support_allows_gaps(db):
    db.import_lines(visit("abdbcaf") + visit("xayb", "203.0.113.8"), settings=EVERY_PATH)
    paths = {"".join(page[1] for page in pages): rest for pages, *rest in paths_of(db)}
    assert {name for name, (starts, _) in paths.items() if starts} == {
        "a", "ab", "abd", "abc", "af", "x", "xa", "xay", "xayb"}
    assert paths["ab"] == [1, 2]
    assert paths["b"] == [0, 2]


def random_hits(rng):
    pages = [f"/p{n}" for n in range(rng.choice([3, 8, 150]))]
    weights = [1 / (n + 1) for n in range(len(pages))]
    hits = []
    for _ in range(250):
        moment = START + rng.choice([0, 1, 2, 4, 5]) * 86400 + rng.randrange(86400)
        client = f"10.0.0.{rng.randrange(120)}"
        for page in rng.choices(pages, weights, k=rng.choice([1, 2, 3, 5, 9, 9, 90])):
            hits.append(naive.Hit(moment, client, page))
            moment += rng.choices([0, 1, 60, 1800, 1801], [20, 40, 40, 2, 2])[0]
    rng.shuffle(hits)
    return hits


@pytest.mark.parametrize("seed", range(12))
def test_paths_and_supports_agree_with_a_naive_counter(db, seed):
    rng = random.Random(seed)
    hits = random_hits(rng)
    limits = {"min_sessions": rng.choice([1, 2, 5]), "max_depth": rng.choice([2, 8]),
              "max_paths": rng.choice([40, 50000])}
    window, gap = rng.choice([4, 180]), rng.choice([1800, 1800, 60, 0])
    settings = {f"history.{key}": value for key, value in limits.items()}
    db.import_lines([log_line(hit.page, hit.time, hit.client) for hit in hits],
                    settings={**settings, "history.window": window,
                              "history.session_gap": f"{gap}s"})

    days = naive.sequences_by_day(hits, gap)
    assert day_column(db, "sessions") == {day: len(group) for day, group in days.items()}
    first = str(dt.date.fromisoformat(max(days)) - dt.timedelta(window - 1))
    in_window = [sequence for day, group in days.items() if day >= first for sequence in group]
    assert paths_of(db) == naive.tracked(in_window, **limits)

    rows = db.items("/v1/paths?limit=100000")
    for row in rng.sample(rows, min(3, len(rows))):
        history = db.items(f"/v1/paths/{row['id']}/history?from=2026-01-01")
        assert {point["day"]: point["sessions"] for point in history} == {
            day: naive.support(group, row["pages"]) for day, group in days.items()}
    untracked = db.items("/v1/support?page=/p1&page=/p0&page=/p1&from=2026-01-01")
    assert [point["sessions"] for point in untracked] == [
        naive.support(group, ["/p1", "/p0", "/p1"]) for group in days.values()]


@pytest.mark.threaded
@pytest.mark.parametrize("seed, window, max_paths", [(0, 180, 50000), (1, 5, 50000), (2, 180, 30)])
def test_days_that_come_one_by_one_give_the_same_paths_and_counts(db, seed, window, max_paths):
    rng = random.Random(seed)
    limits = {"min_sessions": 4, "max_depth": 8, "max_paths": max_paths}
    settings = {f"history.{key}": value for key, value in {**limits, "window": window}.items()}
    hits = []
    for turn, day in enumerate([0, 1, 2, 4, 5, 3, 6, 4, 7]):
        new = [naive.Hit(START + day * 86400 + turn * 3600 + step, f"10.0.{turn}.{client}", page)
               for client in range(30) for step, page in enumerate(
                   rng.choices([f"/p{n}" for n in range(6 + turn)], k=rng.randrange(1, 6)))]
        hits += new
        db.import_lines([log_line(hit.page, hit.time, hit.client) for hit in new],
                        settings=settings)
        days = naive.sequences_by_day(hits, 1800)
        first = str(dt.date.fromisoformat(max(days)) - dt.timedelta(window - 1))
        in_window = [sequence for day, group in days.items() if day >= first for sequence in group]
        assert paths_of(db) == naive.tracked(in_window, **limits)

    for row in db.items("/v1/paths?limit=100000")[-10:]:
        history = db.items(f"/v1/paths/{row['id']}/history?from=2026-01-01")
        assert {point["day"]: point["sessions"] for point in history} == {
            day: naive.support(group, row["pages"]) for day, group in days.items()}


def test_only_answered_gets_of_pages_are_page_views(db):
    db.import_lines([
        log_line("/a"), log_line("/a", status=304), log_line("/b", status=206),
        log_line("/moved", status=301), log_line("/gone", status=404),
        log_line("/broken", status=503), log_line("/form", method="POST"),
        log_line("/LOGO.PNG"), log_line("/blog/feed/"), log_line("/wp-login.php"),
        log_line("/.well-known/security.txt"), log_line("/sitemap_index.xml")], settings=EVERY_PATH)
    assert db.items("/v1/days") == [{
        "day": "2026-01-05", "hits": 12, "page_views": 3, "sessions": 1, "bot_sessions": 0,
        "errors_4xx": 1, "errors_5xx": 1, "finished": True}]
    assert paths_of(db) == [(("/a",), 1, 1), (("/b",), 0, 1), (("/a", "/b"), 1, 1)]


def test_robots_are_counted_and_stay_out_of_the_history(db):
    many = [log_line(f"/{n}", START + n // 4, "10.0.0.6") for n in range(10001)]
    db.import_lines(
        visit("a", "10.0.0.1") + visit("b", "10.0.0.2", agent="Googlebot/2.1")
        + visit("c", "10.0.0.3", agent="-") + visit(["robots.txt", "d"], "10.0.0.4")
        + visit("e", "10.0.0.5", agent="Mozilla/5.0 (Acme, Inc) Probe") + many
        + visit("f", "198.51.100.9"),
        settings={**EVERY_PATH, "bots.agents": "nothing, (Acme, Inc) Probe",
                  "bots.networks": "198.51.100.0/24"})
    day, = db.items("/v1/days")
    assert (day["sessions"], day["bot_sessions"], day["page_views"]) == (1, 6, 10007)
    assert paths_of(db) == [(("/a",), 1, 1)]


def test_days_follow_the_time_zone_through_both_changes_of_the_clocks(db):
    spring, autumn = 1774742400 - 3600, 1792886400 - 7200  # midnight in Paris
    hours = [start + 3600 * n for start in (spring, autumn) for n in range(26)]
    db.import_lines([log_line("/", hour) for hour in hours],
                    settings={"history.timezone": "Europe/Paris"})
    assert day_column(db, "hits") == {
        "2026-03-29": 23, "2026-03-30": 3, "2026-10-25": 25, "2026-10-26": 1}


def test_a_changed_setting_derives_the_stored_days_again(db):
    db.import_lines([log_line("/item/1", "2026-01-05 23:50"),
                     log_line("/item/2", "2026-01-06 00:10")], settings=EVERY_PATH)
    assert day_column(db, "sessions") == {"2026-01-05": 1, "2026-01-06": 1}

    db.run("analyze", settings={"history.timezone": "America/New_York",
                                "pages.rewrite": r"^/item/\d+ /item/:n"})
    for _ in range(2):
        assert day_column(db, "sessions") == {"2026-01-05": 1}
        assert paths_of(db) == [(("/item/:n",), 1, 1)]
        db.run("analyze", env={"TZ": "Asia/Tokyo"})  # the database remembers


def test_a_newly_tracked_path_gets_its_past(db):
    settings = {"history.min_sessions": 2, "history.window": 2}
    db.import_lines(visit("n") + visit("o", start=START + 86400 * 9), settings=settings)
    assert paths_of(db) == []
    db.import_lines(visit("n", "10.0.0.1", START + 86400 * 10)
                    + visit("n", "10.0.0.2", START + 86400 * 10))
    path, = db.items("/v1/paths")
    history = db.items(f"/v1/paths/{path['id']}/history?from=2026-01-01")
    assert [(point["day"], point["sessions"]) for point in history] == [
        ("2026-01-05", 1), ("2026-01-14", 0), ("2026-01-15", 2)]


def test_a_clock_years_ahead_does_not_move_the_window(db):
    db.import_lines(visit("a") + visit("b", start=time.time() + 86400 * 4000), settings=EVERY_PATH)
    assert list(day_column(db, "finished").values()) == [True, False]
    assert paths_of(db) == [(("/a",), 1, 1)]


def test_a_day_too_big_for_memory_and_its_copy_count_once(db, tmp_path):
    stamps = [log_line("/PAGE", START + 2 * n, "CLIENT", agent="Firefox") for n in range(600)]
    lines = [stamps[step + visitor % 500].replace("PAGE", f"{step}-{visitor % 3}")
             .replace("CLIENT", f"10.{visitor >> 16}.{visitor >> 8 & 255}.{visitor & 255}")
             for visitor in range(330000) for step in range(2)]
    db.import_lines(lines)
    db.import_lines(lines[1:])
    day, = db.items("/v1/days")
    assert (day["hits"], day["sessions"]) == (660000, 330000)
    assert {(starts, sessions) for pages, starts, sessions in paths_of(db) if len(pages) == 2} == {
        (110000, 110000)}


def figures(db):
    return db.items("/v1/days"), db.items("/v1/paths?limit=100000")


@pytest.fixture(scope="module")
def planted_db(new_db, planted):
    db = new_db()
    db.import_files(planted(seed=1))
    return db


def test_the_planted_site_has_its_known_figures(planted_db):
    days, paths = figures(planted_db)
    assert [sum(day[name] for day in days)
            for name in ("hits", "page_views", "sessions", "bot_sessions")] == [
        1288826, 677505, 190198, 1799]
    assert (len(paths), sum(path["sessions"] for path in paths)) == (2021, 857435)
    assert [(path["starts"], path["sessions"]) for path in paths
            if path["pages"] == ["/laze/", "/laze/misila"]] == [(6874, 9062)]


def test_neither_a_copy_nor_pieces_in_reverse_change_a_figure(new_db, planted, tmp_path):
    log = planted(seed=2, days=30, sessions=300)
    lines = log.read_bytes().splitlines(keepends=True)
    pieces = [tmp_path / f"piece{n}" for n in range(10)]
    for n, piece in enumerate(pieces):
        piece.write_bytes(b"".join(lines[n * len(lines) // 10:(n + 1) * len(lines) // 10]))
    (tmp_path / "log.gz").write_bytes(gzip.compress(log.read_bytes(), 1))

    whole, pieced = new_db(), new_db()
    whole.import_files(log)
    expected = figures(whole)
    for files in [log], [tmp_path / "log.gz"], reversed(pieces):
        whole.import_files(*files)
        assert figures(whole) == expected
    pieced.import_files(*reversed(pieces), env={"CLEOPATRA_THREADS": "3"})
    assert figures(pieced) == expected


def test_one_day_of_nasa(db, shared_log):
    db.import_files(shared_log("nasa-one-day"), settings={"history.timezone": "America/New_York"})
    day, = db.items("/v1/days")
    assert (day["hits"], day["sessions"]) == (20000, 1841)


def test_on_a_day_of_over_a_million_pages_the_rare_ones_share_a_name(db):
    line = log_line("/PAGE", START, "CLIENT", agent="Firefox")
    lines = [line.replace("PAGE", f"x{n}").replace("CLIENT", f"c{n // 1000}")
             for n in range(1100000)]
    lines += [line.replace("PAGE", f"order/{n:016x}a").replace("CLIENT", f"buyer{n}")
              for n in range(50)]
    db.import_lines(lines)
    day, = db.items("/v1/days")
    assert (day["hits"], day["page_views"], day["sessions"]) == (1100050, 1100050, 1150)
    assert [(pages, sessions) for pages, _, sessions in paths_of(db)] == [
        (("/(other)",), 1100), (("/order/:id",), 50)]
