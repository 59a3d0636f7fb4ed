"""`tune`, on this machine and on several GPUs."""
import os
import signal
import unittest

from hosted import wait_until
from loop_harness import LoopTest, kernel
from modal_harness import ModalTest

VALLEY = "n * (1000 + 10 * abs(TILE - 64))"


def by_tile(result):
    return {variant["values"]["TILE"]: variant for variant in result["variants"]}


class TuneTest(LoopTest):
    def tune(self, source, *args, **options):
        self.write("kernel.py", source)
        return self.loop_json("tune", *args, **options)


class Tune(TuneTest):
    def test_the_fastest_wins_and_is_confirmed(self):
        result = self.tune(kernel(cost=VALLEY), "--set", "TILE=16,64,128", "--benchmark-index", 0)
        self.assertEqual([(v["values"], v["status"], round(v["time_ns"]))
                          for v in result["variants"]], [({
                              "TILE": "64"
                          }, "ok", 100000), ({
                              "TILE": "16"
                          }, "ok", 148000), ({
                              "TILE": "128"
                          }, "ok", 164000)])
        self.assertEqual(result["best"], result["variants"][0])
        self.assertTrue(result["best"]["tested"] and result["better"])
        self.assertEqual(round(result["timed_again"]["original_ns"]), 148000)
        self.assertEqual((self.cwd / "kernel.py").read_text(), kernel(cost=VALLEY))
        self.assertNotIn("leaderboard", self.modes_run())

    def test_a_variant_that_fails_cannot_win(self):
        self.model_task("benchmark_timeout: 2\n")
        body = "n += TILE == 1 or (TILE == 5 and n == 10); TILE == 2 and os.abort(); " \
               "TILE == 3 and time.sleep(600)"
        result = self.tune(kernel(cost="n * TILE", body=body), "--set", "TILE=1,2,3,4 4,5,8,16")
        self.assertEqual({tile: v["status"]
                          for tile, v in by_tile(result).items()}, {
                              "1": "wrong_output",
                              "2": "crashed",
                              "3": "timeout",
                              "4 4": "compile_error",
                              "5": "wrong_output",
                              "8": "ok",
                              "16": "ok"
                          })
        self.assertEqual(result["best"]["values"], {"TILE": "8"})
        self.assertIsNone(by_tile(result)["5"]["time_ns"])
        self.assertIsNone(self.tune(kernel(body="return 1"), "--set", "TILE=1,2", status=1)["best"])

    def test_a_file_that_is_wrong_as_it_stands_is_to_be_mended_first(self):
        self.write("kernel.py", kernel(body="return 1"))
        for values in ("TILE=1,2", "TILE=16,32"):
            self.assertIn("No winner: the file fails with its own values too",
                          self.loop("tune", "--set", values, status=1).stdout)

    def test_nothing_runs_beside_a_timing(self):
        self.tune(kernel(cost=VALLEY), "--set", "TILE=10..17", "--jobs", 4)
        rows = [line.split() for line in self.events.read_text().splitlines()]
        timed = {pid for pid, _, event in rows if event == "timing"}
        self.assertGreaterEqual(len(timed), 8)
        for pid in timed:
            first = rows.index([pid, "benchmark", "timing"])
            last = rows.index([pid, "benchmark", "end"])
            self.assertEqual({row[0] for row in rows[first:last]}, {pid})

    def test_after_the_original_the_variants_start_up_together(self):
        self.tune(kernel(cost=VALLEY), "--set", "TILE=12..16", "--jobs", 4,
                  "--benchmark-index", 0)
        events = [line.split()[2] for line in self.events.read_text().splitlines()]
        self.assertEqual(events[:9], ["start", "timing", "timed", "end", *["start"] * 4, "timing"])

    def test_a_variant_that_fails_beside_the_others_is_tried_alone(self):
        body = f"assert TILE != 13 or open({str(self.events)!r}).read().count('timed') > 0"
        document = self.tune(kernel(cost=VALLEY, body=body), "--set", "TILE=13..16", "--jobs", 4)
        self.assertEqual({variant["status"] for variant in document["variants"]}, {"ok"})

    def test_a_large_space_is_searched(self):
        cost = "n * 1000 * (1 + abs(M - 256) / 256) * (1 + abs(S - 4) / 5) * " \
               "(1.6 if W * 32 < M else 1) * (1 + abs(K - 64) / 200)"
        result = self.tune(kernel("M, K = 64, 32\nS = 1\nW = 4", cost), "--set", "M=64,128,256",
                           "--set", "K=32,64", "--set", "S=1..4", "--set", "W=4,8", "--jobs", 1)
        self.assertEqual(result["best"]["values"], {"M": "256", "K": "64", "S": "4", "W": "8"})
        self.assertLessEqual(len(result["variants"]), 24)
        limited = self.loop_json("tune", "--set", "M=1..900", "--set", "K=1..900", "--max-runs", 5)
        self.assertEqual(len(limited["variants"]), 5)

    def test_write_changes_only_the_values(self):
        source = "\ufeff" + kernel("WARPS, TILE = 4, 16  # TILE = 16 was a guess", VALLEY)
        source = source.replace("\n", "\r\n").encode()
        self.assertTrue(self.tune(source, "--set", "TILE=32,64", "--write")["written"])
        self.assertEqual((self.cwd / "kernel.py").read_bytes(),
                         source.replace(b"4, 16 ", b"4, 64 "))

    def test_write_keeps_utf16(self):
        source = "\ufeff" + kernel("TILE = 16  # é 🍿" + "." * 5000, VALLEY)
        for encoding in ("utf-16-le", "utf-16-be"):
            self.tune(source.encode(encoding), "--set", "TILE=64", "--write")
            self.assertEqual((self.cwd / "kernel.py").read_bytes(),
                             source.replace("= 16", "= 64").encode(encoding))

    def test_a_gain_within_the_noise_is_not_written(self):
        source = kernel(cost="n * (1000 - TILE / 8)")
        result = self.tune(source, "--set", "TILE=16,64", "--write")
        self.assertEqual((result["better"], result["written"]), (False, False))
        self.assertEqual((self.cwd / "kernel.py").read_text(), source)

    def test_constants_in_cuda_text_and_in_parts(self):
        self.write("gemm.cu", "constexpr int DEPTH = 1;  // stages\n")
        constants = 'SOURCE = """\n#define TILE 16\n"""\n' \
                    'PART = open(os.path.join(os.path.dirname(__file__), "gemm.cu")).read()'
        cost = "n * 1000 / int(SOURCE.split()[2]) / int(PART.split()[4][0])"
        self.tune(kernel(constants, cost), "--with", "gemm.cu", "--set", "TILE=16,32", "--set",
                  "DEPTH=1..2", "--write")
        self.assertIn("#define TILE 32\n", (self.cwd / "kernel.py").read_text())
        self.assertEqual((self.cwd / "gemm.cu").read_text(),
                         "constexpr int DEPTH = 2;  // stages\n")

    def test_a_bad_name_is_an_error_before_anything_runs(self):
        self.write("kernel.py", kernel("TILE = 16\nTWICE = 1\nTWICE = 2"))
        for setting, words in [("TILES=1", "TILE"), ("TWICE=1,2", "TWICE"), ("TILE=", "TILE"),
                               ("TILE=1..99999999", "TILE")]:
            self.assertIn(words, self.loop("tune", "--set", setting, status=2).stderr)
        self.assertEqual(self.modes_run(), [])

    def test_it_resumes_after_a_signal_or_a_kill(self):
        stall = self.scratch / "stall"
        body = f"TILE == 128 and os.path.exists({str(stall)!r}) and " \
               f"(os.remove({str(stall)!r}), time.sleep(600))"
        self.write("kernel.py", kernel(cost=VALLEY, body=body))
        args = ["--set", "TILE=16,128", "--jobs", 1]
        for number in (signal.SIGINT, signal.SIGKILL):
            stall.touch()
            process = self.start("tune", "kernel.py", "--task", self.folder, *args, "--fresh")
            wait_until(lambda: not stall.exists())
            process.send_signal(number)
            done = self.finish(process, -number)
            self.assertEqual("TILE=16 " in done.stdout, number == signal.SIGINT)
            self.modes_run()
            result = self.loop_json("tune", *args)
            self.assertEqual(self.modes_run().count("benchmark"), 1)
            self.assertEqual([v["status"] for v in result["variants"]], ["ok", "ok"])

    def test_the_table_the_best_for_each_shape_and_the_plot(self):
        self.write("kernel.py", kernel(cost="1000 * (n + abs(n - 10 * TILE))"))
        text = self.loop("tune", "--set", "TILE=10,16,160", "-o", "tune.html").stdout
        self.assertRegex(text, r"0 +n: 100 +TILE=10 +100 µs")
        self.assertRegex(text, r"2 +n: 1600 +TILE=160 +1.60 ms")
        self.assertEqual((self.cwd / "tune.html").read_text().count("<circle"), 3)


