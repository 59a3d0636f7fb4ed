"""CSV and text captures, as the tools write them and as people save them."""
import csv
import io
import json
import random

from captures import DETAILS_HEADER, DURATION, CaptureTest, details, values, warning_ids
from harness import DATA, REFERENCE, needs_reference_data
from report_files import ZOO

ROWS = [(0, "a(int, int)", "Elapsed Cycles", "cycle", "6838625"),
        (0, "a(int, int)", "Duration", "us", "1234.5"),
        (1, "b", "Elapsed Cycles", "cycle", "8192"),
        (1, "b", "Duration", "ms", "0.25")]
CLEAN = details(*ROWS)
EXPECTED = [("a(int, int)", {"gpc__cycles_elapsed.max": 6838625, DURATION: 1234500}),
            ("b", {"gpc__cycles_elapsed.max": 8192, DURATION: 250000})]


def resaved(text, columns=None, **dialect):
    out = io.StringIO()
    csv.writer(out, **dialect).writerows(
        columns(row) if columns else row for row in csv.reader(io.StringIO(text)))
    return out.getvalue()


def with_numbers(*numbers):
    return details(*(row[:4] + (number,) for row, number in zip(ROWS, numbers)))


class Details(CaptureTest):
    def assert_clean(self, content):
        document = self.read(content)
        launches = sorted(document["launches"], key=lambda launch: launch["id"])
        self.assertEqual([(launch["kernel"], values(launch)) for launch in launches], EXPECTED)
        self.assertEqual(document["warnings"], [])

    def test_encodings_and_line_ends(self):
        for content in (CLEAN, "\ufeff" + CLEAN.replace("\n", "\r\n"), CLEAN.replace("\n", "\r"),
                        CLEAN.rstrip(), CLEAN.encode("utf-16"), CLEAN.encode("utf-16-be"),
                        CLEAN.replace("\n", "\r\r\n").encode("utf-16") + b"\n"):
            with self.subTest(content[:20]):
                self.assert_clean(content)

    def test_delimiters_and_columns(self):
        header, *rows = CLEAN.splitlines(keepends=True)
        for content in (resaved(CLEAN), "sep=;\n" + resaved(CLEAN, delimiter=";"),
                        resaved(CLEAN, delimiter="\t"), resaved(CLEAN, lambda row: row[::-1]),
                        resaved(CLEAN, lambda row: ["Name", *row, ""]),
                        header + "".join(rows[::2] + rows[1::2]),
                        header.upper() + rows[0] + header + "".join(rows[1:])):
            with self.subTest(content):
                self.assert_clean(content)

    def test_locales(self):
        for numbers in (("6,838,625", "1,234.5", "8,192", "0.25"),
                        ("6.838.625", "1.234,5", "8.192", "0,25"),
                        ("6 838 625", "1\u00a0234,5", "8\u202f192", "0,25"),
                        ("68,38,625", "1,234.50", "8,192", ".25"),
                        ("6'838'625", "1'234.5", "8'192", "0.250"),
                        ("6.838625E+06", "1.2345e3", "8192 {3}", "2.5E-01"),
                        ("6838625 (1; 2)", "1234,5", "8.192", "(!) 0,25")):
            with self.subTest(numbers):
                self.assert_clean(with_numbers(*numbers))

    def test_a_later_number_settles_an_earlier_one(self):
        for later, first in (("2.5", 1234000), ("2,5", 1234), ("1.000.000", 1234)):
            rows = [(0, "k", "Duration", "us", "1,234"), (1, "k", "Duration", "us", later)]
            self.assertEqual(self.read(details(*rows))["launches"][0]["duration_ns"], first)

    def test_a_count_has_no_fraction(self):
        document = self.read(details((0, "k", DURATION, "nsecond", "8,192")))
        self.assertEqual((document["launches"][0]["duration_ns"], document["warnings"]), (8192, []))

    def test_an_ambiguous_number_is_named_and_not_guessed(self):
        document = self.read(details((0, "k", "Duration", "us", "1,234")))
        self.assertIsNone(document["launches"][0]["duration_ns"])
        self.assertIn("'1,234' on line 2 is ambiguous", document["warnings"][0]["message"])

    def test_mixed_decimal_marks_are_named(self):
        document = self.read(with_numbers("1,234", "2.5", "7", "2,5"))
        self.assertEqual(warning_ids(document), ["ambiguous_number"])

    def test_units(self):
        units = {"Kbyte": (2500, "byte"), "Gbyte/second": (2.5e9, "byte/s"), "Ghz": (2.5e9, "hz"),
                 "cycle/nsecond": (2.5e9, "hz"), "usecond": (2500, "ns"), "second": (2.5e9, "ns"),
                 "Kbyte/block": (2500, "byte/block"), "sector/us": (2.5e6, "sector/s"),
                 "%/Kbyte": (0.0025, "%/byte"), "KiB": (2560, "byte"), "warp": (2.5, "warp")}
        content = details(*((0, "k", "In " + unit, unit, "2.5") for unit in units))
        (launch,) = self.read(content)["launches"]
        self.assertEqual({name[3:]: (metric["value"], metric["unit"])
                          for name, metric in launch["metrics"].items()}, units)

    def test_what_was_not_measured_is_null(self):
        words = ("n/a", "nan", "(!) nan", "-nan(ind)", "", "no data", "{2040}")
        rows = ((number, "k", "Duration", "", word) for number, word in enumerate(words))
        document = self.read(details(*rows))
        self.assertEqual([launch["duration_ns"] for launch in document["launches"]], [None] * 7)
        self.assertEqual(warning_ids(document), ["missing_counters"])

    def test_text_in_place_of_a_number_is_named(self):
        document = self.read(details((0, "k", "Duration", "us", "#DIV/0!")))
        self.assertIn("'#DIV/0!' on line 2", document["warnings"][0]["message"])

    def test_labels_that_depend_on_their_context(self):
        rows = [("Memory Throughput", "%", "50"), ("Memory Throughput", "Gbyte/s", "2"),
                ("SOL DRAM", "%", "5"), ("My Label", "", "1"), ("Enabled TPC IDs", "", "0,1"),
                ("Issued Ipc Active", "inst/cycle", "2.00")]
        for busy, cycles in (("50.00", "active"), ("31.00", "elapsed")):
            content = details(*((0, "k", *row) for row in [*rows, ("Issue Slots Busy", "%", busy)]))
            self.assertEqual(values(self.read(content)["launches"][0]), {
                "gpu__compute_memory_throughput.avg.pct_of_peak_sustained_elapsed": 50,
                "dram__bytes.sum.per_second": 2e9, "My Label": 1, "launch__tpc_enabled": "0,1",
                "gpu__dram_throughput.avg.pct_of_peak_sustained_elapsed": 5,
                "sm__inst_issued.avg.per_cycle_active": 2,
                "sm__inst_issued.avg.pct_of_peak_sustained_" + cycles: float(busy)})

    def test_output_anywhere_changes_nothing(self):
        seeded = random.Random(7)
        noise = ["==PROF== Connected to process 7\n", 'tensor([1., 2.], device="cuda")\n', "\n",
                 'Traceback:\n  File "x.py", line 3\n', "step 1, loss 0,5\n", "50%\r",
                 "Using Device 0, Stream 1\n", "ID,5\n", 'he said, "hello\n',
                 '"0","a table of something else"\n']
        for _ in range(25):
            lines = [seeded.choice(noise) + line for line in CLEAN.splitlines(keepends=True)]
            self.assert_clean("".join(lines) + seeded.choice(noise))
        self.assert_clean("working..." + CLEAN.replace('\n"1"', '\nstill working"1"'))

    def test_a_message_in_the_middle_of_a_row(self):
        start = CLEAN.index('"1"')
        for at in range(start, CLEAN.index("\n", start), 4):
            with self.subTest(at - start):
                self.assert_clean(CLEAN[:at] + "==PROF== Disconnected\n" + CLEAN[at:])

    def test_a_rule_over_several_lines(self):
        header = DETAILS_HEADER.rstrip() + ',"Rule Name","Rule Type","Rule Description"\n'
        rule = '"0","7","app","k","","","Roofline","","","","Chart","ERR","no ""x""\n  at line 3"\n'
        (launch,) = self.read(header + rule + details((0, "k", "Duration", "ns", "5"))
                              .replace(DETAILS_HEADER, "").replace("(32, 1, 1)", "")
                              .replace("(4, 1, 1)", ""), "--messages")["launches"]
        self.assertEqual((launch["duration_ns"], launch["messages"][0]["text"]),
                         (5, 'no "x"\n  at line 3'))

    def test_a_cut_row_is_not_read(self):
        document = self.read(CLEAN[:-3])
        self.assertIsNone(document["launches"][1]["duration_ns"])
        self.assertEqual(warning_ids(document), ["truncated_capture"])

    def test_a_shifted_row_is_not_read(self):
        document = self.read(resaved(CLEAN).replace("1234.5", "1,234.5"))
        self.assertIsNone(document["launches"][0]["duration_ns"])
        self.assertEqual(warning_ids(document), ["skipped_rows"])

    def test_joined_files_keep_their_launches(self):
        self.assertEqual(len(self.read(CLEAN + "\ufeff" + CLEAN)["launches"]), 4)

    def test_dimensions(self):
        for text, grid in (("(131,072, 2, 1)", [131072, 2, 1]), ("(1,128,128)", [1, 128, 128]),
                           ("16384,16384,    1", [16384, 16384, 1]), ("1,024", [1024, 1, 1])):
            (launch, _) = self.read(CLEAN.replace("(4, 1, 1)", text))["launches"]
            self.assertEqual(launch["grid"], grid)

    def test_summary(self):
        (launch,) = self.read(
            "Process ID,Kernel Name,Invocations,Metric Name,Metric Unit,Minimum,Maximum,Average\n"
            '7,k,100,Duration,nsecond,"1,000.00","3,000.00","2,000.50"\n')["launches"]
        self.assertEqual((launch["count"], launch["duration_ns"]), (100, 2000.5))

    def test_body_items_do_not_replace_the_headline(self):
        (launch,) = self.read(
            "ID,Kernel Name,Body Item Label,Metric Name,Metric Unit,Metric Value\n"
            "0,k,Impact,Block Size,,64\n0,k,,Block Size,,32\n")["launches"]
        self.assertEqual(values(launch), {"Impact: Block Size": 64, "launch__block_size": 32})


