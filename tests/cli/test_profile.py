"""`popcorn submit --profile` when things go well, and what it makes of each kind of reply."""
import base64
import hashlib
import json
import re
import subprocess

from harness import REFERENCE, needs_reference_data
from hosted import (CLI_ID, EXAMPLE, KERNEL, PROFILE, PROFILE_ROUTE, HostedTest, Terminal, make_zip,
                    recordings, wait_until, wire)

NAIVE = recordings.zips_of(recordings.result("transpose-naive-profile"))
SMALL = make_zip({"ncu-details.txt": "text", "ncu-details.csv": "a,b\n"})


class ProfileTest(HostedTest):
    def test_leaves_every_shape_byte_for_byte_and_lists_it(self):
        done = self.popcorn("submit", EXAMPLE / "naive.py", "--profile", "--no-tui")
        run = self.only_run()
        self.assertRegex(run.name, r"^popcorn-profile-\d{8}-\d{6}-\w+$")
        lines = done.stdout.splitlines()
        self.assertEqual(lines[:2], ["Nsight Compute profile: transpose on H200",
                                     "profile.0: rows: 128; cols: 128; seed: 11"])
        self.assertEqual(lines[-1], f"Manifest: {run}/result-0/manifest.json")
        for index, data in enumerate(NAIVE):
            self.assertEqual((run / f"result-0/profile-{index}.zip").read_bytes(), data)
            self.assert_unpacked(run / f"result-0/profile-{index}", data)
            self.assertIn(f"  {run}/result-0/profile-{index}/ncu-details.csv", lines)
        self.assertEqual((run / "submission/naive.py").read_bytes(),
                         (EXAMPLE / "naive.py").read_bytes())
        self.assertEqual(len(list(run.rglob("*ncu*"))), 9)
        self.assertEqual(list(run.rglob(".part*")), [])
        self.assertNotIn("\033", done.stdout + done.stderr)
        self.assertLess(len(done.stderr.splitlines()), 6)

    def test_manifests(self):
        self.popcorn(EXAMPLE / "naive.py", "--mode", "profile", "--benchmark-index=2")
        run, recorded = self.only_run(), recordings.result("transpose-naive-profile")
        kept, top = json.loads((run / "result-0/manifest.json").read_text()), self.manifest()
        self.assertEqual(list(kept), ["leaderboard", "gpu", "system", "profile_metadata"])
        self.assertEqual(kept["system"], recorded["system"])
        self.assertEqual(kept["profile_metadata"]["capture_options"], {"benchmark_index": 2})
        self.assertEqual({key: top[key] for key in kept}, kept)
        self.assertEqual((top["format_version"], top["status"], top["backend"]),
                         (1, "complete", "hosted"))
        digest = hashlib.sha256((EXAMPLE / "naive.py").read_bytes()).hexdigest()
        self.assertEqual(top["submission"], {"name": "naive.py", "sha256": digest})
        self.assertEqual(top["benchmarks"], [{
            "index": 2, "spec": "rows: 8192; cols: 8192; seed: 13", "status": "ok", "error": None,
            "archive": "result-0/profile-0.zip", "directory": "result-0/profile-0"}])

    def test_the_verdict_follows_each_shape_and_is_saved(self):
        done = self.popcorn(EXAMPLE / "naive.py", "--profile")
        self.assertIn("naive.py:13", done.stdout.split("profile.2:")[1])
        self.assertIn("popcorn report", done.stdout)
        report = json.loads((self.only_run() / "report.json").read_text())
        self.assertEqual(report["benchmarks"][2]["kernels"][0]["findings"][0]["id"],
                         "uncoalesced_access")
        self.assertIn("transpose", (self.only_run() / "report.md").read_text())

    def test_a_capture_that_cannot_be_analysed_does_not_fail_the_run(self):
        self.service.script(PROFILE_ROUTE, recordings.shapes_feed([SMALL]))
        self.assertIn("no verdict for profile.0", self.popcorn(*PROFILE).stderr)
        self.assertEqual(self.manifest()["status"], "complete")

    def test_git_sees_the_text_and_not_the_binaries(self):
        subprocess.run(["git", "init", "-q"], cwd=self.cwd, check=True)
        self.popcorn(EXAMPLE / "naive.py", "--profile", "--benchmark-index", "0")
        seen = subprocess.check_output(["git", "ls-files", "-o", "--exclude-standard"],
                                       cwd=self.cwd, text=True)
        self.assertIn("ncu-details.csv", seen)
        self.assertNotRegex(seen, r"\.zip|\.ncu-rep|naive\.py")

    def test_json_output_and_artifacts_dir(self):
        document = self.popcorn_json(EXAMPLE / "naive.py", "--profile", "--artifacts-dir", "a b/c/",
                                     "-o", "new/out.json")
        run = self.only_run(self.cwd / "a b/c")
        self.assertEqual((document["schema"], document["run_dir"], document["manifest"]),
                         ("popcorn.submit/1", str(run), str(run / "manifest.json")))
        self.assertEqual(len(document["report"]["benchmarks"]), 3)
        self.assertEqual(json.loads(self.written("new/out.json")), document)

    def test_output_holds_what_stdout_got(self):
        done = self.popcorn(EXAMPLE / "naive.py", "--profile", "--output", "x/y/out.txt")
        self.assertEqual(self.written("x/y/out.txt"), done.stdout)

    def test_sends_every_capture_option_and_the_id_only_as_a_header(self):
        self.service.script(PROFILE_ROUTE, recordings.shapes_feed([SMALL]))
        done = self.popcorn(*PROFILE, "--benchmark-index", "3", "--ncu-kernel-name", "regex:a|\"b",
                            "--ncu-kernel-name-base", "demangled", "--ncu-launch-count", "2")
        (sent,) = self.posts()
        self.assertEqual(sent.form, {"benchmark_index": "3", "ncu_kernel_name": "regex:a|\"b",
                                     "ncu_kernel_name_base": "demangled", "ncu_launch_count": "2"})
        self.assertEqual((sent.file_name, sent.file), ("submission.py", KERNEL.encode()))
        self.assertEqual(sent.headers["X-Popcorn-Cli-Id"], CLI_ID)
        stored = b"".join(path.read_bytes() for path in self.scratch.rglob("*") if path.is_file())
        self.assertNotIn(CLI_ID.encode(), stored + (done.stdout + done.stderr).encode())

    def test_profile_k_holds_benchmark_k_in_any_order(self):
        zips = [make_zip({"ncu-details.txt": f"shape {index}"}) for index in range(13)]
        result = recordings.made_up_result(13)
        for index, data in enumerate(zips):
            result["runs"][f"profile.{index}"]["profile"]["trace"] = \
                base64.b64encode(data).decode()
        ordered = json.loads(json.dumps(result, sort_keys=True))
        for reply in (result, ordered):
            self.service.script(PROFILE_ROUTE, recordings.result_feed(reply))
            self.popcorn(*PROFILE)
        self.assertEqual(len(self.runs()), 2)
        for run in self.runs():
            self.assertEqual(self.statuses(run), ["ok"] * 13)
            self.assertEqual((run / "result-0/profile-2/ncu-details.txt").read_text(), "shape 2")
            self.assert_true_to_disk(run, zips)

    def test_twenty_runs_at_once_do_not_collide(self):
        processes = [self.start(EXAMPLE / "naive.py", "--profile", "--benchmark-index", "0")
                     for _ in range(20)]
        for process in processes:
            self.finish(process)
        self.assertEqual([self.statuses(run) for run in self.runs()], [["ok"]] * 20)

    def test_the_replay_service_has_nothing_for_another_file(self):
        self.write("edited.py", (EXAMPLE / "naive.py").read_text() + "# faster\n")
        self.assertIn("no recording", self.popcorn("edited.py", "--profile", status=4).stderr)
        self.assertEqual(self.runs(), [])

    @needs_reference_data
    def test_the_leaderboards_own_results_come_out_byte_for_byte(self):
        for board, index in (("qr_v2", 0), ("eigh", 3)):
            path = REFERENCE / "captures" / "results" / f"{board}-{index}-profile.json"
            result = json.loads(path.read_text())
            self.service.add_recording(board, KERNEL.encode(), result)
            done = self.popcorn("submit", "submission.py", "--leaderboard", board, "--profile",
                                "--benchmark-index", index, "--no-tui", "--artifacts-dir", board)
            run, (data,) = self.only_run(self.cwd / board), recordings.zips_of(result)
            self.assertTrue((run / "result-0/profile-0.zip").read_bytes() == data)
            self.assert_unpacked(run / "result-0/profile-0", data)
            self.assertLess(len(re.sub(r".*/result-0/.*\n", "", done.stdout).encode()), 2048)