class Writing(TuneTest):
    def test_a_winner_on_one_shape_must_pass_the_others(self):
        source = kernel(cost="n * 16000 / TILE", body="n += TILE == 64 and n == 1600")
        result = self.tune(source, "--set", "TILE=16,32,64", "--benchmark-index", 0, "--write")
        self.assertEqual(by_tile(result)["64"]["status"], "wrong_output")
        self.assertEqual(self.written("kernel.py"), source.replace("TILE = 16", "TILE = 32"))

    def test_a_winner_is_judged_on_new_times_and_not_on_its_first(self):
        lucky = self.scratch / "lucky"
        lucky.touch()
        cost = f"n * (1000 if TILE == 16 or not os.path.exists({str(lucky)!r}) " \
               f"else os.remove({str(lucky)!r}) or 10)"
        result = self.tune(kernel(cost=cost), "--set", "TILE=16,64", "--benchmark-index", 0,
                           "--write")
        self.assertEqual((round(by_tile(result)["64"]["time_ns"]), result["better"],
                          result["written"]), (1000, False, False))

    @unittest.skipUnless(os.geteuid() == 0, "only root can give a file away")
    def test_the_file_keeps_its_owner_and_permissions(self):
        path = self.write("kernel.py", kernel(cost=VALLEY))
        os.chown(path, 1234, 5678)
        path.chmod(0o640)
        self.assertTrue(self.loop_json("tune", "--set", "TILE=64", "--write")["written"])
        after = path.stat()
        self.assertEqual((after.st_uid, after.st_gid, after.st_mode & 0o777), (1234, 5678, 0o640))

    def test_a_hard_link_stays_the_same_file(self):
        os.link(self.write("kernel.py", kernel("TILE = 1600", VALLEY)), self.cwd / "other.py")
        self.loop("tune", "--set", "TILE=64", "--write")
        self.assertEqual(self.written("other.py"), kernel("TILE = 64", VALLEY))


