"""An evaluator that needs no GPU. A shape's time is n microseconds, so scores can be checked."""
import os
import sys

from submission import custom_kernel


def main(mode, cases):
    specs = open(cases).read().splitlines()
    kind = "test" if mode == "test" else "benchmark"
    passed = True
    with os.fdopen(int(os.environ["POPCORN_FD"]), "w", buffering=1) as report:
        print(f"{kind}-count: {len(specs)}", file=report)
        for index, spec in enumerate(specs):
            n = int(dict(part.split(": ") for part in spec.split("; "))["n"])
            print(f"{kind}.{index}.spec: {spec}", file=report)
            if custom_kernel(n) != sum(range(n)):
                passed = False
                facts = {"status": "fail", "error": "the sum is wrong"}
            elif mode in ("test", "profile"):
                facts = {"status": "pass"}
            else:
                facts = {"runs": 3, "err": 0, **dict.fromkeys(("mean", "best", "worst"), n * 1000)}
            report.writelines(f"{kind}.{index}.{key}: {value}\n" for key, value in facts.items())
        print(f"check: {'pass' if passed else 'fail'}", file=report)
    return 0 if passed else 112


sys.exit(main(*sys.argv[1:]))
