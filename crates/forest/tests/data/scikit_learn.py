"""Writes scikit_learn.json: distances between path counts in scikit-learn's tree, from SciPy.

Each case is checked to give the same distances under many seeds, so no tie decides it.
"""

import json
from pathlib import Path

import numpy as np
from scipy.spatial.distance import pdist
from sklearn.tree import DecisionTreeClassifier

METRICS = {"cosine": "cosine", "manhattan": "cityblock", "euclidean": "euclidean"}


def distances(rows, window, position, seed):
    windows = np.lib.stride_tricks.sliding_window_view(rows, window + 1, axis=1)
    count = windows.shape[1]
    windows = windows.reshape(-1, window + 1)
    features = np.eye(rows.max() + 1)[windows[:, :-1]].reshape(len(windows), -1)
    if position:
        features = np.c_[features, np.tile(np.arange(count), len(rows))]
    tree = DecisionTreeClassifier(random_state=seed).fit(features, windows[:, -1])
    counts = tree.decision_path(features).toarray().reshape(len(rows), count, -1).sum(1)
    return {name: pdist(counts, metric).round(9).tolist() for name, metric in METRICS.items()}


def case(shape, symbols, window, position):
    for seed in range(1000):
        rows = np.random.default_rng(seed).integers(0, symbols, shape)
        first = distances(rows, window, position, 0)
        if all(distances(rows, window, position, other) == first for other in range(1, 60)):
            return {"rows": rows.tolist(), "window": window, "position": position, **first}
    raise SystemExit("every case has a tie")


cases = [case((6, 100), 3, 3, False), case((5, 250), 40, 1, False), case((14, 5), 2, 1, True)]
Path(__file__).with_suffix(".json").write_text(json.dumps(cases, separators=(",", ":")) + "\n")