class TerminalTest(HostedTest):
    def test_a_live_line_shows_time_then_bytes_and_shapes(self):
        reply = recordings.shapes_feed(NAIVE)
        reply.stall_at = int(reply.size * 0.9)
        self.service.script(PROFILE_ROUTE, reply)
        terminal = Terminal(self)
        process = self.start(*PROFILE, "-o", "out", stdout=terminal.fd, stderr=terminal.fd)
        wait_until(lambda: re.search(rb"\[0:\d\d\] receiving.*kB, 2 shapes", terminal.pump()))
        reply.resume.set()
        screen = terminal.text_after(process)
        self.finish(process)
        self.assertIn("\r\033[K", screen)
        self.assertRegex(screen, r"(ncu-ui|Compute') \S+/profile-0/profile.ncu-rep")
        self.assertNotIn("\033", (self.cwd / "out").read_text())

    def test_no_color_and_no_tui(self):
        terminal = Terminal(self)
        process = self.start(EXAMPLE / "naive.py", "--profile", "--no-tui", env={"NO_COLOR": "1"},
                             stdout=terminal.fd, stderr=terminal.fd)
        screen = terminal.text_after(process)
        self.finish(process)
        self.assertIn("uncoalesced_access", screen)
        self.assertNotIn("\033", screen)


