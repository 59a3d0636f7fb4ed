files:
  - {"name": "submission.py", "source": "@SUBMISSION@"}
  - {"name": "eval.py", "source": "eval.py"}
lang: "py"
description: Sum the integers below n. Needs no GPU.
config:
  main: "eval.py"
ranking_by: "geom"
tests:
  - {"n": 1}
  - {"n": 10, "case": "dense"}
benchmarks:
  - {"n": 100}
  - {"n": 400}
  - {"n": 1600}
