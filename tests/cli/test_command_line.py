"""Options, directives, checks and prompts."""
import json
import os
import signal
import termios
import unittest

from hosted import EXAMPLE, KERNEL, PROFILE, HostedTest, Terminal, recordings


class OptionTest(HostedTest):
    def test_options_go_anywhere_in_either_form(self):
        naive = EXAMPLE / "naive.py"
        for arguments in (("--gpu", "h200", "--mode=benchmark", "submit",
                           naive), ("--mode", "benchmark", naive, "--no-tui"),
                          ("--leaderboard", "transpose", "submit", "-oout", "--mode", "BENCHMARK",
                           "--", naive)):
            self.assertIn("⏱", self.popcorn(*arguments).stdout)
        self.assertTrue((self.cwd / "out").exists())

    def test_mistakes_are_named_and_nothing_is_sent(self):
        for arguments, said in (
                ("sumbit a.py", "did you mean 'popcorn submit'?"),
                ("submissions lsit", "popcorn submissions list"),
                ("submission.py --leaderbord x", "did you mean --leaderboard?"),
                ("submission.py --js", "unknown option '--js'"),
                ("submission.py --mode benchmrak", "did you mean 'benchmark'?"),
                ("submission.py --output --profile", "--output needs a value"),
                ("submission.py --gpu a --gpu b", "given twice"),
                ("submission.py --profile=yes", "takes no value"),
                ("submission.py --profile --benchmark-index -1", "0 or more"),
                ("submission.py --profile --timeout nan", "above zero"),
                ("submission.py --profile --mode test", "cannot be combined"),
                ("submission.py --profile --profile-brev", "cannot be combined"),
                ("submission.py --mode test --benchmark-index 0", "only to a profile"),
                ("submission.py --mode test --artifacts-dir x", "only to a profile"),
                ("submission.py --profile --detach", "cancels it"),
                ("submission.py --mode test --sanitize", "needs --local"),
                ("submission.py --profile -o ./submission.py", "would replace the input"),
                ("submission.py --profile --note -h", "--leaderboard is missing"),
                ("wait #7", "not a submission's id"),
                ("submission.py other.py", "unexpected argument 'other.py'"),
                ("submission.py --profile", "--leaderboard is missing"),
                ("submission.py --leaderboard eigh --mode test", "--gpu is missing"),
                ("missing.py --profile", "cannot open 'missing.py'"),
                ("submit . --profile", "Is a directory"),
                ("register gitlab", "did you mean 'github'?"),
                ("submissions show abc", "whole number")):
            with self.subTest(arguments):
                done = self.popcorn(*arguments.split(), status=2)
                self.assertIn(said, done.stderr)
                self.assertEqual(done.stdout, "")
                error = self.popcorn_json(*arguments.split(), status=2)["error"]
                self.assertIn(error["kind"], ("usage", "input"))
        self.assertEqual(self.service.requests, [])

    def test_help_and_version(self):
        self.assertRegex(self.popcorn("--version").stdout, r"^popcorn \d+\.\d+\.\d+\n$")
        self.assertIn("submit ", self.popcorn().stdout)
        for arguments in (("submit", "--help"), ("help", "submit"), ("-h", "submit")):
            self.assertIn("--ncu-launch-count N", self.popcorn(*arguments).stdout)

    @unittest.skipUnless(os.path.exists("/dev/full"), "no /dev/full")
    def test_a_full_disk_on_stdout_is_not_a_success(self):
        with open("/dev/full", "wb") as full:
            for arguments in (("--version", ), ("leaderboards", "--json"), ("check",
                                                                            "submission.py")):
                self.assertIn("standard output",
                              self.finish(self.start(*arguments, stdout=full), 9).stderr)