class FramingTest(HostedTest):
    """However the feed is framed, the run is the same."""

    def framings(self):
        result = recordings.made_up_result(2)
        for run in result["runs"].values():
            run["profile"]["trace"] = base64.b64encode(SMALL + b"\xff" * 7).decode()
        document = {"status": "success", "results": [result], "reports": ["a \"trace\": \\"]}
        line, beat = json.dumps(document), recordings.HEARTBEAT.decode()
        plain = f"{beat}event: result\ndata: {line}\n\n"
        pretty = json.dumps(document, indent=1, sort_keys=True)
        yield "one chunk", plain, 0
        yield "a byte at a time", plain, 1
        yield "seven bytes at a time, CRLF", plain.replace("\n", "\r\n"), 7
        yield "bare CR", plain.replace("\n", "\r"), None
        yield "BOM, comments, ids", f"\ufeff: hello\n\nid: 1\nretry: 5\n{beat}: x\n{plain}", 0
        yield "no spaces, name last", f"data:{line}\nevent:result\n\n", 0
        yield "no final blank line", plain.rstrip(), 0
        yield "other events", f"event: ping\ndata: alive\n\ndata: {{\"a\": 1}}\n\nodd\n{plain}", 0
        yield "multi-line data", "data: " + pretty.replace("\n", "\n: c\ndata: ") + "\n\n", 0
        yield "escapes", plain.replace("/", "\\/").replace("+", "\\u002b").replace("=",
                                                                                   "\\u003d"), 3
        yield "NaN, lone surrogate", plain.replace('"stdout": ""', '"a": NaN, "b": "\\udc80"'), 0
        yield "plain JSON", pretty, None

    def test_every_framing_gives_the_same_run(self):
        for number, (name, body, chunk) in enumerate(self.framings()):
            with self.subTest(name):
                self.service.script(PROFILE_ROUTE, wire.Reply(200, body.encode(), chunk=chunk))
                self.popcorn(*PROFILE, "--artifacts-dir", number)
                run = self.only_run(self.cwd / str(number))
                self.assertEqual([shape["spec"] for shape in self.manifest(run)["benchmarks"]],
                                 ["n: 32; seed: 0", "n: 64; seed: 1"])
                self.assertEqual(self.statuses(run), ["ok", "ok"])
                self.assert_true_to_disk(run, [SMALL + b"\xff" * 7] * 2)
                self.assertFalse((run / "reply.raw").exists())


