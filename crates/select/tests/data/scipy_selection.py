"""Writes scipy_selection.json: python scipy_selection.py > scipy_selection.json"""

import json

import numpy as np
from rapidfuzz.distance import LCSseq
from scipy.stats import false_discovery_control, mannwhitneyu

rng = np.random.default_rng(2)
labels = np.arange(90) % 3
odds = np.eye(3) * 0.25 + 0.25
rows = ["".join(rng.choice(list("abc"), size=rng.integers(1, 6), p=odds[label])) for label in labels]


def jaccard(a, b):
    common = LCSseq.similarity(a, b)
    return common / (len(a) + len(b) - common)


table = np.array([[jaccard(a, b) for b in rows] for a in rows])
chosen = []
for label in range(3):
    own = labels == label
    p = mannwhitneyu(table[own][:, own], table[own][:, ~own], axis=1, method="asymptotic").pvalue
    chosen += np.flatnonzero(own)[false_discovery_control(p) <= 0.05].tolist()
print(json.dumps({"rows": rows, "labels": labels.tolist(), "mht": chosen}))
