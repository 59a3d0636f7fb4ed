"""A shape's floor comes only from a capture of its whole call."""
import base64

from hosted import make_zip
from made_up_service import MadeUp, MadeUpTest, source
from reports import copy_kernel, raw_csv


class Damaging(MadeUp):
    details = None

    def captured(self, board, request, options):
        result = super().captured(board, request, options)
        for run in result["runs"].values() if self.details else ():
            archive = make_zip({"ncu-details.csv": self.details})
            run["profile"]["trace"] = base64.b64encode(archive).decode()
        return result


class PartialCaptures(MadeUpTest):
    """The ranked shape takes 800 µs. Each capture holds enough of that to escape a warning."""
    board, service_class = "matmul_v2", Damaging

    def floor_after(self, *args):
        self.attempt(source(100), *args)
        [shape] = self.popcorn_json("score")["benchmarks"]
        return shape["floor_ns"]

    def test_the_whole_call_has_one(self):
        self.service.launches = [("step", 80_000)] * 9
        self.assertEqual(round(self.floor_after()), 720_000)

    def test_a_capture_that_reached_its_cap(self):
        self.service.launches = [("step", 70_000)] * 11
        self.assertIsNone(self.floor_after())

    def test_a_filtered_capture(self):
        self.service.launches = [("gemm", 700_000), ("scale", 100_000)]
        self.assertIsNone(self.floor_after("--ncu-kernel-name", "gemm"))

    def test_a_capture_with_a_row_that_could_not_be_read(self):
        last = ("scale", copy_kernel(1000))
        rows = raw_csv(("gemm", copy_kernel(700_000)), last, last).splitlines(keepends=True)
        rows[-2] = '"1","scale"\r\n'
        self.service.details = "".join(rows)
        self.assertIsNone(self.floor_after())
        self.assertIn("skipped_rows", self.popcorn("report").stdout)
