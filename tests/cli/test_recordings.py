"""Plays each exchange recorded from the real server, and checks the request and the outcome."""
import json
import re
from urllib.parse import parse_qsl, unquote, urlsplit

from harness import DATA
from hosted import KERNEL, HostedTest, make_zip, recordings

TRACE = make_zip({"ncu-details.txt": "text"})
ALARMS = r"(?i)failed|rejected|mismatch|timeout|invalid|exceeded|rate limit|\b429\b"

# Uploads that end at once, by exit status. The server's own words must be on stderr.
REFUSED_UPLOADS = {
    2: """profile-directive-bad profile-directive-bare profile-directive-duplicate
          profile-directive-mismatch profile-directive-no-argument profile-empty-file
          profile-not-utf8 profile-too-large profile-word-stream profile-wrong-extension
          submit-directive-bad submit-directive-bare submit-directive-case
          submit-directive-duplicate
          submit-directive-mismatch submit-directive-no-argument submit-empty-file submit-not-utf8
          submit-too-large submit-word-stream submit-wrong-extension""",
    3: """auth-unlinked-profile auth-unlinked-submission profile-closed submit-closed""",
    4: """profile-banned profile-expired profile-gpu-unknown profile-gpu-wrong profile-hacked
          profile-index-out-of-range profile-not-accepting profile-rude-filename
          profile-unknown-leaderboard submit-banned submit-expired submit-gpu-unknown
          submit-gpu-wrong submit-not-accepting submit-rude-filename submit-unknown-leaderboard
          unpatched-profile-route""",
    5: """profile-rate-limit profile-disconnect-uses-quota submit-rate-limit
          submit-rate-limit-zero""",
    6: """profile-launcher-exception""",
}
ACCEPTED_UPLOADS = """submit-closed-member submit-directive-after-blank submit-directive-crlf
    submit-directive-gpu-ignored submit-largest-file submit-upper-case-mode"""

# Requests that popcorn corrects or stops. Their replies are played against a valid request.
NEVER_SENT = {
    0: "profile-empty-option-values",
    2: """profile-bad-name-base profile-index-negative profile-index-text profile-no-file
          profile-kernel-name-too-long profile-launch-count-zero profile-two-bad-options
          submit-no-file""",
    3: "auth-missing-header-profile auth-missing-header-submission",
    4: """profile-gpu-amd profile-gpu-lower-case profile-upper-case-leaderboard submit-bad-mode
          submit-gpu-lower-case submit-private-mode submit-upper-case-leaderboard""",
    5: "legacy-rate-limit",
}

# name: exit status, the manifest's status, each shape's status, words on stderr
PROFILES = {
    "profile-success": (0, "complete", "ok ok ok", ""),
    "profile-all-benchmarks": (0, "complete", "ok ok ok", ""),
    "profile-success-one-index": (0, "complete", "ok", ""),
    "profile-options": (0, "complete", "ok", ""),
    "profile-heartbeats": (0, "complete", "ok", ""),
    "profile-check-fail": (0, "complete", "wrong_output", "output is not the transpose"),
    "profile-crash": (1, "failed", "failed", "arange's range must be a power of 2"),
    "profile-empty-capture": (7, "failed", "empty", "transpose_kernel"),
    "profile-partial-failure": (7, "partial", "ok empty ok ok ok", "profile.1"),
    "profile-runner-failure": (6, "failed", "", "made-up runner failure"),
    "profile-disconnect": (6, "failed", "", "ended before its result"),
}
OLDER_PROFILES = {"legacy-profile": 5, "legacy-profile-real": 3, "unpatched-legacy-profile": 5}

