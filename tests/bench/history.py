"""Times the history at 100 runs and at 100,000, beside a baseline.

    python3 tests/bench/history.py [--runs N]

Times are medians of the whole process. The baseline is the usual experiment log: a file with a
line of JSON for each run, from which a Python script picks the same runs.
"""
import argparse
import contextlib
import json
import os
import random
import shutil
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BINARY = os.environ.get("POPCORN_BINARY", str(ROOT / "build" / "popcorn"))
SERVICE = "http://127.0.0.1:9"
SHAPES, WORKTREES, BOARDS = 13, 4, 5
READ_LOG = """import json, os
runs = [run for run in map(json.loads, open("log.jsonl")) if run["worktree"] == os.getcwd()]
print(runs[-50:])"""


def fill(folder, count):
    """Made-up benchmarks of 13 shapes, on 5 leaderboards in each of 4 worktrees."""
    path, chance = folder / "popcorn" / "history.db", random.Random(1)
    path.parent.mkdir()
    shutil.copy(ROOT / "tests" / "data" / "history" / "version-1.db", path)
    series = [(f"{folder}{tree or ''}", f"board{board}")
              for tree in range(WORKTREES) for board in range(BOARDS)]
    with contextlib.closing(sqlite3.connect(path)) as db, db, \
            open(folder / "log.jsonl", "w") as log:
        db.executescript("PRAGMA cache_size = -500000;"
                         "DELETE FROM shapes; DELETE FROM runs; DELETE FROM series")
        db.executemany(f"INSERT INTO series VALUES (NULL, ?, 'hosted', '{SERVICE}', ?, 'B200', "
                       "'benchmark')", series)
        for run in range(1, count + 1):
            which = run % len(series)
            times = [chance.uniform(1e4, 2e4) for _ in range(SHAPES)]
            db.execute("INSERT INTO runs (id, series, created, mode, outcome, file_name, ranked, "
                       "time_ns, timed_shapes, shape_set, previous, ratio) VALUES (?, ?, "
                       "'2026-01-01T00:00:00Z', 'benchmark', 'passed', 'k.py', 0, ?, ?, 's', ?, 1)",
                       (run, which + 1, statistics.geometric_mean(times), SHAPES,
                        max(run - len(series), 0) or None))
            db.executemany("INSERT INTO shapes (run, position, series, key, benchmark, spec, "
                           "status, time_ns, err_ns) VALUES (?, ?, ?, ?, ?, ?, 'ok', ?, 10)",
                           [(run, n, which + 1, f"n:{n}", n, f"n: {n}", ns)
                            for n, ns in enumerate(times)])
            print(json.dumps({"id": run, "worktree": series[which][0], "times": times}), file=log)


def median_ms(command, folder, runs):
    env = {"HOME": str(folder), "XDG_STATE_HOME": str(folder), "POPCORN_API_URL": SERVICE}
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        result = subprocess.run(command, cwd=folder, env=env, capture_output=True, check=True)
        times.append(time.perf_counter() - start)
        if not result.stdout:
            sys.exit(f"no output from {command}")
    return statistics.median(times) * 1e3


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--runs", type=int, default=11)
    runs = parser.parse_args().runs
    commands = {f"popcorn {words}": [BINARY, *words.split()] for words in (
        "--version", "history", "history --all", "history --leaderboard board3", "history --best",
        "history --best --all", "diff @best @last")}
    commands["baseline: a log of JSON lines"] = [sys.executable, "-S", "-c", READ_LOG]
    columns = []
    for count in (100, 100_000):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name).resolve()
            fill(folder, count)
            columns.append([median_ms(command, folder, runs) for command in commands.values()])
    print(f"{'':40}{'100 runs':>12}{'100,000 runs':>15}")
    for name, small, large in zip(commands, *columns):
        print(f"{name:40}{small:9.1f} ms{large:12.1f} ms")


if __name__ == "__main__":
    main()
