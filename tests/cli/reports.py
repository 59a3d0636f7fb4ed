"""Captures to report on: recorded runs laid out on disk, and made-up launches."""
import base64
import csv
import io
import json
import lzma

from harness import DATA, CliTest

ZOO = DATA / "zoo"
FAULTS = DATA / "faults"
ELAPSED = ".avg.pct_of_peak_sustained_elapsed"


def raw_csv(*launches):
    """ncu's raw page. A launch is a kernel's name and its metrics, in base units."""
    names = sorted({name for _, metrics in launches for name in metrics})
    text = io.StringIO()
    table = csv.writer(text, quoting=csv.QUOTE_ALL)
    table.writerow(["ID", "Kernel Name", *names])
    table.writerow(["", "", *("ns" if "duration" in name else "" for name in names)])
    for position, (kernel, metrics) in enumerate(launches):
        table.writerow([position, kernel, *(metrics.get(name, "n/a") for name in names)])
    return text.getvalue()


def copy_kernel(duration=100_000, **changes):
    return {"gpu__time_duration.sum": duration, "gpu__dram_throughput" + ELAPSED: 88,
            "sm__throughput" + ELAPSED: 10, **changes}


def fault_table(name):
    return lzma.decompress((FAULTS / f"{name}.csv.xz").read_bytes())


def ids(items):
    return [item["id"] for item in items]


class ReportTest(CliTest):
    def shapes(self, *args, **options):
        return self.popcorn_json("report", *args, **options)["benchmarks"]

    def shape(self, *args, **options):
        (shape,) = self.shapes(*args, **options)
        return shape

    def kernels(self, *args, **options):
        return {kernel["short_name"]: kernel for kernel in self.shape(*args, **options)["kernels"]}

    def lay_out_run(self, result_path, submission):
        """The run directory of a recorded result, with its zips and no unpacked files."""
        result = json.loads(result_path.read_text(encoding="utf-8"))
        run, shapes = "popcorn-profile-20250101-000000-test", []
        for position, (key, entry) in enumerate(result["runs"].items()):
            archive = f"result-0/profile-{position}.zip"
            self.write(f"{run}/{archive}", base64.b64decode(entry["profile"]["trace"]))
            shapes.append({"index": int(key.split(".")[1]), "archive": archive,
                           "status": "ok" if entry["run"]["passed"] else "wrong_output"})
        self.write(f"{run}/manifest.json", json.dumps({
            "format_version": 1, "status": "complete", "backend": "hosted", "gpu": "H200",
            "leaderboard": result_path.name.split("-")[0], "submission": {"name": submission},
            "profile_metadata": result["profile_metadata"], "benchmarks": shapes}))
        return self.cwd / run

    def transpose_run(self, name):
        return self.lay_out_run(DATA / "results" / f"transpose-{name}-profile.json", f"{name}.py")
