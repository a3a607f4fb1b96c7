"""Writes expected.json, beside this file, with SciPy and scikit-learn."""

import json
from pathlib import Path

import numpy as np
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA

rng = np.random.default_rng(0)
points = (rng.normal(size=(40, 4)) * [3, 2, 1, 0.5] + rng.integers(0, 3, (40, 1)) * 9).round(3)
counts = rng.integers(1, 4, len(points))
copies = np.repeat(points, counts, axis=0)


def linkage(method):
    matrix = hierarchy.linkage(pdist(points), method)
    return {
        "matrix": matrix.round(7).tolist(),
        "leaves": hierarchy.leaves_list(matrix).tolist(),
        "cut": hierarchy.cut_tree(matrix, 5).ravel().tolist(),
        "weighted": hierarchy.linkage(pdist(copies), method)[1 - len(points) :, 2].round(7).tolist(),
    }


pca = PCA(3, svd_solver="full").fit(copies)
expected = {
    "points": points.tolist(),
    "counts": counts.tolist(),
    "linkage": {method: linkage(method) for method in ["ward", "average", "complete", "single"]},
    "inertia": KMeans(3, n_init=50, random_state=0).fit(points, sample_weight=counts).inertia_,
    "scores": pca.transform(points).round(7).tolist(),
    "explained": pca.explained_variance_ratio_.tolist(),
}
Path(__file__).with_suffix(".json").write_text(json.dumps(expected, separators=(",", ":")) + "\n")
