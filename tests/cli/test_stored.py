"""Run directories and histories, as each release left them, in tests/data/released."""
import shutil
import sqlite3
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