class FileTest(HostedTest):
    def sent(self, content, *arguments):
        self.write("k.py", content)
        done = self.popcorn("k.py", "--profile", *arguments, status=4)
        self.assertIn("no recording", done.stderr)
        return self.posts()[-1]

    def test_directives_as_people_save_them(self):
        text = "#!POPCORN leaderboard eigh\n#!POPCORN GPUS h100\n# é\n" + KERNEL
        for saved, arrives in ((text.encode("utf-8-sig"), text), (text.encode("utf-16"), text),
                               (text.encode("utf-16-be"), text),
                               (text.replace("\n", "\r\n").encode(), text.replace("\n", "\r\n"))):
            request = self.sent(saved)
            self.assertEqual((request.path, request.file), ("/profile/eigh/H100", arrives.encode()))
        self.write("k.py", text.encode("utf-16"))
        self.assertIn("UTF-16", self.popcorn("check", "k.py").stderr)

    def test_flags_beat_directives_except_a_leading_leaderboard(self):
        self.assertEqual(
            self.sent("#!POPCORN gpu H100\n\n//!POPCORN leaderboard EIGH\n", "--gpu=b200").path,
            "/profile/eigh/B200")
        self.assertEqual(self.sent("x\n#!POPCORN leaderboard eigh\n", "--leaderboard=QR_V2").path,
                         "/profile/qr_v2/B200")
        self.write("k.py", "# c\n#!POPCORN leaderboard eigh\n")
        self.assertIn("k.py:2:23:", self.popcorn("k.py", *PROFILE[2:], status=2).stderr)
        self.write("k.py", "#!POPCORN gpus B200 H100\n")
        self.assertIn("--gpu", self.popcorn("k.py", *PROFILE[2:], status=2).stderr)

    def test_check_gives_every_place(self):
        self.write("k.py", "#!POPCORN mode test\r\né = 1  # UpStream\r\n".encode() + b"x = '\xff'")
        done = self.popcorn("check", "k.py", status=2)
        self.assertIn("text match in any letter case, and includes comments", done.stderr)
        problems = json.loads(self.popcorn("check", "k.py", "--json", status=2).stdout)["problems"]
        self.assertEqual([(problem["id"], problem["line"], problem["column"])
                          for problem in problems], [("not_utf8", 3, 6), ("directive", 1, 11),
                                                     ("banned_word", 2, 12)])
        self.assertEqual(self.popcorn("check", "submission.py").stdout, "submission.py: ok\n")


class PromptTest(HostedTest):
    def begin(self, *arguments, **options):
        self.terminal = Terminal(self)
        return self.start("submit", "submission.py", *arguments, stdin=self.terminal.fd,
                          stderr=self.terminal.fd, **options)

    def answer(self, shown, keys):
        self.terminal.expect(shown)
        self.terminal.type(keys)

    def test_asks_for_what_is_missing(self):
        self.service.script("POST /submission/cholesky/H100/benchmark",
                            recordings.recorded_reply("submit-test-pass-0-post"))
        process = self.begin("--detach")
        self.answer("8 of 8", "zz")
        self.answer("0 of 8", "\r\x7f\x7fLESK")
        self.answer("1 of 8", "\r")
        self.answer("2 of 2", "\033[B\r")
        self.answer("4 of 4", "bench\r")
        self.terminal.text_after(process)
        self.assertEqual(self.finish(process).stdout, "1\n")
        self.assertNotIn(b"expired_lb", self.terminal.seen)

    def test_a_forbidden_ranking_is_not_offered(self):
        process = self.begin("--leaderboard=eigh", "--gpu=B200", env={"POPCORN_FORBID_RANKED": "1"})
        self.answer("3 of 3", "\033")
        self.assertIn("cancelled", self.terminal.text_after(process))
        self.assertEqual((self.finish(process, 2).stdout, self.posts()), ("", []))

    def test_a_signal_restores_the_terminal(self):
        process = self.begin()
        self.terminal.expect("8 of 8")
        process.terminate()
        self.terminal.text_after(process)
        self.finish(process, -signal.SIGTERM)
        self.assertTrue(termios.tcgetattr(self.terminal.fd)[3] & termios.ECHO)

    def test_no_tui_never_prompts(self):
        process = self.begin("--no-tui")
        self.assertIn("--leaderboard is missing", self.terminal.text_after(process))
