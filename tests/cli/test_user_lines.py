"""A line is the user's, whichever library, string or generator the code came through."""
import json

from harness import DATA, CliTest
from report_files import cubin
from user_lines import hot_lines, sampled

LINES = DATA / "lines"
TRITON = (LINES / "triton_sum.py").read_text()
COMPILED = '''\
import torch

def centred(x):
    mean = x.mean(dim=0)
    return x - mean

@torch.compile
def custom_kernel(data):
    return centred(data) * {"a": 2}["a"]
'''
CALLER = r'''# File "/w/submission.py", line 9, in custom_kernel\    return centred(data) * {{"a'''
INDUCTOR = rf'''@triton.jit
def triton_red_fused_0(in_ptr0):
    tmp0 = tl.load(in_ptr0)
    # ORIGIN:
    # call_function aten.mul.Tensor seq_nr:-1
    {CALLER}": 2}}}}["a"]\   ^^^\
    # call_function aten.mean.dim seq_nr:-1
    {CALLER}\  File "/w/submission.py", line 4, in centred\    mean = x.mean(dim=0)\
    # call_function aten.sub.Tensor seq_nr:-1
    #   File "/w/submission.py", line 5, in centred\    return x - mean\  \
File "/site-packages/torch/a.py", line 3, in b\    return c\
    tmp1 = tl.sum(tmp0)
'''.replace("\\\nFile", "File")
HELION = '''\
@helion.kernel()
def add(x, y):
    for tile in hl.tile(x.size()):
        out[tile] = (x[tile]
                     + y[tile])
'''
FROM_HELION = '''\
@triton.jit
def _helion_add(x, y, out):
    # src[submission.py:3]: for tile in hl.tile(x.size()):
    # src[submission.py:4]:     out[tile] = (x[tile]
    # src[submission.py:5]:                  + y[tile])
    pid = tl.program_id(0)
    # src[submission.py:4]: out[tile] = (x[tile]
    # src[submission.py:5]:              + y[tile])
    load = tl.load(x + pid)
    tl.store(out + pid, load)
'''


def generated(name, text, lines):
    """A report with ten samples on each of these lines of a file with a four-letter name."""
    rows = [(0x10 * position, 1, line) for position, line in enumerate(lines)]
    return sampled(cubin({"k": rows}).replace(b"k.cu", name.encode()), "k",
                   [row[0] for row in rows], {"C:/src/" + name: text})


class TritonsFunctions(CliTest):
    def report(self, offsets, sources):
        return sampled((LINES / "triton_sum.cubin").read_bytes(), "add", offsets, sources)

    def test_each_instruction_counts_for_the_line_that_called(self):
        """The report lacks the text, as when Triton's cache names a file that is gone."""
        for line, offsets in json.loads((LINES / "triton_sum.json").read_text()).items():
            for by in ("samples", "blame"):
                self.assertEqual(hot_lines(self, self.report(offsets, {}), TRITON, by),
                                 [("mine.py", int(line), TRITON.splitlines()[int(line) - 1].strip(),
                                   10 * len(offsets))])

    def test_a_report_alone_needs_its_text(self):
        offsets = json.loads((LINES / "triton_sum.json").read_text())["17"]
        for sources, file in (({"/tmp/kernels/submission.py": TRITON}, "submission.py"),
                              ({}, "standard.py")):
            (kernel,) = self.popcorn_json("hotspots", "-",
                                          input=self.report(offsets, sources))["kernels"]
            self.assertEqual({line["file"] for line in kernel["lines"]}, {file})


class Generated(CliTest):
    def test_torch_compile_gives_the_lines_that_a_kernel_was_made_from(self):
        report = generated("c.py", INDUCTOR, [3, 11])
        self.assertEqual(sorted(line[1] for line in hot_lines(self, report, COMPILED)), [4, 5, 9])
        self.assertEqual(hot_lines(self, report, COMPILED, "blame"),
                         [("mine.py", 4, "mean = x.mean(dim=0)  # fused with lines 5, 9", 20)])

    def test_a_cached_kernel_is_older_than_an_edit(self):
        edited = "# One.\r\n# Two.\r\n" + COMPILED.replace("x - mean", "x + mean")
        lines = hot_lines(self, generated("c.py", INDUCTOR, [3]), edited)
        self.assertEqual(sorted(line[1] for line in lines), [6, 11])

    def test_a_bundle_gives_the_parts_lines(self):
        self.write("mine.py", "from part import custom_kernel\n")
        self.write("part.py", COMPILED)
        self.popcorn("bundle", "mine.py", "--with", "part.py", "-o", "one.py")
        text = INDUCTOR.replace("/w/submission.py", "/w/.popcorn-parts-1/part.py")
        lines = hot_lines(self, generated("c.py", text, [3]), (self.cwd / "one.py").read_text())
        self.assertEqual(sorted(line[:2] for line in lines),
                         [("part.py", 4), ("part.py", 5), ("part.py", 9)])

    def test_a_kernel_without_comments_keeps_its_own_lines(self):
        self.assertEqual(hot_lines(self, generated("c.py", "a = 1\n", [1]), COMPILED),
                         [("c.py", 1, "a = 1", 10)])

    def test_a_triton_kernel_that_torch_compile_has_copied(self):
        own = "@triton.jit\ndef add(x):\n    value = tl.load(x)\n    tl.store(x, value + 1)\n"
        copied = "import triton\n" * 8 + "@triton_heuristics.user_autotune(\n)\n" + own
        lines = hot_lines(self, generated("c.py", copied, [13, 14, 14]), COMPILED + own)
        self.assertEqual([(line[0], line[1], line[3]) for line in lines],
                         [("mine.py", 13, 20), ("mine.py", 12, 10)])

    def test_helion_gives_each_statement(self):
        lines = hot_lines(self, generated("c.py", FROM_HELION, [2, 6, 9, 10, 10]), HELION)
        self.assertEqual([(line[0], line[1], line[3]) for line in lines],
                         [("mine.py", 4, 30), ("mine.py", 3, 20)])

    def test_a_string_that_the_submission_saves_and_compiles(self):
        source = "__global__ void k(int *a) {\n    %s\n    a[threadIdx.x] += 1;\n}\n"
        submission = 'import os\nSOURCE = f"""\n' + source % "{steps}" + '"""\n'
        report = generated("k.cu", source % "a[0] = 0;\n    a[1] = 1;", [2, 3, 4])
        self.assertEqual([line[:2] for line in hot_lines(self, report, submission)],
                         [("mine.py", 4), ("mine.py", 5)])
        self.assertEqual(hot_lines(self, report, COMPILED)[0][0], "k.cu")
