"""The verdict that submit --profile prints and saves."""
import gzip
import json
import shlex

from hosted import EXAMPLE, PROFILE, PROFILE_ROUTE, HostedTest, make_zip, recordings
from traces import counted, launch, raw_page


class VerdictTest(HostedTest):
    def test_each_shape_gets_one_and_the_last_line_goes_deeper(self):
        text = self.popcorn("submit", EXAMPLE / "naive.py", "--profile").stdout
        small, _, large = text.split("\nprofile.")[1:]
        self.assertIn("launch_overhead", small)
        self.assertRegex(large, r"uncoalesced_access(.*\n)+ +at +naive.py:13 +tl.store")
        command = shlex.split(large.split("Go deeper: popcorn ")[1].splitlines()[0])
        self.assertIn("Hot lines", self.popcorn(*command).stdout)

    def test_whichever_saves_more_comes_first(self):
        copy = "void at::native::unrolled_elementwise_kernel<at::native::direct_copy_kernel_cuda>()"
        idle = {"launch__grid_size": 4, "launch__sm_count": 132}
        for copy_us, order in {20: ["small_grid", "fusable_copies"],
                               300: ["fusable_copies", "small_grid"]}.items():
            events = [*launch(1, "k", 10, 210), *launch(2, "k", 210, 410),
                      *launch(3, copy, 410, 410 + 1.5 * copy_us)]
            self.service.script(PROFILE_ROUTE, recordings.shapes_feed([make_zip({
                "trace.json.gz": gzip.compress(json.dumps({"traceEvents": events}).encode()),
                "ncu-details.csv": raw_page([counted("k", us=200, dram=2, **idle)])})]))
            text = self.popcorn(*PROFILE).stdout
            self.assertEqual(sorted(order, key=text.index), order)

    def test_the_saved_reports_are_what_report_prints(self):
        printed = self.popcorn_json("submit", EXAMPLE / "tiled.py", "--profile")["report"]
        run = self.only_run()
        self.assertEqual(json.loads((run / "report.json").read_text()), printed)
        self.assertEqual(self.popcorn_json("report"), printed)
        self.assertEqual((run / "report.md").read_text(),
                         self.popcorn("report", "--format", "markdown").stdout)

    def test_a_capture_that_cannot_be_judged_is_still_kept(self):
        data = make_zip({"ncu-details.csv": "not a table", "profile.ncu-rep": b"NVR\0\xff\xff"})
        self.service.script(PROFILE_ROUTE, recordings.shapes_feed([data]))
        self.popcorn(*PROFILE)
        self.assert_unpacked(self.only_run() / "result-0" / "profile-0", data)