# A sequence's name: exit status, the start of stdout, words on stderr
SCORE = "Geomean score (public) on H100: 0.00009548645246249465 s\n\n"
JOBS = {
    "submit-test-pass": (0, "✅ rows: 33; cols: 65; seed: 1\n\n✅ rows: 512; cols: 512; seed: 2\n\n{",
                         ""),
    "submit-test-compiled": (0, "✅ n: 32; cond: 1; seed: 53124; batch: 20\n\n✅ n: 176;", ""),
    "submit-test-fail": (1, "❌ rows: 33; cols: 65; seed: 1\n> output is not the transpose\n\n❌",
                         "2 of 2 tests failed"),
    "submit-test-crash": (1, "{", "CompilationError"),
    "unpatched-submit-test-crash": (1, "{", "does not say why"),
    "submit-test-timeout": (1, "{", "time limit"),
    "submit-test-runner-failure": (6, "{", "runner"),
    "submit-benchmark-pass": (0, "rows: 128; cols: 128; seed: 11\n ⏱ 60.0 ± 4.51 µs\n"
                                 " ⚡ 46.9 µs 🐌 263 µs\n\nrows: 2048;", ""),
    "submit-benchmark-fail": (1, "❌ n: 32; cond: 1; seed: 43214; batch: 20 failed testing:\n",
                              "1 of 12 benchmarks failed"),
    "submit-leaderboard-pass": (0, SCORE[:-1] + SCORE.replace("public", "secret") + "{", ""),
    "submit-leaderboard-secret-fail": (1, SCORE + "{", "not ranked"),
    "submit-leaderboard-test-fail": (1, "❌", "will not appear on the leaderboard"),
    "submit-leaderboard-nan": (1, "{", "not a number"),
    "submit-leaderboard-runner-failure": (6, "{", "ranked validation failed"),
    "submit-job-failed": (6, "{", "made-up launcher exception"),
    "submit-job-timed-out": (6, "{", "hard timeout reached"),
    "submit-job-hacked": (4, "{", "STUB_RULE"),
}

