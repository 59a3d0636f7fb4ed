"""A hosted run is spent only where it can change the answer, and never twice."""
import json
import signal

from hosted import wait_until, wire
from made_up_service import MadeUpTest, source

ALL_STEPS = ["benchmark", "test", "profile"]


class Spending(MadeUpTest):
    def test_an_hour_answers_six_slower_edits(self):
        for self.board in ("qr_v2", "matmul_v2"):
            self.service.quota.limit = None
            self.attempt(source(100))
            self.assertEqual(self.spent(), ALL_STEPS)
            self.service.quota.limit, self.service.quota.spent = 6, {}
            for time_us in range(120, 240, 20):
                text = self.attempt(source(time_us)).stdout
                self.assertIn("slower than the best so far", text)
                self.assertIn("not tested", text)
            self.assertEqual(self.spent(), ["benchmark"] * 6)
            self.attempt(source(300), status=5)

    def test_a_new_best_is_tested_and_profiled_and_an_equal_is_not(self):
        self.attempt(source(100), "--no-profile")
        self.assertEqual(self.spent(), ["benchmark", "test"])
        self.attempt(source(100, other=1))
        self.assertEqual(self.spent(), ["benchmark"])
        self.attempt(source(50))
        self.assertEqual(self.spent(), ALL_STEPS)

    def test_no_command_repeats_a_run_that_another_made(self):
        self.write("kernel.py", source(100))
        for mode in ("test", "benchmark"):
            self.popcorn("submit", "kernel.py", *self.place(), "--mode", mode)
        self.attempt(source(100))
        self.attempt(source(200))
        for _ in range(2):
            self.attempt(source(200), "--profile")
            self.attempt(source(100))
        for extra in ([], [], ["--write"]):
            self.write("kernel.py", source(100))
            self.popcorn("tune", "kernel.py", *self.place(), "--set", "TIME=50,100,200", *extra)
        self.assertEqual((self.cwd / "kernel.py").read_text(), source(50))
        self.attempt(source(50))
        self.assertEqual(len(self.service.served), len(set(self.service.served)))
        self.assertEqual(len(self.service.served), 8)

    def test_a_faster_edit_that_is_wrong_is_no_best_and_is_not_sent_again(self):
        self.attempt(source(100), "--no-profile")
        self.spent()
        for _ in range(2):
            self.assertIn("test failed", self.attempt(source(10, wrong=1), status=1).stdout)
        self.assertEqual(self.spent(), ["benchmark", "test"])
        self.assertIn("2x faster", self.attempt(source(50), "--no-profile").stdout)

    def test_an_untested_best_is_named_and_a_try_of_it_tests_it(self):
        self.attempt(source(100), "--no-profile")
        self.attempt(source(98, wrong=1))
        self.assertIn("@3 has not been tested", self.attempt(source(200)).stdout)
        self.attempt(source(98, wrong=1), status=1)
        self.assertEqual(self.popcorn("history", "show", "@best", "--code").stdout, source(100))

    def test_a_report_says_that_the_newest_profile_is_not_of_the_edit(self):
        self.attempt(source(100))
        self.assertNotIn("stale_result", self.popcorn("report").stdout)
        self.attempt(source(200))
        self.assertIn("stale_result", self.popcorn("report").stdout)
        self.attempt(source(100))
        self.assertNotIn("stale_result", self.popcorn("report").stdout)

    def test_a_plan_with_no_run_for_a_variant_is_refused(self):
        self.write("kernel.py", source())
        self.popcorn("tune", "kernel.py", *self.place(), "--set", "TIME=1..9", "--max-runs", 2,
                     status=2)
        self.assertEqual(self.spent(), [])

    def test_a_service_that_withholds_the_task_is_named(self):
        self.service.script("GET /leaderboards", wire.json_reply({"detail": "down"}, 500))
        self.assertIn("no earlier run is reused", self.attempt(source(), "--no-profile").stderr)

    def test_a_benchmark_that_fails_its_check_ends_the_try(self):
        self.assertIn("3 mismatches", self.attempt(source(wrong=2), status=1).stdout)
        self.assertEqual(self.spent(), ["benchmark"])

    def test_shapes_that_got_slower_come_first(self):
        self.attempt(source(times=[100] * 12), "--no-profile")
        text = self.attempt(source(times=[10] * 4 + [120] * 8), "--no-profile").stdout
        changes = [line for line in text.splitlines() if line.startswith("  shape ")]
        self.assertIn("slower", changes[0])
        self.assertIn("faster", changes[-1])


