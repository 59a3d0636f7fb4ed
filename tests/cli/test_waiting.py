"""Polling, detaching, quota, and the rows that scripts parse."""
import json
import signal

from hosted import (EXAMPLE, PROFILE, PROFILE_ROUTE, HostedTest, Terminal, make_zip, recordings,
                    wait_until, wire)
from test_recordings import ALARMS

TEST = ("submission.py", "--leaderboard", "qr_v2", "--gpu", "B200", "--mode", "test")
POST, POLL = "POST /submission/qr_v2/B200/test", "GET /user/submissions/1"
LIMIT = "Rate limit exceeded: 1/1 test submissions per hour. Try again in 0s."
reply = recordings.recorded_reply


def detail(name):
    return json.loads(recordings.exchange(name)["response"]["body"])


class JobTest(HostedTest):
    def setUp(self):
        super().setUp()
        self.service.script(POST, reply("submit-test-pass-0-post"))

    def polls(self):
        return [sent for sent in self.job_requests() if sent.method == "GET"]


class FaultTest(JobTest):
    def test_polling_outlives_faults_without_a_word_of_failure(self):
        cut = reply("submit-test-pass-2-done")
        cut.cut_at = 50
        self.service.script(POLL, wire.Reply(503, b"<title>Gateway timeout</title>"),
                            reply("submit-test-pass-1-running"), cut, wire.Reply(200, b"<html>"),
                            reply("submit-test-pass-1-running"), wire.Reply(429, b"slow down"),
                            reply("submit-test-pass-2-done"))
        done = self.popcorn(*TEST)
        self.assertNotRegex(done.stdout + done.stderr, ALARMS)
        times = [poll.received for poll in self.polls()]
        self.assertEqual((len(times), len(self.posts())), (7, 1))
        self.assertGreaterEqual(min(b - a for a, b in zip(times, times[1:])), 1)


class PollingTest(JobTest):
    def test_faults_end_at_the_timeout_with_a_way_to_resume(self):
        self.service.script(POLL, wire.Reply(drop=True))
        document = self.popcorn_json(*TEST, "--timeout", "1.5", status=6)
        self.assertEqual(document["submission_id"], 1)
        self.assertIn("popcorn wait 1", document["error"]["hint"])

    def test_the_timeout_does_not_cut_a_reply_that_is_arriving(self):
        slow = reply("submit-test-pass-2-done")
        slow.chunk, slow.rate = 50, slow.size / 2.5
        self.service.script(POLL, slow)
        self.assertIn("✅", self.popcorn("wait", "1", "--timeout", "2").stdout)

    def test_done_before_the_final_status_is_not_the_end(self):
        early = {**detail("submit-test-pass-2-done"), "job": {"status": "running"}}
        self.service.script(POLL, wire.json_reply(early), reply("submit-job-hacked-2-done"))
        self.popcorn(*TEST, status=4)

    def test_an_interrupted_wait_says_how_to_resume(self):
        self.service.script(POLL, reply("submit-test-pass-1-running"))
        process = self.start(*TEST)
        wait_until(self.polls)
        process.terminate()
        self.assertIn("resume with: popcorn wait 1\n", self.finish(process, -signal.SIGTERM).stderr)

    def test_wait_prints_what_submit_would_have(self):
        for mode in ("test", "benchmark", "leaderboard"):
            whole = self.popcorn(EXAMPLE / "tiled.py", "--mode", mode).stdout
            number = self.popcorn(EXAMPLE / "tiled.py", "--mode", mode, "--detach").stdout.strip()
            self.assertIn('"done": true', whole)
            self.assertEqual(self.popcorn("wait", number).stdout.splitlines()[:-2],
                             whole.splitlines()[:-2])

    def test_a_lost_answer_is_not_submitted_again(self):
        for lost in (wire.Reply(drop=True), wire.Reply(502, b"Bad Gateway"), wire.json_reply({})):
            self.service.requests.clear()
            self.service.script(POST, lost)
            self.assertIn("may have been accepted", self.popcorn(*TEST, status=6).stderr)
            self.assertEqual(len(self.service.requests), 1)

    def test_a_reply_of_the_wrong_shape(self):
        for odd in ([], {"runs": 3}, "text"):
            self.service.script(POLL, wire.json_reply(odd))
            self.assertIn("not as expected", self.popcorn("wait", "1", status=6).stderr)


