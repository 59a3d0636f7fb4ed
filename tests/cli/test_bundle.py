"""`--with` and `bundle`."""
import importlib.util
import os
import random
import shutil
import subprocess
import sys
import unittest

from harness import DATA
from local_harness import LocalTest, needs

MAIN = '''\
#!POPCORN leaderboard sum
"""A docstring."""
from __future__ import annotations
from pathlib import Path
from tools.sums import total

DIVISOR = int((Path(__file__).parent / "two.cu").read_text().split()[-1])


def custom_kernel(n):
    return total(n) // DIVISOR
'''
RELEASED = DATA / "released" / "1.1.0" / "bundle.py"
PARTS = ["--with", "tools", "--with", "two.cu"]


class Bundle(LocalTest):

    def setUp(self):
        super().setUp()
        (self.cwd / "tools").mkdir()
        self.write("kernel.py", MAIN)
        self.write("tools/sums.py", "def total(n):\n    return n * (n - 1)\n")
        self.write("two.cu", "// a part\n#define DIVISOR 2\n")

    def test_modules_import_and_files_lie_beside_the_main_one(self):
        self.submit("--mode", "test", status=1)
        self.submit("--mode", "test", *PARTS)
        self.popcorn("bundle", "kernel.py", *PARTS, "-o", "out/one.py")
        text = (self.cwd / "out" / "one.py").read_text()
        self.assertTrue(text.startswith("#!POPCORN leaderboard sum\n"))
        self.assertIn("\ndef total(n):\n    return n * (n - 1)\n", text)
        self.write("kernel.py", text)
        self.submit("--mode", "test")

    def test_any_text_comes_back_as_it_was(self):
        pick = random.Random(9)
        pieces = ["'", '"', "'''", '"""', "\\", "\n", "a", " ", "é", "{", "\\n", "#", "\r\n",
                  "\r\n", "\r", "\f"]
        texts = ["".join(pick.choices(pieces, k=pick.randrange(12))) for _ in range(200)]
        texts = [("\ufeff" + text).encode(pick.choice(["utf-8", "utf-16-le", "utf-16-be"]))
                 if pick.random() < 0.2 else text.encode() for text in texts]
        for number, text in enumerate(texts):
            self.write(f"tools/{number}.cu", text)
        self.write(
            "kernel.py", "import pathlib\nfolder = pathlib.Path(__file__).parent / 'tools'\n"
            "print(ascii([(folder / f'{i}.cu').read_bytes() for i in range(200)]))\n")
        self.popcorn("bundle", "kernel.py", "--with", "tools", "-o", "out/one.py")
        printed = subprocess.check_output([sys.executable, self.cwd / "out" / "one.py"], text=True)
        self.assertEqual(printed, ascii(texts) + "\n")

    def test_checks_name_the_parts_own_line(self):
        self.write("two.cu", "// a part\n\n  cudaStream_t s;\n")
        self.assertIn("two.cu:3:7:", self.popcorn("check", "kernel.py", *PARTS, status=2).stderr)
        self.write("kernel.py", MAIN + "stream = 1\n")
        self.assertIn("kernel.py:12:1:",
                      self.popcorn("check", "kernel.py", *PARTS, status=2).stderr)

    def test_errors_name_the_parts_own_line(self):
        self.write("tools/sums.py", "\n\ndef total(n:\n")
        self.assertIn("sums.py:3: SyntaxError",
                      self.submit("--mode", "test", *PARTS, status=1).stderr)
        self.write("tools/sums.py", "")
        self.write("kernel.py", MAIN + "def (\n")
        self.assertIn("kernel.py:12: SyntaxError",
                      self.submit("--mode", "test", *PARTS, status=1).stderr)

    def test_a_verdict_names_the_part_and_its_command_keeps_the_parts(self):
        """The recording blames line 13 of a path, for which one of the same length is put."""
        self.write("s/a.py", "#\n" * 12 + "# the store\n")
        self.write("r/a.py", "#\n" * 12 + "# another\n")
        report = self.tools / "profile.ncu-rep"
        data, path = report.read_bytes(), b".popcorn-parts-/s/a.py"
        # The cubin's line table has a list of folders, and then the name with its folder's number.
        data = data.replace(b"/tmp/job\0\0submission.py\0\1", b"\0" + path + b"\0\0")
        report.write_bytes(data.replace(b"/tmp/job/submission.py", path))
        text = self.submit("--profile", "--benchmark-index", 0, *PARTS, "--with", "s",
                           "--with", "r").stdout
        self.assertIn("a.py:13  # the store", text)
        self.assertIn(f"--with={self.cwd.resolve()}/two.cu",
                      self.manifest()["invocation"]["options"])

    def test_a_missing_part_is_named(self):
        self.assertIn("gone.py",
                      self.popcorn("check", "kernel.py", "--with", "gone.py", status=2).stderr)

    def test_only_the_main_file_says_where_it_goes(self):
        self.write("tools/other.py", "#!POPCORN leaderboard other\n#!POPCORN gpu T4\n")
        self.assertIn("try needs --gpu", self.popcorn("try", "kernel.py", *PARTS, status=2).stderr)

    def test_a_bundle_of_the_last_release_keeps_its_places(self):
        self.write("kernel.py", RELEASED.read_bytes())
        self.assertIn("part.py:2:3:", self.popcorn("check", "kernel.py", status=2).stderr)
        self.assertIn("kernel.py:13  # the store",
                      self.submit("--profile", "--benchmark-index", 0).stdout)


