#!/usr/bin/env python3
"""A stand-in for the hosted API on loopback, which replays recorded GPU results.

It runs nothing. It answers only for files that it has a recording of, and refuses any other.
"""
import argparse
import copy
import json
import math
from datetime import datetime, timezone
from pathlib import Path

import recordings
import rules
from rules import Refusal
from wire import Server, json_reply

CLI_ID = "00000000-0000-4000-8000-000000000001"
USER_ID = "1234567890123456789"
EXAMPLE = recordings.ROOT / "examples" / "transpose"
STAGES = {"test": ["test"], "benchmark": ["benchmark"],
          "leaderboard": ["test", "benchmark", "leaderboard"]}


def recorded_boards():
    boards = json.loads(recordings.exchange("leaderboards")["response"]["body"])
    boards = {board["name"]: board for board in boards}
    boards["transpose"].update(gpu_types=["H200"], description="Transpose a float32 matrix.")
    boards["transpose"]["task"]["files"]["eval.py"] = (EXAMPLE / "eval.py").read_text()
    return boards


def no_recording(what):
    return Refusal(400, f"The replay service has no recording of {what}. It only replays recorded "
                        "results and cannot measure anything.")


def geometric_score(result):
    means = [float(value) for key, value in result.items() if key.endswith(".mean")]
    return repr(math.exp(sum(map(math.log, means)) / len(means)) / 1e9)


def listed_run(mode, stage, gpu, secret):
    run = stage["run"]
    listed = {"start_time": stage["start"] + "Z", "end_time": stage["end"] + "Z", "mode": mode,
              "secret": secret, "runner": gpu, "passed": run["passed"],
              "score": geometric_score(run["result"]) if mode == "leaderboard" else None}
    if not secret and mode != "leaderboard":
        keys = ("stdout", "stderr", "success", "exit_code", "duration")
        listed.update(result=run["result"], diagnostics={key: run[key] for key in keys})
    return listed


