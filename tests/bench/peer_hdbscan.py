"""Score scikit-learn's HDBSCAN on a planted site, at each of a grid of settings; prints JSON.

    cleopatra export history | peer_hdbscan.py truth.json

It clusters the paths' supports, smoothed by a moving average and standardised.
"""
import csv
import itertools
import json
import sys
from collections import defaultdict
from collections.abc import Iterator

import numpy as np
from scipy.ndimage import uniform_filter1d
from sklearn.cluster import HDBSCAN
from sklearn.metrics import pairwise_distances
from sklearn.preprocessing import scale

from score_clusters import score

SMOOTHING_DAYS = [1, 3, 5, 7]
GRID = {"min_cluster_size": [5, 10, 20, 40], "min_samples": [3, 10],
        "cluster_selection_method": ["eom", "leaf"]}


def clusterings(supports: np.ndarray) -> Iterator[tuple[str, np.ndarray]]:
    for days in SMOOTHING_DAYS:
        distances = pairwise_distances(scale(uniform_filter1d(supports, days), axis=1))
        for values in itertools.product(*GRID.values()):
            model = HDBSCAN(metric="precomputed", copy=True, **dict(zip(GRID, values)))
            yield "/".join(map(str, (days, *values))), model.fit_predict(distances)


def main() -> None:
    with open(sys.argv[1]) as truth_file:
        truth = json.load(truth_file)
    curves = defaultdict(list)
    for row in csv.DictReader(sys.stdin):
        curves[row["path"]].append(float(row["support"]))
    print(json.dumps({
        setting: score([{"pages": path.split(" > "), "cluster": label if label >= 0 else None}
                        for path, label in zip(curves, labels)], truth)
        for setting, labels in clusterings(np.array(list(curves.values())))
    }))


if __name__ == "__main__":
    main()
