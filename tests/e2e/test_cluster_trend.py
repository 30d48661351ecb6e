"""cluster.method = trend finds what is there, and nothing where nothing is."""
import json
import random

import pytest

import score_clusters
import score_held_out
from harness import log_line

START = 1767571200  # 2026-01-05, where planted sites begin
DAY = 86400


def clustered_paths(db, **options):
    db.run("analyze", "--only", "cluster", **options)
    return db.items("/v1/paths?limit=100000")


def groups(paths):
    members = {}
    for path in paths:
        members.setdefault(path["cluster"], set()).add(path["path"])
    return sorted(sorted(names) for cluster, names in members.items() if cluster)


def visits(pages, day, count, name):
    return [log_line(page, START + day * DAY + 40000 + step, f"{name}-{n}.example")
            for n in range(count) for step, page in enumerate(pages)]


@pytest.mark.parametrize("options, least", [
    ({"seed": 1}, 0.97), ({"seed": 7, "days": 21, "sessions": 600}, 0.82)])
def test_the_planted_groups_are_found(db, planted, options, least):
    log = planted(**options)
    db.import_files(log)
    paths = clustered_paths(db)
    assert score_clusters.score(paths, json.loads(log.with_suffix(".json").read_text())) >= least
    assert groups(clustered_paths(db, env={"CLEOPATRA_THREADS": "1"})) == groups(paths)


@pytest.mark.threaded
def test_many_threads_find_the_groups_that_one_does(db, planted):
    db.import_files(planted(seed=7, days=21, sessions=600))
    alone = groups(clustered_paths(db, env={"CLEOPATRA_THREADS": "1"}))
    assert alone and groups(clustered_paths(db, env={"CLEOPATRA_THREADS": "4"})) == alone


@pytest.mark.parametrize("seed", [3, 4])
def test_a_steady_site_gives_nothing_even_when_one_page_is_flooded(db, planted, seed):
    db.import_files(planted(seed=seed, days=40, sessions=400, groups=0))
    paths = clustered_paths(db)
    assert groups(paths) == []
    assert "each is steady" in db.items("/v1/runs")[0]["reason"]

    busiest_section = paths[1]["pages"]
    days = random.Random(seed).sample(range(40), 5)
    db.import_lines(line for day in days for line in visits(busiest_section, day, 1500, "flood"))
    assert groups(clustered_paths(db)) == []


def test_an_erratic_page_with_most_of_the_traffic_does_not_steer_the_baseline(db):
    rng = random.Random(1)
    db.import_lines(line for day in range(20) for page in ["/", *(f"/{n}" for n in range(6))]
                    for line in visits([page], day, rng.choice([40, 600]) if page == "/"
                                       else rng.randint(4, 8), page[1:] or "home"))
    assert groups(clustered_paths(db)) == []


def test_one_section_that_goes_down_is_a_cluster_with_days_missing_around_it(db):
    lines = []
    for day in [*range(10), *range(14, 30)]:
        for section in "abcdef":
            down = section == "a" and day in (20, 21, 22)
            lines += visits([f"/{section}/", f"/{section}/x"], day, 0 if down else 25, section)
    db.import_lines(lines)
    assert groups(clustered_paths(db)) == [["/a/", "/a/ > /a/x", "/a/x"]]


def test_clusters_of_a_real_log_predict_its_other_hours(db, shared_log):
    lines = shared_log("calgary-100-days").read_text(errors="replace").splitlines(keepends=True)
    db.import_lines(score_held_out.even_hours(lines),
                    settings={"history.session_gap": 0, "history.timezone": "America/Edmonton"})
    assert score_held_out.score(clustered_paths(db), lines) >= 0.17
