#!/usr/bin/env bash
# Fuzzes parsers under ASan and UBSan: run.sh [SECONDS [NAME]...], by default each for 300 s.
# An input that finds a fault is left in build-fuzz/; once it is fixed, add it to corpus/NAME/.
set -euo pipefail
# shellcheck source=src/packaging/prerequisites.sh
. "$(dirname "$0")/../../src/packaging/prerequisites.sh"

seconds=${1:-300} names=("${@:2}") corpus=$root/tests/fuzz/corpus
if [ ${#names[@]} = 0 ]; then
    for folder in "$corpus"/*; do names+=("${folder##*/}"); done
fi

need_build_tools
need "clang libclang-rt-dev libcmocka-dev" "llvm cmocka"
build "$root/build-fuzz" -DCMAKE_C_COMPILER=clang -DPOPCORN_TESTS=ON -DPOPCORN_FUZZ=ON \
    -DPOPCORN_SANITIZE=address,undefined
cd "$root/build-fuzz"
for name in "${names[@]}"; do
    mkdir -p "found/$name"
    "tests/fuzz_$name" -max_total_time="$seconds" -timeout=20 "found/$name" "$corpus/$name" \
        2>"$name.log" || { tail -n 60 "$name.log" && exit 1; }
    echo "$name: $(tail -n 1 "$name.log")"
done
