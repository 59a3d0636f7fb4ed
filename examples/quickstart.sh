#!/usr/bin/env bash
# Builds popcorn, profiles a slow transpose and a fast one, and compares them.
# With a GPU, ncu and Triton it measures them here; otherwise, or with --replay, it replays
# recordings. Your own id and history are not touched, and nothing leaves this machine.
set -euo pipefail
# shellcheck source=src/packaging/prerequisites.sh
. "$(dirname "$0")/../src/packaging/prerequisites.sh"

case ${1:-} in
'' | --replay) ;;
*) echo "usage: $0 [--replay]" >&2 && exit 2 ;;
esac

if [ -z "${POPCORN_BINARY:-}" ]; then
    need_build_tools
    command -v python3 >/dev/null || need python3 python
    build "$root/build"
fi
binary=${POPCORN_BINARY:-$root/build/popcorn}

scratch=$(mktemp -d "${TMPDIR:-/tmp}/popcorn-quickstart.XXXXXX")
service=
trap '[ -z "$service" ] || kill "$service"; rm -rf "$scratch/home"' EXIT
mkdir "$scratch/home"
cp -R "$root/examples/transpose" "$scratch"
cd "$scratch"
export PYTHONUSERBASE=${PYTHONUSERBASE:-$HOME/.local} # where pip may have put Triton
export HOME=$scratch/home XDG_STATE_HOME=$scratch/home XDG_CACHE_HOME=$scratch/home
export POPCORN_API_URL=http://127.0.0.1:9 no_proxy=127.0.0.1
unset POPCORN_CLI_ID POPCORN_SUBMITTER_ID POPCORN_NO_HISTORY

popcorn() {
    printf '\n$ popcorn %s\n' "$*"
    "$binary" "$@"
}

can_measure() {
    command -v nvidia-smi >/dev/null && "$binary" doctor --require gpu,triton,ncu >/dev/null 2>&1
}

start_replay_service() {
    mkfifo home/url
    python3 "$root/tests/service/replay.py" >home/url &
    service=$!
    read -r POPCORN_API_URL <home/url
    export POPCORN_CLI_ID=00000000-0000-4000-8000-000000000001
}

if [ -z "${1:-}" ] && can_measure; then
    where=(--local --task transpose)
    origin="These captures are measured now, on this machine's GPU."
else
    start_replay_service
    where=(--leaderboard transpose)
    origin="These captures are recordings from an H200, replayed on loopback. Nothing is measured now."
fi

printf '\n%s\n' "$origin"
popcorn submit transpose/naive.py "${where[@]}" --profile --benchmark-index 2
popcorn submit transpose/tiled.py "${where[@]}" --profile --benchmark-index 2
popcorn diff @prev @last

cat <<END

$origin
Both runs are in $scratch, for 'popcorn report'.

To profile qr_v2 on the real service:

  $(printf %q "$root/src/packaging/install.sh")
  popcorn register github
  popcorn setup --leaderboard qr_v2 --gpu B200
  cd linalg/qr_v2
  popcorn submit submission.py --leaderboard qr_v2 --profile --benchmark-index 0
END
