"""A kernel's phases, and what holds of the findings of every recorded kernel."""
import shutil
import subprocess
import unittest

from harness import DATA
from reports import FAULTS, ZOO, ReportTest

LU = DATA.parent / "ladders" / "captures" / "lu_c.ncu-repz"


class PhasesTest(ReportTest):
    def test_a_load_and_a_loop_are_two_phases_in_every_format(self):
        load, loop = self.kernels(LU)["kern"]["phases"]
        self.assertEqual((load["kind"], loop["kind"], loop["costliest_line"]), ("once", "loop", 14))
        self.assertAlmostEqual(load["share"] + loop["share"], 1)
        (hot,) = self.popcorn_json("hotspots", LU)["kernels"]
        self.assertEqual(hot["phases"], [load, loop])
        for command in (["hotspots"], ["report"], ["report", "--format", "markdown"],
                        ["report", "--format", "html"]):
            self.assertRegex(self.popcorn(*command, LU).stdout, r"(?s)Warps at work.*cu:10-18")

    @unittest.skipUnless(shutil.which("zstd"), "needs zstd")
    def test_a_librarys_kernel_has_none(self):
        report = subprocess.check_output(["zstd", "-dc", DATA / "phases" / "phases.ncu-repz"])
        for name, library in {b"solve": None, b"at::s": "PyTorch"}.items():
            path = self.write("renamed.ncu-rep", report.replace(b"solve(", name + b"("))
            (kernel,) = (each for each in self.kernels(path).values()
                         if each["kernel"].startswith(name.decode()))
            self.assertEqual((kernel["library"], "phases" in kernel), (library, not library))

    def test_a_barrier_names_the_phase_in_which_one_warp_works(self):
        kernel = self.kernels(ZOO / "zoo.ncu-repz")["k11"]
        self.assertRegex(kernel["findings"][0]["action"], "Only [12] of 32 warps work")


class OrderTest(ReportTest):
    def test_no_finding_hides_a_larger_one(self):
        symptoms = 0
        for path in (ZOO / "zoo.ncu-repz", FAULTS / "some.ncu-repz", *LU.parent.iterdir()):
            for name, kernel in self.kernels(path).items():
                saving = {each["id"]: each["time_at_stake"] or 0 for each in kernel["findings"]}
                for each in kernel["findings"]:
                    if each["symptom_of"]:
                        symptoms += 1
                        cause = saving[each["symptom_of"]]
                        self.assertGreaterEqual(cause, saving[each["id"]], name)
        self.assertGreater(symptoms, 10)
