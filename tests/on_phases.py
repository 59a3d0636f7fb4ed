#!/usr/bin/env python3
"""Holds the shares of phases against clock64() on a real NVIDIA GPU: on_phases.py [FOLDER]

It builds tests/data/phases/phases.cu with timers and without, and profiles the second. Each share
must be within 5 points. FOLDER keeps phases.ncu-rep and the timers' cycles.txt, of which the test
suite has a recording. It needs nvcc and ncu. POPCORN_BINARY names the program. No clock is changed.
"""
import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

SOURCE = Path(__file__).resolve().parent / "data" / "phases" / "phases.cu"
KERNELS = ("cholesky", "softmax", "chained_scan")
TOLERANCE = 0.05


def timer_of(line):
    """The number in the first END() from that line on."""
    return int(re.search(r"END\((\d)\)", "\n".join(SOURCE.read_text().split("\n")[line - 1:]))[1])


def compare(report, cycles):
    """For each timer: its kernel, its number, its share, and that of the phases that it covers.

    popcorn joins a piece of a few percent to the one before it, so that piece's timer is too.
    """
    phases = {kernel["short_name"]: kernel.get("phases", [])
              for kernel in report["benchmarks"][0]["kernels"]}
    for name, row in zip(KERNELS, cycles.splitlines()):
        spent, rows = [int(word) for word in row.split()], []
        for timer, own in enumerate(spent):
            timed, sampled = own / sum(spent), sum(
                phase["share"] for phase in phases[name]
                if timer_of(phase["costliest_line"]) == timer)
            if rows and not sampled and timed < TOLERANCE:
                rows[-1][2] += timed
            else:
                rows.append([name, timer, timed, sampled])
        yield from rows


def main(folder):
    def run(*words):
        return subprocess.check_output(words, cwd=folder, text=True)

    binary = Path(os.environ.get("POPCORN_BINARY", "build/popcorn")).resolve()
    folder.mkdir(parents=True, exist_ok=True)
    (folder / SOURCE.name).write_text(SOURCE.read_text())
    for name, *flags in (["timed", "-DTIMED"], ["plain"]):
        run("nvcc", "-O3", "-lineinfo", "-arch=native", *flags, SOURCE.name, "-o", name)
    cycles = run("./timed")
    (folder / "cycles.txt").write_text(cycles)
    run("ncu", "--set", "full", "--import-source", "1", "--clock-control", "none", "-f", "-o",
        "phases", "./plain")
    rows = list(compare(json.loads(run(binary, "--json", "report", "phases.ncu-rep")), cycles))
    for name, timer, timed, sampled in rows:
        print(f"{name}, phase {timer}: {timed:.1%} by the timers, {sampled:.1%} by popcorn")
    return any(abs(timed - sampled) > TOLERANCE for _, _, timed, sampled in rows)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(main(Path(sys.argv[1] if sys.argv[1:] else scratch).resolve()))
