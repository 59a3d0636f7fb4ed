"""Nothing is reused, or called the best so far, across conditions."""
import json
import os
import shutil

from hosted import EXAMPLE, HostedTest, recordings
from loop_harness import LoopTest, kernel, statuses
from modal_harness import ModalTest

FAST, SLOW = kernel(cost="n * 100"), kernel(cost="n * 900")
QUICK = "--no-profile"


class Changes(LoopTest):
    def assert_starts_afresh(self, what, source=FAST):
        """The same source is run again, and faces none of the earlier times."""
        self.modes_run()
        tried = self.attempt(source, QUICK)
        self.assertEqual((self.modes_run(), tried["answer"]), (["test", "benchmark"], "first"))
        self.assertEqual(tried["changed"], what)
        self.assertEqual(statuses(self.attempt(source, QUICK))[:2], ["reused"] * 2)


class Machine(Changes):
    def test_another_card_model_or_driver(self):
        self.fit_cards("NVIDIA H200", "NVIDIA H200", "NVIDIA L4")
        self.attempt(FAST, QUICK)
        self.env["CUDA_VISIBLE_DEVICES"] = "0,1"
        self.assertEqual(statuses(self.attempt(FAST, QUICK))[:2], ["reused"] * 2)
        for device, what in (("1", "the card"), ("2", "the GPU")):
            self.env["CUDA_VISIBLE_DEVICES"] = device
            self.assert_starts_afresh(what)
        self.fit_cards("NVIDIA H200", "NVIDIA H200", "NVIDIA L4", driver="590.2")
        self.assert_starts_afresh("the driver")

    def test_going_back_finds_the_earlier_results_again(self):
        self.attempt(FAST, QUICK)
        self.attempt(SLOW, QUICK, env={"CUDA_VISIBLE_DEVICES": 1})
        self.assertEqual(self.best_source(), SLOW)
        self.assertEqual(self.attempt(SLOW, QUICK)["answer"], "slower")
        self.assertEqual(self.best_source(), FAST)
        self.assertIn("different_conditions", self.popcorn("diff", "@2", "@4").stdout)

    def test_a_compilers_variable_or_another_library(self):
        site = self.scratch / "site-packages"
        (site / "torch-2.10.dist-info").mkdir(parents=True)
        self.env["PYTHONPATH"] = site
        self.attempt(FAST, QUICK)
        (site / "requests-2.0.dist-info").mkdir()
        self.env["TRITON_CACHE_DIR"] = self.scratch
        self.assertEqual(statuses(self.attempt(FAST, QUICK))[:2], ["reused"] * 2)
        self.env["NVCC_APPEND_FLAGS"] = "-use_fast_math"
        self.assert_starts_afresh("$NVCC_APPEND_FLAGS")
        (site / "torch-2.10.dist-info").rename(site / "torch-2.11.dist-info")
        self.assert_starts_afresh("PyTorch")

    def test_a_variable_that_the_kernel_reads_is_not_reused_across(self):
        source = kernel(cost="n * int(os.environ['BLOCK'])")
        self.attempt(source, QUICK, env={"BLOCK": 1000})
        tried = self.attempt(source, QUICK, env={"BLOCK": 500})
        self.assertEqual((tried["benchmark"]["status"], tried["answer"]), ("passed", "faster"))


class Helpers(Changes):
    def test_a_helper_on_the_import_path(self):
        self.env["PYTHONPATH"] = self.cwd
        self.write("tools/__init__.py", "from . import rates\n")
        self.write("tools/rates.py", "import base\nRATE = base.RATE\n")
        source = kernel().replace("    return n * 1000",
                                  "    import tools\n    return n * tools.rates.RATE")
        self.write("base.py", "RATE = 100\n")
        self.attempt(source, QUICK)
        self.write("notes.py", "# nothing imports this\n")
        self.assertEqual(self.attempt(source + "# an edit\n", QUICK)["answer"], "same")
        self.write("base.py", "RATE = 9000\n")
        self.assert_starts_afresh(str(self.cwd / "base.py"), source)

    def test_helpers_in_a_folder_that_the_kernel_names(self):
        folder = self.write("lib/rates.py", "RATE = 100\n").parent
        self.write("lib/tile.cuh", "// 1\n")
        source = kernel(f"import sys\nsys.path.insert(0, {str(folder)!r})\nfrom rates import RATE\n"
                        "CUDA = '#include \"tile.cuh\"'", "n * RATE")
        self.attempt(source, QUICK)
        for name, text in (("rates.py", "RATE = 9000\n"), ("tile.cuh", "// 2\n")):
            self.write(f"lib/{name}", text)
            self.assert_starts_afresh(str(folder / name), source)


