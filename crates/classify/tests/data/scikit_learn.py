"""Writes scikit_learn.json: python scikit_learn.py > scikit_learn.json"""

import json

import numpy as np
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

rng = np.random.default_rng(1)
labels = np.arange(90) % 3
rows = (rng.normal(size=(90, 3)) + np.eye(3)[labels] * 1.5).round(3)
weights = rng.integers(1, 4, size=90)
queries = (rng.normal(size=(12, 3)) + 0.5).round(3)
expected = {
    "svm": SVC(kernel="linear", tol=1e-6).fit(rows, labels, weights).decision_function(queries),
    "nb": GaussianNB().fit(rows, labels, weights).predict_proba(queries),
    "knn": KNeighborsClassifier(5).fit(rows, labels).predict_proba(queries),
    "tree": DecisionTreeClassifier(max_depth=2).fit(rows, labels, weights).predict_proba(queries),
}
given = {"rows": rows, "labels": labels, "weights": weights, "queries": queries}
print(json.dumps({name: values.round(6).tolist() for name, values in (given | expected).items()}))
