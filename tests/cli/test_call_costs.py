"""What each cause costs a call, on traces small enough to add up by hand. Times are in us."""
import json

from reports import ReportTest


def event(category, name, start, end, thread=1, **args):
    return {"ph": "X", "cat": category, "name": name, "pid": 0, "tid": thread, "ts": start,
            "dur": end - start, "args": args}


def kernel(name, start, end, blocks=4096, **args):
    return event("kernel", name, start, end, 7, grid=[blocks, 1, 1], block=[256, 1, 1], **args)


def copy(direction, start, end):
    return event("gpu_memcpy", f"Memcpy {direction}", start, end, 8, bytes=4096)


def runtime_call(line, name, start, end):
    """A call from that line of model.py. The line's number is also the call's correlation."""
    return [event("user_annotation", f"model.py:{line}", start - 1, end + 1),
            event("cuda_runtime", name, start, end, correlation=line)]


def wait(start, end):
    return runtime_call(12, "cudaStreamSynchronize", start, end)


def launch(line, called, name, start, end):
    return [*runtime_call(line, "cudaLaunchKernel", called, called + 2),
            kernel(name, start, end, correlation=line)]


class CostTest(ReportTest):
    def call(self, *events, untraced=0):
        document = {"traceEvents": events, "popcorn": {"call_ns": 1000 * untraced}}
        return self.shape(self.write("trace.json", json.dumps(document)))

    def costs(self, shape):
        return {finding["id"]: round(finding["time_at_stake"] * shape["call"]["total_ns"] / 1000, 3)
                for finding in shape["findings"]}

    def finding(self, shape, name):
        return {finding["id"]: finding for finding in shape["findings"]}[name]


class HostWaits(CostTest):
    # Gaps of 300 and 100, in a call of 1,200.
    WORK = [kernel("a", 0, 500), kernel("b", 800, 1000), kernel("c", 1100, 1200)]

    def test_the_gap_after_a_wait_is_put_down_to_its_line(self):
        shape = self.call(*self.WORK, *wait(100, 505))
        self.assertEqual(self.costs(shape), {"gpu_idle": 400, "host_sync": 300})
        sync = self.finding(shape, "host_sync")
        self.assertEqual(sync["time_at_stake"], 0.25)
        self.assertEqual([(at["file"], at["line"], at["share"]) for at in sync["lines"]],
                         [("model.py", 12, 1)])
        self.assertIn("see host_sync", self.finding(shape, "gpu_idle")["action"])

    def test_a_wait_must_be_on_when_the_gpu_runs_dry_and_end_before_its_next_work(self):
        for start, end in ((100, 400), (600, 700), (100, 900)):
            with self.subTest(start=start, end=end):
                shape = self.call(*self.WORK, *wait(start, end))
                self.assertEqual(self.costs(shape), {"gpu_idle": 400})

    def test_the_two_clocks_may_differ_a_little(self):
        for start, end in ((100, 499), (501, 505), (100, 801)):
            with self.subTest(start=start, end=end):
                shape = self.call(*self.WORK, *wait(start, end))
                self.assertEqual(self.costs(shape), {"gpu_idle": 400, "host_sync": 300})

    def test_without_the_hosts_events_a_download_stands_for_a_wait(self):
        shape = self.call(kernel("a", 0, 500), copy("DtoH", 500, 505), kernel("b", 805, 1000))
        self.assertEqual(self.costs(shape), {"gpu_idle": 300, "host_sync": 300})


