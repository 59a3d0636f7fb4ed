"""Advice fits the GPU, the kernel's resources and instructions, and the call."""
import json
import sqlite3
from contextlib import closing

from amd_files import QUIET, UNIT_CYCLES, agent_info, counter_rows, dispatch
from local_harness import LocalTest, replace_capture
from loop_harness import LoopTest
from loop_harness import kernel as timed_kernel
from reports import ELAPSED, ReportTest, copy_kernel, ids, raw_csv
from traces import TraceTest, counted, event, kernel, launch

IDLE = {"gpu__dram_throughput" + ELAPSED: 5, "lts__throughput" + ELAPSED: 10,
        "l1tex__throughput" + ELAPSED: 10}
CONFLICTS = {**IDLE, "l1tex__throughput" + ELAPSED: 90,
             "l1tex__data_pipe_lsu_wavefronts_mem_shared.sum": 8e7,
             "l1tex__data_bank_conflicts_pipe_lsu_mem_shared.sum": 6e7}
BY_INSTRUCTION = {"memory_l1_wavefronts_shared": 8e7, "memory_l1_wavefronts_shared_ideal": 2e7}
BUSY_FP32 = {**copy_kernel(1_000_000), **IDLE, "sm__pipe_fma_cycles_active" + ELAPSED: 70,
             "sm__pipe_tensor_cycles_active" + ELAPSED: 0,
             "sm__inst_issued.avg.per_cycle_active": 3.2}


class MadeUpKernelTest(ReportTest):
    def judge(self, metrics, cc="9.0"):
        table = raw_csv(("k", {**copy_kernel(1_000_000), **metrics, "CC": cc}))
        return self.kernels("-", input=table)["k"]

    def first(self, metrics, cc="9.0"):
        return self.judge(metrics, cc)["findings"][0]


class EachGpuTest(MadeUpKernelTest):
    def test_advice_names_only_the_copies_that_the_gpu_has(self):
        underfed = {**IDLE, "sm__pipe_tensor_cycles_active" + ELAPSED: 63}
        for cc, named in {"7.5": [], "8.0": ["cp.async"], "9.0": ["TMA"]}.items():
            action = self.first(underfed, cc)["action"]
            self.assertEqual([word for word in ("cp.async", "TMA") if word in action], named)

    def test_amd_is_not_told_of_tma(self):
        counters = {**QUIET, "SQ_VALU_MFMA_BUSY_CYCLES": 4 * UNIT_CYCLES * 0.63}
        self.write("out/7_agent_info.csv", agent_info())
        self.write("out/7_counter_collection.csv", counter_rows([dispatch()], counters))
        action = self.shape("out")["kernels"][0]["findings"][0]["action"]
        self.assertIn("Fetch the next tile", action)
        self.assertNotIn("TMA", action)

    def test_a_gb10_is_judged_by_its_system_memory(self):
        blind = {**IDLE, "device__attribute_display_name": "NVIDIA GB10",
                 "gpu__dram_throughput" + ELAPSED: "n/a",
                 "gpu__compute_memory_throughput" + ELAPSED: 17}
        self.assertEqual(self.judge(blind, "12.1")["bound"], "unknown")
        found = self.judge({**blind, "lts__d_sectors_fill_sysmem.sum": 7.5e6}, "12.1")
        self.assertEqual((found["bound"], round(found["dram_pct"])), ("memory", 88))

    def test_uncounted_paired_fp32_is_not_integer_work(self):
        rate = "smsp__sass_thread_inst_executed_op_{}_pred_on.sum.per_cycle_elapsed"
        busy = {**IDLE, "sm__pipe_fma_cycles_active" + ELAPSED: 85,
                "smsp__thread_inst_executed_pred_on_per_inst_executed.ratio": 32,
                "sm__sass_thread_inst_executed_op_ffma_pred_on.sum.peak_sustained": 18944,
                **{rate.format(op): 10 for op in ("fadd", "fmul", "ffma")}}
        self.assertEqual([self.first(busy, cc)["pipe"] for cc in ("9.0", "10.0")], ["int", "fp32"])

    def test_the_hardwares_count_of_conflicts_alone_is_no_fact(self):
        self.assertIn("perhaps", self.first(CONFLICTS)["summary"])
        self.assertEqual(ids(self.judge(CONFLICTS)["findings"])[0], "bank_conflicts")
        self.assertNotIn("perhaps", self.first({**CONFLICTS, **BY_INSTRUCTION})["summary"])


