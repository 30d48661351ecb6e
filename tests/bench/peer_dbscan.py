"""Time scikit-learn's DBSCAN, and nothing around it, on a matrix of paths by days.

Prints the seconds. Usage: peer_dbscan.py FILE.npy
"""
import sys
import time

import numpy as np
from sklearn.cluster import DBSCAN
from sklearn.preprocessing import normalize


def main() -> None:
    sessions = np.load(sys.argv[1]).astype(float)
    supports = sessions / sessions.sum(axis=0)
    # At length 1, as trend's signatures are, so that its radius means the same.
    rows = normalize(supports - supports.mean(axis=1, keepdims=True))
    start = time.perf_counter()
    DBSCAN(eps=0.55, min_samples=3, n_jobs=-1).fit(rows)
    print(time.perf_counter() - start)


if __name__ == "__main__":
    main()
