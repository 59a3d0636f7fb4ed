"""A hosted `try` finds the kernel that matters, although ncu stops after ten launches."""
from hosted import KERNEL
from made_up_service import MadeUpTest, source

COPY = ("void at::native::elementwise_kernel<128, 2, direct_copy_kernel_cuda>(int)", 400_000)
SETUP = [(f"prepare_{number}", 1500) for number in range(11)]
STEP = [("factor_panel", 200_000), *[(f"update_{number}", 3000) for number in range(8)]]


class Reach(MadeUpTest):
    def look(self, *args, text=None):
        call_us = sum(ns for _, ns in self.service.launches) / 1000
        self.screen = " ".join(self.attempt(text or source(times=[call_us] * 12),
                                            "--benchmark-index", 3, *args).stdout.split())
        return self.popcorn_json("report", "@last")["benchmarks"][0]["kernels"][0]["short_name"]

    def last_filter(self):
        return self.posts()[-1].form.get("ncu_kernel_name")

    def test_a_kernel_that_comes_late(self):
        self.service.launches = [COPY, *SETUP, ("solve", 50e6)]
        self.look()
        self.assertIn("0.8% of the call", self.screen)
        self.assertIn("looks further by itself", self.screen)
        for wrong in ("contiguous", "--local", "--profile", "9%"):
            self.assertNotIn(wrong, self.screen)
        self.assertEqual(self.look(), "solve")
        self.assertIn("This profile looked further", self.screen)
        self.assertNotIn("partial_coverage", self.screen)
        self.look()
        self.assertEqual(self.spent(), ["benchmark", "test", "profile", "profile"])

    def test_a_kernel_that_was_captured_once_and_runs_many_times(self):
        self.service.launches = [COPY, *SETUP[:3], *STEP * 300]
        self.look()
        self.assertEqual(self.look(), "factor_panel")
        self.assertIn("factor_panel runs in a loop", self.screen)
        self.assertNotIn("--profile", self.screen)
        self.look()
        self.assertEqual(self.spent().count("profile"), 2)

    def test_an_edit_goes_on_from_where_the_search_was(self):
        self.service.launches = [COPY, *SETUP, ("solve", 50e6)]
        self.look()
        self.service.launches[-1] = ("solve", 30e6)
        self.assertEqual(self.look(), "solve")

    def test_the_files_own_kernels_are_looked_for_first(self):
        self.service.launches = [*SETUP * 5, ("mine", 9e6)]
        text = source(times=[9100] * 12).replace(
            KERNEL, f'CUDA = "__global__ void mine(float *x) {{}}"\n{KERNEL}')
        self.look(text=text)
        self.assertEqual((self.look(text=text), self.last_filter()), ("mine", "regex:mine"))

    def test_the_search_ends_when_there_is_no_long_kernel(self):
        self.service.launches = SETUP * 1000
        for _ in range(6):
            screen = self.attempt(source(times=[16500] * 12), "--benchmark-index", 3).stdout
        self.assertIn(self.spent().count("profile"), (2, 3))
        self.assertIn("found no long kernel", screen)
        self.assertNotIn("--profile", screen)

    def test_a_filter_is_remembered_for_its_shape_until_it_is_emptied(self):
        self.service.launches = [COPY, ("solve", 50e6)]
        self.look("--ncu-kernel-name", "solve")
        self.service.launches[-1] = ("solve", 40e6)
        self.look()
        self.assertEqual(self.last_filter(), "solve")
        self.assertIn("--ncu-kernel-name", self.screen)
        self.attempt(source(1), "--benchmark-index", 4)
        self.assertIsNone(self.last_filter())
        self.look("--ncu-kernel-name", "")
        self.assertEqual((self.posts()[-1].form["benchmark_index"], self.last_filter()),
                         ("3", None))

    def test_a_remembered_filter_that_matches_nothing_is_dropped(self):
        self.service.launches = [("solve", 50e6)]
        self.look("--ncu-kernel-name", "solve")
        self.service.launches = [("renamed", 40e6)]
        text = source(times=[40e3] * 12)
        self.assertIn("no kernel matched", self.attempt(text, "--benchmark-index", 3).stdout)
        self.assertEqual(self.look(text=text), "renamed")