# name: the command, its exit status, and a pattern for stdout (or, on failure, stderr)
COMMANDS = {
    "admin-bad-token": ("admin stats", 3, "HTTP 401.*Invalid admin token"),
    "admin-no-token": ("admin stats", 3, "Missing Authorization"),
    "admin-start": ("admin start", 0, "is accepting"),
    "admin-stop": ("admin stop", 0, "no longer accepting"),
    "admin-stats": ("admin stats", 0, '"num_run.B200": 77'),
    "admin-stats-last-day": ("admin stats --last-day", 0, '"num_users": 5'),
    "admin-submission": ("admin get-submission 1", 0, '"user_id": "1234567890123456789"'),
    "admin-submission-ranked": ("admin get-submission 25", 0, '"submission_id": 25'),
    "profile-afterwards-admin": ("admin get-submission 27", 0, '"mode": "profile.0"'),
    "admin-submission-not-found": ("admin get-submission 999999", 4, "HTTP 404.*not found"),
    "admin-submission-delete": ("admin delete-submission 1", 0, "Deleted submission 1"),
    "admin-submission-delete-missing": ("admin delete-submission 999999", 0, "if it existed"),
    "admin-leaderboard-create": ("admin create-leaderboard qr_v2", 0, "qr_v2-dev"),
    "admin-leaderboard-create-bad": ("admin create-leaderboard nope", 4, "Invalid problem dir"),
    "admin-leaderboard-delete-force": ("admin delete-leaderboard qr_v2-dev --force", 0, "Deleted"),
    "admin-leaderboard-delete-missing": ("admin delete-leaderboard nope", 0, "if it existed"),
    "admin-leaderboard-delete-refused": ("admin delete-leaderboard qr_v2-dev", 4, "existing subm"),
    "admin-invites-create": ("admin generate-invites --leaderboards closed_lb --count 2", 0,
                             "^Acaj5ccNYn3KDykBbFCBXA\n9kSyvA8XyIW9d7w-EuSy8A\n$"),
    "admin-invites-unknown-leaderboard": ("admin generate-invites --leaderboards nope", 4, "exist"),
    "admin-invites-list": ("admin list-invites closed_lb", 0, "Acaj.* alice +1234567890123456789"),
    "admin-invite-revoke": ("admin revoke-invite 9kSyvA8XyIW9d7w-EuSy8A", 0, "never claimed"),
    "admin-invite-revoke-unknown": ("admin revoke-invite nope", 4, "Invalid invite code"),
    "auth-init-discord": ("register discord", 0, r"^https://discord\.com/\S+\n$"),
    "auth-init-github": ("reregister github", 0, r"^https://github\.com/\S+\n$"),
    "auth-linked": ("whoami", 0, "POPCORN_CLI_ID works"),
    "auth-unlinked": ("whoami", 3, "HTTP 401"),
    "auth-unknown-id": ("whoami", 3, "popcorn register"),
    "delete": ("submissions delete 26 --force", 0, "26 deleted"),
    "delete-again": ("submissions delete 26 --force", 4, "not found"),
    "delete-other": ("submissions delete 21 --force", 3, "someone else's"),
    "join": ("join Acaj5ccNYn3KDykBbFCBXA", 0, "closed_lb"),
    "join-again": ("join Acaj5ccNYn3KDykBbFCBXA", 0, "closed_lb"),
    "join-claimed": ("join Acaj5ccNYn3KDykBbFCBXA", 4, "already been claimed"),
    "join-invalid": ("join nope", 4, "Invalid invite code"),
    "leaderboards": ("leaderboards", 0, r"qr_v2 +2100-12-31 00:00 .* 12  B200, H100"),
    "ranking": ("rank qr_v2 --gpu b200", 0, r"1  bob +326 µs(.|\n)*2  çarol 🍿 +653 µs +\+100.0%"),
    "ranking-real": ("rank transpose --gpu H100", 0, "1  alice +95.5 µs"),
    "ranking-tiny-score": ("rank vectoradd_v2 --gpu B200", 0, "0.12 ns"),
    "ranking-empty": ("rank QR_V2 --gpu B200", 0, "Nobody"),
    "ranking-closed": ("rank closed_lb --gpu B200", 3, "popcorn join"),
    "ranking-nan": ("rank eigh --gpu H100", 6, "HTTP 500.*Internal Server Error"),
    "ranking-unknown-leaderboard": ("rank nope --gpu B200", 4, "HTTP 500.*does not exist"),
    "user-submissions": ("submissions list", 0, r"^ID +Leaderboard +File +Time +GPU\(s\) +Status +"
                         r"Score\n-+\n20 +qr_v2 +submission.py +\S+ +B200 +done +0.00065294468468"),
    "user-submissions-page-1": ("submissions list --leaderboard qr_v2 --limit 2", 0, "\n19 "),
    "user-submissions-nan": ("submissions list", 0, "H100 +done +-"),
    "user-submissions-tiny-score": ("submissions list --limit 1", 0, " 0.000000000123456789\n"),
    "user-submissions-unknown-leaderboard": ("submissions list --leaderboard nope", 4, "'nope'"),
    "profile-afterwards-list": ("submissions list --limit 1", 0, "27 +transpose"),
    "profile-afterwards-detail": ("wait 27", 4, "keeps no captures"),
    "profile-disconnect-after": ("submissions show 53", 0, "Status: +done(.|\n)*def custom_kernel"),
    "profile-disconnect-later": ("wait 53", 6, "before it gave a result"),
    "submit-profile-background-2-done": ("submissions show 17 --no-code", 0, "profile.4 on H100"),
    "user-submission-not-found": ("submissions show 999999", 4, "not found"),
    "user-submission-other": ("wait 21", 3, "Not authorized"),
    "poll-pending": ("wait 81 --timeout 0.5", 6, "popcorn wait 81"),
    "poll-restart-was-pending": ("wait 81 --timeout 0.5", 6, "popcorn wait 81"),
    "poll-restart-sigterm": ("wait 82 --timeout 0.5", 6, "popcorn wait 82"),
    "poll-restart-was-running": ("wait 57", 6, "the service says"),
}


def content_of(described):
    if match := re.fullmatch(r"@(\d+) bytes of '(.)'@", described):
        return match[2].encode() * int(match[1])
    if match := re.fullmatch(r"@hex (\w+)@", described):
        return bytes.fromhex(match[1])
    return described.encode()


def server_words(name):
    body = recordings.exchange(name)["response"]["body"]
    detail = json.loads(body.rsplit("data: ", 1)[-1])["detail"]
    return detail if isinstance(detail, str) else f"{detail[-1]['loc'][-1]}: {detail[-1]['msg']}"


