"""Margins, memory full of NaN, and wrong output explained. These need PyTorch, but no GPU."""
import importlib.util
import json
import shlex
import sys
import unittest

from verify_harness import VerifyTest, kernel

ONE = ("--spec", "n: 64; seed: 1")


def product(body):
    return kernel(body, "import torch", "a, b, out")


@unittest.skipUnless(importlib.util.find_spec("torch"), "no PyTorch")
class TensorTest(VerifyTest):
    def setUp(self):
        super().setUp()
        self.tool("python3", f'exec {shlex.quote(sys.executable)} "$@"')
        self.edit("task.yml", "lists.py", "tensors.py")
        self.edit("eval.py", "pool.apply(evaluate, (args,))", "evaluate(args)")
        self.env["OMP_NUM_THREADS"] = "1"


class Patterns(TensorTest):
    def assert_pattern(self, body, pattern):
        done = self.run_on_task("submit", "--json", *ONE, source=product(body), status=1)
        found = json.loads(done.stdout)["wrong_output"]["pattern"]
        self.assertEqual(found and found[:len(pattern or "")], pattern)

    def test_the_last_column_of_each_tile(self):
        self.assert_pattern("out[:] = a @ b\nout[..., 15::16] += torch.rand(4, 64, 4) + 1",
                            "wrong only in the last column of each tile of 16")

    def test_one_batch_never_written(self):
        self.assert_pattern("out[:3] = (a @ b)[:3]", "never written only in batch 3")

    def test_nan_from_a_row_on(self):
        self.assert_pattern("out[:] = a @ b\nout[:, 48:] = torch.nan", "NaN from row 48 on")

    def test_the_edges_that_whole_tiles_leave(self):
        self.assert_pattern("out[:, :48, :48] = (a @ b)[:, :48, :48]",
                            "never written at the edges, past the first 48 rows or 48 columns")

    def test_transposed(self):
        self.assert_pattern("out[:] = (a @ b).mT", "transposed")

    def test_a_constant_factor(self):
        self.assert_pattern("out[:] = a @ b / 8", "off by a constant factor of 0.125")

    def test_a_constant_offset(self):
        self.assert_pattern("out[:] = a @ b + 1000", "off by a constant +1000")

    def test_large_wrong_values_are_no_constant_offset(self):
        self.assert_pattern("out[:] = a + 1000", None)

    def test_a_few_scattered_elements_have_no_factor(self):
        self.assert_pattern("out[:] = a @ b * (1 + (a > 2.5) / 200)", None)

    def test_a_narrower_type(self):
        self.assert_pattern("out[:] = a.half().float() @ b.half().float()",
                            "off everywhere by about TF32's")

    def test_different_on_each_run(self):
        self.assert_pattern("import random\nout[:] = a @ b + random.uniform(1, 99) * b",
                            "different on each run")

    def test_a_sum_into_memory_that_was_not_cleared(self):
        self.edit("tensors.py", "torch.empty(4, n, n)", "torch.empty(4, n, n, out=b + 1)")
        self.assert_pattern("out += a @ b", "right only if unwritten memory holds zeros")

    def test_scattered_errors_have_no_pattern(self):
        self.assert_pattern("out[:] = a @ b + (a > 2.5) * b", None)

    def test_try_and_verify_show_a_map_and_a_picture(self):
        source = product("out[:] = a @ b\nout[2:] = 0")
        self.assertRegex(self.run_on_task("try", source=source, status=1).stdout,
                         r"zero from batch 2 on\.\n.*\n.*\n?( +\.{8}\n){3}( +#{8}\n){3}")
        self.run_on_task("verify", "-o", "verify.html", status=1)
        self.assertIn("<rect x=0 y=31 width=8", self.written("verify.html"))


class Checks(TensorTest):
    def test_a_margin_is_the_errors_share_of_the_tolerance(self):
        source = product("out[:] = a @ b\nout += 0.5 * (1e-4 + 1e-4 * out.abs())")
        [margin] = self.verify(source, *ONE)["margins"]
        self.assertAlmostEqual(margin["worst"], 0.5, delta=0.01)

    def test_a_margin_of_a_checker_that_compares_plain_numbers(self):
        self.edit("tensors.py", "    wrong = ",
                  "    return not difference.max().item() > 4.0, 'too far'\n    wrong = ")
        [margin] = self.verify(product("out[:] = a @ b + 1"), *ONE)["margins"]
        self.assertAlmostEqual(margin["worst"], 0.25, delta=0.01)

    def test_the_types_that_pass_are_those_in_which_a_product_really_passes(self):
        self.edit("tensors.py", "1e-4 + 1e-4 *", "2e-2 + 1e-3 *")
        found = self.verify(product("out[:] = a @ b"), *ONE)["precisions"]
        self.assertEqual([(row["type"], row["passed"]) for row in found],
                         [("bf16", False), ("fp16", True), ("tf32", True), ("tf32x3", True)])
        in_halves = product("out[:] = a.half().float() @ b.half().float()")
        [margin] = self.verify(in_halves, *ONE)["margins"]
        self.assertAlmostEqual(found[1]["worst"], margin["worst"], delta=0.01)

    def test_fp16_fails_by_its_range(self):
        self.edit("tensors.py", "1e-4 + 1e-4 *", "2e3 + 1e-3 *")
        said = self.run_on_task("verify", "--spec", "n: 64; spread: 100000; seed: 1",
                                source=product("out[:] = a @ b")).stdout
        self.assertRegex(said, r"fp16 .* fails\n.*tf32 .* passes")

    def test_an_earlier_answer_in_unwritten_memory_does_not_hide_a_cache(self):
        self.edit("tensors.py", "torch.empty(4, n, n)", "torch.empty(4, n, n, out=spread * a @ b)")
        self.problem(kernel("if id(a) not in SEEN: SEEN[id(a)] = a, out.copy_(a @ b)",
                            "import torch\nSEEN = {}", "a, b, out"), "stale_result", *ONE)

    def test_an_output_that_is_taken_to_be_finite(self):
        self.edit("tensors.py", "torch.empty(4, n, n)", "torch.zeros(4, n, n)")
        self.problem(product("out[:] = a @ b + (torch.empty(1).isnan() & True)"),
                     "unwritten_memory", *ONE)
