"""Recorded exchanges and GPU results, and the feed that carries a result."""
import base64
import json
from pathlib import Path

from wire import Reply

ROOT = Path(__file__).resolve().parents[2]
DATA = ROOT / "tests" / "data"
HEARTBEAT = b'event: status\ndata: {"status": "processing", "elapsed_time": 0.0}\n\n'
FEED_HEADERS = {"Content-Type": "text/event-stream; charset=utf-8"}


def exchange(name):
    return json.loads((DATA / "recordings" / f"{name}.json").read_text(encoding="utf-8"))


def result(name):
    return json.loads((DATA / "results" / f"{name}.json").read_text(encoding="utf-8"))


def zips_of(profile):
    return [base64.b64decode(run["profile"]["trace"]) for run in profile["runs"].values()]


def recorded_reply(name, trace=b""):
    """A recorded reply, with `trace` as the zip wherever the recording left one out."""
    response = exchange(name)["response"]
    body = response["body"].encode().replace(b"@TRACE@", base64.b64encode(trace))
    chunked = "transfer-encoding" in response["headers"]
    return Reply(response["status"], body, {"Content-Type": response["headers"]["content-type"]},
                 chunk=0 if chunked else None)


def feed(event, data, traces=(), **faults):
    """Each "@TRACE@" in `data` becomes the next of `traces`, which are base64 and not copied."""
    texts = json.dumps(data).encode().split(b"@TRACE@") if traces else [json.dumps(data).encode()]
    parts = [HEARTBEAT, b"event: %b\ndata: " % event.encode(), texts[0]]
    for trace, text in zip(traces, texts[1:]):
        parts += [trace, text]
    return Reply(200, [*parts, b"\n\n"], FEED_HEADERS, **{"chunk": 0, **faults})


def result_feed(one_result, traces=(), **faults):
    return feed("result", {"status": "success", "results": [one_result], "reports": []},
                traces, **faults)


def made_up_result(count):
    """A profile of `count` shapes, for tests of the transfer; each trace is "@TRACE@"."""
    specs = {str(index): {"n": 32 * (index + 1), "seed": index} for index in range(count)}
    runs = {
        f"profile.{index}": {
            "compilation": None,
            "run": {"success": True, "passed": True, "stdout": "", "stderr": "", "exit_code": 0,
                    "result": {"benchmark.0.spec": f"n: {spec['n']}; seed: {index}",
                               "check": "pass"}},
            "profile": {"profiler": "Nsight-Compute", "trace": "@TRACE@", "download_url": None},
        } for index, spec in specs.items()}
    return {"success": True, "error": "", "system": {"gpu": "Made-up GPU"}, "runs": runs,
            "profile_metadata": {"capture_options": {}, "benchmark_specs": specs,
                                 "config_sha256": "0" * 64}}


def shapes_feed(zips, **faults):
    encoded = {data: base64.b64encode(data) for data in set(zips)}
    return result_feed(made_up_result(len(zips)), [encoded[data] for data in zips], **faults)