class TracerOverhead(CostTest):
    # Busy for 600, with gaps of 600 and 200.
    WORK = [*launch(10, 390, "a", 400, 600), *wait(410, 605), *launch(14, 1190, "b", 1200, 1400),
            *launch(15, 1590, "c", 1600, 1800)]

    def idle_by_line(self, shape):
        return {place["line"]: place["idle_ns"] / 1000 for place in shape["by_line"]}

    def test_gaps_shrink_to_what_the_untraced_call_leaves(self):
        """800 leaves 200 of idle time, a quarter of the trace's."""
        shape = self.call(*self.WORK, untraced=800)
        self.assertEqual((shape["call"]["span_ns"], shape["call"]["total_ns"]), (1400e3, 800e3))
        self.assertEqual(self.costs(shape), {"gpu_idle": 200, "host_sync": 150})
        self.assertEqual(self.idle_by_line(shape), {10: 0, 14: 150, 15: 50})

    def test_the_time_before_the_first_launch_is_a_gap_too(self):
        """The call starts 200 early, so the 200 of idle time are a fifth of the trace's."""
        marked = event("user_annotation", "custom_kernel", 200, 1800)
        shape = self.call(marked, *self.WORK, untraced=800)
        self.assertEqual(self.idle_by_line(shape), {10: 40, 14: 120, 15: 40})

    def test_gaps_never_grow(self):
        shape = self.call(*self.WORK, untraced=2000)
        self.assertEqual(self.costs(shape), {"gpu_idle": 1400, "host_sync": 600})

    def test_a_call_is_no_shorter_than_its_work(self):
        shape = self.call(*self.WORK, untraced=500)
        self.assertEqual((shape["call"]["total_ns"], shape["findings"]), (600e3, []))


class Work(CostTest):
    def test_a_copy_costs_only_the_time_in_which_no_kernel_runs(self):
        shape = self.call(copy("HtoD", 0, 300), kernel("a", 200, 1000))
        self.assertEqual(self.costs(shape), {"host_copies": 200})

    def test_the_gap_before_an_upload_is_the_uploads(self):
        shape = self.call(kernel("a", 0, 400), *wait(100, 405), copy("HtoD", 600, 700),
                          kernel("b", 700, 1000))
        self.assertEqual(self.costs(shape), {"gpu_idle": 200, "host_copies": 200 + 100})

    def test_copies_on_the_gpu_that_overlap_count_once(self):
        shape = self.call(copy("DtoD", 0, 200), copy("DtoD", 100, 300), kernel("a", 300, 1000))
        self.assertEqual(self.costs(shape), {"fusable_copies": 300})

    def test_an_operators_own_copy_of_its_input_cannot_be_fused(self):
        clone = "void at::native::elementwise_kernel<128, 2, at::native::direct_copy_kernel_cuda>()"
        for operator, costs in {"sort": {}, "linalg_qr": {}, "to": {"fusable_copies": 300},
                                "linalg_matmul": {"fusable_copies": 300}}.items():
            for work in (kernel(clone, 10, 310, correlation=1),
                         event("gpu_memcpy", "Memcpy DtoD", 10, 310, 8, correlation=1)):
                shape = self.call(event("cpu_op", f"aten::{operator}", 0, 9), work,
                                  event("cuda_runtime", "cudaLaunchKernel", 2, 4, correlation=1),
                                  kernel("a", 310, 1000))
                self.assertEqual(self.costs(shape), costs, operator)

    def test_a_solvers_tiny_launches_are_not_the_callers_to_fuse(self):
        for name, advice in {"syevbj_batch_": "solver's steps", "step": "Fuse or batch"}.items():
            shape = self.call(*(kernel(f"{name}{i}", 20 * i, 5 + 20 * i) for i in range(10)))
            self.assertIn(advice, self.finding(shape, "tiny_launches")["action"])

    def test_a_tiny_launch_costs_at_most_50_us_of_the_gap_before_it(self):
        """Ten launches of 5: the first after a gap of 200, and the others after gaps of 15."""
        tiny = [kernel(f"step{i}", 300 + 20 * i, 305 + 20 * i) for i in range(10)]
        shape = self.call(kernel("a", 0, 100), *tiny)
        self.assertEqual(self.costs(shape),
                         {"gpu_idle": 200 + 9 * 15, "tiny_launches": 10 * 2.5 + 50 + 9 * 15})

    def test_the_work_of_tiny_launches_is_not_saved_by_fusing_them(self):
        shape = self.call(*(kernel(f"step{i}", 10 * i, 10 * i + 10) for i in range(20)))
        self.assertEqual(self.costs(shape), {"tiny_launches": 20 * 2.5})

    def test_a_loop_is_of_small_launches_that_are_alike(self):
        for blocks, costs in (([4] * 8, {"batch_loop": 800}), (range(8, 0, -1), {}),
                              ([128] * 8, {})):
            with self.subTest(blocks=blocks):
                rounds = [kernel("step", 100 * i, 100 * i + 100, size)
                          for i, size in enumerate(blocks)]
                self.assertEqual(self.costs(self.call(*rounds, kernel("a", 800, 1000))), costs)
