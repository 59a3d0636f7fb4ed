"""A trace and ncu's counters are joined only for the same launch."""
import base64
import gzip
import json

from hosted import PROFILE, PROFILE_ROUTE, HostedTest, make_zip, recordings
from made_up_service import MadeUp, MadeUpTest, settings_of, source
from reports import ELAPSED
from traces import TraceTest, counted, kernel, raw_page

TUNED = {"blocks": 640, "threads": 256, "shared": 98304}


class SameLaunch(TraceTest):
    def joined(self, traced, *launches):
        shape = self.shape(self.profile([traced], launches))
        return shape["kernels"][0]["dram_pct"], self.warnings(shape)

    def test_the_same_launch_is_joined(self):
        dram, warnings = self.joined(kernel("mm", 0, 230, **TUNED), counted("mm", **TUNED))
        self.assertEqual(dram, 88)
        self.assertNotIn("autotuning", warnings)

    def test_another_choice_is_told_and_not_joined(self):
        for change, told in (({"blocks": 1280}, "grid 1280"), ({"threads": 128}, "block 128"),
                             ({"shared": 65536}, "65536 bytes")):
            dram, warnings = self.joined(kernel("mm", 0, 230, **TUNED),
                                         counted("mm", **{**TUNED, **change}))
            self.assertIsNone(dram)
            self.assertRegex(warnings["autotuning"], f"grid 640.*but ncu measured.*{told}")
            self.assertIn("mm (100%)", warnings["missing_counters"])

    def test_of_several_trials_only_the_calls_own_counts(self):
        dram, _ = self.joined(kernel("mm", 0, 230, **TUNED), counted("mm", us=900, dram=20),
                              counted("mm", **TUNED))
        self.assertEqual(dram, 88)

    def test_another_instance_of_the_template_is_not_joined(self):
        for name in ("void mm<(int)128, float>(T2 *)", "void mm<64, __half>(T2 *)"):
            dram, warnings = self.joined(kernel("void mm<64, float>(float*)", 0, 9), counted(name))
            self.assertIsNone(dram)
            self.assertIn("autotuning", warnings)

    def test_each_tool_spells_a_name_in_its_own_way(self):
        for traced, name in (
                ("Kernel", "kernel"), ("Kernel", "Kernel"), ("void mm<64>(float*)", "mm"),
                ("_Z2mmILi64EEvPf", "void mm<(int)64>(float *)"),
                ("void (anonymous namespace)::mm<true, 2ul, -1, (a::Mode)3>(float const*)",
                 "void <unnamed>::mm<(bool)1, (unsigned long)2, (int)-1, 3>(const float *)"),
                ("void a::(anonymous namespace)::mm<4, a::(anonymous namespace)::Log>(int)",
                 "void unnamed>::mm<4, unnamed>::Log>(int)"),
                ("void a::mm<a::(anonymous namespace)::Less<float>, 4>(int)",
                 "void mm<unnamed>::Less<float>, 4>(int)"),
                ("void a::count<long, a::run<char, false>(a::Sum<char>::type)::{lambda()#2}>()",
                 "void count<long, bool run<char, 0>(Sum<T1>::type)::[lambda() (instance 2)]>()"),
                ("void a::each<a::(anonymous namespace)::run<char>(char)::{lambda()#1}>()",
                 "void each<Pair<int, int> unnamed>::run<char>(T1)::[lambda() (instance 1)]>()"),
                ("void a::b::each<a::b::run<a::Op>(a::Op const&)::{lambda(int)#2}>(int)",
                 "void a::each<void a::run<a::Op>(const T1 &)::[lambda(int) (instance 2)]>(int)")):
            with self.subTest(traced):
                self.assertEqual(self.joined(kernel(traced, 0, 9), counted(name))[0], 88)

    def test_shared_memory_that_was_rounded_for_printing(self):
        folder = self.profile([kernel("mm", 0, 9, shared=49152)], [counted("mm", shared=49.15)])
        page = folder / "ncu-details.csv"
        page.write_text(page.read_text().replace('"ns","",""', '"ns","byte","Kbyte"'))
        self.assertEqual(self.shape(folder)["kernels"][0]["dram_pct"], 88)


