"""Times the history at 100 runs and at 100,000, beside a baseline.

    python3 tests/bench/history.py [--runs N] [--cpu]

Times are medians of the whole process. The baseline is the usual experiment log: a file with a
line of JSON for each run, from which a Python script picks the same runs. The history starts with
schema 1, so that an older release can be timed too, and its migration is timed once.
"""
import argparse
import contextlib
import json
import os
import random
import resource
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
COMMANDS = ("--version", "history", "history --all", "history --leaderboard board3",
            "history --best", "history --best --all", "history show @best", "history show @last",
            "diff @best @last")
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
                       "time_ns, timed_shapes, shape_set, previous, ratio, sha256) VALUES (?, ?, "
                       "'2026-01-01T00:00:00Z', 'benchmark', 'passed', 'k.py', 0, "
                       "?, ?, 's', ?, 1, ?)",
                       (run, which + 1, statistics.geometric_mean(times), SHAPES,
                        max(run - len(series), 0) or None, f"{chance.getrandbits(256):064x}"))
            db.executemany("INSERT INTO shapes (run, position, series, key, benchmark, spec, "
                           "status, time_ns, err_ns) VALUES (?, ?, ?, ?, ?, ?, 'ok', ?, 10)",
                           [(run, n, which + 1, f"n:{n}", n, f"n: {n}", ns)
                            for n, ns in enumerate(times)])
            print(json.dumps({"id": run, "worktree": series[which][0], "times": times}), file=log)


def give_tasks(folder):
    """Turns migrated runs into ones like today's, which know their task and have a score."""
    with contextlib.closing(sqlite3.connect(folder / "popcorn" / "history.db")) as db, db:
        if db.execute("PRAGMA user_version").fetchone() == (1,):
            return
        db.execute("UPDATE series SET task = leaderboard, ranking = 'geom', task_shapes = ?1, "
                   "conditions = rtrim(conditions, ?2) || ?2 || leaderboard || ?2", (SHAPES, "\n"))
        db.execute("UPDATE runs SET score_ns = time_ns")


def cpu_of_children():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def median_ms(command, folder, runs, clock):
    env = {"HOME": str(folder), "XDG_STATE_HOME": str(folder), "POPCORN_API_URL": SERVICE}
    times = []
    for _ in range(runs):
        start = clock()
        result = subprocess.run(command, cwd=folder, env=env, capture_output=True, check=True)
        times.append(clock() - start)
        if not result.stdout:
            sys.exit(f"no output from {command}")
    return statistics.median(times) * 1e3


def measure(folder, runs, clock):
    def popcorn(words, count=runs):
        return median_ms([BINARY, *words.split()], folder, count, clock)

    times = {"the first command, which migrates": popcorn("history", 1)}
    times.update({f"migrated runs: {words}": popcorn(words)
                  for words in ("history --best", "diff @best @last")})
    give_tasks(folder)
    times.update({f"popcorn {words}": popcorn(words) for words in COMMANDS})
    times["baseline: a log of JSON lines"] = median_ms([sys.executable, "-S", "-c", READ_LOG],
                                                       folder, runs, clock)
    return times


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--runs", type=int, default=11)
    parser.add_argument("--cpu", action="store_true", help="count CPU time, for a busy machine")
    args = parser.parse_args()
    columns = []
    for count in (100, 100_000):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name).resolve()
            fill(folder, count)
            columns.append(measure(folder, args.runs,
                                   cpu_of_children if args.cpu else time.perf_counter))
    small, large = columns
    print(f"{'':40}{'100 runs':>12}{'100,000 runs':>15}")
    for name in small:
        print(f"{name:40}{small[name]:9.1f} ms{large[name]:12.1f} ms")


if __name__ == "__main__":
    main()