class OutcomeTest(HostedTest):
    def play(self, result, status, traces=()):
        self.service.script(PROFILE_ROUTE, recordings.result_feed(result, traces))
        return self.popcorn(*PROFILE, status=status)

    def mixed(self, *names):
        result = recordings.made_up_result(0)
        for index, name in enumerate(names):
            run = next(iter(recordings.result(f"transpose-{name}")["runs"].values()))
            result["runs"][f"profile.{index}"] = run
        return result

    def test_wrong_output_keeps_the_capture_and_warns(self):
        done = self.play(recordings.result("transpose-wrong-profile"), 0)
        self.assertIn("warning: profile.1: the kernel's output is wrong: output is not the",
                      done.stderr)
        self.assertEqual((self.manifest()["status"], self.statuses()),
                         ("complete", ["wrong_output"]))

    def test_an_empty_capture_names_the_kernels_that_ran(self):
        done = self.play(recordings.result("transpose-empty-capture"), 7)
        self.assertRegex(done.stderr, r"capture is empty(.|\n)*hint: .*transpose_kernel")
        self.assertEqual((self.manifest()["status"], self.statuses()), ("failed", ["empty"]))

    def test_a_crash_shows_its_output_once_for_all_shapes(self):
        done = self.play(self.mixed("crash-profile", "naive-profile", "crash-profile"), 1)
        self.assertEqual(done.stderr.count("CompilationError"), 1)
        self.assertIn("profile.0, profile.2", done.stderr)
        self.assertEqual((self.manifest()["status"], self.statuses()),
                         ("partial", ["failed", "ok", "failed"]))

    def test_a_crashed_shape_gets_its_spec_from_the_metadata(self):
        self.play(recordings.result("transpose-crash-profile"), 1)
        self.assertEqual(self.manifest()["benchmarks"][0]["spec"],
                         "rows: 2048; cols: 2048; seed: 12")

    def test_the_gravest_outcome_decides_the_exit_status(self):
        result = self.mixed("empty-capture", "crash-profile")
        self.play(result, 1)
        result["runs"]["profile.2"] = recordings.made_up_result(1)["runs"]["profile.0"]
        self.play(result, 6, [b"bm90IGEgemlw"])

    def test_a_fault_of_the_profiler_is_not_blamed_on_the_kernel(self):
        for sign, said in (("==ERROR== ERR_NVGPUCTRPERM - no permission", "denies"),
                           ("==ERROR== Failed to initialize: LibraryNotLoaded", "disagree"),
                           ("==ERROR== Cuda driver is not compatible with Nsight", "driver"),
                           ("==ERROR== Failed to find metric regex:^x", "lacks a metric"),
                           ('==ERROR== Failed to profile "k" in process 5', "could not profile"),
                           ("==ERROR== LaunchFailed", "not measured")):
            result = recordings.result("transpose-crash-profile")
            result["runs"]["profile.1"]["run"].update(stdout=sign, stderr="")
            self.assertIn(said, self.play(result, 7).stderr)

    def test_escape_codes_from_the_server_are_harmless(self):
        nasty = "\033]0;title\a\033[2J\x9b31m\r\u202e"
        result = self.mixed("crash-profile", "wrong-profile")
        result["runs"]["profile.0"]["run"]["stderr"] = nasty
        result["runs"]["profile.1"]["run"]["result"].update(
            {"benchmark.0.spec": nasty + "\nManifest: /forged", "benchmark.0.error": nasty})
        done = self.play(result, 1)
        self.service.script(PROFILE_ROUTE, wire.json_reply({"detail": nasty}, 400))
        refused = self.popcorn(*PROFILE, status=4)
        self.assertNotRegex(done.stdout + done.stderr + refused.stderr, "[\033\a\x9b\r\u202e]")
        self.assertNotIn("\nManifest: /forged", done.stdout)

    def test_an_html_error_page_becomes_one_line(self):
        page = b"<html><head><title>502 Bad Gateway</title></head><body>" + b"<p>x</p>" * 999
        self.service.script(PROFILE_ROUTE, wire.Reply(502, page))
        error = self.popcorn_json(*PROFILE, status=6)["error"]
        self.assertEqual((error["kind"], error["message"]),
                         ("service", "the service had a fault (HTTP 502): 502 Bad Gateway"))
        self.assertEqual((len(self.posts()), self.runs()), (1, []))

    def test_a_refusal_leaves_no_folder_at_all(self):
        self.service.script(PROFILE_ROUTE, recordings.recorded_reply("profile-rate-limit"))
        error = self.popcorn_json(*PROFILE, "--artifacts-dir", "a/b", "-o", "c/d",
                                  status=5)["error"]
        self.assertEqual((error["kind"], error["retry_after_s"]), ("rate_limit", 3599))
        self.assertEqual([path.name for path in self.cwd.iterdir()], ["submission.py"])


