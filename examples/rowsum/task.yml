files:
  - {"name": "submission.cu", "source": "@SUBMISSION@"}
  - {"name": "eval.cu", "source": "eval.cu"}
  - {"name": "task.h", "source": "task.h"}
  - {"name": "eval.h", "source": "../../include/popcorn/eval.h"}
lang: "cu"
description: Sum each row of a rows x cols float32 matrix.
config:
  sources: ["eval.cu", "submission.cu"]
  compile_flags: ["-lineinfo"]
templates:
  CUDA: "naive.cu"
ranking_by: "geom"
tests:
  - {"rows": 1, "cols": 1, "seed": 1}
  - {"rows": 33, "cols": 1025, "seed": 2}
benchmarks:
  - {"rows": 1024, "cols": 1024, "seed": 11}
  - {"rows": 262144, "cols": 512, "seed": 12}
