"""`try`, `score` and `tune` against the replay service."""
import json

from harness import DATA, ROOT
from hosted import HostedTest

PLACE = ["--leaderboard", "transpose", "--gpu", "H200"]
EXAMPLE = ROOT / "examples" / "transpose"


def result_of(name):
    return json.loads((DATA / "results" / f"transpose-{name}.json").read_text())


class HostedLoop(HostedTest):

    def modes(self):
        return [
            post.path.split("/")[-1] if "/profile/" not in post.path else "profile"
            for post in self.posts()
        ]

    def made_up_variants(self, tiles):
        """The service times each at 1 ms over its tile."""
        self.write("submission.py", "TILE = 1\n")
        for tile in tiles:
            result = result_of("tiled-leaderboard")
            facts = result["runs"]["benchmark"]["run"]["result"]
            facts.update({key: str(1e6 / tile) for key in facts if key.endswith(".mean")})
            self.service.add_recording("transpose", f"TILE = {tile}\n".encode(), result)

    def test_try_tells_why_and_spends_no_quota_twice(self):
        self.service.add_recording(
            "transpose", (EXAMPLE / "naive.py").read_bytes(),
            {"runs": {
                "test": result_of("tiled-leaderboard")["runs"]["test"]
            }})
        self.popcorn("try", EXAMPLE / "naive.py", *PLACE, "--benchmark-index", 2)
        for _ in range(2):
            text = self.popcorn("try", EXAMPLE / "tiled.py", *PLACE, "--benchmark-index", 2).stdout
            self.assertIn("faster than the best so far", text)
            self.assertIn("went: uncoalesced_access", text)
        self.assertEqual(self.modes(), ["benchmark", "test", "profile"] * 2)

    def test_score_says_what_first_place_needs(self):
        self.popcorn("submit", EXAMPLE / "naive.py", *PLACE, "--mode", "benchmark")
        self.service.rankings = {("transpose", "H200"): [{"rank": 1, "submission_score": 2e-5}]}
        card = self.popcorn_json("score")
        self.assertEqual((card["ranking_by"], round(card["first_place_ns"])), ("geom", 20000))
        self.assertIn("First place on H200 has 20.0 µs", self.popcorn("score").stdout)

    def test_tune_states_its_runs_and_tests_the_winner(self):
        self.made_up_variants([1, 2, 4])
        done = self.popcorn("tune", "submission.py", *PLACE, "--set", "TILE=1,2,4", "--write")
        self.assertIn("up to 4 runs", done.stderr)
        self.assertEqual(self.modes(), ["benchmark"] * 3 + ["test"])
        self.assertEqual((self.cwd / "submission.py").read_text(), "TILE = 4\n")

    def test_more_than_six_runs_need_max_runs(self):
        self.made_up_variants(range(1, 21))
        tune = ["tune", "submission.py", *PLACE, "--set", "TILE=1..20"]
        self.assertIn("20 runs", self.popcorn(*tune, status=2).stderr)
        self.assertEqual(self.modes(), [])
        self.assertEqual(
            self.popcorn_json(*tune, "--max-runs", 7)["best"]["values"], {"TILE": "20"})
        self.assertEqual(len(self.modes()), 7)
