"""Floors, gains, blame and the findings that come from a kernel's instructions."""
import json
import re
import shutil
import struct
import subprocess
import unittest

from harness import DATA
from reports import ELAPSED, ZOO, ReportTest, copy_kernel, ids, raw_csv

LADDERS = DATA.parent / "ladders"
SOURCE_PAGE = """"Kernel Name","smooth(float *)",
"Address","Source","# Samples","Instructions Executed","stall_long_sb","stall_wait"
"0x7f00","  LDG.E.U8 R2, [R2.64]","30","4,096","0","30"
"0x7f10","  FMUL R2, R2, 0.5","1,450","4,096","1,440","10"
"""


def capture(name):
    return LADDERS / "captures" / f"{name}.ncu-repz"


class AdviceTest(ReportTest):

    def kernel(self, name):
        return self.shape(capture(name))["kernels"][0]

    def test_the_first_finding_is_what_the_next_step_cured(self):
        for name, cause, line in (("gemm_a2", "no_overlap",
                                   16), ("gemm_b", "redundant_loads",
                                         None), ("gemm_d", "exposed_epilogue",
                                                 None), ("lu_c", "redundant_loads",
                                                         None), ("gelu_b", "needless_fp64", 13),
                                  ("gelu_c", "atomic_contention", 17), ("gelu_g", "narrow_accesses",
                                                                        None)):
            with self.subTest(name):
                first = self.kernel(name)["findings"][0]
                self.assertEqual(first["id"], cause)
                self.assertGreater(first["time_at_stake"], 0.1)
                if line:
                    self.assertEqual(first["lines"][0]["line"], line)

    def test_each_floor_is_near_the_best_time_known(self):
        truth = json.loads((LADDERS / "truth.json").read_text())
        cases = [case for case in truth["captures"] if capture(case["id"]).exists()]
        self.assertEqual(len(cases), 14)
        for case in cases:
            kernel = self.kernel(case["id"])
            above_limit = case["us"] / truth["ladders"][case["ladder"]]["limit_us"]
            error = kernel["duration_ns"] / kernel["floor_ns"] / above_limit
            self.assertTrue(0.8 <= error <= 1.25, (case["id"], error))

    def test_a_kernel_below_the_best_is_not_told_to_stop(self):
        near = self.kernel("gemm_f")["findings"][0]
        self.assertIn("The best kernels reach", near["summary"])
        self.assertNotIn("Stop", near["action"])
        (roof, ) = self.kernel("lu_d")["findings"]
        self.assertNotIn("Stop", roof["action"])
        self.assertIn("Shuffles", roof["summary"])
        self.assertGreater(roof["time_at_stake"], 0.1)

    def test_triton_gets_its_own_terms_and_numbers(self):
        kernel = self.kernel("gelu_g")
        self.assertIn("at least 1024 for these 4 warps", kernel["findings"][0]["action"])
        self.assertIn("slow_math", ids(kernel["findings"]))
        for finding in kernel["findings"]:
            self.assertNotRegex(finding["action"], "__launch_bounds__|float4|__expf")

    def test_one_call_of_tritons_can_be_the_cause(self):
        kernels = self.kernels(DATA / "triton" / "kernels.ncu-repz")
        dot, histogram = (kernels[name]["findings"][0] for name in ("exact_dot", "count_bytes"))
        self.assertEqual(dot["id"], "tensor_cores_unused")
        self.assertIn("Its dot is in exact FP32", dot["action"])
        self.assertEqual(histogram["id"], "instruction_overhead")
        self.assertIn("tl.histogram", histogram["summary"])

    def test_a_wait_for_wgmma_is_tensor_time(self):
        (kernel, ) = self.popcorn_json("hotspots", capture("gemm_f"))["kernels"]
        self.assertTrue(any("tensor time" in (line["waits_on"] or "") for line in kernel["lines"]))
        self.assertNotIn("barrier_wait", ids(self.kernel("gemm_f")["findings"]))

    def test_blame_moves_a_wait_to_its_load_and_loses_no_sample(self):
        (kernel, ) = self.popcorn_json("hotspots", capture("gelu_g"), "--by", "blame", "--top",
                                       "99", "--instructions")["kernels"]
        shares = [line["blamed_share"] for line in kernel["lines"]]
        self.assertEqual(shares, sorted(shares, reverse=True))
        self.assertAlmostEqual(sum(shares), 1, places=3)
        load = kernel["lines"][0]["instructions"][0]
        self.assertEqual((load["opcode"], load["remark"]), ("LDG.E.U16", "2 bytes a thread"))
        self.assertGreater(load["blamed_share"], 5 * load["share"])

    def test_diff_sets_the_prediction_beside_the_result(self):
        pair = capture("gemm_d"), capture("gemm_f")
        (kernel, ) = self.popcorn_json("diff", *pair)["benchmarks"][0]["kernels"]
        self.assertEqual(kernel["prediction"]["id"], "exposed_epilogue")
        self.assertAlmostEqual(kernel["prediction"]["measured"], 1 - kernel["ratio"])
        self.assertRegex(
            self.popcorn("diff", *pair).stdout, r"About \d+% less time; measured: \d+% less")
        page = self.popcorn("diff", *pair, "--format", "html").stdout
        self.assertRegex(page, "(?s)<h3>Before, .*class=changed.*<h3>After, ")

    def test_the_page_has_instructions_and_a_memory_chart_and_no_point_hides_another(self):
        page = self.popcorn("report", ZOO / "zoo.ncu-repz", "--format", "html").stdout
        self.assertRegex(page, r"<tr class=sass>.*<b>LDG")
        self.assertRegex(page, r"(?s)Memory chart.*MB read.*DRAM, \d+% busy")
        points = [
            complex(float(x), float(y)) for x, y in re.findall(r"cx=([\d.]+) cy=([\d.]+)", page)
        ]
        self.assertEqual(len(points), 14)
        self.assertGreater(min(abs(a - b) for i, a in enumerate(points) for b in points[:i]), 15)

    def test_a_prompt_has_the_tensor_pipes_load(self):
        (metrics, ) = json.loads(
            self.popcorn("metrics", capture("gemm_f"), "--format", "prompt").stdout).values()
        self.assertGreater(
            metrics["sm__pipe_tensor_cycles_active.avg.pct_of_peak_sustained_active"], 70)