class Recalling(TuneTest):
    def test_another_gpu_has_a_table_of_its_own(self):
        source = kernel(cost="n * TILE * (1 + 9 * int(os.getenv('CUDA_VISIBLE' + '_DEVICES')))")
        for card, values in ((0, "TILE=16,32"), (1, "TILE=16,32,64")):
            result = self.tune(source, "--set", values, "--benchmark-index", 0,
                               env={"CUDA_VISIBLE_DEVICES": card})
        self.assertEqual([round(v["time_ns"]) for v in result["variants"]], [16000, 32000, 64000])

    def test_a_failure_whose_cause_was_mended_is_tried_again(self):
        missing = self.scratch / "missing"
        source = kernel(cost=VALLEY, body=f"TILE == 64 and open({str(missing)!r}).close()")
        self.assertEqual(by_tile(self.tune(source, "--set", "TILE=16,64"))["64"]["status"],
                         "crashed")
        missing.touch()
        self.assertEqual(self.tune(source, "--set", "TILE=16,64")["best"]["values"], {"TILE": "64"})

    def test_a_pause_is_not_timed_by_an_evaluator_that_times_its_first_call(self):
        """The model's clock counts the waits for the GPU, and nothing else."""
        self.edit_evaluator("def main", "def clock():\n    _time.perf_counter()\n"
                            "    return len(open(os.environ['LOG']).read().split('timed'))\n\n\n"
                            "def main")
        self.edit_evaluator("            if custom_kernel(n)",
                            "            before = clock()\n            if custom_kernel(n)")
        self.edit_evaluator("timed(n))}", "1000 * (1 + clock() - before) + 0 * timed(n))}")
        result = self.tune(kernel(), "--set", "TILE=13..16", "--jobs", 4, "--benchmark-index", 0,
                           env={"LOG": self.events})
        self.assertEqual([round(variant["time_ns"]) for variant in result["variants"]], [1000] * 4)


class SeveralGpus(ModalTest, LoopTest):

    def test_each_gpu_times_the_original_and_is_scaled_by_it(self):
        setup = "export SLOWNESS=$((100 + $$ % 97))"
        self.write("kernel.py", kernel(cost=VALLEY + " * int(os.environ['SLOWNESS']) / 100"))
        result = self.loop_json("tune", *self.on, "--on-setup", setup, "--jobs", 3, "--set",
                                "TILE=16,32,48,64,80,96,112")
        original = result["original"]["time_ns"]
        for tile, variant in by_tile(result).items():
            self.assertAlmostEqual(variant["time_ns"] / original,
                                   (1000 + 10 * abs(int(tile) - 64)) / 1480)
        self.assert_sandboxes_ended(3)

    def test_try_keeps_one_sandbox(self):
        self.write("kernel.py", kernel())
        self.assertIn("profile passed", self.loop("try", *self.on).stdout)
        self.assert_sandboxes_ended(1)
