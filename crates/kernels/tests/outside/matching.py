"""Writes matching.txt: Sequenzo's optimal matching of random rows, under each normalisation."""

import contextlib
import io
import pathlib
import random
import sys
import types

offline = types.ModuleType("sequenzo.version_check")  # it would ask PyPI on import
offline.check_version_update_async = lambda *_: None
sys.modules[offline.__name__] = offline

import numpy as np
import pandas as pd
from sequenzo import SequenceData, get_distance_matrix

random.seed(1)
rows = ["".join(random.choices("abcd", [4, 3, 2, 1], k=12)) for _ in range(8)]
times = [str(time) for time in range(12)]
table = pd.DataFrame(map(list, rows), columns=times).assign(id=range(len(rows)))
lines = rows + [""]
with contextlib.redirect_stdout(io.StringIO()):
    data = SequenceData(table, time=times, states=list("abcd"), id_col="id")
    for norm in ["none", "maxlength", "gmean", "maxdist", "YujianBo"]:
        for indel in [1.0, 0.75]:
            square = get_distance_matrix(data, method="OM", sm="TRATE", indel=indel, norm=norm)
            pairs = np.asarray(square)[np.triu_indices(len(rows), 1)]
            lines.append(" ".join([norm, str(indel)] + [f"{value:.8g}" for value in pairs]))
pathlib.Path(__file__).with_suffix(".txt").write_text("\n".join(lines) + "\n")