def each(table):
    return [(name, status) for status, names in table.items() for name in names.split()]


def sequence_of(job):
    return sorted(path.stem for path in (DATA / "recordings").glob(f"{job}-[0-9]-*"))


class Player(HostedTest):
    def upload(self, name, *extra, status):
        """Runs the command that makes the recorded request, and checks that it did."""
        request = recordings.exchange(name)["request"]
        fields = dict(request["form"])
        file = fields.pop("file")
        route, board, gpu, *mode = request["path"].split("/")[1:]
        self.write(file["filename"], content_of(file["content"]))
        self.service.requests.clear()
        path = request["path"].replace("TEST", "test")
        self.service.script(f"POST {path}", recordings.recorded_reply(name, TRACE))
        done = self.popcorn(
            "submit", file["filename"], "--leaderboard", board, "--gpu", gpu, "--mode",
            *(mode or [route]), "--no-tui", *extra,
            *(f"--{key.replace('_', '-')}={value}" for key, value in fields.items()), status=status)
        (sent,) = self.posts()
        self.assertEqual((sent.path, sent.form, sent.file_name), (path, fields, file["filename"]))
        self.assertTrue(sent.file == content_of(file["content"]))
        return done


class UploadTest(Player):
    def test_refusals(self):
        for name, status in each(REFUSED_UPLOADS):
            with self.subTest(name):
                done = self.upload(name, "--no-check", status=status)
                self.assertIn(server_words(name).replace("\n", "\n  | "), done.stderr)
                self.assertEqual((done.stdout, done.stderr.count("error: ")), ("", 1))
                self.assertEqual(len(self.runs()), int(status == 6))

    def test_the_checks_find_each_fault_of_the_file_before_the_upload(self):
        for name in REFUSED_UPLOADS[2].split():
            with self.subTest(name):
                file = recordings.exchange(name)["request"]["form"]["file"]
                self.write(file["filename"], content_of(file["content"]))
                done = self.popcorn(file["filename"], "--leaderboard=qr_v2", "--profile", status=2)
                self.assertRegex(done.stderr, r"^error: submission\.\w+:\d+:\d+: ")
        self.assertEqual(self.service.requests, [])

    def test_the_checks_pass_what_the_service_accepts(self):
        for name in ACCEPTED_UPLOADS.split():
            with self.subTest(name):
                number = json.loads(recordings.exchange(name)["response"]["body"])["details"]["id"]
                self.assertEqual(self.upload(name, "--detach", status=0).stdout, f"{number}\n")

    def test_replies_to_requests_that_popcorn_never_makes(self):
        for name, status in each(NEVER_SENT):
            with self.subTest(name):
                background = recordings.exchange(name)["request"]["path"].startswith("/submission")
                route = "/submission/qr_v2/B200/test" if background else "/profile/qr_v2/B200"
                self.service.script(f"POST {route}", recordings.recorded_reply(name, TRACE))
                done = self.popcorn("submission.py", "--leaderboard=QR_V2", "--gpu=b200",
                                    "--mode=test" if background else "--profile", status=status)
                self.assertIn(server_words(name) if status else "", done.stderr)
                self.assertEqual(self.posts()[-1].file, KERNEL.encode())

    def test_profiles(self):
        for name, (status, overall, shapes, words) in PROFILES.items():
            with self.subTest(name):
                done = self.upload(name, "--artifacts-dir", name, status=status)
                run = self.only_run(self.cwd / name)
                self.assertEqual((self.manifest(run)["status"], self.statuses(run)),
                                 (overall, shapes.split()))
                self.assertIn(words, done.stderr)
                self.assertEqual(done.stdout.count("ncu-details.txt\n"),
                                 shapes.count("ok") + shapes.count("wrong_output"))

    def test_profiles_on_the_older_route(self):
        for name, count in OLDER_PROFILES.items():
            path = recordings.exchange(name)["request"]["path"]
            _, board, gpu, _ = path.split("/")
            self.service.script(f"POST /profile/{board}/{gpu}",
                                recordings.recorded_reply("unpatched-profile-route"))
            self.service.script(f"POST {path}", recordings.recorded_reply(name, TRACE))
            self.popcorn("submission.py", "--leaderboard", board, "--gpu", gpu, "--profile",
                         "--artifacts-dir", name)
            self.assertEqual(self.statuses(self.only_run(self.cwd / name)), ["ok"] * count)


