#!/usr/bin/env bash
# Builds popcorn and runs every test: run.sh [--sanitize LIST] [NAME]...
# LIST is for -fsanitize=, such as address,undefined. NAMEs narrow the tests of the binary.
set -euo pipefail
# shellcheck source=src/packaging/prerequisites.sh
. "$(dirname "$0")/../src/packaging/prerequisites.sh"

directory=$root/build sanitizers=
if [ "${1:-}" = --sanitize ]; then
    sanitizers=${2:?--sanitize needs a list}
    directory=$root/build-${sanitizers%%,*}
    shift 2
fi

need_build_tools
need "libcmocka-dev python3 git g++ openssl zstd file dpkg-dev" "cmocka python"
build "$directory" -DPOPCORN_TESTS=ON -DPOPCORN_SANITIZE="$sanitizers" ${CI:+-DPOPCORN_WERROR=ON}

export POPCORN_BINARY=$directory/popcorn POPCORN_SANITIZED=$sanitizers
status=0
(cd "$directory" && ctest --output-on-failure) || status=1
python3 "$root/tests/cli/run.py" "$@" || status=1
exit $status
