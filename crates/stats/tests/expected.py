"""Writes expected.json, beside this file, with SciPy."""

import json
from pathlib import Path

import numpy as np
from scipy import special, stats

rng = np.random.default_rng(0)
SIDES = ["two-sided", "less", "greater"]


def statistic(x, y, axis):
    return stats.mannwhitneyu(x, y, axis=axis, method="asymptotic").statistic


def rank_case(x, y):
    x, y = np.asarray(x, float), np.asarray(y, float)
    case = {"x": x.tolist(), "y": y.tolist(), "u": statistic(x, y, 0)}
    for method in ["asymptotic", "auto"]:
        case[method] = [stats.mannwhitneyu(x, y, alternative=s, method=method).pvalue for s in SIDES]
    if len(set(x) | set(y)) == len(x) + len(y):
        case["exact"] = [stats.mannwhitneyu(x, y, alternative=s, method="exact").pvalue for s in SIDES]
    elif len(x) + len(y) <= 16:
        test = lambda s: stats.permutation_test((x, y), statistic, alternative=s, n_resamples=np.inf)
        case["exact"] = [test(s).pvalue for s in SIDES]
    return case


def table_case(table):
    test = stats.chi2_contingency(table, correction=False)
    shape, x = test.dof / 2, test.statistic / 2
    # The upper incomplete gamma function is exp(-x) U(1 - a, 1 - a, x).
    far = -x + np.log(special.hyperu(1 - shape, 1 - shape, x)) - special.gammaln(shape)
    ln_p = np.log(test.pvalue) if test.pvalue > 1e-300 else far
    return {"table": table, "statistic": test.statistic, "freedom": int(test.dof), "ln_p": ln_p}


def separated_case(size):
    """`size` ones against `size` zeros."""
    z = (size * size / 2 - 0.5) / np.sqrt(size**4 / (4 * (2 * size - 1)))
    return {"size": size, "ln_p": stats.norm.logsf(z)}


samples = [([1], [2]), ([3], [1, 2, 4]), ([1, 2], [2, 2]), (range(60), range(60, 130))]
samples += [(rng.permutation(m) * 2 + 3, rng.permutation(n) * 2) for m, n in [(3, 9), (9, 3), (8, 40), (25, 20)]]
samples += [(rng.integers(0, 4, m), rng.integers(1, 4, n)) for m, n in [(4, 7), (9, 5), (7, 7), (60, 45)]]
samples += [([0] * 99 + [1], [0] * 80)]
tables = [[[1, 2], [3, 4]], [[5, 5], [5, 5]], [[0, 1], [1, 0]], [[0.5, 2.25, 7], [3, 1.5, 0]]]
tables += [rng.integers(0, 30, (4, 6)).tolist(), [[600, 0], [0, 600]], [[9000, 10], [20, 8000]]]
tables += [(np.eye(5) * 900 + 3).tolist()]
p_values = [[0.5], [0.0, 1.0, 0.04, 0.04, 1e-300], (rng.random(20) ** 3).round(3).tolist()]

expected = {
    "ranks": [rank_case(x, y) for x, y in samples],
    "separated": [separated_case(size) for size in [50, 600, 700, 10**4, 10**7]],
    "tables": [table_case(table) for table in tables],
    "discoveries": [{"p": p, "q": stats.false_discovery_control(p).tolist()} for p in p_values],
}
Path(__file__).with_suffix(".json").write_text(json.dumps(expected, separators=(",", ":")) + "\n")
