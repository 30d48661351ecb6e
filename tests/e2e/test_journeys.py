"""Funnels and transitions, against counts made here from the log's text."""
import itertools
from collections import Counter
from urllib.parse import quote

import pytest

from harness import log_line
from test_traffic import Site, day_of, matcher


def journeys(site, days):
    """Each session's pages, without immediate repeats."""
    return [[page for page, _ in itertools.groupby(hit.page for hit in hits if hit.view)]
            for hits in site.sessions if day_of(hits[0].time) in days]


def steps_taken(pages, steps):
    rest = iter(pages)
    return len(list(itertools.takewhile(lambda fits: any(map(fits, rest)), steps)))


def moves(pages, fits):
    for before, page, after in zip([None] + pages, pages, pages[1:] + [None]):
        if fits(page):
            yield ("previous", before) if before else ("entry", page)
            yield ("next", after) if after else ("exit", page)


def query(pages):
    return "&".join(f"page={quote(page)}" for page in pages)


def ranges(site):
    some = site.days[3:12]
    return [(site.days, ""), (some, f"&from={some[0]}&to={some[-1]}"),
            (site.days[20:], f"&from={site.days[20]}")]


@pytest.fixture(scope="module", params=["planted", "blog-27-days"])
def site(request, new_db, planted):
    return Site(new_db(), planted(seed=2, days=30, sessions=300) if request.param == "planted"
                else request.getfixturevalue("shared_log")(request.param))


def test_funnels_agree_with_a_count(site):
    for days, period in ranges(site):
        sessions = journeys(site, days)
        common = Counter(tuple(pages[:3]) for pages in sessions if len(pages) > 2).most_common(2)
        for steps in [pages for pages, _ in common] + [["/*", "/", "/*", "/*"], ["/", "Slashed"]]:
            taken = [steps_taken(pages, map(matcher, steps)) for pages in sessions]
            counts = [sum(n > step for n in taken) for step in range(len(steps))]
            rows = site.get(f"/v1/funnel?{query(steps)}{period}")
            assert [(row["step"], row["page"], row["sessions"]) for row in rows] == list(
                zip(itertools.count(1), steps, counts))
            assert [row["conversion"] for row in rows] == pytest.approx(
                [count / counts[0] for count in counts])
            assert sum(row["lost"] for row in rows) == counts[0] - counts[-1]


def test_transitions_agree_with_a_count(site):
    for days, period in ranges(site):
        sessions = journeys(site, days)
        views = Counter(itertools.chain(*sessions)).most_common()
        for page in (views[0][0], views[1][0], views[-1][0], "/*a*", "Slashed"):
            fits = matcher(page)
            expected = Counter(move for pages in sessions for move in set(moves(pages, fits)))
            seen = sum(any(map(fits, pages)) for pages in sessions)
            rows = site.get(f"/v1/transitions?limit=100000&{query([page])}{period}")
            assert {(row["direction"], row["page"]): row["sessions"] for row in rows} == expected
            counts = sorted(expected.values(), reverse=True)
            assert [row["share"] for row in rows] == pytest.approx([n / seen for n in counts])


def test_a_step_that_no_one_took_is_zero_and_an_unknown_one_empties_the_list(db):
    db.import_lines([log_line("/cart"), log_line("/paid"),
                     log_line("/cart", "2026-01-06 12:00:00")])
    rows = db.items("/v1/funnel?page=/cart&page=/paid&from=2026-01-06")
    assert [(row["sessions"], row["conversion"]) for row in rows] == [(1, 1), (0, 0)]
    for url in ("funnel?page=/cart&page=/payed", "funnel?page=/card&page=/paid",
                "funnel?page=/cart&to=2020-01-01", "transitions?page=/card"):
        assert db.get(f"/v1/{url}") == {"items": [], "next": ""}


def test_bad_questions_name_the_parameter(db):
    db.import_lines([log_line("/a")])
    assert len(db.items(f"/v1/funnel?{query(['/a'] * 20)}")) == 20
    for url, cause in [(f"funnel?{query(['/a'] * 21)}", "'page' is given 21 times"),
                       ("funnel", "'page' is missing"), ("transitions", "'page' is missing"),
                       ("transitions?page=/a&page=/b", "'page' is given more than once"),
                       ("funnel?page=/a&from=2026-02-01&to=2026-01-01", "'from' is later"),
                       ("transitions?page=/a&to=soon", "'to' must be")]:
        assert cause in db.run("get", f"/v1/{url}", status=1).stderr
