#!/usr/bin/env python3
"""Times pm4py as it reads a log, and finds its variants and its directly-follows graph with times.

    python logs.py FILE

FILE is a CSV file with the columns case, activity and time. One JSON object is printed. pm4py is
under the AGPL: it is only run here, as a rival, and nothing of seqlore depends on it.
"""

import json
import sys
import time

import pandas as pd
import pm4py

KEYS = {"case_id_key": "case", "activity_key": "activity", "timestamp_key": "time"}


def main(path: str) -> None:
    start, start_cpu = time.perf_counter(), time.process_time()
    log = pd.read_csv(path, dtype={"case": str, "activity": str})
    log["time"] = pd.to_datetime(log["time"], format="ISO8601", utc=True)
    variants = pm4py.get_variants(log, **KEYS)
    steps, _, _ = pm4py.discover_performance_dfg(log, **KEYS)
    result = {
        "seconds": time.perf_counter() - start,
        "cpu_seconds": time.process_time() - start_cpu,
        "events": len(log),
        "variants": len(variants),
        "medians": sum(wait["median"] for wait in steps.values()),
    }
    print(json.dumps(result))


if __name__ == "__main__":
    main(sys.argv[1])
