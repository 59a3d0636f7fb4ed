"""A task whose times a submission states itself, so that a search has a known answer."""
import json

from local_harness import TASK, LocalTest

MODELLED = '''\
import time as _time
import submission as _kernel

def note(event):
    with open({log!r}, "a") as log:
        print(os.getpid(), sys.argv[1], event, file=log)

def timed(n):
    note("timing")
    _time.sleep(0.02)
    note("timed")
    return _kernel.cost(n)

note("start")
_time.sleep(0.02)
__import__("atexit").register(note, "end")
'''


def kernel(constants="TILE = 16", cost="n * 1000", body="pass"):
    return (f"import os, time\n{constants}\n\n\ndef cost(n):\n    return {cost}\n\n\n"
            f"def custom_kernel(n):\n    {body}\n    return n * (n - 1) // 2\n")


class LoopTest(LocalTest):

    def setUp(self):
        super().setUp()
        self.model_task()

    def model_task(self, extra="", **replacements):
        self.events = self.scratch / "events"
        self.events.touch()
        self.folder = self.task(extra, **replacements)
        source = (TASK / "eval.py").read_text().replace("n * 1000", "timed(n)")
        prelude = MODELLED.format(log=str(self.events))
        (self.folder / "eval.py").write_text(source.replace("def main", prelude + "def main"))

    def loop(self, command, *args, **options):
        return self.popcorn(command, "kernel.py", "--task", self.folder, *args, **options)

    def loop_json(self, command, *args, **options):
        return json.loads(self.loop(command, *args, "--json", **options).stdout)

    def benchmark(self, source, *args):
        self.write("kernel.py", source)
        return self.submit("--mode", "benchmark", *args, task=self.folder)

    def modes_run(self):
        """Of the evaluator, since the last call."""
        rows = [line.split() for line in self.events.read_text().splitlines()]
        self.events.write_text("")
        return [mode for _, mode, event in rows if event == "start"]

    def attempt(self, source, *args, **options):
        """The JSON of `try`."""
        self.write("kernel.py", source)
        return self.loop_json("try", *args, **options)

    def best_source(self):
        return self.popcorn("history", "show", "@best", "--code").stdout

    def edit_evaluator(self, old, new):
        path = self.folder / "eval.py"
        self.assertIn(old, path.read_text())
        path.write_text(path.read_text().replace(old, new))

    def fit_cards(self, *models, driver="580.1"):
        """Has nvidia-smi list these, and choose among them as the real one does."""
        rows = "".join(f"{number}:name*) echo '{model}, {driver}' ;;\n"
                       f"{number}:uuid*) echo 'GPU-{number}, 700.00 W' ;;\n"
                       for number, model in enumerate(models))
        self.tool("nvidia-smi", f'case "${{4:-0}}:${{1#*=}}" in\n{rows}*) exit 6 ;;\nesac')


def statuses(tried):
    return [tried[step]["status"] for step in ("test", "benchmark", "profile")]