class AsApart(LocalTest):
    """The files run as they are, and then as a bundle: also by each path in POPCORN_PYTHONS."""

    def assert_same(self, *parts):
        apart = self.finish(self.start_program([sys.executable, "-B", "kernel.py"])).stdout
        self.assertTrue(apart)
        options = [word for part in parts for word in ("--with", part)]
        self.popcorn("bundle", "kernel.py", *options, "-o", self.tmp / "one.py")
        for python in [sys.executable, *os.environ.get("POPCORN_PYTHONS", "").split()]:
            done = self.finish(self.start_program([python, "one.py"], cwd=self.tmp))
            self.assertEqual((done.stdout, done.stderr), (apart, ""))

    def test_each_file_reads_itself_and_knows_its_lines(self):
        text = ('''"""Words."""\r
from __future__ import annotations\r
import inspect, os, sys\r
class Tile: size: Unknown\r
def kernel(a):\r
    return [a for a in "\xe9"]\r
print(ascii([open(__file__, "rb").read(), os.path.basename(__file__), __name__, __doc__]))\r
print(ascii(inspect.getsourcelines(kernel)), inspect.getsourcelines(Tile), Tile.__annotations__)\r
for word in ("__future__", "break"): break\r
else: raise ImportError\r
print(word, sys._getframe().f_lineno, sys.gettrace(), [n for n in range(2)])''')
        self.write("part.py", text)
        self.write("kernel.py", text + "\nimport part\n")
        self.assert_same("part.py")

    def test_modules_run_once_when_imported_and_keep_their_own_names(self):
        self.write("pkg/__init__.py", "from .a import *\nprint(__name__)\n")
        self.write("pkg/a.py", "from .sub import b\nSIZE = 1\ndef size():\n    return SIZE\n")
        self.write("pkg/sub/b.py", "from .. import a\nSIZE = 2\nprint(__package__)\n")
        self.write("late.py", "print('late')\nif __name__ == '__main__':\n    raise SystemExit\n")
        self.write("never.py", "import missing\nfor _ in [0]:\n    print('never')\n    break\n")
        self.write("kernel.py", "import importlib, pkg\nSIZE = 3\npkg.a.SIZE += 10\n"
                   "print(pkg.size(), pkg.b.SIZE, SIZE)\nimportlib.import_module('la' + 'te')\n")
        self.assert_same(".")

    @unittest.skipUnless(importlib.util.find_spec("triton"), "no Triton")
    def test_triton_finds_its_kernels_source(self):
        self.write("part.py", "import triton\nimport triton.language as tl\n\n\n@triton.jit\n"
                   "def twice(x):\n    return tl.abs(x) * 2\n")
        self.write("kernel.py", "import triton, part\n\n\n@triton.jit\ndef outer(x):\n"
                   "    return part.twice(x)\n\n\nfor kernel in (outer, part.twice):\n"
                   "    print(kernel.src, kernel.starting_line_number, kernel.cache_key)\n")
        self.assert_same("part.py")

    def test_long_signatures_and_lists(self):
        names = [f"a{number}" for number in range(28)]
        self.write("part.py", f"def kernel({', '.join(name + ': int' for name in names)}):\n"
                   f"    pass\n\n\nCONFIGS = [{', '.join(f'str({name!r})' for name in names)}]\n")
        self.write("kernel.py", "import part\nprint(part.CONFIGS)\n")
        self.assert_same("part.py")

    def test_a_coding_line_applies_to_its_own_file(self):
        for main, part in (("latin-1", "utf-8"), ("utf-8", "latin-1")):
            self.write("part.py", f"#!/bin/python\n# coding: {part}\nprint(ascii('é'))\n")
            self.write("kernel.py", f"# -*- coding: {main} -*-\nimport part\nprint(ascii('é'))\n")
            self.assert_same("part.py")

    def test_a_link_keeps_the_name_that_is_imported(self):
        (self.home / "far.py").write_text("print(__name__)\n")
        (self.cwd / "shared").symlink_to(self.home)
        for name in ("one.py", "two.py"):
            (self.cwd / f"is_{name}").symlink_to(self.home / "far.py")
        self.write("kernel.py", "import is_one, is_two, shared.far\n")
        self.assert_same("is_one.py", "is_two.py", "shared/far.py")

    def test_what_would_differ_is_refused_with_its_line(self):
        self.write("table.txt", "1\n")
        for text, said in (("A = open('table.txt')\n", "1: 'table.txt' is sought in the working"),
                           ("A = HERE / '../table.txt'\n", "1: 'table.txt' is sought above"),
                           ("while 1:\n  for a in b:\n    break\n", "1: a file that never gets"),
                           ("\nraise ImportError\n", "2: a file that never gets past"),
                           (b"# coding: latin-1\n# \xe9\n", "' is not UTF-8")):
            self.write("part.py", text)
            done = self.popcorn("check", "kernel.py", "--with", "part.py", "--with", "table.txt",
                                status=2)
            self.assertRegex(done.stderr, f"part.py:?{said}")