class Refusals(MadeUpTest):
    def test_a_refused_profile_has_not_failed_and_the_same_command_goes_on(self):
        self.service.quota.limit = 2
        done = self.attempt(source(), status=5)
        self.assertIn("first result", done.stdout)
        self.assertNotIn("failed", done.stdout + done.stderr)
        self.assertIn("Rate limit exceeded: 2/2", done.stderr)
        self.assertEqual(self.runs(), [])
        self.service.quota.limit = 3
        self.assertIn("profile passed", self.attempt(source()).stdout)
        self.assertEqual(self.spent(), ALL_STEPS)

    def test_each_run_waits_for_its_own_slot(self):
        self.service.quota.limit, self.service.quota.window_s = 1, 1
        self.attempt(source(), "--wait-for-quota")
        self.assertEqual(self.spent(), ALL_STEPS)

    def test_the_step_and_the_budget_are_shown(self):
        self.service.quota.limit = 4
        text = self.attempt(source(100)).stderr
        for step in ("benchmark, the 1st", "test, the 2nd", "profile, the 3rd"):
            self.assertIn(f"{step} run this hour", text)
        self.assertNotIn("allowed", text)
        self.attempt(source(50), status=5)
        self.service.quota.limit = 9
        self.assertIn("of 4 allowed", self.attempt(source(50), "--no-profile").stderr)

    def test_plain_submit_says_nothing_of_the_budget(self):
        self.write("kernel.py", source())
        done = self.popcorn("submit", "kernel.py", *self.place(), "--mode", "test")
        self.assertIn("Submission 1 accepted", done.stderr)
        self.assertNotIn("this hour", done.stdout + done.stderr)


class PickingUp(MadeUpTest):
    def stop_while_running(self, number, *command):
        self.write("kernel.py", source())
        self.service.held = []
        process = self.start(*command, "kernel.py", *self.place())
        route = f"/user/submissions/{len(self.service.submissions) + 1}"
        wait_until(lambda: any(sent.path == route for sent in self.service.requests))
        process.send_signal(number)
        self.finish(process, None)

    def end_jobs(self):
        jobs, self.service.held = self.service.held, None
        for job in jobs:
            job()

    def test_after_a_signal_the_same_command_takes_the_running_job(self):
        for number, self.board in ((signal.SIGINT, "qr_v2"), (signal.SIGKILL, "eigh")):
            self.stop_while_running(number, "try")
            again = self.start("try", "kernel.py", *self.place())
            polls = len(self.service.requests)
            wait_until(lambda: len(self.service.requests) > polls + 2)
            self.end_jobs()
            self.assertIn("picking it up", self.finish(again).stderr)
            self.assertEqual(self.spent(), ALL_STEPS)

    def test_after_a_time_limit(self):
        self.service.held = []
        self.assertNotEqual(self.attempt(source(), "--timeout", 1, status=None).returncode, 0)
        self.end_jobs()
        self.attempt(source())
        self.assertEqual(self.spent(), ALL_STEPS)

    def test_tune_and_submit_do_too(self):
        for command, modes in ((["tune", "--set", "TIME=100,200"], ["benchmark"] * 2),
                               (["submit", "--mode", "leaderboard"], ["leaderboard"])):
            self.stop_while_running(signal.SIGKILL, *command)
            self.end_jobs()
            self.popcorn(*command, "kernel.py", *self.place())
            self.assertEqual(self.spent(), modes)

    def test_an_edit_is_not_given_the_old_jobs_result(self):
        self.stop_while_running(signal.SIGKILL, "try")
        self.end_jobs()
        self.assertIn("1.60 ms", self.attempt(source(times=[1600] * 12), "--no-profile").stdout)


class RankedByTheLastShape(MadeUpTest):
    board = "matmul_v2"

    def test_the_shape_has_the_tasks_number_everywhere(self):
        self.assertIn("Next: shape 7 (m: 16384", self.attempt(source()).stdout)
        self.assertEqual(self.posts()[-1].form["benchmark_index"], "7")
        self.assertEqual([row["index"] for row in self.popcorn_json("score")["benchmarks"]], [7])
        document = self.popcorn_json("submit", "kernel.py", *self.place(), "--mode", "benchmark")
        self.assertEqual([shape["index"] for shape in document["benchmarks"]], [7])

    def test_a_shape_that_will_not_be_timed_is_refused_for_free(self):
        self.write("kernel.py", source())
        tune = ["tune", "kernel.py", *self.place(), "--set", "TIME=50,100", "--benchmark-index"]
        for command in (tune, ["try", "kernel.py", *self.place(), "--benchmark-index"]):
            self.assertIn("shape, 7", self.popcorn(*command, 0, status=2).stderr)
        self.assertEqual(self.spent(), [])
        self.assertEqual(self.popcorn_json(*tune, 7)["best"]["values"], {"TIME": "50"})

    def test_an_impossible_first_place_is_passed_over(self):
        self.attempt(source(), "--no-profile")
        self.service.rankings = {(self.board, "B200"): [
            {"rank": rank, "submission_score": score, "user_name": "a", "submission_name": "b.py"}
            for rank, score in enumerate((0, 4e-4), 1)]}
        self.assertEqual(round(self.popcorn_json("score")["first_place_ns"]), 400_000)
        self.assertNotIn("inf", self.popcorn("rank", self.board, "--gpu", "B200").stdout)

    def test_rank_and_shapes_find_the_board_of_a_setup_folder(self):
        self.write(".popcorn/setup.json", json.dumps({"leaderboard": self.board, "gpu": "B200"}))
        self.service.rankings = {(self.board, "B200"): [
            {"rank": 1, "submission_score": 1e-3, "user_name": "ada", "submission_name": "b.py"}]}
        self.assertIn("ada", self.popcorn("rank").stdout)
        self.assertIn("m: 16384", self.popcorn("shapes").stdout)
