#!/usr/bin/env python3
"""Times fastcluster and scikit-learn, on every core, on generated points.

    python matrices.py JOB ROWS WIDTH K FILE

JOB is kmeans, pca or a linkage. The input that was timed, points or condensed distances, is
written to FILE as little-endian float32. One JSON object is printed, with `seconds` and a `result`
that the other side should match.
"""

import json
import sys

from peers import timed  # first, because it sets up BLAS

# isort: split
import fastcluster
import numpy as np
from scipy.spatial.distance import pdist
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA


def points(rows, width, k):
    """k overlapping groups, in features whose spread falls slowly."""
    rng = np.random.default_rng(0)
    centres = rng.normal(size=(k, width))[rng.integers(k, size=rows)]
    spread = np.arange(1, width + 1) ** -0.5
    return ((centres + rng.normal(size=(rows, width))) * spread).astype("<f4")


def linkage(method, distances):
    """The result is the sum of the heights. The copy that fastcluster consumes is not timed."""

    def once():
        copy = distances.astype(np.float64)
        return timed(lambda: fastcluster.linkage(copy, method, preserve_input=False)[:, 2].sum())

    return min(once(), once())


def kmeans(data, k):
    """The result is the inertia."""
    return timed(lambda: KMeans(k, n_init=10, random_state=0).fit(data).inertia_, 2)


def pca(data, k):
    """The result is the variance of the scores."""
    seconds, scores = timed(lambda: PCA(k, random_state=0).fit_transform(data), 3)
    return seconds, scores.var(axis=0, dtype=np.float64).sum()


if __name__ == "__main__":
    job, *sizes, file = sys.argv[1:]
    rows, width, k = map(int, sizes)
    data = points(rows, width, k)
    if job in ("kmeans", "pca"):
        seconds, result = (kmeans if job == "kmeans" else pca)(data, k)
    else:
        data = pdist(data).astype("<f4")
        seconds, result = linkage(job, data)
    data.tofile(file)
    print(json.dumps({"seconds": seconds, "result": float(result)}))
