"""Writes expected.json, beside this file, with scikit-learn on rows repeated by their counts."""

import json
from pathlib import Path

import numpy as np
from sklearn import metrics

rng = np.random.default_rng(0)


def case(rows, most_copies):
    classes = rng.integers(0, 4, rows)
    points = (rng.normal(size=(rows, 2)) + classes[:, None]).round(3)
    clusters = np.where(rng.random(rows) < 0.7, classes, rng.integers(0, 5, rows))
    counts = rng.integers(1, most_copies + 1, rows)
    x, truth, found = (np.repeat(column, counts, axis=0) for column in (points, classes, clusters))

    table = metrics.cluster.contingency_matrix(truth, found)
    mapped = table.argmax(0)[np.unique(found, return_inverse=True)[1]]
    (_, wrong), (missed, right) = metrics.cluster.pair_confusion_matrix(truth, found)
    return {
        "points": points.tolist(),
        "classes": classes.tolist(),
        "clusters": clusters.tolist(),
        "counts": counts.tolist(),
        "agreement": {
            "purity": table.max(0).sum() / table.sum(),
            "rand": metrics.rand_score(truth, found),
            "ari": metrics.adjusted_rand_score(truth, found),
            "nmi": metrics.normalized_mutual_info_score(truth, found),
            "pair_f1": 2 * right / (2 * right + wrong + missed),
            "mapped_f1": metrics.f1_score(truth, mapped, average="macro"),
        },
        "silhouette": metrics.silhouette_score(x, found),
        "silhouettes": metrics.silhouette_samples(x, found)[counts.cumsum() - 1].round(8).tolist(),
        "calinski_harabasz": metrics.calinski_harabasz_score(x, found),
        "accuracy": metrics.accuracy_score(truth, found),
        "macro_f1": metrics.f1_score(truth, found, average="macro"),
        "per_class": np.transpose(metrics.precision_recall_fscore_support(truth, found, zero_division=0)).tolist(),
    }


cases = [case(30, 1), case(50, 4)]
Path(__file__).with_suffix(".json").write_text(json.dumps(cases, separators=(",", ":")) + "\n")