class RawPage(CaptureTest):
    def test_the_zoo(self):
        launches = self.read(ZOO / "zoo.core24.raw.csv")["launches"]
        self.assertEqual(launches[-1]["kernel"], "k14(const __half *, float *)")
        self.assertEqual(launches[-1]["metrics"]["launch__registers_per_thread"]["unit"],
                         "register/thread")

    def test_each_layout(self):
        for content in (
                'ID,Kernel Name,Grid Size,dram__bytes.sum,gpu__time_duration.sum\n,,,Kbyte,us\n'
                '3,k,"(64, 2, 1)","1,024.5",2\n4,j,"(1, 1, 1)",nan,3\nTraceback, and more\n',
                'ID;Function Name;Grid Size;dram__bytes.sum [Kbyte];gpu__time_duration.sum [us]\n'
                '3;k;  64,  2,  1;1.024,5;2\n4;j;1, 1, 1;n/a;3\n',
                '\ufeffID,3,4\nTime,now,now\nFunction Name,k,j\nDemangled Name,k(fl..,j(fl..\n'
                'Grid Size,"  64,  2,  1","1, 1, 1"\nbreakdown:sm__x,"a,b","a,b"\n'
                'dram__bytes.sum [Kbyte],"1,024.5 {8}",{8}\ngpu__time_duration.sum [us],2,3\n'):
            with self.subTest(content):
                launches = self.read(content)["launches"]
                self.assertEqual(
                    [(item["id"], item["kernel"], item["grid"], values(item)) for item in launches],
                    [(3, "k", [64, 2, 1], {"dram__bytes.sum": 1024500, DURATION: 2000}),
                     (4, "j", [1, 1, 1], {"dram__bytes.sum": None, DURATION: 3000})])


