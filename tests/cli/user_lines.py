"""Makes a run around a cubin, and reads the lines that popcorn names in it."""
import shutil

from captures import DURATION
from report_files import ENTRY, SAMPLES, Report, message, write_run, zip_of


def sampled(code, symbol, offsets, sources, blocks=8, counters=()):
    """A report with one launch, and ten samples at each of the offsets."""
    report = Report().module(code, sources.items())
    metrics = {DURATION: 1000.0, "launch__function_pcs": {0: ENTRY},
               SAMPLES + "wait": {ENTRY + offset: 10 for offset in offsets}, **dict(counters)}
    return report.block(2, message(
        (5, symbol), (6, symbol), (10, message((1, blocks), (2, 1), (3, 1))),
        (11, message((1, 64), (2, 1), (3, 1))),
        *((13, report.metric(*pair)) for pair in metrics.items()), (15, message((1, 1))))).bytes()


def hot_lines(test, report, submission, by="samples"):
    run = test.cwd / "run"
    shutil.rmtree(run, ignore_errors=True)
    write_run(run, [zip_of({"profile.ncu-rep": report})], {"benchmark_specs": {"0": {"n": 1}}},
              submission={"name": "mine.py"})
    (run / "submission").mkdir()
    (run / "submission" / "mine.py").write_bytes(submission.encode())
    (kernel,) = test.popcorn_json("hotspots", run, "--by", by)["kernels"]
    return [(line["file"], line["line"], line["source"], line["samples"])
            for line in kernel["lines"]]
