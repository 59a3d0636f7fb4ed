files:
  - {"name": "submission.py", "source": "@SUBMISSION@"}
  - {"name": "eval.py", "source": "eval.py"}
lang: "py"
config:
  main: "eval.py"
ranking_by: "geom"
tests:
  - {"n": 3}
benchmarks:
  - {"n": 20}
  - {"n": 250}
