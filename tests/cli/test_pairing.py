"""An edit is timed beside the best so far, unless the two could disturb each other."""
import json
import unittest
from importlib.util import find_spec

from pooled_harness import PooledTest, kernel

needs_torch = unittest.skipUnless(find_spec("torch"), "no PyTorch")
TF32 = "torch.backends.cuda.matmul.allow_tf32"


class Pairing(PooledTest):
    def test_a_small_gain_is_found_on_a_machine_that_has_slowed_down(self):
        self.attempt(kernel())
        self.slowdown.write_text("1.2")
        text = self.attempt(kernel(0.99)).stdout
        self.assertRegex(text, r"8\d\.\d µs .*: faster than the best so far\n"
                               r"  (0\.[7-9]|1\.[0-3])% faster, ±0\.\d, in \d+ pairs with @2")
        self.assertRegex(text, r"shape 1: 29\d µs, \d\.\d% faster, ±0\.\d")
        self.assertEqual(self.best_source(), kernel(0.99))

    def test_a_loss_or_a_copy_is_no_best_on_a_machine_that_has_sped_up(self):
        self.attempt(kernel())
        self.slowdown.write_text("0.8")
        for source, answer, ratio in ((kernel(1.02), "slower", 1.02), (kernel(1.0), "same", 1)):
            tried = self.answer(source)
            self.assertEqual(tried["answer"], answer)
            self.assertLess(tried["paired"]["low"], ratio)
            self.assertGreater(tried["paired"]["high"], ratio)
            self.assertEqual([shape["index"] for shape in tried["paired"]["benchmarks"]], [0, 1])
            self.popcorn(*self.command("submit", "--mode", "benchmark"))
            self.assertEqual(self.best_source(), kernel())

    def test_the_best_on_some_shapes_follows_the_pairing_too(self):
        self.attempt(kernel(), "--benchmark-index", 1)
        self.slowdown.write_text("1.2")
        self.attempt(kernel(0.98), "--benchmark-index", 1)
        self.assertEqual(self.best_source(), kernel(0.98))
        self.assertEqual(self.answer(kernel(0.99), "--benchmark-index", 1)["answer"], "slower")

    def test_a_pairing_is_reused_either_way_round(self):
        self.attempt(kernel())
        ratio = self.answer(kernel(1.1))["paired"]["ratio"]
        self.events.write_text("")
        self.assertEqual(self.answer(kernel(1.1))["paired"]["ratio"], ratio)
        self.assertAlmostEqual(self.answer(kernel())["paired"]["ratio"], 1 / ratio)
        self.assertEqual(self.logged("shape"), [])

    def test_a_slow_call_now_and_then_counts_as_it_does_for_the_score(self):
        self.attempt(kernel())
        body = "calls.append(0); len(calls) % 7 or torch.work(3000 * len(data))"
        self.assertEqual(self.answer(kernel(0.9, top="calls = []", body=body))["answer"], "slower")

    def test_a_coarse_clock_does_not_hide_a_gain(self):
        module = self.folder / "modules" / "torch" / "__init__.py"
        module.write_text(module.read_text().replace("= state.now_ns\n",
                                                     "= state.now_ns // 1024 * 1024\n"))
        self.attempt(kernel(1.02), "--benchmark-index", 0)
        tried = self.answer(kernel(1.01), "--benchmark-index", 0)
        self.assertAlmostEqual(tried["paired"]["ratio"], 0.99, delta=0.004)

    def test_a_shape_is_never_returned_to(self):
        self.attempt(kernel())
        self.events.write_text("")
        self.attempt(kernel(1.0, body="torch.work(torch.state.random.uniform(0, 1e4))"))
        pairing = self.logged("shape")[-1][0]
        sizes = [int(row[3]) for row in self.logged("shape") if row[0] == pairing]
        self.assertEqual((sizes, set(sizes)), (sorted(sizes), {20, 250}))

    def test_each_side_has_its_own_helpers(self):
        source = kernel(body="import part; global FACTOR; FACTOR = part.SCALE")
        for scale in (1, 0.9):
            self.write("part.py", f"SCALE = {scale}\n")
            tried = self.answer(source, "--with", "part.py")
        self.assertAlmostEqual(tried["paired"]["ratio"], 0.9, delta=0.005)

    def test_an_evaluator_that_reads_the_hosts_clock(self):
        evaluator = self.folder / "eval.py"
        evaluator.write_text(evaluator.read_text().replace("import sys", "import sys\nimport time")
                             .replace("start.record()", "began = time.perf_counter_ns()")
                             .replace("end.record()", "ended = time.perf_counter_ns()")
                             .replace("start.elapsed_time(end) * 1e6", "ended - began"))
        self.write(self.folder / "modules" / "clock.py", "import time, torch\n"
                   "time.perf_counter_ns = lambda: torch.state.now_ns\n")
        with open(self.folder / "modules" / "torch" / "__init__.py", "a") as module:
            module.write("import clock\n")
        self.attempt(kernel())
        self.assertAlmostEqual(self.answer(kernel(0.9))["paired"]["ratio"], 0.9, delta=0.005)

    def test_tune_confirms_its_winner_in_pairs(self):
        for values, written in (("1,0.999", False), ("1,0.99", True)):
            self.write("kernel.py", kernel())
            tuned = json.loads(self.popcorn(*self.command(
                "tune", "--set", f"FACTOR={values}", "--write", "--json")).stdout)
            self.assertEqual((tuned["written"], tuned["paired"]["significant"]), (written, written))
        self.assertEqual(self.best_source(), kernel(0.99))


