"""The floor of a whole call, from the bytes of its inputs and outputs."""
from reports import ELAPSED, ids
from traces import TraceTest, counted, event, launch

GB = 10**9


def moving(name, read, written, dram=90, **changes):
    """At 4 GB a millisecond."""
    return counted(name, us=(read + written) / 4e6, dram=dram, **{
        "dram__bytes_read.sum": read, "dram__bytes_write.sum": written,
        "memory_l2_theoretical_sectors_global": (read + written) / 32,
        "memory_l2_theoretical_sectors_global_ideal": (read + written) / 32,
        "sm__pipe_fma_cycles_active" + ELAPSED: 2, **changes})


class CallFloorTest(TraceTest):
    def run_of(self, *passes, **sizes):
        events, start = [], 10
        for number, each in enumerate(passes):
            end = start + each["gpu__time_duration.sum"] / 1000
            events += launch(number, each["Kernel Name"], start, end)
            start = end
        return self.profile(events, list(passes), **sizes)

    def two_passes(self, **sizes):
        return self.run_of(moving("scan", GB, GB), moving("add_offsets", GB, GB), **sizes)

    def test_a_second_pass_is_named_and_nobody_is_told_to_stop(self):
        path = self.two_passes(input_bytes=GB, output_bytes=GB)
        shape = self.shape(path)
        (finding,) = shape["findings"]
        self.assertRegex(finding["summary"], "moves 2.0x what it must.*scan.*add_offsets")
        self.assertAlmostEqual(finding["time_at_stake"], 0.5, delta=0.02)
        self.assertAlmostEqual(shape["traffic"]["floor_ns"], 502_000, delta=1000)
        for form in ("text", "markdown", "html"):
            page = self.popcorn("report", path, "--format", form).stdout
            self.assertIn("Its floor is 502", page)
            self.assertNotIn("Stop tuning", page)

    def test_a_call_at_its_floor_is_told_to_stop_only_at_the_best_rate(self):
        for dram, stops in {90: True, 82: False}.items():
            shape = self.shape(self.run_of(moving("scan", GB, GB, dram), input_bytes=GB,
                                           output_bytes=GB))
            self.assertEqual(shape["findings"], [])
            self.assertEqual("Stop tuning" in shape["kernels"][0]["findings"][0]["action"], stops)

    def test_a_call_that_reads_each_byte_once_is_not_told_to(self):
        shape = self.shape(self.run_of(moving("scan", GB, GB, 82), input_bytes=GB, output_bytes=GB))
        self.assertIn("its floor is 8% away", shape["kernels"][0]["findings"][0]["action"])

    def test_a_lone_kernel_has_the_calls_floor_though_its_output_stays_in_l2(self):
        cached = moving("add", 4e7, 1e7, 70, **{"l1tex__m_l1tex2xbar_write_bytes.sum": 4e7,
                                                "gpu__time_duration.sum": 30_000})
        shape = self.shape(self.run_of(cached, input_bytes=4e7, output_bytes=4e7))
        self.assertEqual(shape["kernels"][0]["floor_ns"], shape["traffic"]["floor_ns"])

    def test_a_floor_of_arithmetic_says_so(self):
        busy = moving("solve", GB, GB, 20, **{"sm__pipe_fma_cycles_active" + ELAPSED: 50})
        path = self.run_of(busy, input_bytes=GB, output_bytes=GB)
        self.assertIn("for the arithmetic that it now does", self.popcorn("report", path).stdout)

    def test_a_graphs_copy_is_a_copy_and_lacks_no_counters(self):
        add = moving("add", GB, GB)
        shape = self.shape(self.profile(
            [*launch(1, "add", 10, 510), *launch(2, "memcpy128", 510, 800)], [add]))
        self.assertEqual(ids(shape["findings"]), ["fusable_copies"])
        self.assertNotIn("memcpy128", str(shape["warnings"]))

    def test_a_copy_of_the_result_is_not_blamed_on_the_kernel(self):
        add = moving("void at::native::vectorized_elementwise_kernel<4>()", 2 * GB, GB)
        copy = event("gpu_memcpy", "Memcpy DtoD", 760, 1260, bytes=GB)
        shape = self.shape(self.profile([*launch(1, add["Kernel Name"], 10, 760), copy], [add],
                                        input_bytes=2 * GB, output_bytes=GB))
        self.assertEqual(shape["traffic"]["moved_bytes"], 5 * GB)
        self.assertEqual(ids(shape["findings"]), ["fusable_copies"])
        self.assertIn("Move fewer bytes", shape["kernels"][0]["findings"][0]["action"])

    def test_a_cat_is_not_taken_for_a_transposed_copy(self):
        shape = self.shape(self.run_of(moving("void at::native::CatArrayBatchedCopy<4>()", GB, GB)))
        self.assertIn("Do not join", shape["kernels"][0]["findings"][0]["action"])

    def test_second_readings_are_no_part_of_a_kernels_floor(self):
        shape = self.shape(self.run_of(moving("softmax", 3 * GB, 0), input_bytes=GB,
                                       output_bytes=1000))
        (found,) = shape["kernels"]
        self.assertAlmostEqual(found["duration_ns"] / found["floor_ns"], 3, delta=0.1)
        self.assertEqual(ids(shape["findings"]), ["extra_traffic"])
        self.assertNotIn("fuse", shape["findings"][0]["action"])

    def test_spills_are_not_blamed_on_passes_over_the_data(self):
        sectors = {"memory_l2_theoretical_sectors_global": 2 * GB / 32,
                   "memory_l2_theoretical_sectors_global_ideal": 2 * GB / 32,
                   "l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum": 2 * GB / 32,
                   "l1tex__t_sectors_pipe_lsu_mem_local_op_ld.sum": 8 * GB / 32}
        shape = self.shape(self.run_of(moving("row", 5 * GB, 5 * GB, **sectors), input_bytes=GB,
                                       output_bytes=GB))
        self.assertEqual(shape["findings"], [])
        self.assertEqual(ids(shape["kernels"][0]["findings"])[0], "local_memory")

    def test_fewer_bytes_do_not_spare_a_kernel_its_work_in_shared_memory(self):
        for wavefronts, expected in {0: ["extra_traffic"], 8e7: []}.items():
            count = moving("count", GB, 0, 5, **{
                "gpu__time_duration.sum": 4e6, "l1tex__throughput" + ELAPSED: 80,
                "sm__cycles_active.avg": 1e6, "launch__sm_count": 100,
                "l1tex__data_pipe_lsu_wavefronts_mem_shared.sum": wavefronts})
            shape = self.shape(self.run_of(count, moving("largest", GB, 0), input_bytes=GB,
                                           output_bytes=1000))
            self.assertEqual(ids(shape["findings"]), expected)

    def test_pytorchs_passes_lose_their_indexing_with_their_bytes(self):
        def issuing(name, read, written):
            return moving(f"void at::native::{name}<4>()", read, written, 25, **{
                "gpu__time_duration.sum": 2e6,
                "smsp__issue_active.avg.pct_of_peak_sustained_active": 85})

        shape = self.shape(self.run_of(issuing("elementwise_kernel", GB, GB),
                                       issuing("reduce_kernel", GB, GB / 3), input_bytes=GB,
                                       output_bytes=GB / 3))
        self.assertEqual(ids(shape["findings"]), ["extra_traffic"])
        self.assertAlmostEqual(shape["findings"][0]["time_at_stake"], 0.6, delta=0.1)

    def test_a_sorts_passes_cannot_be_fused_but_its_indices_can_go(self):
        for space, advice in {"at_cuda_detail::cub": "SortKeys", "cub": "begin_bit"}.items():
            sort = moving(f"void {space}::DeviceRadixSortOnesweepKernel<float, OpaqueType<8>>()",
                          6 * GB, 6 * GB)
            shape = self.shape(self.run_of(sort, input_bytes=GB, output_bytes=GB))
            self.assertEqual(shape["findings"], [])
            self.assertIn(advice, shape["kernels"][0]["findings"][0]["action"])

    def test_an_output_that_may_be_updated_in_place_is_allowed_for(self):
        for read, may_be in {2 * GB: True, 3 * GB: False}.items():
            shape = self.shape(self.run_of(moving("add", read, GB), input_bytes=GB,
                                           output_bytes=GB))
            self.assertEqual("y += x" in shape["findings"][0]["summary"], may_be)

    def test_sizes_that_are_missing_absurd_or_belied_give_no_floor(self):
        for size in (0, -5, "many", None, 1e300, 20 * GB):
            shape = self.shape(self.two_passes(input_bytes=size, output_bytes=size))
            self.assertEqual((len(shape["kernels"]), shape["findings"]), (2, []))
            self.assertNotIn("traffic", shape)