class Task(Changes):
    def test_a_changed_evaluator_seed_or_flag(self):
        self.attempt(FAST, QUICK)
        self.edit_evaluator("return _kernel.cost(n)", "return 9 * _kernel.cost(n)")
        self.assert_starts_afresh("the task")
        for change in ({"extra": "seed: 7\n"}, {"config:": "config:\n  compile_flags: [-G]"}):
            self.model_task(**change)
            self.assert_starts_afresh("the task")
        self.assertIn("the task has changed since @6", self.loop("try", QUICK).stdout)

    def test_a_task_changed_after_a_plain_submit(self):
        self.benchmark(FAST)
        self.submit("--mode", "test", task=self.folder)
        self.assertEqual(statuses(self.attempt(FAST, QUICK))[:2], ["reused"] * 2)
        self.benchmark(SLOW)
        self.edit_evaluator("return _kernel.cost(n)", "return 9 * _kernel.cost(n)")
        self.assert_starts_afresh("the task", SLOW)
        self.assertEqual(self.best_source(), SLOW)

    def test_one_task_has_one_history_under_any_name(self):
        self.attempt("#!POPCORN leaderboard sums\n" + FAST, QUICK)
        self.model_task(**{"Sum the integers": "Add up the integers"})
        self.assertEqual(self.attempt(SLOW, QUICK)["answer"], "slower")
        os.symlink(self.folder, self.cwd / "link")
        self.folder = self.cwd / "link" / "task.yml"
        self.assertEqual(statuses(self.attempt(SLOW, QUICK))[:2], ["reused"] * 2)
        [best] = self.popcorn_json("history", "--best")["runs"]
        self.assertEqual((best["id"], best["leaderboard"]), (2, "sums"))

    def test_ranked_times_never_face_benchmarks(self):
        self.edit_evaluator("return _kernel.cost(n)",
                            "return _kernel.cost(n) * (50 if sys.argv[1] == 'leaderboard' else 1)")
        self.write("kernel.py", FAST)
        self.submit("--mode", "leaderboard", task=self.folder)
        self.assertEqual(self.attempt(SLOW, QUICK)["answer"], "first")
        tried = self.attempt(FAST, QUICK)
        self.assertEqual((statuses(tried)[:2], round(tried["score_ns"])),
                         (["reused", "passed"], 40000))
        self.assertIn("different_timing", self.popcorn("diff", "@1", "@last").stdout)

    def test_a_pass_is_not_reused_once_the_source_has_failed(self):
        flag = self.scratch / "broken"
        source = kernel(body=f"n += n == 10 and os.path.exists({str(flag)!r})")
        self.attempt(source, QUICK)
        flag.touch()
        self.submit("--mode", "test", task=self.folder, status=1)
        self.assertEqual(self.attempt(source, QUICK, status=1)["test"]["status"], "failed")
        flag.unlink()
        self.assertEqual(statuses(self.attempt(source, QUICK))[:2], ["passed"] * 2)
        self.assertEqual(self.best_source(), source)


class Hosts(Changes):
    def test_two_hosts_that_look_alike(self):
        self.tool("ssh", "exec sh")
        for host, state in (("one", "passed"), ("two", "passed"), ("one", "reused")):
            tried = self.attempt(FAST, QUICK, "--on", f"ssh://{host}")
            self.assertEqual((statuses(tried)[:2], tried["answer"]), ([state] * 2, "first"))