NEW_TEXT = """\
==PROF== Profiling "k" - 0: 0%....50%....100% - 9 passes
[7] app@127.0.0.1
  void k<1, 2>(int, float) (8, 2, 1)x(64, 1, 1), Context 1, Stream 7, Device 0, CC 8.6

    NVTX Push/Pop Stack for Thread 7:
      <default domain>
        <0,outer>
        <1,inner>
    Section: GPU Speed Of Light Throughput
    --------------- ----------- ------------
    Metric Name     Metric Unit Metric Value
    --------------- ----------- ------------
    Elapsed Cycles        cycle    6 549 535
the program says hello, in the middle of it all
    Duration                 ms         4,75
    Block Size                       (!) n/a
    --------------- ----------- ------------

    OPT   Est. Speedup: 2,871%
          Some
          advice.
"""
OLD_TEXT = """\
  k(int, int), 2020-Oct-23 13:40:49, Context 1, Stream 7
    Section: Command line profiler metrics
    ---------------------- --------------- ------------
    gpu__time_duration.sum         usecond        13.82
    l1tex__a_very_long_nam                        1,024
    e.sum
    ---------------------- --------------- ------------
"""
SUMMARY_TEXT = """\
  Device 0, CC 8.6
    k(int) (8, 8, 1)x(32, 1, 1), Invocations 10
      Section: GPU Speed Of Light Throughput
      ----------- ----------- -------- -------- --------
      Metric Name Metric Unit  Minimum  Maximum  Average
      ----------- ----------- -------- -------- --------
      Duration        usecond 1 000.00 3 000.00 2 000.50
      ----------- ----------- -------- -------- --------
"""
RAW_TEXT = """\
  k() (8, 8, 1)x(32, 1, 1), Context 1, Stream 7, Device 0, CC 9.0
  Metric Name            Metric Unit Metric Value
  ---------------------- ----------- ------------
  gpu__time_duration.sum          us         2.50
"""
ALL_DETAILS_TEXT = NEW_TEXT + """\
    Table Name : NUMA Affinity
    ------ -------- -------- -------- --------
    GPU ID GPU Name Affinity Affinity Affinity
    ------ -------- -------- -------- --------
         0 H200            0     0-15        0
    ------ -------- -------- -------- --------
    Table Name : Warp State (All Cycles)
    ----------------- ----------- ------------
    Metric Name       Metric Unit Metric Value
    ----------------- ----------- ------------
    Stall LG Throttle        inst         2.21
    Block Size                      64 (1; 2;
                                            3)
    Named (sm__x.sum)        inst            5
    ----------------- ----------- ------------
"""