class FenceTest(MadeUpKernelTest):
    def fenced(self, hottest, sectors=50_000):
        unit = "lts__d_atomic_input_cycles_active.{}.pct_of_peak_sustained_elapsed"
        return self.judge({
            **IDLE, "smsp__warp_issue_stalled_membar_per_warp_active.pct": 60,
            "smsp__warp_issue_stalled_barrier_per_warp_active.pct": 0,
            unit.format("max"): hottest, unit.format("avg"): 0.3, "launch__grid_size": 50_000,
            "launch__waves_per_multiprocessor": 24, "gpc__cycles_elapsed.max": 1.7e6,
            "l1tex__t_sectors_pipe_lsu_mem_global_op_atom.sum": sectors})["findings"]

    def test_a_fence_behind_a_queue_of_atomics_is_not_the_cause(self):
        self.assertEqual(ids(self.fenced(29)), ["atomic_contention"])
        self.assertEqual(ids(self.fenced(1)), ["barrier_wait"])

    def test_blocks_that_make_one_atomic_each_are_told_to_grow(self):
        self.assertIn("8 times as much work", self.fenced(29)[0]["action"])
        for sectors in (0, 400_000):
            self.assertIn("one atomic per block", self.fenced(29, sectors)[0]["action"])


class RoomTest(MadeUpKernelTest):
    def test_padding_keeps_vectors_aligned(self):
        action = self.first({**CONFLICTS, "smsp__inst_executed_op_ldsm.sum": 5e6})["action"]
        self.assertIn("Pad each row by 16 bytes", action)

    def test_full_registers_are_not_asked_for_more_outputs(self):
        busy = {**IDLE, "l1tex__throughput" + ELAPSED: 90, "launch__block_size": 256}
        for registers, words in {64: "several outputs", 250: "registers are full"}.items():
            action = self.first({**busy, "launch__registers_per_thread": registers})["action"]
            self.assertIn(words, action)

    def test_a_full_shared_memory_is_not_asked_for_more_stages(self):
        waiting = {**IDLE, "smsp__inst_executed_op_tma_ld.sum": 1000,
                   "smsp__warp_issue_stalled_long_scoreboard_per_warp_active.pct": 70,
                   "device__attribute_max_shared_memory_per_block_optin": 232448}
        for size, words in {65536: "add pipeline stages", 200000: "no room"}.items():
            action = self.first({**waiting, "launch__shared_mem_per_block_dynamic": size})["action"]
            self.assertIn(words, action)


class CallTest(TraceTest):
    def test_only_a_call_of_several_launches_is_told_to_fuse(self):
        for count in (1, 2):
            events = [each for n in range(count) for each in launch(n, "k", 100 * n, 100 * n + 100)]
            shape = self.shape(self.profile(events, [counted("k")], name=f"p{count}"))
            self.assertEqual("fuse" in shape["kernels"][0]["findings"][0]["action"], count > 1)

    def test_launches_that_overlap_fill_the_gpu_together(self):
        small = counted("k", blocks=40, dram=5, launch__sm_count=132)
        for step, found in {100: ["small_grid"], 1: []}.items():
            events = [kernel("k", step * n, step * n + 100, stream=n, blocks=40) for n in range(4)]
            shape = self.shape(self.profile(events, [small], name=f"p{step}"))
            self.assertEqual(ids(shape["kernels"][0]["findings"]), found)

    def test_a_call_that_uploads_nothing_builds_no_modules(self):
        events = [event("user_annotation", "custom_kernel", 0, 300), *launch(1, "k", 90, 300)]
        (idle,) = self.shape(self.profile(events, [counted("k")], untraced=300))["findings"]
        self.assertIn("out of the call", idle["action"])
        self.assertNotIn("modules", idle["action"])

    def test_cusolvers_batched_jacobi_is_a_librarys(self):
        (found,) = self.call(kernel("syevbj_batch_32x16", 0, 100))["kernels"]
        self.assertEqual(found["library"], "cuSOLVER")


