"""The best so far is one thing in `try`, `score`, `history --best` and `@best`."""
import math
import random

from loop_harness import LoopTest, kernel, statuses

FAST, MIDDLE, SLOW = (kernel(cost=f"n * {rate}") for rate in (100, 400, 900))
QUICK = "--no-profile"


class BestTest(LoopTest):
    def assert_best(self, source):
        self.assertEqual(self.best_source(), source)
        best = self.popcorn_json("history", "show", "@best")["id"]
        self.assertEqual([run["id"] for run in self.popcorn_json("history", "--best")["runs"]],
                         [best])
        self.assertEqual(self.popcorn_json("score", "@best")["run_id"], best)


class Meaning(BestTest):
    def test_it_is_the_fastest_source_and_not_a_profile(self):
        self.attempt(SLOW)
        self.attempt(FAST, "--benchmark-index", 0)
        self.attempt(FAST, QUICK)
        self.attempt(MIDDLE)
        self.assert_best(FAST)
        self.assertEqual(self.popcorn_json("report", "@best")["benchmarks"][0]["index"], 0)

    def test_a_profile_is_the_best_when_that_is_all_there_is(self):
        self.submit("--profile", "--benchmark-index", 0)
        self.assertEqual(self.popcorn_json("history", "show", "@best")["mode"], "profile")

    def test_it_follows_the_tasks_ranking(self):
        self.model_task(geom="mean")
        lopsided = kernel(cost="n * (1 if n == 100 else 500)")
        self.benchmark(lopsided)
        self.benchmark(MIDDLE)
        self.assert_best(MIDDLE)
        self.assertRegex(self.popcorn("history").stdout, r"280 µs +-16% vs @1")

    def test_a_source_that_fails_is_not_it(self):
        wrong = kernel(cost="n * 10", body="n += n == 10")
        self.benchmark(wrong)
        self.submit("--mode", "test", task=self.folder, status=1)
        self.assertEqual(self.attempt(MIDDLE, QUICK)["answer"], "first")
        self.assert_best(MIDDLE)
        self.assertEqual([shape["best_ns"] for shape in self.popcorn_json("score")["benchmarks"]],
                         [4e4, 16e4, 64e4])
        self.assertIn("failed in @2", self.popcorn("score", "@1").stderr)

    def test_passing_other_shapes_does_not_mend_a_failure(self):
        wrong = kernel(cost="n * 10", body="n += n == 1600")
        self.benchmark(MIDDLE)
        self.write("kernel.py", wrong)
        self.submit("--mode", "benchmark", task=self.folder, status=1)
        self.assertEqual(self.attempt(wrong, QUICK, "--benchmark-index", 0)["failed_in"], 2)
        self.assertIn("It cannot be the best: it failed in @2",
                      self.loop("try", QUICK, "--benchmark-index", 0).stdout)
        self.assertEqual(self.attempt(FAST, QUICK, "--benchmark-index", 0)["answer"], "faster")

    def test_a_time_that_a_repeat_contradicts_is_not_it(self):
        flag = self.scratch / "lucky"
        source = kernel(cost=f"n * (10 if os.path.exists({str(flag)!r}) else 900)")
        flag.touch()
        self.benchmark(source)
        flag.unlink()
        self.benchmark(source)
        self.benchmark(MIDDLE)
        self.assert_best(MIDDLE)


class Diff(BestTest):
    def compared(self, *args):
        diff = self.popcorn_json("diff", "@best", "@last", *args)
        return (diff["before"]["run_id"], diff["after"]["run_id"],
                round(diff["geomean"]["ratio"], 2),
                [warning["id"] for warning in diff["warnings"]])

    def test_best_against_last_after_each_try(self):
        self.attempt(MIDDLE)
        self.assertEqual(self.compared(), (2, 2, 1, ["same_run"]))
        self.attempt(SLOW)
        self.assertEqual(self.compared(), (2, 5, 2.25, []))
        self.assertEqual(self.compared("--fail-if", "registers>999")[:2], (3, 6))
        self.attempt(FAST)
        self.assertEqual(self.compared(), (2, 8, 0.25, ["same_run"]))
        self.assertEqual(statuses(self.attempt(SLOW)), ["reused"] * 3)
        self.assertEqual(self.compared(), (8, 5, 9, []))
        self.assertEqual(self.popcorn_json("score")["run_id"], 5)


class Unranked(BestTest):
    def test_an_unranked_shape_is_never_the_score(self):
        self.model_task(geom="last")
        self.attempt(SLOW, QUICK)
        tried = self.attempt(FAST, QUICK, "--benchmark-index", 0)
        self.assertEqual((tried["score_ns"], tried["answer"]), (None, "first"))
        self.assertIsNone(self.popcorn_json("score")["score_ns"])
        self.assertIn("No score: 10.0 µs (shape 0; not the score, which is shape 2's)",
                      self.popcorn("score").stdout)
        self.assert_best(SLOW)
        tried = self.attempt(MIDDLE, QUICK, "--benchmark-index", 2, "--benchmark-index", 0)
        self.assertEqual((round(tried["score_ns"]), tried["answer"]), (640000, "faster"))
        self.assert_best(MIDDLE)

    def test_some_shapes_face_the_fastest_source_on_those(self):
        self.attempt(kernel(cost="n * (10 if n == 100 else 9000)"), QUICK)
        self.attempt(MIDDLE, QUICK)
        tried = self.attempt(FAST, QUICK, "--benchmark-index", 0)
        self.assertEqual((tried["answer"], tried["diff"]["before"]["run_id"]), ("slower", 2))

    def test_a_capture_of_part_of_the_call_gives_no_floor(self):
        """The recorded capture has 1.1 ms of kernels."""
        for rate, has_floor in ((690, True), (6900, False)):
            for profile_first in (True, False):
                self.model_task(f"seed: {rate + profile_first}\n")
                self.write("kernel.py", kernel(cost=f"n * {rate}"))
                for mode in ("profile", "benchmark")[::1 if profile_first else -1]:
                    self.submit("--mode", mode, "--benchmark-index", 2, task=self.folder)
                [shape] = self.popcorn_json("score")["benchmarks"]
                self.assertEqual(shape["floor_ns"] is not None, has_floor)


