"""popcorn run and popcorn doctor, on this machine."""
import os
import unittest

from harness import DATA
from local_harness import LocalTest, needs_no_nsight


class Run(LocalTest):
    def ncu_option(self, name):
        args = self.calls("ncu")[-1]["args"]
        return args[args.index(name) + 1] if name in args else None

    def test_the_default_is_the_full_set_of_every_launch(self):
        self.popcorn("run", "--", "true", "a b")
        self.assertEqual([self.ncu_option(name) for name in
                          ("--set", "--launch-count", "--nvtx-include")], ["full", None, None])
        manifest = self.manifest()
        self.assertEqual((manifest["backend"], manifest["submission"], manifest["gpu"]),
                         ("run", None, "NVIDIA H200"))
        self.assertEqual(manifest["benchmarks"][0]["spec"], "true 'a b'")
        self.assert_recorded_capture(0)
        self.assertEqual(os.listdir(self.tmp), [])

    def test_options_narrow_the_capture(self):
        self.popcorn("run", "--set", "roofline,memory", "--kernel", "a.b", "--kernel", "regex:^c|d",
                     "--launch-skip", 3, "--launch-count", 2, "--nvtx-range", "step/1", "true")
        self.assertEqual([self.ncu_option(name) for name in (
            "--set", "--kernel-name", "--launch-skip", "--launch-count", "--nvtx-include")],
            [None, r"regex:a\.b|(^c|d)", "3", "2", r"step\/1/"])
        metrics = self.ncu_option("--metrics").split(",")
        self.assertEqual((len(metrics), metrics[0], metrics[-1]),
                         (6, "gpu__time_duration.sum", "dram__bytes.sum"))

    def test_a_metric_that_current_gpus_lack_brings_its_nearest(self):
        self.popcorn("run", "--set", "core", "true")
        asked = self.ncu_option("--metrics")
        self.assertRegex(asked, r"^[a-z0-9_.,]+$")
        self.assertIn("sm__inst_executed_pipe_fma.avg", asked)
        for way in ("read", "write"):
            self.assertIn(f"dram__bytes_{way}.sum,dram__bytes_op_{way}.sum", asked)

    def test_arguments_arrive_unchanged(self):
        self.assert_arguments_arrive()

    def test_the_program_has_our_folder_and_input(self):
        self.popcorn("run", "--", "sh", "-c", "cat >copy", input="some\0input")
        self.assertEqual((self.cwd / "copy").read_text(), "some\0input")

    def test_its_output_goes_to_stderr_and_nowhere_else(self):
        script = r"printf 'chat%s\033[2J\n' ter; printf '%05000d' 0; printf 'last%s' word >&2"
        result = self.popcorn("run", "--json", "--", "sh", "-c", script)
        self.assertIn("chatter\\x1b[2J\n", result.stderr)
        self.assertIn("0lastword", result.stderr.replace("\n", ""))
        self.assertNotIn("chatter", result.stdout + str(self.manifest()))
        self.assert_recorded_capture(0)

    def test_an_nsys_with_no_importer_is_not_blamed_on_the_program(self):
        self.tool("nsys", "echo 'No importer version: skipping importation of the QDSTRM file.'")
        self.assertIn("lacks its importer",
                      self.popcorn("run", "--tool", "nsys", "true", status=7).stderr)

    def test_nsys_gives_kernel_times_and_transfers(self):
        self.popcorn("run", "--tool", "nsys", "--", "true")
        files = self.files()
        self.assertNotIn("profile.sqlite", files)
        for report in ("kern_sum", "mem_size_sum"):
            self.assertEqual(files[f"profile_cuda_gpu_{report}.csv"],
                             (DATA / "nsys" / f"pipeline_cuda_gpu_{report}.csv").read_bytes())

    def test_rocprof_traces_are_merged(self):
        self.popcorn("run", "--tool", "rocprof", "--no-counters", "--", "true")
        self.assertRegex(" ".join(self.calls("rocprofv3")[0]["args"]),
                         "^--hip-trace --kernel-trace --marker-trace --memory-copy-trace "
                         r"--output-format pftrace csv -d \S+ -o %pid% -- true$")
        self.assertCountEqual(self.files(), ["combined.pftrace", "11_kernel_trace.csv"])
        [kernel] = self.popcorn_json("report")["benchmarks"][0]["kernels"]
        self.assertEqual((kernel["kernel"], kernel["duration_ns"]), ("scale", 50000))
        self.assertEqual(self.files()["combined.pftrace"], b"trace 11;trace 12;")