class FewerCountersTest(ReportTest):

    def judge(self, metrics):
        self.write("k.csv", raw_csv(("k", metrics)))
        return self.shape("k.csv")["kernels"][0]

    def test_bytes_a_time_and_the_bus_give_the_load_on_dram(self):
        kernel = self.judge({
            "gpu__time_duration.sum": 1_000_000,
            "dram__bytes_read.sum": 1.0e9,
            "dram__bytes_write.sum": 0.4e9,
            "device__attribute_memory_clock_rate": 1_250_000,
            "device__attribute_global_memory_bus_width": 5120
        })
        self.assertEqual(kernel["bound"], "memory")
        self.assertAlmostEqual(kernel["dram_pct"], 87.5)

    def test_waste_counts_only_if_it_reaches_dram(self):

        def findings(dram_bytes):
            return ids(
                self.judge(
                    copy_kernel(
                        **{
                            "memory_l2_theoretical_sectors_global": 3e7,
                            "memory_l2_theoretical_sectors_global_ideal": 1e7,
                            "dram__bytes_read.sum": dram_bytes,
                            "dram__bytes_write.sum": 0
                        }))["findings"])

        self.assertEqual(findings(32e7), ["dram_bandwidth"])
        self.assertEqual(findings(96e7)[0], "uncoalesced_access")

    def test_blackwells_copy_pipe_is_not_arithmetic(self):
        kernel = self.judge(
            copy_kernel(
                **{
                    "gpu__dram_throughput" + ELAPSED: 5,
                    "sm__pipe_tc_cycles_active" + ELAPSED: 77,
                    "sm__pipe_tensor_cycles_active" + ELAPSED: 2
                }))
        self.assertNotIn("compute_pipe", ids(kernel["findings"]))

    def test_the_source_page_as_saved(self):
        title, *rows = SOURCE_PAGE.splitlines()
        turned = ['"' + '","'.join(row[1:-1].split('","')[::-1]) + '"' for row in rows]
        for text in (SOURCE_PAGE, "\ufeff" + SOURCE_PAGE.replace("\n", "\r\n"),
                     "\n".join([title, *turned, ""]), SOURCE_PAGE.replace(rows[0], rows[0].lower()),
                     SOURCE_PAGE.replace('","', '";"').replace("1,4", "1.4")):
            self.write("page.csv", text)
            (kernel, ) = self.popcorn_json("hotspots", "page.csv", "--instructions")["kernels"]
            line = kernel["lines"][0]
            self.assertEqual((kernel["kernel"], line["offset"], line["samples"], line["top_stall"]),
                             ("smooth(float *)", 16, 1450, "long_scoreboard"))
            self.assertEqual(kernel["lines"][1]["instructions"][0]["opcode"], "LDG.E.U8")
        self.write("page.csv", SOURCE_PAGE[:-14])
        self.assertIn("truncated_capture",
                      ids(self.popcorn_json("hotspots", "page.csv")["warnings"]))


def cubins(report):
    for start in (match.start() for match in re.finditer(b"\x7fELF", report)):
        programs, sections = struct.unpack_from("<QQ", report, start + 32)
        program_size, program_count, size, count = struct.unpack_from("<HHHH", report, start + 54)
        yield report[start:start +
                     max(sections + size * count, programs + program_size * program_count)]


@unittest.skipUnless(shutil.which("nvdisasm") and shutil.which("zstd"), "needs nvdisasm and zstd")
class DisassemblerTest(ReportTest):

    def listings(self, path):
        report = subprocess.run(["zstd", "-dc", path], capture_output=True, check=True).stdout
        for cubin in cubins(report):
            self.write("k.cubin", cubin)
            text = subprocess.run(["nvdisasm", "-c", self.cwd / "k.cubin"], capture_output=True,
                                  text=True).stdout
            for section in text.split(".section")[1:]:
                yield {
                    int(offset, 16): opcode
                    for offset, opcode in re.findall(
                        r"/\*([0-9a-f]{4,})\*/\s+(?:@\S+\s+)?([A-Z][\w.]*)", section)
                }

    def test_opcodes_and_widths_are_those_of_nvdisasm(self):
        for name in ("gemm_f", "lu_d", "gelu_b"):
            (kernel, ) = self.popcorn_json("hotspots", capture(name), "--by", "blame", "--top",
                                           "999", "--instructions")["kernels"]
            ours = {
                each["offset"]: each["opcode"].split(".")
                for line in kernel["lines"] for each in line["instructions"] if each["opcode"]
            }
            self.assertGreater(len(ours), 50)
            fewest_wrong = min(([(offset, parts, theirs.get(offset))
                                 for offset, parts in ours.items()
                                 if not set(parts) <= set(theirs.get(offset, "").split("."))]
                                for theirs in self.listings(capture(name))), key=len)
            self.assertEqual(fewest_wrong, [], name)