class TextReport(CaptureTest):
    def test_raw_page(self):
        document = self.read(RAW_TEXT * 2)
        self.assertEqual([launch["duration_ns"] for launch in document["launches"]], [2500, 2500])
        self.assertEqual(document["warnings"], [])

    def test_all_details(self):
        document = self.read(ALL_DETAILS_TEXT)
        self.assertEqual(values(document["launches"][0]), {
            **values(self.read(NEW_TEXT)["launches"][0]),
            "smsp__average_warps_issue_stalled_lg_throttle_per_issue_active.ratio": 2.21,
            "Warp State (All Cycles): Block Size": 64, "sm__x.sum": 5})
        self.assertEqual(document["warnings"], [])

    def test_new_layout(self):
        (launch,) = self.read(NEW_TEXT, "--messages")["launches"]
        self.assertEqual((launch["kernel"], launch["grid"], launch["block"], launch["nvtx"]),
                         ("void k<1, 2>(int, float)", [8, 2, 1], [64, 1, 1], "outer/inner"))
        self.assertEqual(values(launch), {"gpc__cycles_elapsed.max": 6549535, DURATION: 4750000,
                                          "launch__block_size": None})
        self.assertEqual([(item["text"], item["speedup_pct"]) for item in launch["messages"]],
                         [("Some advice.", 2.871)])

    def test_old_layout(self):
        (launch,) = self.read(OLD_TEXT)["launches"]
        self.assertEqual((launch["kernel"], launch["grid"]), ("k(int, int)", None))
        self.assertEqual(values(launch), {DURATION: 13820, "l1tex__a_very_long_name.sum": 1024})

    def test_summary(self):
        (launch,) = self.read(SUMMARY_TEXT)["launches"]
        self.assertEqual((launch["kernel"], launch["count"], launch["duration_ns"]),
                         ("k(int)", 10, 2000500))

    def test_no_cut_gives_a_wrong_value(self):
        whole = values(self.read(OLD_TEXT)["launches"][0])
        for size in range(OLD_TEXT.index("13.82") - 2, OLD_TEXT.index("l1tex")):
            document = self.popcorn_json("metrics", "-", input=OLD_TEXT[:size])
            self.assertIn(document["launches"][0]["duration_ns"], (None, whole[DURATION]))
            self.assertIn("truncated_capture", warning_ids(document))

    def test_an_error_beside_results_is_a_warning(self):
        document = self.read("==ERROR== LaunchFailed\n==ERROR== An error occurred\n" + OLD_TEXT)
        self.assertEqual(warning_ids(document), ["profiler_error"])
        self.assertIn("compute-sanitizer", document["warnings"][0]["message"])


