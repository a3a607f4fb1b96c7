"""Times RapidFuzz's Levenshtein distances with a cutoff, on every core.

    python search.py QUERIES TARGETS CUTOFF

Each file holds a row of letters on each line. One JSON object is printed; its
`seconds` is the best of three, and leaves out reading and counting the matches.
"""

import json
import sys
import timeit
from pathlib import Path

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist


def main(query_file: str, target_file: str, cutoff: int) -> None:
    queries = Path(query_file).read_text(encoding="utf-8").splitlines()
    targets = Path(target_file).read_text(encoding="utf-8").splitlines()

    def distances() -> np.ndarray:
        # The smallest type that holds the cutoff is the rival's fastest.
        dtype = np.min_scalar_type(cutoff + 1)
        return cdist(queries, targets, scorer=Levenshtein.distance, score_cutoff=cutoff, dtype=dtype, workers=-1)

    matches = int((distances() <= cutoff).sum())
    print(json.dumps({"seconds": min(timeit.repeat(distances, number=1, repeat=3)), "matches": matches}))


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], int(sys.argv[3]))