class AfterTune(BestTest):
    SOURCE = kernel(cost="n * 16000 / TILE")

    def test_score_is_of_the_file_as_it_now_is(self):
        self.write("kernel.py", self.SOURCE)
        for write, score_ns in (([], 400000), (["--write"], 100000)):
            self.loop("tune", "--set", "TILE=16,32,64", *write)
            card = self.popcorn_json("score")
            self.assertEqual(round(card["score_ns"]), score_ns)
            code = self.popcorn("history", "show", "@last", "--code").stdout
            self.assertEqual(code, self.written("kernel.py"))
            best = self.popcorn_json("history", "show", "@best")
            self.assertEqual(best["file_name"], "kernel.py" if write else "kernel.py [TILE=64]")

    def test_when_the_file_wins_it_still_has_a_score(self):
        self.write("kernel.py", self.SOURCE)
        self.loop("tune", "--set", "TILE=4,8")
        self.assertEqual(round(self.popcorn_json("score")["score_ns"]), 400000)


class Property(LoopTest):
    """Random edits, task changes, cards and commands, against a model that knows the truth."""
    SHAPES = (100, 400, 1600)
    SEED, STEPS = 1, 36

    def source(self):
        rate, is_wrong = self.edit
        return kernel(f"import helper\nRATE = {rate}", "n * RATE * helper.FACTOR",
                      f"n += {is_wrong} and n == 10")

    def true_score(self, rate):
        scale, ranking, card, factor = self.world
        # Each condition reorders the sources, so that a stale best is a wrong one.
        times = [n * (1 + (rate * factor * scale * (card + 2)) % 97) * 100 for n in self.SHAPES]
        return times[-1] if ranking == "last" else math.prod(times) ** (1 / 3)

    def set_world(self):
        scale, ranking, card, factor = self.world
        self.model_task(geom=ranking)
        self.edit_evaluator("return _kernel.cost(n)",
                            f"return n * (1 + (_kernel.cost(1) * {scale} * "
                            "(int(os.environ['CUDA_VISIBLE_DEVICES']) + 2)) % 97) * 100")
        self.write("lib/helper.py", f"FACTOR = {factor}\n")
        self.env.update(CUDA_VISIBLE_DEVICES=card, PYTHONPATH=self.cwd / "lib",
                        PYTHONDONTWRITEBYTECODE=1)

    def run_command(self, command, timed, failed):
        rate, is_wrong = self.edit
        self.write("kernel.py", self.source())
        if command in ("test", "leaderboard", "try") and is_wrong:
            failed.add(self.edit)
        status = int(is_wrong and command not in ("benchmark", "profile"))
        if command == "try":
            tried = self.loop_json("try", QUICK, status=status)
            if not is_wrong:
                self.assertAlmostEqual(tried["score_ns"] / self.true_score(rate), 1)
                others = [self.true_score(edit[0]) for edit in timed - failed - {self.edit}]
                if others:
                    self.assertAlmostEqual(tried["diff"]["geomean"]["before_ns"] / min(others), 1)
        else:
            shape = ["--benchmark-index", 0] * (command == "profile")
            self.submit("--mode", command, *shape, task=self.folder, status=status)
        if command in ("try", "benchmark") and not status:
            timed.add(self.edit)

    def test_no_result_or_best_is_contradicted_by_a_fresh_run(self):
        pick, known = random.Random(self.SEED), {}
        choices = ((1, 3), ("geom", "last"), (0, 1), (1, 5))
        self.fit_cards("NVIDIA H200", "NVIDIA H200")
        self.world = [options[0] for options in choices]
        for step in range(self.STEPS):
            if pick.random() < 0.3:
                which = pick.randrange(len(choices))
                self.world[which] = pick.choice(choices[which])
            self.set_world()
            self.edit = pick.choice([(2, False), (7, False), (11, False), (13, True)])
            timed, failed = known.setdefault(tuple(self.world), (set(), set()))
            command = pick.choice(["try"] * 4 + ["benchmark"] * 2
                                  + ["test", "leaderboard", "profile"])
            with self.subTest(step=step, command=command, world=self.world, edit=self.edit):
                self.run_command(command, timed, failed)
                if timed - failed:
                    self.edit = min(timed - failed, key=lambda edit: self.true_score(edit[0]))
                    self.assertEqual(self.best_source(), self.source())


class AnotherProperty(Property):
    SEED = 2