class Disturbing(PooledTest):
    def assert_not_paired(self, first, second, reason):
        self.attempt(first)
        text = " ".join(self.attempt(second).stdout.split())
        self.assertIn("2x faster than the best so far", text)
        self.assertRegex(text, f"Not paired: .*{reason}")

    def test_a_setting_that_one_makes(self):
        self.assert_not_paired(kernel(body=f"{TF32} = True"), kernel(0.5), "allow_tf32")

    def test_a_setting_with_two_values(self):
        top = f"if FACTOR == 1:\n    {TF32} = True"
        self.assert_not_paired(kernel(top=top), kernel(0.5, top=top), "allow_tf32")

    def test_a_setting_with_two_values_in_the_call(self):
        body = f"{TF32} = FACTOR == 1"
        self.assert_not_paired(kernel(body=body), kernel(0.5, body=body), "allow_tf32")

    def test_a_setting_that_only_the_best_makes_in_its_call(self):
        body = f"if FACTOR == 1: {TF32} = True"
        self.assert_not_paired(kernel(body=body), kernel(0.5, body=body), "allow_tf32")

    def test_a_module_that_both_write(self):
        top = "open('made.py', 'w').write(f'FACTOR = {FACTOR}')\nfrom made import FACTOR"
        self.assert_not_paired(kernel(top=top), kernel(0.5, top=top), "(by hand|second time)")

    def test_operators(self):
        top = "hasattr(torch, 'library') and torch.library.define('a::b', '() -> ()')"
        self.assert_not_paired(kernel(top=top), kernel(0.5, top=top), "operators")

    def test_a_library_that_is_built_by_hand(self):
        top = "import ctypes, subprocess\nif not FACTOR:\n    ctypes.CDLL('./built.so')"
        self.assert_not_paired(kernel(top=top), kernel(0.5, top=top), "library")

    def test_an_input_that_one_changes(self):
        self.assert_not_paired(kernel(), kernel(0.5, body="data.sort()"), "changes its input")

    def test_state_that_makes_one_wrong(self):
        top = "vars(torch).setdefault('owner', FACTOR)"
        result = "sorted(data) if torch.owner == FACTOR else None"
        self.assert_not_paired(kernel(top=top, result=result), kernel(0.5, top=top, result=result),
                               "fails the evaluator's check")

    def test_the_same_setting_in_both_is_harmless(self):
        self.attempt(kernel(body=f"{TF32} = True"))
        self.assertTrue(self.answer(kernel(0.5, body=f"{TF32} = True"))["paired"]["significant"])


EXTENSION = '''
import torch
from torch.utils.cpp_extension import load_inline

built = load_inline("same_name", no_implicit_headers=True, cpp_sources="""
#include <pybind11/pybind11.h>
template <int N> int cost() { static volatile int planned = COST; return planned; }
PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) { m.def("cost", &cost<1>); }
""")


def custom_kernel(data):
    torch.work(built.cost())
    return sorted(data)
'''


@needs_torch
class RealPyTorch(PooledTest):
    def test_two_extensions_of_one_name_stay_apart(self):
        """The stand-in lends its clock to the real PyTorch."""
        modules = self.folder / "modules"
        (modules / "torch").rename(modules / "clock")
        evaluator = self.folder / "eval.py"
        evaluator.write_text(evaluator.read_text().replace("import torch\n", (
            "import torch, clock\n"
            "torch.cuda.Event, torch.work, torch.log = clock.Event, clock.work, clock.log\n")))
        (self.tools / "python3").unlink()
        self.attempt(EXTENSION.replace("COST", "1000"))
        tried = self.answer(EXTENSION.replace("COST", "900"))
        self.assertAlmostEqual(tried["paired"]["ratio"], 0.9, delta=0.005)
