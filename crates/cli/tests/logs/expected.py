#!/usr/bin/env python3
"""Writes small event logs, and what pandas finds in them to expected.json.

    python expected.py                              writes the stored cases
    python expected.py FILE CASE ACTIVITY TIME      prints the same figures for another log
"""

import json
import random
import sys
from pathlib import Path

import pandas as pd

FOLDER = Path(__file__).parent
MIDNIGHT = pd.Timestamp("2024-03-30", tz="UTC")


def figures(log: pd.DataFrame) -> dict:
    """Each row of `log` is an event with a case, an activity, a start and an end."""
    log = log.sort_values(["case", "end"], kind="stable")
    cases = log.groupby("case")
    durations = (cases["end"].max() - cases["start"].min()).dt.total_seconds()
    waits = (cases["start"].shift(-1) - log["end"]).dt.total_seconds().clip(lower=0)
    steps = waits.groupby([log["activity"], cases["activity"].shift(-1)])
    return {
        "duration": [durations.median(), durations.mean()],
        "durations": durations.to_dict(),
        "steps": {" ".join(pair): [len(wait), wait.median()] for pair, wait in steps},
        "variants": cases["activity"].agg(" ".join).value_counts().to_dict(),
    }


def read(path: Path, names: list[str]) -> pd.DataFrame:
    """Reads a log, and pairs each complete event with its start, if it has one."""
    log = pd.read_csv(path, dtype=str).rename(columns=dict(zip(names, ["case", "activity", "end"])))
    log["end"] = pd.to_datetime(log["end"], format="ISO8601", utc=True)
    if "lifecycle" not in log:
        return log.assign(start=log["end"])
    starts = log[log["lifecycle"] == "start"].rename(columns={"end": "start"})
    log = log[log["lifecycle"] == "complete"].merge(starts, "left", ["case", "activity"])
    return log.assign(start=log["start"].fillna(log["end"]))


def events(rng: random.Random, kind: str) -> list[str]:
    """Eight cases around the night in which Europe's clocks go forward."""
    lines = []
    for case in range(8):
        time = MIDNIGHT + pd.Timedelta(hours=rng.randrange(24))
        for activity in sorted(rng.sample("abcde", rng.randint(1, 4)), reverse=case == 0):
            minutes = rng.choice([0, 0, 90]) if kind == "ties" else rng.randrange(1, 600)
            time += pd.Timedelta(minutes=minutes, milliseconds=250 * (kind == "zones"))
            zone = rng.choice(["UTC", "Europe/Berlin", "Asia/Kolkata"]) if kind == "zones" else None
            if kind == "lifecycle" and rng.random() < 0.8:
                start = time - pd.Timedelta(minutes=rng.randrange(200))
                lines.append(f"c{case},{activity},{start.tz_convert(zone).isoformat()},start")
            end = ",complete" if kind == "lifecycle" else ""
            lines.append(f"c{case},{activity},{time.tz_convert(zone).isoformat()}{end}")
    if kind == "zones":
        rng.shuffle(lines)
    return ["case,activity,time" + ",lifecycle" * (kind == "lifecycle"), *lines]


def main() -> None:
    if len(sys.argv) > 1:
        print(json.dumps(figures(read(Path(sys.argv[1]), sys.argv[2:]))))
        return
    expected = {}
    for kind in ["ties", "zones", "lifecycle"]:
        path = FOLDER / f"{kind}.csv"
        path.write_text("\n".join(events(random.Random(kind), kind)) + "\n")
        expected[path.name] = figures(read(path, ["case", "activity", "time"]))
    (FOLDER / "expected.json").write_text(json.dumps(expected) + "\n")


if __name__ == "__main__":
    main()