class Traces(CaptureTest):
    def transfers(self, document):
        return {item["name"]: (item["count"], item["bytes"], item["total_ns"])
                for item in document["transfers"]}

    def test_summaries_in_a_folder_make_one_capture(self):
        for path in (DATA / "nsys").glob("*_sum.csv"):
            self.write("stats/" + path.name, path.read_bytes())
        document = self.read(self.cwd / "stats")
        self.assertEqual([(item["id"], item["count"], item["duration_ns"])
                          for item in document["launches"]],
                         [(0, 3, 341894.3), (1, 3, 38783.3), (2, 3, 10996.7)])
        self.assertEqual(self.transfers(document)["Host-to-Device"], (3, 50332000, 6347564))

    def test_the_trace_replaces_the_summaries(self):
        document = self.read(DATA / "nsys")
        first = document["launches"][0]
        self.assertEqual(len(document["launches"]), 9)
        self.assertEqual((first["device"], first["grid"], first["duration_ns"]),
                         ("NVIDIA H200", [128, 1, 1], 341532))
        self.assertEqual(self.transfers(document)["Host-to-Device"], (3, 50331000, 6347564))

    def test_old_names_and_other_units_on_standard_output(self):
        document = self.read(
            "Running [gpukernsum.py report.sqlite]...\n\n"
            "Time(%),Total Time (us),Instances,Average (us),GridXYZ,BlockXYZ,Name\n"
            "100.0,25.500,2,12.750,  64    1    1, 256    1    1,range (x)/void k<int>(T1)\n\n"
            "Time(%),Total Time (ns),Operations,Average,Operation\n"
            "100.0,80,4,20.0,[CUDA memcpy HtoD]\n\n"
            "Total (KiB),Operations,Average (KiB),Operation\n2.000,4,0.500,[CUDA memcpy HtoD]\n")
        (launch,) = document["launches"]
        self.assertEqual((launch["duration_ns"], launch["block"]), (12750, [256, 1, 1]))
        self.assertEqual(self.transfers(document), {"Host-to-Device": (4, 2048, 80)})

    def test_a_memory_summary_alone_lists_its_rows(self):
        document = self.read(DATA / "nsys" / "pipeline_cuda_gpu_mem_size_sum.csv")
        self.assertEqual(document["launches"][0]["kernel"], "[CUDA memcpy Host-to-Device]")
        self.assertEqual(self.transfers(document)["Device-to-Host"], (3, 25000, None))

    def test_host_calls_are_not_kernels(self):
        document = self.read("Total Time (ns),Instances,Category,Operation\n"
                             "90,1,CUDA_API,cudaMalloc\n8,2,CUDA_KERNEL,k\n")
        self.assertEqual([(item["kernel"], item["duration_ns"]) for item in document["launches"]],
                         [("k", 4)])

    def test_a_size_without_a_unit_is_not_guessed(self):
        document = self.read("Total,Operations,Average,Operation\n2.5,4,0.6,[CUDA memset]\n")
        self.assertEqual((self.transfers(document), warning_ids(document)),
                         ({"memset": (4, None, None)}, ["ambiguous_number"]))

    def test_rocprof(self):
        self.write("out/7_kernel_trace.csv",
                   '"Kind","Agent_Id","Kernel_Name","Start_Timestamp","End_Timestamp",'
                   '"Workgroup_Size_X","Workgroup_Size_Y","Workgroup_Size_Z","Grid_Size_X",'
                   '"Grid_Size_Y","Grid_Size_Z"\n"KERNEL_DISPATCH","Agent 2","k(float*, int)",'
                   "90071992547409931,90071992547409938,64,1,1,1000,2,1\n")
        self.write("out/7_memory_copy_trace.csv", '"Kind","Direction","Start_Timestamp",'
                   '"End_Timestamp"\n"MEMORY_COPY","MEMORY_COPY_HOST_TO_DEVICE",10,50\n')
        self.write("out/7_hip_api_trace.csv", '"Domain","Function","Start_Timestamp",'
                   '"End_Timestamp"\n"HIP","hipMalloc",1,2\n')
        document = self.read(self.cwd / "out")
        (launch,) = document["launches"]
        self.assertEqual((launch["duration_ns"], launch["grid"]), (7, [16, 2, 1]))
        self.assertEqual(self.transfers(document), {"Host-to-Device": (1, None, 40)})


