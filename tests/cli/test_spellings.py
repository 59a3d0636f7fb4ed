"""The spellings of text: UTF-16, the widths of characters, and the parts of a URL."""
import sqlite3
import unicodedata
from contextlib import closing

from captures import DURATION, CaptureTest, details
from hosted import EXAMPLE, HostedTest, Replay
from reports import raw_csv

PIECE = 64 * 1024  # what the text reader takes at a time
ENCODINGS = [(mark, order) for mark in ("\ufeff", "") for order in ("utf-16-le", "utf-16-be")]


def columns(text):
    return sum(1 + (unicodedata.east_asian_width(character) in "WF")
               for character in text if not unicodedata.combining(character))


class Utf16(CaptureTest):
    def names(self, text, order):
        launches = self.read(text.encode(order, "surrogatepass"))["launches"]
        return [launch["kernel"] for launch in launches]

    def test_a_lone_surrogate_costs_one_character(self):
        names = ["a\ud83db", "a\ude00c", "\ude00\ud83dd", "\ud83d😀e"]
        table = details(*((at, name, DURATION, "ns", 5) for at, name in enumerate(names)))
        for mark, order in ENCODINGS:
            self.assertEqual(self.names(mark + table, order), ["a�b", "a�c", "��d", "�😀e"])

    def test_characters_around_the_end_of_a_piece(self):
        for mark, order in ENCODINGS:
            room = PIECE // 2 - len(mark) - details((0, "@", "", "", "")).index("@")
            for odd, read in (("😀", "😀"), ("\ud83d", "�")):
                for before in range(room - 2, room + 1):
                    table = details((0, "k" * before + odd + "z", DURATION, "ns", 5),
                                    (1, "next", DURATION, "ns", 5))
                    first, second = self.names(mark + table, order)
                    self.assertEqual((len(first), first[-3:], second),
                                     (before + 2, f"k{read}z", "next"))


class Widths(CaptureTest):
    def test_columns_line_up_whatever_the_script(self):
        names = ["plain", "転置カーネル", "커널", "ｗｉｄｅ", "fast🚀", "cafe\u0301", "ядро", "🫠"]
        names = [name for name in names if unicodedata.category(name[0]) != "Cn"]
        path = self.write("wide.csv", raw_csv(*((name, {DURATION: 7000}) for name in names)))
        for args in (["report", path, "--top", 9], ["diff", path, path]):
            lines = self.popcorn(*args).stdout.splitlines()
            rows = [next(line for line in lines if name in line and "7.00" in line)
                    for name in names]
            self.assertEqual(len({columns(row[:row.index("7.00")]) for row in rows}), 1, rows)


class UnderAnyPath(Replay):
    def answer(self, request):
        routes = {"submission", "user", "leaderboards"}
        while request.segments and request.segments[0] not in routes:
            del request.segments[0]
        return super().answer(request)


class HistoryKeys(HostedTest):
    """A run is found again only if its service's key is spelt as release 1.0.0 stored it."""

    def sql(self, *statement):
        with closing(sqlite3.connect(self.home / ".local/state/popcorn/history.db")) as db, db:
            return db.execute(*statement).fetchall()

    def submit(self, url):
        self.popcorn("submit", EXAMPLE / "naive.py", "--mode", "benchmark",
                     env={"POPCORN_API_URL": url})

    def test_the_key_that_is_stored(self):
        port = self.serve(UnderAnyPath()).server_address[1]
        for typed, key in {
                "http://127.0.0.1:%/": "http://127.0.0.1:%",
                " HTTP://LocalHost:%// ": "http://localhost:%",
                "http://me:secret@127.0.0.1:0%": "http://127.0.0.1:%",
                "http://127.1:%/Api/v1/": "http://127.0.0.1:%/Api/v1",
                "http://127.0.0.1:%/a/../b//c/./": "http://127.0.0.1:%/a/../b//c/.",
                "http://127.0.0.1:%/a%2fb%7E;x@y": "http://127.0.0.1:%/a%2fb%7E;x@y"}.items():
            self.submit(typed.replace("%", str(port), 1))
            self.assertEqual(
                self.sql("SELECT service FROM series JOIN runs ON runs.series = series.id "
                         "ORDER BY runs.id DESC LIMIT 1"), [(key.replace("%", str(port), 1),)])

    def test_the_key_that_is_looked_up(self):
        self.submit(self.service.url)
        for key, (same, others) in {
                "https://localhost": (["https://localhost/", "HTTPS://LOCALHOST:443",
                                       "https://me@localhost"],
                                      ["http://localhost", "https://localhost:80"]),
                "http://localhost": (["http://localhost:80//"], ["http://localhost:443"]),
                "http://localhost:8080/Api": (["http://Localhost:8080/Api/"],
                                              ["http://localhost:8080/api"]),
                "http://[::1]:81": (["http://[::1]:81/"], ["http://[::1]"]),
                "https://[::1]": (["https://[::1]:443"], []),
                "http://localhost/é": (["http://localhost/é/"], [])}.items():
            self.sql("UPDATE series SET service = ?", [key])
            for url in same + others:
                runs = self.popcorn_json("history", env={"POPCORN_API_URL": url})["runs"]
                self.assertEqual(len(runs), url in same, (key, url))
