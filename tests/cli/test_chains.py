"""Chains, spins and shares of phases, in a recording that tests/on_phases.py made on an H100."""
import sys

from harness import DATA
from reports import ReportTest, ids

sys.path.append(str(DATA.parent))
import on_phases  # noqa: E402

RECORDING = DATA / "phases" / "phases.ncu-repz"
LINES = on_phases.SOURCE.read_text().split("\n")


class Chains(ReportTest):
    def kernel(self, name):
        return next(kernel for kernel in self.shape(RECORDING)["kernels"]
                    if kernel["short_name"] == name)

    def assert_leads(self, name, finding, source):
        kernel = self.kernel(name)
        self.assertEqual(ids(kernel["findings"])[0], finding)
        self.assertNotIn("small_grid", ids(kernel["findings"]))
        self.assertIn(source, LINES[kernel["findings"][0]["lines"][0]["line"] - 1])

    def test_shares_agree_with_timers_in_the_kernels(self):
        rows = list(on_phases.compare(self.popcorn_json("report", RECORDING),
                                      (DATA / "phases" / "cycles.txt").read_text()))
        self.assertEqual(len(rows), 10)
        for name, timer, timed, sampled in rows:
            self.assertAlmostEqual(timed, sampled, delta=on_phases.TOLERANCE, msg=(name, timer))

    def test_a_chain_of_barriers_is_no_small_grid(self):
        self.assert_leads("cholesky", "serial_chain", "a[i][k] -=")

    def test_nor_is_a_chain_within_one_warp(self):
        self.assert_leads("solve", "serial_chain", "x[i] = i == j")

    def test_nor_is_a_spin_on_another_block(self):
        self.assert_leads("chained_scan", "spin_wait", "while (")

    def test_a_function_of_one_statement_counts_for_its_caller(self):
        self.assertIn("= load(", LINES[self.kernel("solve")["phases"][0]["costliest_line"] - 1])