class NotCaptures(CaptureTest):
    def test_ncu_errors_are_explained(self):
        for log, advice in (("==ERROR== ERR_NVGPUCTRPERM - no permission", "SYS_ADMIN"),
                            ("==ERROR== Failed to profile: LibraryNotLoaded", "driver"),
                            ("==WARNING== No kernels were profiled.", "--kernel-name"),
                            ("==ERROR== Something new", "Something new")):
            self.assertIn(advice, self.refusal(f"==PROF== Connected\n{log}\n", status=7))

    def test_anything_else_says_what_was_expected(self):
        for content, words in (("", "it is empty"), ("hello, world\n", "expected an .ncu-rep"),
                               (random.Random(1).randbytes(100_000), "not a capture"),
                               ("==PROF== Report: x.ncu-rep\n", "name the .ncu-rep"),
                               (bytes(100_000), "nothing but zeros"),
                               (DETAILS_HEADER, "has no launches"),
                               (CLEAN.replace("Kernel Name", "Other"), "line 1 lacks a column"),
                               (DATA / "nsys" / "pipeline_nvtx_gpu_proj_sum.csv", "nsys stats")):
            self.assertIn(words, self.refusal(content))


@needs_reference_data
class Published(CaptureTest):
    def test_each_gives_its_expected_values(self):
        folder = REFERENCE / "captures" / "public"
        self.require_report_reader()
        for entry in json.loads((folder / "index.json").read_text()):
            with self.subTest(entry["path"]):
                expected, probe = entry["expect"], entry["expect"]["probe"]
                launches = self.popcorn_json("metrics", folder / entry["path"], "--metric",
                                             probe["metric"].split(" [")[0])["launches"]
                (metric,) = launches[0]["metrics"].values()
                self.assertEqual(
                    (len(launches), launches[0]["kernel"], launches[0]["duration_ns"]),
                    (expected["launches"], expected["first_kernel"], expected["first_duration_ns"]))
                self.assertEqual(metric["value"], probe["value"])
                self.assertEqual(metric["unit"], probe.get("unit", metric["unit"]))