class JobPlayer(Player):
    def play(self, jobs):
        for job in jobs:
            with self.subTest(job):
                status, start, words = JOBS[job]
                post, *polls = sequence_of(job)
                path = recordings.exchange(polls[0])["request"]["path"]
                self.service.script(f"GET {path}", *map(recordings.recorded_reply, polls))
                done = self.upload(post, "--output", "out/result.txt", status=status)
                self.assertEqual([sent.path for sent in self.job_requests()[1:]],
                                 [path] * len(polls))
                self.assertEqual(done.stdout[:len(start)], start)
                self.assertIn(f"Submission {path.split('/')[-1]} accepted.\n", done.stderr)
                self.assertIn(words, done.stderr)
                self.assertEqual((self.cwd / "out/result.txt").read_text(), done.stdout)
                self.check_for_brittle_parsers(done)

    def check_for_brittle_parsers(self, done):
        rows, text = re.fullmatch(r"((?s:.*\n\n)?)(\{\n(?s:.*))", done.stdout).groups()
        summary = json.loads(text)
        self.assertEqual(list(summary),
                         ["done", "file_name", "job", "leaderboard", "runs", "submission_id"])
        self.assertTrue(text.startswith('{\n  "done": true,\n') and text.endswith("\n}\n"))
        for run in summary["runs"]:
            self.assertEqual(list(run), ["end_time", "mode", "passed", "runner", "score", "secret",
                                         "start_time"])
            self.assertIsInstance(run["score"], (float, type(None)))
        self.assertEqual("⏱" in rows, "benchmark" in done.args and bool(summary["runs"]))
        if done.returncode == 0:
            self.assertNotRegex(done.stdout + done.stderr, ALARMS)


class RankedJobTest(JobPlayer):
    def test_jobs(self):
        self.play(job for job in JOBS if "leaderboard" in job)


class OtherJobTest(JobPlayer):
    def test_jobs(self):
        self.play(job for job in JOBS if "leaderboard" not in job)


class CommandTest(HostedTest):
    def test_commands(self):
        self.env["POPCORN_ADMIN_TOKEN"] = "the-admin-token"
        for name, (command, status, pattern) in COMMANDS.items():
            with self.subTest(name):
                request = recordings.exchange(name)["request"]
                url = urlsplit(request["path"])
                self.service.requests.clear()
                self.service.scripts.clear()
                self.service.script(f"{request['method']} {url.path}",
                                    recordings.recorded_reply(name))
                done = self.popcorn(*command.split(), status=status)
                self.assertRegex(done.stderr if status else done.stdout, pattern)
                sent = next(sent for sent in self.service.requests
                            if unquote(sent.path) == url.path)
                self.assertEqual(sent.method, request["method"])
                self.assertLessEqual(set(parse_qsl(url.query)), set(sent.query.items()))
                self.assertEqual(json.loads(sent.body or "null"), request.get("json"))
                self.assertEqual(
                    (sent.headers["Authorization"], "X-Popcorn-Cli-Id" in sent.headers),
                    ("Bearer the-admin-token", False) if "admin" in command else
                    (None, not name.startswith(("auth-init", "leaderboards"))))
                document = self.popcorn_json(*command.split(), status=status)
                self.assertEqual("error" in document, status != 0)

    def test_every_recording_is_played(self):
        played = {*ACCEPTED_UPLOADS.split(), *PROFILES, *OLDER_PROFILES, *COMMANDS,
                  *dict(each(REFUSED_UPLOADS) + each(NEVER_SENT)),
                  *(name for job in JOBS for name in sequence_of(job))}
        self.assertEqual({path.stem for path in (DATA / "recordings").iterdir()}, played)
