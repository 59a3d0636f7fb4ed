"""A task with a pool and CUDA events, on a stand-in for PyTorch whose GPU is only a clock."""
import json
import shutil
from pathlib import Path

from harness import DATA
from hosted import wait_until
from local_harness import LocalTest


def kernel(factor=1, top="", body="pass", result="sorted(data)"):
    """A call takes `factor` µs for each element."""
    return (f"import os, time\nimport torch\nFACTOR = {factor}\n{top}\n\n\n"
            f"def custom_kernel(data):\n    {body}\n"
            f"    torch.work(FACTOR * 1000 * len(data))\n    return {result}\n")


class PooledTest(LocalTest):
    def setUp(self):
        super().setUp()
        self.folder = shutil.copytree(DATA / "runner" / "pooled", self.scratch / "pooled")
        self.events, self.slowdown = self.scratch / "events", self.scratch / "slowdown"
        self.events.touch()
        self.slowdown.write_text("1")
        self.env.update(PYTHONPATH=self.folder / "modules", EVENTS=self.events,
                        SLOWDOWN=self.slowdown)

    def command(self, name, *args):
        return [name, "kernel.py", "--task", self.folder, *args]

    def attempt(self, source, *args, **options):
        self.write("kernel.py", source)
        return self.popcorn(*self.command("try", "--no-profile", *args), **options)

    def answer(self, source, *args, **options):
        return json.loads(self.attempt(source, "--json", *args, **options).stdout)

    def logged(self, word):
        return [row for row in map(str.split, self.events.read_text().splitlines())
                if row[1] == word]

    def best_source(self):
        return self.popcorn("history", "show", "@best", "--code").stdout

    def processes(self):
        """Those that have this test's environment."""
        found = []
        for path in Path("/proc").glob("[0-9]*/environ"):
            try:
                if f"EVENTS={self.events}\0".encode() in path.read_bytes():
                    found.append(path.parent.name)
            except OSError:
                pass
        return found

    def assert_nothing_is_left(self):
        wait_until(lambda: not self.processes() and not list(self.tmp.iterdir()))
