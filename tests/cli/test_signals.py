"""The figures that a report derives from counters, on launches that can be worked out by hand."""
from amd_files import QUIET, UNIT_CYCLES, agent_info, counter_rows, dispatch
from reports import ELAPSED, ReportTest, raw_csv


class SignalTest(ReportTest):
    def assert_figures(self, path, wanted):
        (kernel,) = self.shape(path, "--kernel", "scale")["kernels"]
        figures = {figure["metric"]: figure["value"]
                   for panel in ("throughput", "pipes", "stalls", "occupancy", "caches")
                   for figure in kernel["detail"].get(panel, [])}
        for metric, value in wanted.items():
            self.assertAlmostEqual(figures[metric], value, delta=value * 1e-9, msg=metric)


class Amd(SignalTest):
    """A launch of 100 us on an MI300X, whose HBM could move 530 MB in that time."""

    def check(self, counters, wanted, **launch):
        self.write("out/7_agent_info.csv", agent_info())
        self.write("out/7_counter_collection.csv", counter_rows([dispatch(**launch)], counters))
        self.assert_figures("out", wanted)

    def test_a_write_is_of_32_or_64_bytes(self):
        """3,000,000 of 64 bytes and 625,000 of 32."""
        self.check({**QUIET, "TCC_EA0_WRREQ_sum": 3_625_000, "TCC_EA0_WRREQ_64B_sum": 3_000_000},
                   {"fabric_written_bytes": 212e6, "hbm_pct": 40, "bytes_per_s": 2.12e12})

    def test_a_read_is_of_32_64_or_128_bytes(self):
        """500 of 128 bytes, 300 of 64 and 200 of 32."""
        self.check({"TCC_EA0_RDREQ_sum": 1000, "TCC_BUBBLE_sum": 500, "TCC_EA0_RDREQ_32B_sum": 200},
                   {"fabric_read_bytes": 64_000 + 19_200 + 6400})

    def test_the_profilers_own_sizes_are_in_kib(self):
        self.check({"FETCH_SIZE": 3000, "WRITE_SIZE": 1000},
                   {"fabric_read_bytes": 3_072_000, "fabric_written_bytes": 1_024_000})

    def test_hit_rates(self):
        """The vector cache passes on 400 of its 1,000 lookups."""
        self.check({"TCC_HIT_sum": 300, "TCC_MISS_sum": 100, "TCP_TOTAL_CACHE_ACCESSES_sum": 1000,
                    "TCP_TCC_READ_REQ_sum": 250, "TCP_TCC_WRITE_REQ_sum": 100,
                    "TCP_TCC_ATOMIC_WITH_RET_REQ_sum": 30,
                    "TCP_TCC_ATOMIC_WITHOUT_RET_REQ_sum": 20},
                   {"l2_hit_pct": 75, "vector_l1_hit_pct": 60})

    def test_occupancy(self):
        """16 of a unit's 32 slots are in use; 100 + 28 registers go four times into 512."""
        self.check({**QUIET, "SQ_WAVE_CYCLES": 16 * UNIT_CYCLES // 4},
                   {"occupancy_pct": 50, "VGPR_Count": 128, "workgroups_by_registers": 4},
                   VGPR_Count=98, Accum_VGPR_Count=28)

    def test_a_multiply_add_is_two_operations(self):
        """64 threads do 1,000 + 2,000 + 2 x 3,500 each."""
        self.check({**QUIET, "SQ_INSTS_VALU_ADD_F32": 1000, "SQ_INSTS_VALU_MUL_F32": 2000,
                    "SQ_INSTS_VALU_FMA_F32": 3500}, {"flops_per_s": 6.4e9})


class Nvidia(SignalTest):
    """A launch whose SMs are active for 100,000 of its 200,000 cycles."""

    def check(self, counters, wanted):
        launch = {"gpu__time_duration.sum": 100_000, "gpc__cycles_elapsed.max": 200_000,
                  "sm__cycles_active.avg": 100_000, "launch__sm_count": 100, **counters}
        self.assert_figures(self.write("raw.csv", raw_csv(("scale", launch))), wanted)

    def test_a_load_while_active_is_spread_over_the_duration(self):
        self.check({"sm__pipe_fp64_cycles_active.avg.pct_of_peak_sustained_active": 80},
                   {"fp64": 40})

    def test_dram_load_from_the_bytes_and_the_bus(self):
        """500 bytes a nanosecond, on a bus that moves 500 twice in each."""
        self.check({"dram__bytes_read.sum": 30_000_000, "dram__bytes_write.sum": 20_000_000,
                    "device__attribute_memory_clock_rate": 1_000_000,
                    "device__attribute_global_memory_bus_width": 4000},
                   {"gpu__dram_throughput" + ELAPSED: 50})

    def test_the_smaller_count_of_bank_conflicts_is_taken_without_atomics(self):
        """600 by instruction, and 400 by the hardware, of which 100 are atomics'."""
        conflicts = "l1tex__data_bank_conflicts_pipe_lsu_mem_shared"
        self.check({"launch__shared_mem_per_block_static": 1024,
                    "memory_l1_wavefronts_shared": 1000, "memory_l1_wavefronts_shared_ideal": 400,
                    conflicts + ".sum": 400, conflicts + "_op_atom.sum": 100},
                   {"excess_wavefronts_pct": 30})

    def test_the_copy_engines_sectors_count_among_all_sectors(self):
        """600 are wasted, of the threads' 1,000 and the engine's 500."""
        self.check({"memory_l2_theoretical_sectors_global": 1000,
                    "memory_l2_theoretical_sectors_global_ideal": 400,
                    "l1tex__m_xbar2l1tex_read_sectors_mem_global_op_tma_ld.sum": 500},
                   {"excess_sectors_pct": 40})

    def test_a_multiply_add_is_two_operations(self):
        """100 + 200 + 2 x 350 in each cycle, at 2 GHz."""
        rate = "smsp__sass_thread_inst_executed_op_{}_pred_on.sum.per_cycle_elapsed"
        self.check({rate.format("fadd"): 100, rate.format("fmul"): 200, rate.format("ffma"): 350,
                    "sm__sass_thread_inst_executed_op_ffma_pred_on.sum.peak_sustained": 12_800,
                    "sm__cycles_elapsed.avg.per_second": 2_000_000_000}, {"flops_per_s": 2e12})