class TensorCoresTest(ReportTest):
    def test_a_librarys_fp32_convolution_is_priced_where_tests_can_judge_it(self):
        table = raw_csv(("implicit_convolve_sgemm", BUSY_FP32))
        self.assertEqual(ids(self.shape("-", input=table)["kernels"][0]["findings"]),
                         ["compute_pipe"])
        self.write("run/result-0/profile-0/ncu-details.csv", table)
        self.write("run/manifest.json", json.dumps({
            "format_version": 1, "status": "complete", "backend": "hosted", "gpu": "H200",
            "leaderboard": "conv2d", "submission": {"name": "conv.py"},
            "benchmarks": [{"index": 0, "status": "ok", "directory": "result-0/profile-0"}]}))
        first = self.shape("run")["kernels"][0]["findings"][0]
        self.assertEqual(first["id"], "tensor_cores_unused")
        self.assertGreater(first["time_at_stake"], 0.5)
        self.assertRegex(first["action"], "bfloat16, float16, TF32.*halves")


class VerifiedTypesTest(LocalTest):
    def first_finding(self, *margins):
        """Of a library's FP32 product, once `verify` has stored these."""
        self.submit("--profile", "--benchmark-index", 0)
        replace_capture(self.run_directory(), raw_csv(("ampere_sgemm_128x64_nn", BUSY_FP32)))
        [path] = self.scratch.rglob("history.*[!lm]")
        with closing(sqlite3.connect(path)) as history, history:
            history.executemany("INSERT INTO precisions SELECT task, ?1, 3, ?2 < 1, ?2 FROM series",
                                zip(("bf16", "fp16", "tf32", "tf32x3"), margins))
        report = json.loads(self.popcorn("report", "--json").stdout)
        return report["benchmarks"][0]["kernels"][0]["findings"][0]

    def test_the_fastest_type_that_passed_is_named(self):
        self.assertRegex(self.first_finding(9, 2, 0.405, 0.001)["action"],
                         r"Use TF32 \(torch.* 41% of the tolerance, and the faster types failed")

    def test_no_type_is_offered_if_none_passed(self):
        first = self.first_finding(900, 90, 90, 1.5)
        self.assertEqual(first["id"], "compute_pipe")
        self.assertIn("has to stay in FP32", first["action"])


class UndoneEditTest(LoopTest):
    def try_as(self, cost, metrics):
        self.write("kernel.py", timed_kernel(cost=cost))
        done = self.loop_json("try", "--profile", "--benchmark-index", 2)
        replace_capture(self.cwd / done["run_dir"], raw_csv(("k", metrics)))

    def after_undoing(self, edited):
        self.try_as("n * 500", {**copy_kernel(1_000_000), **CONFLICTS, **BY_INSTRUCTION})
        self.try_as("n * 900", edited)
        self.write("kernel.py", timed_kernel(cost="n * 500"))
        return " ".join(self.loop("try", "--profile", "--benchmark-index", 2).stdout.split())

    def test_a_cure_that_was_slower_is_not_forgotten(self):
        self.assertIn("has gained nothing", self.after_undoing({**copy_kernel(2_000_000), **IDLE}))

    def test_an_edit_that_left_the_fault_alone_says_nothing_of_it(self):
        said = self.after_undoing({**copy_kernel(2_000_000), **CONFLICTS, **BY_INSTRUCTION})
        self.assertIn("bank_conflicts", said)
        self.assertNotIn("has gained nothing", said)


class HostBoundTest(LoopTest):
    def test_a_lone_launch_is_not_told_to_fuse_however_long_the_host_takes(self):
        self.write("kernel.py", timed_kernel(cost="n * 20"))
        run = self.cwd / self.loop_json("try", "--benchmark-index", 2)["run_dir"]
        replace_capture(run, raw_csv(("k", {**copy_kernel(4000), **IDLE})))
        [shape] = self.popcorn_json("report", run)["benchmarks"]
        self.assertIn("partial_coverage", ids(shape["warnings"]))
        self.assertIn("only launch", shape["kernels"][0]["findings"][0]["action"])
