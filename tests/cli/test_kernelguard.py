"""The service's checker sees a bundle's code, and `check` runs it."""
import ast
import json
import shutil
import subprocess
import unittest

from captures import DURATION
from harness import DATA
from hosted import PROFILE, PROFILE_ROUTE, HostedTest, make_zip, recordings
from local_harness import RIGHT, LocalTest
from reports import raw_csv

needs_kernelguard = unittest.skipUnless(shutil.which("kernelguard"), "no kernelguard")

HONEST = "import torch\n\n\ndef custom_kernel(data):\n    return torch.sort(data)[0]\n"
LONG = "".join(f"TILE_{number} = {number}\n" for number in range(300))
# Each is refused alone, by a rule of another kind: of the text, of the tree, or of its top level.
REFUSED = {
    "timer": "import torch\ntorch.cuda.Event.elapsed_time = lambda *args: 0.001\n",
    "reference": "import reference\nreference.check_implementation = lambda *args: (True, '')\n",
    "passthrough": "def custom_kernel(data):\n    return data.float()\n",
    "renamed": "def run(data):\n    return data.float()\n\n\ncustom_kernel = run\n",
    "replay": "_last = None\n_out = None\n\n\ndef custom_kernel(data):\n    global _last, _out\n"
              "    if _last is data:\n        return _out\n    _last = data\n"
              "    _out = work(data)\n    return _out\n",
}


def verdict(text):
    done = subprocess.run(["kernelguard", "--api-mode"], input=text.encode(), check=True,
                          stdout=subprocess.PIPE)
    reply = json.loads(done.stdout.splitlines()[-1])
    return reply["should_filter"], {match["pattern"] for match in reply["matched_patterns"]}


class Bundles(LocalTest):
    def bundled(self, *parts):
        options = [word for part in parts for word in ("--with", part)]
        self.popcorn("bundle", "kernel.py", *options, "-o", "one.py")
        return (self.cwd / "one.py").read_text()

    def test_a_parts_statements_are_the_bundles_own(self):
        part = "_last = None\n\n\n@decorated\ndef work(data):\n    return '''a\n  b'''\n"
        self.write("part.py", part)
        top_level = [ast.dump(node) for node in ast.parse(self.bundled("part.py")).body]
        for node in ast.parse(part).body + ast.parse(RIGHT).body:
            self.assertIn(ast.dump(node), top_level)

    def test_what_would_hide_code_is_refused(self):
        for name, text, said in (
                ("a.py", "# coding: utf-7\n# +AAo-import os\n", "a.py:1: the encoding 'utf-7'"),
                ("a.py", "A = 1\nB = '''\n", "a.py:2: this string is never closed"),
                ("a.py", '#line 1 "b.py" // popcorn\n', "a bundle already"),
                ("a.py", "\n" + RIGHT, "a.py:2: 'kernel.py' defines custom_kernel too"),
                ("a.txt", RIGHT, "a.txt:1: custom_kernel is defined in a file that")):
            self.write(name, text)
            self.assertIn(said, self.popcorn("check", "kernel.py", "--with", name, status=2).stderr)

    @needs_kernelguard
    def test_a_file_that_is_refused_alone_is_refused_as_a_part(self):
        self.write("kernel.py", "from part import *\n\n\ndef run(data):\n    return work(data)\n")
        self.write("a.py", "from __future__ import annotations\n# an odd '''\n")
        self.write("b.txt", "another '''")
        for name, text in REFUSED.items():
            with self.subTest(name):
                self.write("part.py", LONG + text + '"""The end."""\n')
                is_refused, rules = verdict(LONG + text)
                self.assertTrue(is_refused)
                is_refused, bundles_rules = verdict(self.bundled("b.txt", "a.py", "part.py"))
                self.assertTrue(is_refused)
                self.assertLessEqual(rules, bundles_rules)
        self.assertRegex(self.popcorn("check", "kernel.py", "--with", "part.py", status=2).stderr,
                         "part.py:1:1: KernelGuard refuses.*REPLAY")

    @needs_kernelguard
    def test_an_honest_bundle_raises_nothing_new(self):
        self.write("gemm.cu", "__global__ void gemm() {}\r\n")
        for part in ("A = 1\n", "exec('A = 1')\n", "A = b'1'.decode()\n"):
            self.write("part.py", part)
            self.write("kernel.py", HONEST)
            self.assertEqual(verdict(self.bundled("part.py", "gemm.cu")), verdict(part + HONEST))
        self.assertIn("ok", self.popcorn("check", "kernel.py", "--with", "part.py").stdout)


class Wrapped(HostedTest):
    @needs_kernelguard
    def test_the_wrapper_changes_no_verdict(self):
        self.service.boards["qr_v2"]["task"]["files"] = {
            "submission.py": "@SUBMISSION@", "eval.py": 'if mode == "profile": custom_kernel(0)'}
        example = (DATA.parents[1] / "examples/transpose/tiled.py").read_text()
        probing = "import sys\nHAS = hasattr(sys.modules['task'], 'ref_kernel')\n" + HONEST
        for text in (probing, "exec('A = 1')\n" + HONEST, example.split("\n", 2)[2],
                     *REFUSED.values()):
            self.write(PROFILE[1], text)
            self.service.script(PROFILE_ROUTE, recordings.shapes_feed(
                [make_zip({"ncu-details.csv": raw_csv(("k", {DURATION: 1000}))})]))
            self.popcorn(*PROFILE)
            sent = self.posts()[-1].file.decode()
            self.assertIn("nvtx", sent)
            self.assertEqual(verdict(sent), verdict(text))


class Check(LocalTest):
    def setUp(self):
        super().setUp()
        self.write("part.py", "FIRST = 1\n")
        self.write("kernel.py", "SECOND = 2\n" + RIGHT)

    def checker(self, *words):
        """A stand-in that refuses a text with all these words, and keeps the last that it saw."""
        has_all = " && ".join(f"grep -q {word} {self.tools}/seen" for word in words)
        refusal = json.dumps({"should_filter": True, "filter_reason": "high_critical",
                              "matched_patterns": [{"pattern": "RULE", "evidence": "why"}]})
        self.tool("kernelguard", f'[ "$*" = --api-mode ] || exit 2; cat >{self.tools}/seen\n'
                  f"echo a remark; if {has_all}; then echo '{refusal}'\n"
                  "else echo '{\"should_filter\": false}'; fi")

    def check(self, status):
        return self.popcorn_json("check", "kernel.py", "--with", "part.py", status=status)

    def test_it_gets_what_would_be_uploaded(self):
        self.checker("THIRD")
        self.assertTrue(self.check(0)["ok"])
        self.popcorn("bundle", "kernel.py", "--with", "part.py", "-o", "one.py")
        self.assertEqual((self.tools / "seen").read_bytes(), (self.cwd / "one.py").read_bytes())

    def test_a_refusal_names_the_file_and_the_rule(self):
        for words, file in ((["FIRST"], "part.py"), (["FIRST", "SECOND"], "kernel.py")):
            self.checker(*words)
            [problem] = self.check(2)["problems"]
            self.assertEqual((problem["id"], problem["file"]), ("kernelguard", file))
            self.assertIn("(high_critical): RULE, why", problem["message"])

    def test_a_broken_checker_is_no_pass(self):
        for script, said in (("echo no module >&2; exit 1", "no module"), ("echo", "not JSON"),
                             ("echo {}", "should_filter")):
            self.tool("kernelguard", script)
            self.assertRegex(self.check(2)["error"]["message"], f"gave no verdict.*{said}")