class OlderRouteTest(HostedTest):
    def test_a_server_without_the_route_is_asked_the_older_way(self):
        for missing in (recordings.recorded_reply("unpatched-profile-route"),
                        wire.json_reply({"detail": "Not Found"}, 404)):
            self.service.script(PROFILE_ROUTE, missing)
            self.service.script("POST /qr_v2/B200/profile",
                                recordings.recorded_reply("unpatched-legacy-profile", SMALL))
            self.popcorn(*PROFILE)
        self.assertEqual([self.statuses(run) for run in self.runs()], [["ok"] * 5] * 2)

    def test_but_not_if_an_option_would_be_dropped(self):
        self.service.script(PROFILE_ROUTE, recordings.recorded_reply("unpatched-profile-route"))
        done = self.popcorn(*PROFILE, "--ncu-launch-count", "3", status=4)
        self.assertIn("would ignore --ncu-launch-count", done.stderr)
        self.assertEqual((len(self.posts()), self.runs()), (1, []))

    def test_amd_goes_straight_to_it(self):
        data = make_zip({"combined.pftrace": "p", "a/1_kernel_trace.csv": "k"})
        result = recordings.made_up_result(2)
        result["runs"]["profile.1"]["profile"].update(trace="", download_url="https://x.test/a?b")
        self.service.script("POST /amd_lb/MI300/profile",
                            recordings.result_feed(result, [base64.b64encode(data)]))
        arguments = ("submission.py", "--leaderboard", "amd_lb", "--gpu", "mi300", "--profile")
        done = self.popcorn(*arguments)
        self.assertIn("  Download: https://x.test/a?b\n", done.stdout)
        self.assertEqual((self.only_run() / "result-0/profile-0/1_kernel_trace.csv").read_text(),
                         "k")
        self.assertIn("ignores capture options",
                      self.popcorn(*arguments, "--benchmark-index", "0", status=2).stderr)
        self.assertEqual(len(self.job_requests()), 1)