class Targets(ModalTest, Changes):
    def test_another_target_or_its_options(self):
        self.attempt(FAST, QUICK)
        for more, state in (([], "passed"), (["--on-option=--time=900"], "reused"),
                            (["--on-option=--cpu=2"], "passed"), (["--on-setup=:"], "passed")):
            tried = self.attempt(FAST, QUICK, *self.on, *more)
            self.assertEqual((statuses(tried)[:2], tried["answer"]), ([state] * 2, "first"))

    def test_tune_leaves_out_a_job_that_gets_another_gpu(self):
        first = self.scratch / "first"
        self.tool("nvidia-smi", 'echo "NVIDIA $MODEL, 580.1"')
        setup = f"if mkdir {first} 2>/dev/null; then export MODEL=H200; else export MODEL=L4; fi"
        self.write("kernel.py",
                   kernel(cost="n * (TILE if os.getenv('MOD' + 'EL') == 'H200' else 1)"))
        done = self.loop("tune", *self.on, "--on-setup", setup, "--jobs", 2, "--json", "--set",
                         "TILE=16,32,64,128", "--benchmark-index", 0)
        variants = json.loads(done.stdout)["variants"]
        self.assertEqual([round(variant["time_ns"]) for variant in variants],
                         [1600, 3200, 6400, 12800])


class Options(LoopTest):
    def test_submit_try_and_tune_take_the_same_place(self):
        self.write("kernel.py", kernel())
        for words in (["submit", "--mode", "test"], ["try"], ["tune", "--set", "TILE=16"]):
            self.assertIn("Local run on", self.loop(*words, "--timeout", 600).stderr)
            self.assertIn("cannot be combined with --task",
                          self.loop(*words, "--wait-for-quota", status=2).stderr)

    def test_try_takes_the_capture_options(self):
        options = ["--ncu-launch-count", 3, "--artifacts-dir", "runs"]
        self.attempt(kernel())
        for state in ("passed", "reused"):
            tried = self.attempt(kernel(), *options)
            self.assertEqual(statuses(tried), ["reused", "reused", state])
        self.assertEqual(os.path.dirname(tried["run_dir"]), str(self.cwd / "runs"))
        words = self.calls("ncu")[-1]["args"]
        self.assertEqual(words[words.index("--launch-count") + 1], "3")


class Board(HostedTest):
    PLACE = ["--leaderboard", "transpose", "--gpu", "H200"]

    def attempt(self, name):
        return self.popcorn_json("try", EXAMPLE / name, *self.PLACE, QUICK)

    def setUp(self):
        super().setUp()
        passed = recordings.result("transpose-tiled-leaderboard")["runs"]["test"]
        self.service.add_recording("transpose", (EXAMPLE / "naive.py").read_bytes(),
                                   {"runs": {"test": passed}})

    def change_board(self):
        self.service.boards["transpose"]["task"]["files"]["eval.py"] += "# stricter\n"

    def test_a_changed_board(self):
        self.popcorn("submit", EXAMPLE / "tiled.py", *self.PLACE, "--mode", "leaderboard")
        self.assertEqual(statuses(self.attempt("tiled.py"))[:2], ["reused"] * 2)
        self.change_board()
        tried = self.attempt("naive.py")
        self.assertEqual((tried["answer"], tried["changed"]), ("first", "the task"))
        self.assertEqual(statuses(self.attempt("tiled.py"))[:2], ["passed"] * 2)

    def test_a_detached_job_belongs_to_the_task_that_it_was_sent_to(self):
        detach = ["submit", EXAMPLE / "tiled.py", *self.PLACE, "--mode", "benchmark", "--detach"]
        for state in ("reused", "passed"):
            number = self.popcorn(*detach).stdout.strip()
            if state == "passed":
                self.change_board()
            self.popcorn("wait", number)
            self.assertEqual(self.attempt("tiled.py")["benchmark"]["status"], state)

    def test_a_run_of_an_unknown_task_is_not_the_best(self):
        self.attempt("tiled.py")
        number = self.popcorn("submit", EXAMPLE / "naive.py", *self.PLACE, "--mode", "benchmark",
                              "--detach").stdout.strip()
        shutil.rmtree(self.home / ".local" / "state" / "popcorn" / "pending")
        self.popcorn("wait", number)
        self.assertEqual(self.popcorn_json("history", "show", "@best")["file_name"], "tiled.py")
