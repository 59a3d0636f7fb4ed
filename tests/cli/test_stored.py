"""Run directories and histories, as each release left them, in tests/data/released."""
import random
import shutil
import sqlite3
import time
from contextlib import closing

from harness import DATA
from test_golden import TRANSPOSE, HostedSession


class StoredTest(HostedSession):
    """The stored files name /WORK and http://SERVICE, and hold each capture as its zip alone."""

    def restore(self, release):
        self.database = self.home / ".local" / "state" / "popcorn" / "history.db"
        shutil.copytree(DATA / "released" / release / "run", self.cwd / "run")
        for archive in self.cwd.glob("run/result-0/*.zip"):
            shutil.unpack_archive(archive, archive.with_suffix(""))
        dump = (DATA / "released" / release / "history.sql").read_text()
        self.database.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(self.database)) as history:
            history.executescript(dump.replace("/WORK", str(self.cwd))
                                  .replace("http://SERVICE", self.service.url))


class Releases(StoredTest):
    def test_stored_by_1_0_0(self):
        self.restore("1.0.0")
        for command in ("history", "history --best", "history show 2", "history show 3",
                        "diff @1 @2"):
            self.show_with_json(*command.split())
        for command in ("history show 1 --code", "report run", "report @last --format kv",
                        "hotspots @3", "metrics run --set roofline"):
            self.show(*command.split())
        self.show("submit", "tiled.py", *TRANSPOSE, "--profile", "--benchmark-index", 2)
        self.show("diff", "@prev", "@last")
        self.assert_golden()

    def test_stored_by_1_1_0(self):
        self.restore("1.1.0")
        self.show_with_json("history")
        for command in ("history show 4", "history show 6 --code", "history --best", "report run",
                        "report @3 --format kv", "diff @2 @6", "score @2"):
            self.show(*command.split())
        self.assert_golden()

    def test_stored_by_1_2_0(self):
        self.restore("1.2.0")
        self.show_with_json("history")
        for command in ("history show @best --code", "history --best", "report run",
                        "report @best --format kv", "diff @1 @best", "score @best"):
            self.show(*command.split())
        self.assert_golden()


class Migration(StoredTest):
    def version(self):
        with closing(sqlite3.connect(self.database)) as history:
            self.assertEqual(history.execute("PRAGMA integrity_check").fetchall(), [("ok",)])
            return history.execute("PRAGMA user_version").fetchone()[0]

    def test_a_kill_at_any_moment_loses_nothing(self):
        self.restore("1.1.0")
        with closing(sqlite3.connect(self.database)) as history, history:
            for _ in range(12):  # enough rows for the migration to take a while
                history.execute("INSERT INTO runs (series, created, mode, outcome, sha256, ranked, "
                                "timed_shapes) SELECT 1, created, 'test', 'passed', sha256, 0, 0 "
                                "FROM runs")
        old, journal = self.database.read_bytes(), self.database.with_name("history.db-journal")
        whole = [self.popcorn("history", *words).stdout for words in (["show", 4], ["--best"])]
        chance, cut_short = random.Random(3), 0
        for _ in range(8):
            self.database.write_bytes(old)
            process = self.start("history")
            while process.poll() is None and not journal.exists():
                pass
            time.sleep(chance.choice([0, 0.002, 0.01, 0.03]))
            process.kill()
            process.wait()
            cut_short += journal.exists()
            self.assertEqual([self.popcorn("history", *words).stdout
                              for words in (["show", 4], ["--best"])], whole)
            self.assertEqual(self.version(), 2)
        self.assertGreater(cut_short, 0)

    def test_an_old_history_that_cannot_be_written_is_still_read(self):
        self.restore("1.1.0")
        with open(self.database, "r+b") as file:
            file.seek(18)  # the version of the format that a writer must know
            file.write(b"\x09")
        self.assertEqual(self.popcorn_json("history", "show", "@best")["id"], 6)
        self.assertEqual(self.version(), 1)

    def test_runs_of_an_unknown_task_are_never_reused(self):
        self.restore("1.0.0")
        tried = self.popcorn_json("try", "tiled.py", *TRANSPOSE, "--no-profile")
        self.assertEqual((tried["benchmark"]["status"], tried["answer"]), ("passed", "first"))