@needs(shutil.which("c++"), "C++ compiler")
class Cuda(LocalTest):
    def preprocessed(self, path, *options):
        command = ["c++", "-xc++", "-E", "-P", *options, path]
        return self.finish(self.start_program(command)).stdout.split()

    def assert_same(self, files, *parts):
        """Each AT in the files becomes its file's name and its line."""
        for name, text in files.items():
            self.write(name, text.replace("AT", "__FILE__ __LINE__"))
        options = [word for part in parts or list(files)[1:] for word in ("--with", part)]
        self.popcorn("bundle", next(iter(files)), *options, "-o", self.tmp / "one.cu")
        for flags in ([], ["-DFLAG"]):
            apart, joined = ([word.split("/")[-1].strip('"') for word in words] for words in (
                self.preprocessed(next(iter(files)), *flags),
                self.preprocessed(self.tmp / "one.cu", *flags)))
            self.assertEqual(joined, apart)

    def test_an_include_is_resolved_from_its_own_files_folder(self):
        self.assert_same({"main.cu": '#include "a/one.h"\n#include "tile.h"\n#include "b/two.h"\n',
                          "tile.h": "top AT\n", "a/tile.h": "in_a AT\n", "b/tile.h": "in_b\n",
                          "a/one.h": '#include "tile.h"\n#include "../b/./tile.h"\n',
                          "b/two.h": '#include "tile.h"\n#include "../a/../tile.h"\n'})

    def test_parts_from_another_folder(self):
        self.assert_same({"src/main.cu": '#include "../lib/a/one.h"\n#include "tile.h"\n',
                          "src/tile.h": "near\n", "lib/a/one.h": '#include "../tile.h"\n',
                          "lib/tile.h": "far\n"}, "lib", "src/tile.h")

    def test_only_a_real_include_is_one(self):
        self.assert_same({"main.cu": '/*\n#include "a.h"\n*/ AT\n// \\\n#include "a.h"\n'
                          'R"x(\n)"\n#include "a.h"\n)x" \'"\' 1\'000 "/*"\n'
                          '/* c */ # /* d */ include \\\n "a.h" /* e\n f */\nAT\r\n'
                          '#if __has_include("a.h")\r\nhas AT\r\n#endif\r\n',
                          "a.h": "/*\n#pragma once\n*/ part AT // no line break"})

    def test_once_means_once(self):
        (self.cwd / "alias.h").symlink_to("late.h")
        names = ["late.h", "some.h", "guard.h", "plain.h", "alias.h"]
        includes = "".join(f'#include "{name}"\n' for name in names)
        main = f"#ifdef FLAG\n{includes}#else\nAT\n#endif\nAT\n{includes * 2}"
        self.assert_same({"main.cu": main,
                          "late.h": 'late\n#pragma once\n#include "guard.h"\n',
                          "some.h": "#ifdef FLAG\n#pragma once\n#endif\nsome AT\n",
                          "guard.h": '#ifndef G_H\n#define G_H\n#include "late.h"\nAT\n#endif\n',
                          "plain.h": "plain AT\n"}, *names)

    def test_a_header_that_many_include_is_there_once(self):
        files = {"main.cu": '#include "0.h"\n'}
        for number in range(30):
            files[f"{number}.h"] = "#pragma once\nAT\n" + "".join(
                f'#include "{later}.h"\n' for later in range(number + 1, 30))
        self.assert_same(files)

    def test_what_would_differ_is_refused_with_its_line(self):
        self.write("main.cu", '#include "a/part.h"\n')
        self.write("a/near.h", "")
        self.write("near.h", "")
        for text, said in (("\n#if 1\n", "2: this #if has no #endif"), ("/*", "1: this comment"),
                           ("#include NAME\n", "1: a bundle cannot tell"),
                           ('#include "part.h"\n', "1: these files include each other"),
                           ('#include "near.h"\n', "1: this includes 'a/near.h', which is not")):
            self.write("a/part.h", text)
            done = self.popcorn("check", "main.cu", "--with", "a/part.h", "--with", "near.h",
                                status=2)
            self.assertIn(f"a/part.h:{said}", done.stderr)
