"""What a PATH can be: runs, folders, zips and pipes; the fallbacks; and the limits."""
import gzip
import json
import resource
import shutil
import struct
import zipfile

from captures import DURATION, CaptureTest, details, warning_ids
from harness import DATA, SANITIZED
from report_files import ZOO, Report, traces, write_run, write_rust_run, zip_of


def shape(duration):
    return zip_of({"ncu-details.csv": details((0, "k", "Duration", "ns", duration))})


def metadata(*indices, **options):
    return {"capture_options": options, "benchmark_specs": {str(i): {"n": i} for i in indices}}


class Runs(CaptureTest):
    def shapes(self, *args, **options):
        document = self.popcorn_json("metrics", *args, **options)
        return [(launch["benchmark"], launch["duration_ns"]) for launch in document["launches"]]

    def test_every_way_to_name_a_shape(self):
        run = write_run(self.cwd / "run", [shape(10), shape(11)], metadata(4, 7))
        for whole in ("", "result-0", "manifest.json"):
            self.assertEqual(self.shapes(run / whole), [(4, 10), (7, 11)])
        for part in ("profile-1", "profile-1.zip", "profile-1/ncu-details.csv"):
            self.assertEqual(self.shapes(run / "result-0" / part), [(7, 11)])
        self.assertEqual(self.shapes(run, "--benchmark-index", 7), [(7, 11)])
        self.assertIn("it has: 4, 7",
                      self.popcorn("metrics", run, "--benchmark-index", 1, status=2).stderr)
        self.assertIn("profile.7: n: 7\n", self.popcorn("metrics", run).stdout)

    def test_the_rust_clients_folders_count_runs(self):
        write_rust_run(self.cwd / "one", [shape(5)], metadata(5, benchmark_index=5))
        self.assertEqual(self.shapes("one"), [(5, 5)])
        write_rust_run(self.cwd / "sorted", [shape(1), None, shape(2)], metadata(1, 10, 2))
        self.assertEqual(self.shapes("sorted"), [(1, 1), (2, 2)])
        write_rust_run(self.cwd / "old", [shape(0), shape(1)], None)
        self.assertEqual(self.shapes("old"), [(0, 0), (1, 1)])

    def test_the_default_is_the_newest_run(self):
        self.assertIn("no run", self.popcorn("metrics", status=2).stderr)
        for stamp, duration in (("20260102-000000-aaaaaa", 2), ("20260101-000000-zzzzzz", 1)):
            write_run(self.cwd / f"popcorn-profile-{stamp}", [shape(duration)], metadata(0))
        self.assertEqual(self.shapes(), [(0, 2)])

    def test_a_failed_shape_does_not_stop_the_others(self):
        run = write_run(self.cwd / "run", [None, shape(1), b"PK\5\6" + bytes(18)],
                        metadata(0, 1, 2), ["failed", "wrong_output", "ok"])
        document = self.read(run)
        self.assertEqual(len(document["launches"]), 1)
        self.assertEqual(warning_ids(document),
                         ["partial_run", "unreadable_shape", "wrong_output", "unreadable_shape"])
        self.assertIn("the kernel crashed",
                      self.popcorn("metrics", run, "--benchmark-index", 0, status=2).stderr)

    def test_the_zip_stands_in_for_its_folder(self):
        run = write_run(self.cwd / "run", [shape(3)], metadata(0))
        shutil.rmtree(run / "result-0" / "profile-0")
        self.assertEqual(self.shapes(run), [(0, 3)])

    def test_the_launch_cap(self):
        rows = ((number, "k", "Duration", "ns", 1) for number in range(10))
        ten = zip_of({"ncu-details.csv": details(*rows)})
        for name, options, members, warnings in (
                ("default", {}, {}, ["launch_cap_reached"]),
                ("raised", {"ncu_launch_count": 11}, {}, []),
                ("own", {}, {"backend": "run", "submission": None}, [])):
            run = write_run(self.cwd / name, [ten], metadata(0, **options), **members)
            self.assertEqual(warning_ids(self.read(run)), warnings)

    def test_manifests_that_cannot_be_used(self):
        run = write_run(self.cwd / "run", [shape(1)], metadata(0), format_version=2)
        self.assertIn("newer popcorn", self.refusal(run))
        outside = self.write("outside.csv", details((0, "k", "Duration", "ns", 1)))
        (run / "manifest.json").write_text(json.dumps(
            {"benchmarks": [{"index": 0, "directory": "../" + outside.name}]}))
        self.assertIn("no capture", self.refusal(run))
        (run / "manifest.json").write_text("{")
        self.assertIn("name a shape's folder", self.refusal(run))
        self.assertEqual(self.shapes(run / "result-0" / "profile-0"), [(None, 1)])

    def test_brev_names_carry_the_index(self):
        self.assertEqual(self.shapes(self.write("profile.3-n-32.zip", shape(1))), [(3, 1)])


