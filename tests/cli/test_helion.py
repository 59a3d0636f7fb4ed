"""A Helion kernel is advised in Helion's words, and its Config is what `tune` is given."""
import shlex

from harness import CliTest
from loop_harness import LoopTest, kernel
from report_files import cubin
from reports import ELAPSED
from user_lines import sampled

SOURCE = '''\
CONFIGS = {
    (10, 4): helion.Config(block_sizes=[1, 8], num_warps=1),
    400: helion.Config(block_sizes=[1, 8], num_warps=1),
}
@helion.kernel(config=CONFIGS[400])
def add(x):
    return x
'''
STAND_IN = '''\
class helion:
    Config = dict
    kernel = staticmethod(lambda config: lambda function: function)
'''
# A million blocks in a million cycles, where 30 times fewer cycles would move the bytes.
STARTING_BLOCKS = {
    "gpu__time_duration.sum": 600e3, "gpc__cycles_elapsed.max": 1e6,
    "launch__waves_per_multiprocessor": 240.0, "launch__occupancy_limit_blocks": 32.0,
    "sm__warps_active.avg.pct_of_peak_sustained_active": 7.0,
    "sm__maximum_warps_per_active_cycle_pct": 50.0, "gpu__dram_throughput" + ELAPSED: 3.0,
    "lts__throughput" + ELAPSED: 6.0, "l1tex__throughput" + ELAPSED: 7.0,
    "sm__throughput" + ELAPSED: 8.0, "sm__pipe_fma_cycles_active" + ELAPSED: 1.0}


class Advice(LoopTest):
    def first(self, constants, **changes):
        text = kernel(STAND_IN + constants)
        line = text.split("\n").index("    return x") + 1
        code = cubin({"_helion_add": [(0, 1, line)]}).replace(b"k.cu", b"k.py")
        (self.tools / "profile.ncu-rep").write_bytes(sampled(
            code, "_helion_add", [0], {"C:/src/k.py": text}, 10**6, {**STARTING_BLOCKS, **changes}))
        run = self.attempt(text, "--benchmark-index", 1)["run_dir"]
        return self.popcorn_json("report", run)["benchmarks"][0]["kernels"][0]["findings"][0]

    def test_blocks_that_end_as_they_start_need_more_work_and_not_more_warps(self):
        finding = self.first(SOURCE)
        self.assertEqual(finding["limiter"], "block_lifetime")
        self.assertIn("128 times as large (block_sizes)", finding["action"])
        self.assertIn("--set block_sizes.1@7=8,512,1024,2048 --set num_warps@7=1,2,4,8",
                      finding["next"])

    def test_a_block_size_of_one_grows_too(self):
        command = self.first(SOURCE.replace("[1, 8]", "[1]"))["next"]
        self.assertIn("--set block_sizes.0@7=1,64,128,256", command)
        tuned = self.popcorn_json(*shlex.split(command)[1:], "--max-runs", 3)
        self.assertEqual({variant["status"] for variant in tuned["variants"]}, {"ok"})

    def test_a_cap_that_is_reached_is_the_cause(self):
        finding = self.first(SOURCE, **{"sm__warps_active.avg.pct_of_peak_sustained_active": 38.0})
        self.assertEqual(finding["limiter"], "blocks")

    def test_a_config_that_may_be_another_kernels_is_not_offered(self):
        other = "@helion.kernel(config=None)\ndef other(y):\n    return y\n"
        self.assertIsNone(self.first(SOURCE + other).get("next"))


class Listing(CliTest):
    def test_the_first_search_is_of_the_largest_shapes_row(self):
        self.assertIn("--set block_sizes.1@3=4,8,16 --set num_warps@3=1,2",
                      self.popcorn("tune", "--list", self.write("k.py", SOURCE)).stdout)
