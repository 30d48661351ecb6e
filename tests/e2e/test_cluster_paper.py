"""cluster.method = paper, from log lines to the stored run."""
import itertools
import time

import numpy as np
import pytest

from harness import log_line

START = 1704067200  # 2024-01-01
DAY = 86400
SESSIONS_A_DAY = 60
W = [16, 4, 10, 4, 16, 18]
M = [2, 12, 9, 12, 2, 2]
PAPER = {"cluster.method": "paper", "cluster.epsilon": 0.2}


def site(days=range(len(W))):
    """A trail through /w/ and one through /m/, and enough other sessions to fill each day."""
    for day in days:
        trails = [["/w/1", "/w/2"]] * W[day % len(W)] + [["/m/1", "/m/2"]] * M[day % len(M)]
        trails += [[f"/other{day}-{i}"] for i in range(SESSIONS_A_DAY - len(trails))]
        for visitor, trail in enumerate(trails):
            for step, page in enumerate(trail):
                yield log_line(page, START + day * DAY + visitor * 60 + step, f"192.0.2.{visitor}")


def analyze(db, **options):
    settings = {**PAPER, **{f"cluster.{key}": value for key, value in options.items()}}
    return db.run("analyze", "--only", "cluster", settings=settings).stdout


def part(db, cluster, name, query=""):
    return db.items(f"/v1/clusters/{cluster['id']}/{name}{query}")


def test_a_w_and_an_m_become_clusters_with_curves_and_subtrees(db):
    db.import_lines(site())
    summary = analyze(db)
    assert "2 clusters of 6 paths" in summary and "/w/*" in summary

    run, = db.items("/v1/runs")
    assert (run["day"], run["clusters"], run["subtrees"]) == ("2024-01-06", 2, 2)
    assert (run["smoothing"], run["h_min"], run["reason"]) == (2, 1, None)
    paths = db.items("/v1/paths")
    for cluster, name, curve in zip(db.items("/v1/clusters"), "wm", (W, M), strict=True):
        # Each session supports all three members, and counts once.
        assert (cluster["label"], cluster["sessions"]) == (f"/{name}/*", sum(curve))
        assert [row["sessions"] for row in part(db, cluster, "history")] == curve
        members = part(db, cluster, "members")
        first, second = f"/{name}/1", f"/{name}/2"
        assert [member["pages"] for member in members] == [[first], [second], [first, second]]
        assert members == [path for path in paths if path["cluster"] == cluster["id"]]
        subtree, = part(db, cluster, "subtrees")
        assert subtree["members"] == [members[0]["id"], members[2]["id"]]


def test_a_run_replaces_only_one_of_the_same_day_and_settings(db):
    db.import_lines(site())
    analyze(db)
    analyze(db, beta=0.9)
    analyze(db)
    runs = db.items("/v1/runs")
    assert [(run["id"], run["beta"]) for run in runs] == [("3", 0.8), ("2", 0.9)]


def test_an_old_run_outlives_its_paths(db):
    db.import_lines(site())
    analyze(db)
    clusters = db.items("/v1/clusters")
    members = part(db, clusters[0], "members")
    db.import_lines(site([6]))
    analyze(db)
    assert [(row["id"], row["first_seen"]) for row in db.items("/v1/clusters")] == [
        (row["id"], "2024-01-06") for row in clusters]

    db.run("analyze", "--only", "cluster", settings={**PAPER, "history.min_sessions": 1000})
    assert db.items("/v1/paths") == db.items("/v1/clusters") == []
    assert db.items("/v1/clusters?run=1") == clusters
    assert part(db, clusters[0], "members", "?run=1") == members


@pytest.mark.parametrize("days, options, reason", [
    (2, {}, "needs 3 finished days"),
    (6, {"smoothing": 30}, "needs 32 finished days"),
    (6, {"min_points": 4}, "No 4 of the 6 paths"),
    (6, {"min_points": 7}, "the history tracks 6"),
])
def test_a_run_that_finds_nothing_says_why(db, days, options, reason):
    db.import_lines(site(range(days)))
    assert reason in analyze(db, **options)
    run, = db.items("/v1/runs")
    assert reason in run["reason"] and (run["clusters"], run["h_avg"]) == (0, None)


def test_an_empty_run_gives_way_to_one_of_older_days(db):
    db.import_lines([log_line("/", time.time() + 2 * DAY)])
    assert "No finished day has sessions" in analyze(db)
    db.import_lines(site())
    analyze(db)
    assert [(run["day"], run["clusters"]) for run in db.items("/v1/runs")] == [("2024-01-06", 2)]


def test_analyze_refuses_an_unknown_half(db):
    assert "cluster or classify" in db.run("analyze", "--only", "both", status=2).stderr


def signature(supports, smoothing):
    larger = np.maximum(supports[:-1], supports[1:])
    chi = np.abs(np.diff(supports)) / np.where(larger > 0, larger, 1)
    return np.convolve((chi - chi.mean()) / chi.std(), np.ones(smoothing) / smoothing, "valid")


def test_the_quality_figures_agree_with_numpy(db):
    random = np.random.default_rng(1)
    counts = np.repeat(random.integers(5, 40, (3, 12)), 4, axis=0) + random.integers(0, 2, (12, 12))
    counts[0] *= 2
    db.import_lines((log_line(f"/{page}", START + day * DAY + second)
                     for (page, day), count in np.ndenumerate(counts) for second in range(count)),
                    settings={"history.session_gap": 0})
    analyze(db, epsilon=0.5, smoothing=3)

    signatures = [signature(row, 3) for row in counts / counts.sum(axis=0)]
    clusters = [[signatures[int(member["pages"][0][1:])] for member in part(db, cluster, "members")]
                for cluster in db.items("/v1/clusters")]
    assert len(clusters) == 3

    def similarities(pairs):
        return [np.exp(-np.linalg.norm(a - b)) for a, b in pairs]

    within = [similarities(itertools.combinations(cluster, 2)) for cluster in clusters]
    between = [similarities(itertools.product(*two)) for two in itertools.combinations(clusters, 2)]
    run, = db.items("/v1/runs")
    assert [run[name] for name in ("h_avg", "h_min", "s_avg", "s_max")] == pytest.approx([
        np.mean(sum(within, [])), min(map(np.mean, within)),
        np.mean(sum(between, [])), max(map(np.mean, between))], abs=1e-5)