class Files(CaptureTest):
    def test_standard_input_takes_every_kind(self):
        self.require_report_reader()
        (data, *_), _ = traces("transpose-tiled-profile")
        for content, count in ((data, 1), ((ZOO / "zoo.ncu-repz").read_bytes(), 14),
                               ((ZOO / "zoo.details.txt").read_bytes(), 14)):
            for path in ("-", "/dev/stdin"):
                self.assertEqual(len(self.popcorn_json("metrics", path, input=content)["launches"]),
                                 count)
        self.assertEqual(list(self.tmp.iterdir()), [])

    def test_what_is_no_capture(self):
        for name in ("a.csv", "b.csv"):
            self.write("two/" + name, details((0, "k", "Duration", "ns", 1)))
        for path, words in (("two", "several captures"), ("missing", "No such file"),
                            (self.home, "holds no capture"), ("/dev/zero", "not a file"),
                            (self.write("cut.zip", shape(1)[:-9]), "zip is damaged")):
            self.assertIn(words, self.popcorn("metrics", path, status=2).stderr)

    def test_an_unknown_report_falls_back_to_the_details(self):
        files = {"profile.ncu-rep": Report(version=8).bytes(),
                 "ncu-details.csv": details((0, "k", "Duration", "ns", 4))}
        paths = [self.write("shape/" + name, content) for name, content in files.items()]
        for path in (paths[0], paths[0].parent, self.write("shape.zip", zip_of(files))):
            document = self.read(path)
            self.assertEqual(document["launches"][0]["duration_ns"], 4)
            self.assertEqual(warning_ids(document), ["report_not_read"])
            self.assertIn("no stall reasons", document["warnings"][0]["message"])

    def test_an_unknown_report_falls_back_to_ncu(self):
        report = self.write("new.ncu-rep", Report(version=8).bytes())
        self.env["PATH"] = str(self.cwd / "bin")
        self.assertIn("ncu --import REPORT", self.refusal(report))
        self.write("bin/ncu", f'#!/bin/sh\n[ "$1 $2" = "--import {report}" ] || exit 1\n'
                   f"printf 'ID,Kernel Name,{DURATION}\\n,,ns\\n0,k,6\\n'\n").chmod(0o755)
        document = self.read(report)
        self.assertEqual((document["launches"][0]["duration_ns"], warning_ids(document)),
                         (6, ["report_not_read"]))


def cap_resources():
    resource.setrlimit(resource.RLIMIT_FSIZE, (128 << 20, 128 << 20))
    if not SANITIZED:
        resource.setrlimit(resource.RLIMIT_DATA, (256 << 20, 256 << 20))


class SeveralCaptures(CaptureTest):
    DETAILS = (DATA / "zoo" / "zoo.details.csv").read_text()
    SUMMARY = (DATA / "nsys" / "pipeline_cuda_gpu_kern_sum.csv").read_text()

    def test_are_never_taken_for_one(self):
        for name in ("before", "after"):
            self.write(f"folder/{name}.csv", self.SUMMARY)
        self.write("joined.csv", self.DETAILS + self.SUMMARY)
        with zipfile.ZipFile(self.cwd / "two.zip", "w") as archive:
            for name in ("a", "b"):
                archive.writestr(f"{name}/ncu-details.csv", self.DETAILS)
        for path in ("folder", "joined.csv", "two.zip"):
            self.assertIn("several captures", self.popcorn("metrics", path, status=2).stderr)


class Limits(CaptureTest):
    def assert_too_large(self, path):
        result = self.popcorn("metrics", path, status=2, preexec_fn=cap_resources)
        self.assertIn("4 GiB", result.stderr)

    def test_a_capture_over_the_limit(self):
        with open(self.write("huge.csv", ""), "wb") as file:
            file.truncate((4 << 30) + 1)
        self.assert_too_large("huge.csv")

    def test_zstd_bombs(self):
        def run_of_bytes(last):
            return struct.pack("<I", (128 << 10) << 3 | 1 << 1 | last)[:3] + b"x"

        blocks = run_of_bytes(0) * 40_000 + run_of_bytes(1)
        self.assert_too_large(self.write("unstated", b"\x28\xb5\x2f\xfd\x00\x38" + blocks))
        stated = b"\x28\xb5\x2f\xfd\xc0\x38" + struct.pack("<Q", 40_001 << 17)
        self.assert_too_large(self.write("stated", stated + blocks))

    def test_a_gzip_bomb(self):
        self.assert_too_large(self.write("bomb.gz", gzip.compress(bytes(16 << 20)) * 257))

    def test_a_gzip_file_that_only_looks_like_a_bomb_is_read_to_its_end(self):
        first, last = details((0, "a", "Duration", "ns", 1)), details((1, "b", "Duration", "ns", 2))
        padding = gzip.compress(b"x" * (16 << 20) + b"\n") * 6
        self.write("big.gz", gzip.compress(first.encode()) + padding + gzip.compress(last.encode()))
        launches = self.popcorn_json("metrics", "big.gz")["launches"]
        self.assertEqual([launch["duration_ns"] for launch in launches], [1, 2])

    def test_a_zip_bomb(self):
        data = bytearray(zip_of({"a.csv": "x", "b.csv": "x"}))
        at = 0
        while (at := data.find(b"PK\1\2", at + 1)) > 0:
            struct.pack_into("<I", data, at + 24, 3 << 30)
        self.assert_too_large(self.write("bomb.zip", bytes(data)))

    def test_interleaved_launches_cost_no_more_memory(self):
        rows = ((number % 500, "k", f"Label {number // 500}", "", 1) for number in range(200_000))
        document = self.popcorn_json("metrics", "-", "--select", "last", input=details(*rows),
                                     preexec_fn=cap_resources)
        self.assertEqual(len(document["launches"][0]["metrics"]), 400)

    def test_an_endless_line_costs_no_memory(self):
        with open(self.write("long.csv", ""), "wb") as file:
            file.write(b"x" * 1000)
            file.seek(300 << 20)
            file.write(b"\n" + details((0, "k", "Duration", "ns", 1)).encode())
        document = self.popcorn_json("metrics", "long.csv", preexec_fn=cap_resources)
        self.assertEqual(document["launches"][0]["duration_ns"], 1)