class Replay(Server):
    """`faults` holds fields of wire.Reply for every feed; `cut` and `stall` are shares of it.

    While `held` is a list, jobs wait in it, and each ends when it is called.
    """

    def __init__(self, *args, **kwargs):
        super().__init__(*args, **kwargs)
        self.boards, self.results, self.submissions = recorded_boards(), {}, []
        self.ids, self.faults, self.rankings = {CLI_ID}, {}, {}
        self.quota, self.held = rules.Quota(), None
        for file, names in {"naive.py": ["naive-profile", "naive-benchmark", "naive-test"],
                            "tiled.py": ["tiled-profile", "tiled-leaderboard"]}.items():
            for name in names:
                self.add_recording("transpose", (EXAMPLE / file).read_bytes(),
                                   recordings.result(f"transpose-{name}"))

    def add_recording(self, board, source, result):
        self.results.setdefault((board, source.replace(b"\r\n", b"\n")), []).append(result)

    def recordings_of(self, board, request):
        found = self.results.get((board["name"], request.file.replace(b"\r\n", b"\n")))
        if not found:
            raise no_recording(f"this file on {board['name']}")
        return found

    def answer(self, request):
        try:
            route = self.post if request.method == "POST" else self.get
            return route(request, *request.segments) or super().answer(request)
        except Refusal as refusal:
            return json_reply({"detail": refusal.detail}, refusal.status)

    def authorise(self, request):
        if "X-Popcorn-Cli-Id" not in request.headers:
            raise Refusal(400, "Missing X-Popcorn-Cli-Id header")
        if request.headers["X-Popcorn-Cli-Id"] not in self.ids:
            raise Refusal(401, "Invalid or unauthorized X-Popcorn-Cli-Id")

    def get(self, request, *path):
        if path == ("health",):
            return json_reply({"status": "ok"})
        if path == ("leaderboards",):
            return json_reply(list(self.boards.values()))
        if path[:1] == ("submissions",) and path[1:] in self.rankings:
            return json_reply(self.rankings[path[1:]])
        if path[:2] != ("user", "submissions") or request.method != "GET":
            return None
        self.authorise(request)
        if len(path) == 2:
            return json_reply(self.listing(request.query))
        if not path[2].isdigit() or not 0 < int(path[2]) <= len(self.submissions):
            raise Refusal(404, "Submission not found")
        return json_reply(self.submissions[int(path[2]) - 1])

    def listing(self, query):
        limit, offset = int(query.get("limit", 50)), int(query.get("offset", 0))
        if not 1 <= limit <= 100:
            raise Refusal(400, "limit must be between 1 and 100")
        keys = ("id", "leaderboard_name", "file_name", "submission_time", "done")
        return [{**{key: detail[key] for key in keys},
                 "runs": [{"gpu_type": run["runner"], "score": run["score"]}
                          for run in detail["runs"] if run["secret"]]}
                for detail in reversed(self.submissions)
                if query.get("leaderboard") in (None, detail["leaderboard_name"])
                ][offset:offset + limit]

    def post(self, request, *path):
        if len(path) not in (3, 4):
            return None
        self.authorise(request)
        if path[0] == "submission" and len(path) == 4:
            return self.background(request, *path[1:])
        if path[0] == "profile":
            options = rules.capture_options(request)
            rules.check_profile_target(path[2], options)
            return self.profile(request, path[1], path[2], options)
        return self.profile(request, path[0], path[1], {}) if path[2] == "profile" else None

    def profile(self, request, name, gpu, options):
        board = rules.check_upload(self.boards, name, gpu, request.file)
        try:
            rules.check_job(board, request)
            self.quota.spend(name, "profile")
            reply = self.capture(board, request, options)
        except Refusal as refusal:
            return recordings.feed("error", {"status": "error", "detail": refusal.detail,
                                             "status_code": 400})
        for fault, value in self.faults.items():
            if fault in ("cut", "stall"):
                fault, value = f"{fault}_at", int(value * reply.size)
            setattr(reply, fault, value)
        return reply

    def capture(self, board, request, options):
        return recordings.result_feed(self.captured(board, request, options))

    def captured(self, board, request, options):
        """A recording made with these options, narrowed to the shape that is asked for."""
        index, count = options.get("benchmark_index"), len(board["task"]["benchmarks"])
        if index is not None and index >= count:
            raise Refusal(400, f"benchmark_index must be between 0 and {count - 1}")
        for result in self.recordings_of(board, request):
            recorded = (result["profile_metadata"] or {}).get("capture_options")
            if recorded == options:
                return result
            if recorded is not None and {**recorded, "benchmark_index": index} == options \
                    and f"profile.{index}" in result["runs"]:
                narrowed = copy.copy(result)
                metadata = result["profile_metadata"]
                narrowed["runs"] = {f"profile.{index}": result["runs"][f"profile.{index}"]}
                narrowed["profile_metadata"] = {
                    **metadata, "capture_options": options,
                    "benchmark_specs": {str(index): metadata["benchmark_specs"][str(index)]}}
                return narrowed
        raise no_recording("a profile of this file with these capture options")

    def background(self, request, name, gpu, mode):
        rules.capture_options(request)
        try:
            if mode.lower() not in STAGES:
                raise Refusal(400, f"Invalid submission mode value: '{mode}'")
            board = rules.check_upload(self.boards, name, gpu, request.file)
        except Refusal as refusal:
            raise Refusal(400, "failed to prepare submission request: "
                               f"{refusal.status}: {refusal.detail}") from None
        rules.check_job(board, request)
        self.quota.spend(name, mode.lower())
        wanted = STAGES[mode.lower()]
        detail = {"leaderboard_name": name, "file_name": request.file_name, "user_id": USER_ID,
                  "submission_time": datetime.now(timezone.utc).isoformat(), "done": False,
                  "code": request.file.decode(), "runs": [],
                  "job": {"status": "running", "error": None}}

        def job():
            stages = self.evaluate(board, request, wanted)
            runs = [listed_run(stage, stages[stage], gpu, secret)
                    for secret in (False, True)[:1 + (len(wanted) > 1)] for stage in wanted]
            detail.update(submission_time=runs[0]["start_time"], done=True, runs=runs,
                          job={"status": "succeeded", "error": None})

        self.begin(job)
        with self.lock:
            self.submissions.append(detail)
            detail["id"] = len(self.submissions)
        return json_reply({"details": {"id": detail["id"]}, "status": "accepted"}, 202)

    def begin(self, job):
        if self.held is None:
            job()
        else:
            self.held.append(job)

    def evaluate(self, board, request, wanted):
        stages = {stage: run for result in self.recordings_of(board, request)
                  for stage, run in result["runs"].items()}
        if not set(wanted) <= set(stages):
            raise no_recording(f"this file in mode {wanted[-1]}")
        return stages


def main():
    parser = argparse.ArgumentParser(description=__doc__, epilog=f"The id to use is {CLI_ID}.")
    parser.add_argument("--port", type=int, default=0)
    parser.add_argument("--recording", nargs=3, action="append", default=[],
                        metavar=("LEADERBOARD", "FILE", "RESULT"),
                        help="answer for FILE with RESULT, one element of a reply's results[]")
    parser.add_argument("--quota", type=int, help="runs that a leaderboard allows in an hour")
    parser.add_argument("--cut", type=float, help="hang up at this share of each feed")
    parser.add_argument("--stall", type=float, help="go silent at this share of each feed")
    parser.add_argument("--chunk", type=int, help="bytes in each HTTP chunk")
    parser.add_argument("--rate", type=float, help="bytes a second")
    args = parser.parse_args()
    service = Replay(args.port)
    service.quota.limit = args.quota
    service.rankings["transpose", "H200"] = []
    service.faults = {name: getattr(args, name) for name in ("cut", "stall", "chunk", "rate")
                      if getattr(args, name) is not None}
    for board, file, result in args.recording:
        service.add_recording(board, Path(file).read_bytes(), json.loads(Path(result).read_bytes()))
    print(service.url, flush=True)
    try:
        service.serve_forever()
    except KeyboardInterrupt:
        pass


if __name__ == "__main__":
    main()