class RunFaults(LocalTest):
    def test_an_exit_status_means_nothing_more(self):
        result = self.popcorn("run", "--", "sh", "-c", "exit 114", status=1)
        self.assertIn("the program ended with exit status 114", result.stderr)

    def test_the_capture_of_a_failed_program_can_be_read(self):
        [shape] = self.popcorn_json("run", "--", "sh", "-c", "exit 112", status=1)["benchmarks"]
        self.assertIn("transpose_kernel", self.popcorn("report", shape["archive"]).stdout)

    def test_timeout_stops_the_program(self):
        result = self.popcorn("run", "--timeout", 0.3, "--", "sleep", 600, status=1)
        self.assertIn("stopped after 0.3 s", result.stderr)

    def test_a_profiler_that_is_stopped_may_finish_its_report(self):
        self.tool("nsys", """[ "$1" = profile ] || exit 1
            while [ "$1" != --output ]; do shift; done
            trap 'sleep 3; echo report >"$2.nsys-rep"; exit' TERM
            sleep 600""")
        self.popcorn("run", "--tool", "nsys", "--timeout", 1, "true", status=1)
        self.assertEqual(self.files(), {"profile.nsys-rep": b"report\n"})

    def test_faults_of_the_profiler(self):
        for tool, fault, words in [("ncu", "denied", "--tool nsys"), ("ncu", "empty", "no kernels"),
                                   ("ncu", "filter", "the kernels that ran"),
                                   ("nsys", "empty", "no kernels")]:
            with self.subTest(f"{tool} {fault}"):
                self.act_out(fault)
                error = self.popcorn_json("run", "--tool", tool, "true", status=7)["error"]
                self.assertIn(words, error["message"] + error["hint"])

    def test_refusals_leave_nothing(self):
        for args, words in [(["--", "no-such-program"], "no program 'no-such-program'"),
                            (["--", "./kernel.py"], "no program"),
                            (["--set", "memroy", "true"], "did you mean 'memory'"),
                            (["--tool", "nsys", "--kernel", "k", "true"], "only to --tool ncu"),
                            ([], "COMMAND")]:
            with self.subTest(args):
                self.assertIn(words, self.popcorn("run", *args, status=2).stderr)
        self.assertEqual(os.listdir(self.cwd), ["kernel.py"])


class Doctor(LocalTest):
    def setUp(self):
        super().setUp()
        self.tool("nvcc", """[ "$1" != --version ] || echo 'release 13.0, V13.0.88'
            echo '#!/bin/sh' >kernel; chmod +x kernel""")

    def checks(self, *args, **options):
        return self.popcorn_json("doctor", *args, **options)["checks"]

    def test_it_tries_what_it_finds(self):
        checks = self.checks()
        self.assertEqual({name for name, check in checks.items() if check["status"] != "works"},
                         {"torch", "triton"})
        self.assertEqual([checks[name]["detail"] for name in ("gpu", "nvcc", "ncu")],
                         ["1 x NVIDIA H200, driver 580.1", "13.0.88", "2025.3.1.0"])

    def test_denied_counters_are_explained(self):
        self.act_out("denied")
        result = self.popcorn("doctor", "--require", "gpu,ncu", status=7)
        self.assertRegex(result.stdout, "(?s)ncu +broken.*ERR_NVGPUCTRPERM.*--tool nsys")
        self.assertIn("not working on this machine: ncu\n", result.stderr)

    def test_a_broken_tool_is_quoted(self):
        self.tool("nvcc", '[ "$1" = --version ] || { printf "a\\nno host compiler\\n"; exit 1; }')
        checks = self.checks()
        self.assertEqual([checks["nvcc"]["problem"], checks["ncu"]["status"]],
                         ["no host compiler", "present"])

    def test_nothing_is_said_to_work_without_a_gpu(self):
        self.tool("nvidia-smi", "exit 9")
        checks = self.checks("--require", "gpu", "--require", "ncu", status=7)
        self.assertEqual({name: check["status"] for name, check in checks.items()},
                         {"gpu": "missing", "ncu": "present"})

    @needs_no_nsight
    def test_a_missing_tool_fails_only_when_required(self):
        (self.tools / "nsys").unlink()
        self.assertRegex(self.popcorn("doctor").stdout, "nsys +missing")
        self.popcorn("doctor", "--require", "nsys", status=7)
        self.popcorn("doctor", "--require", "python")
        self.assertIn("'nsys'", self.popcorn("doctor", "--require", "nsis", status=2).stderr)


if __name__ == "__main__":
    unittest.main()