class QuotaTest(JobTest):
    def test_waits_and_submits_once_more_on_either_route(self):
        self.service.script(POST, wire.json_reply({"detail": LIMIT}, 429),
                            reply("submit-test-pass-0-post"))
        self.service.script(POLL, reply("submit-test-pass-2-done"))
        done = self.popcorn(*TEST, "--wait-for-quota")
        self.assertNotRegex(done.stdout + done.stderr, ALARMS)
        limited = recordings.feed("error", {"status": "error", "detail": LIMIT, "status_code": 400})
        self.service.script(PROFILE_ROUTE, limited, recordings.shapes_feed([make_zip({"a": "b"})]))
        self.popcorn(*PROFILE, "--wait-for-quota")
        self.assertEqual((len(self.posts()), self.statuses()), (4, ["ok"]))

    def test_closing_the_terminal_ends_the_wait(self):
        self.service.script(PROFILE_ROUTE, reply("profile-rate-limit"))
        process = self.start(*PROFILE, "--wait-for-quota")
        wait_until(lambda: b"waiting for quota" in process.stderr.readline())
        wait_until(lambda: process.send_signal(signal.SIGHUP) or process.poll() is not None)
        self.finish(process, -signal.SIGHUP)
        self.assertEqual((len(self.posts()), self.runs()), (1, []))

    def test_a_second_limit_is_final(self):
        self.service.script(POST, wire.json_reply({"detail": LIMIT}, 429))
        self.assertIn(LIMIT, self.popcorn(*TEST, "--wait-for-quota", status=5).stderr)
        self.assertEqual(len(self.posts()), 2)

    def test_does_not_wait_for_a_limit_of_zero_or_past_the_timeout(self):
        for name, extra, wait in (("submit-rate-limit-zero", (), None),
                                  ("submit-rate-limit", ("--timeout", "60"), 3599)):
            self.service.script(POST, reply(name))
            error = self.popcorn_json(*TEST, "--wait-for-quota", *extra, status=5)["error"]
            self.assertEqual(error["retry_after_s"], wait)
        self.assertEqual(len(self.posts()), 2)


class RowTest(JobTest):
    def outcome(self, mode, result, *extra, status=0, **run):
        done = detail("submit-test-pass-2-done")
        done["runs"][0].update(mode=mode, result=result, **run)
        self.service.script(POLL, wire.json_reply(done))
        return self.popcorn("wait", "1", *extra, status=status)

    def test_units_and_decimals(self):
        for mean, err, shown in (("9.5", "0", "9.50 ns"), ("2000", "1.26", "2000 ± 1.3 ns"),
                                 ("2001", "12", "2.00 ± 0.012 µs"),
                                 ("75100", "70", "75.1 ± 0.07 µs"), ("2e6", "500", "2000 ± 0.5 µs"),
                                 ("3.5e9", "2e6", "3500 ± 2.0 ms")):
            result = {"benchmark.0.spec": "n: 1", "benchmark.0.mean": mean, "benchmark.0.err": err}
            self.assertTrue(self.outcome("benchmark", result).stdout.startswith(
                f"n: 1\n ⏱ {shown}\n\n{{"), shown)

    def test_json_has_full_precision(self):
        document = self.popcorn_json(EXAMPLE / "naive.py", "--mode", "benchmark")
        self.assertEqual({key: document["benchmarks"][2][key] for key in ("mean_ns", "runs")},
                         {"mean_ns": 1187654.4046401978, "runs": 50})
        self.service.script(POLL, reply("submit-leaderboard-secret-fail-3-done"))
        document = self.popcorn_json("wait", "1", status=1)
        self.assertEqual((document["passed"], document["ranked"], document["score"]),
                         (False, False, {"public_s": 0.00009548645246249465, "secret_s": None}))

    def test_details_get_their_line_breaks_and_a_pass_never_reads_as_a_failure(self):
        result = {"test.1.spec": "b", "test.1.status": "pass", "test.1.message": "one\\ntwo",
                  "test.0.spec": "a", "test.0.status": "pass", "test.0.message": "Mismatch: 0"}
        self.assertTrue(
            self.outcome("test", result).stdout.startswith("✅ a\n\n✅ b\n> one\n> two\n"))
        self.assertIn("Mismatch: 0", self.outcome("test", result, "--json").stdout)

    def test_a_compile_error_shows_the_compilers_output(self):
        diagnostics = {"compilation": {"success": False, "stderr": "k.cu(3): error: expected a ;"}}
        done = self.outcome("test", {}, passed=False, diagnostics=diagnostics, status=1)
        self.assertRegex(done.stderr, r"k\.cu\(3\): error: expected a ;\nerror: compilation failed")

    def test_the_order_of_runs_does_not_matter(self):
        done = detail("submit-leaderboard-pass-3-done")
        done["runs"].reverse()
        done["runs"][0]["score"] = "1.2E-4"
        self.service.script(POLL, wire.json_reply(done))
        piped = self.popcorn("wait", "1")
        self.assertRegex(piped.stdout, r"^Geomean score \(public\) on H100: 0.0000954\d+ s\n"
                                       r"Geomean score \(secret\) on H100: 0.00012 s\n\n\{")
        self.assertRegex(piped.stderr, r"^warning: .* 26% slower.*\n$")
        terminal = Terminal(self)
        screen = terminal.text_after(self.start("wait", "1", stdout=terminal.fd,
                                                stderr=terminal.fd))
        self.assertEqual(screen.count("⏱"), 3)
        self.assertIn("26% slower", screen)

    def test_ranking_needs_the_exact_words_and_can_be_forbidden(self):
        ranked = (EXAMPLE / "tiled.py", "--mode", "leaderboard")
        self.popcorn(*ranked, env={"POPCORN_FORBID_RANKED": "1"}, status=2)
        self.popcorn(EXAMPLE / "tiled.py", "--mode", "Leaderboard", status=2)
        self.assertIn("--mode", self.popcorn(EXAMPLE / "tiled.py", status=2).stderr)
        self.assertEqual(self.service.requests, [])
