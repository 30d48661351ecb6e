"""DBSCAN against scikit-learn's, and merging against a plain NumPy version, on seeded points."""
import itertools
import json

import numpy as np
import pytest
from sklearn.cluster import DBSCAN

from harness import driver


def points_for(seed, count, width):
    """Blobs and scattered points, some repeated. On a grid of eighths all distances are exact."""
    random = np.random.default_rng(seed)
    centres = random.uniform(-12, 12, (count // 25, width))
    blobs = centres[random.integers(len(centres), size=count)]
    points = blobs + random.normal(size=(count, width)) * random.choice([.3, .6, 3], (count, 1))
    return (np.round(points[random.integers(count, size=count)] * 8) / 8).astype(np.float32)


def run(points, epsilon, min_points, threads=2):
    answer = driver("dbscan", *points.shape, epsilon, min_points, stdin=points.tobytes(),
                    env={"CLEOPATRA_THREADS": str(threads)})
    return {key: np.array(value) for key, value in json.loads(answer).items()}


def groups(labels):
    return {frozenset(np.flatnonzero(labels == label)) for label in set(labels) - {-1}}


def check(points, labels, epsilon, min_points):
    """Returns the core points. Borders are free in DBSCAN; ours join their nearest core point."""
    expected = DBSCAN(eps=epsilon, min_samples=min_points, algorithm="kd_tree").fit(points)
    core = expected.core_sample_indices_
    assert groups(labels[core]) == groups(expected.labels_[core])
    assert np.array_equal(labels == -1, expected.labels_ == -1)
    for border in set(np.flatnonzero(labels >= 0)) - set(core):
        distances = ((points[core] - points[border]) ** 2).sum(axis=1)
        assert labels[border] in labels[core[distances == distances.min()]]
    return core


@pytest.mark.parametrize("min_points", [1, 3, 7])
@pytest.mark.parametrize("count, width, epsilon", [
    (100, 1, .125), (900, 2, .5), (2000, 2, 2), (700, 5, 1.25), (1000, 40, 4)])
def test_dbscan_agrees_with_scikit_learn(count, width, epsilon, min_points):
    points = points_for(count + min_points, count, width)
    found = run(points, epsilon, min_points)
    assert np.array_equal(found["core"], check(points, found["labels"], epsilon, min_points))
    check(points[:, :1], found["line"], epsilon, min_points)


@pytest.mark.parametrize("offset", [0, 4096])
def test_rounding_in_the_sketches_loses_no_pair_at_exactly_epsilon(offset):
    """The two of a pair differ by a constant, so their sketches are as far apart as they are."""
    rows = np.random.default_rng(1).integers(-40, 40, (400, 256)) / 8 + offset
    points = np.concatenate([rows, rows + .125]).astype(np.float32)
    assert groups(run(points, 2, 2)["labels"]) == {frozenset({i, i + 400}) for i in range(400)}


@pytest.mark.threaded
def test_the_result_depends_on_neither_threads_nor_order():
    points = points_for(1, 3000, 2)
    labels = run(points, .5, 6, threads=1)["labels"]
    assert len(groups(labels)) > 5
    assert groups(run(points[::-1], .5, 6, threads=4)["labels"][::-1]) == groups(labels)


@pytest.mark.parametrize("seed", range(3))
def test_merging_joins_the_nearest_centroids_first(seed):
    points = np.random.default_rng(seed).uniform(0, 8, (150, 2)).astype(np.float32)
    found = run(points, .45, 1)
    clusters = [list(group) for group in groups(found["labels"])]
    while True:
        centroids = [points[members].mean(axis=0) for members in clusters]
        distance, a, b = min((np.hypot(*(centroids[a] - centroids[b])), a, b)
                             for a, b in itertools.combinations(range(len(clusters)), 2))
        if distance >= .9:
            break
        clusters[a] += clusters.pop(b)
    assert len(clusters) < len(groups(found["labels"]))
    assert groups(found["merged"]) == set(map(frozenset, clusters))