HEAVY = [kernel("a", 0, 500), kernel("b", 500, 800), kernel("c", 800, 990), kernel("d", 990, 1000)]


class MissingCounters(TraceTest):
    def test_each_heavy_kernel_without_counters_is_named(self):
        shape = self.shape(self.profile(HEAVY, [counted("a")]))
        self.assertRegex(self.warnings(shape)["missing_counters"], r"of b \(30%\), c \(19%\)\.$")


class MissingCountersInVerdict(HostedTest):
    def test_they_are_named_for_every_shape(self):
        trace = gzip.compress(json.dumps({"traceEvents": HEAVY}).encode())
        self.service.script(PROFILE_ROUTE, recordings.shapes_feed(
            [make_zip({"trace.json.gz": trace, "ncu-details.csv": raw_page([counted(name)])})
             for name in "ab"]))
        text = " ".join(self.popcorn(*PROFILE, "--no-wrap").stdout.split())
        self.assertIn("no counters of b (30%), c (19%)", text)
        self.assertIn("no counters of a (50%), c (19%)", text)


class Figures(TraceTest):
    def diff(self, *folders):
        (shape,) = self.popcorn_json("diff", *folders)["benchmarks"]
        (change,) = shape["kernels"]
        return shape, change, {row["label"]: (row["before"], row["after"])
                               for row in change["counters"]}

    def test_a_diff_quotes_the_verdicts(self):
        def side(name, us, dram, issue):
            loads = {"l1tex__throughput" + ELAPSED: dram / 2,
                     "l1tex__throughput.avg.pct_of_peak_sustained_active": dram,
                     "smsp__issue_active.avg.pct_of_peak_sustained_active": issue}
            return self.profile([kernel("mm", 0, us), kernel("mm", 900, 920)],
                                [counted("mm", us=2 * us, dram=dram, **loads),
                                 counted("mm", us=50, dram=1, **loads),
                                 counted("mm", blocks=1, **loads)], name, untraced=us + 100)

        folders = side("before", 400, 30, 20), side("after", 200, 80, 60)
        verdicts = [self.shape(folder) for folder in folders]
        shape, change, counters = self.diff(*folders)
        self.assertEqual([shape["before_ns"], shape["after_ns"]],
                         [verdict["call"]["total_ns"] for verdict in verdicts])
        self.assertEqual([each["after_ns"] for each in change["launches"]], [200_000, 20_000])
        for label, key in (("DRAM throughput", "dram_pct"), ("L1 throughput", "l1_pct"),
                           ("compute throughput", "compute_pct")):
            self.assertEqual(counters[label],
                             tuple(verdict["kernels"][0][key] for verdict in verdicts))

    def test_counts_do_not_change_with_the_number_of_launches_that_ncu_measured(self):
        events = [kernel("mm", 100 * i, 100 * i + 100) for i in range(3)]
        launch = counted("mm", **{"smsp__inst_executed.sum": 10 ** 8})
        _, _, counters = self.diff(self.profile(events, [launch], "one"),
                                   self.profile(events, [{**launch, "sm__throughput" + ELAPSED: 70}]
                                                * 3, "three"))
        self.assertEqual(list(counters), ["compute throughput"])


class Traced(MadeUp):
    """Its profiles have a trace, whose gap the tracer has widened to 900 us."""

    def captured(self, board, request, options):
        result = super().captured(board, request, options)
        document = {"traceEvents": [kernel("a", 0, 40), kernel("a", 940, 980)],
                    "popcorn": {"call_ns": 1000 * settings_of(request)["TIME"]}}
        (run,) = result["runs"].values()
        run["profile"]["trace"] = base64.b64encode(make_zip({
            "trace.json.gz": gzip.compress(json.dumps(document).encode()),
            "ncu-details.csv": raw_page([counted("a")])})).decode()
        return result


class FiguresOfTry(MadeUpTest):
    service_class = Traced

    def test_the_idle_time_is_the_verdicts(self):
        options = ["--benchmark-index", 0, "--profile"]
        self.assertIn("GPU idle 220", self.attempt(source(300), *options).stdout)
        self.assertIn("GPU idle 220 µs → 120 µs", self.attempt(source(200), *options).stdout)
