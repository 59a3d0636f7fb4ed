#!/usr/bin/env bash
# Profiles a kernel, and fails if it has become slower than a baseline.
#
#     ci.sh KERNEL BASELINE [SUBMIT_OPTION]...
#
# BASELINE is a folder to commit; UPDATE_BASELINE=1 writes it. GATES has the rules, one on each
# line. OUT (default popcorn-ci) gets summary.md, the ncu-details.csv files and the whole run.
# The exit status is popcorn's: 8 for a regression, and 2 for a gate that could not be judged.
set -euo pipefail

if [ $# -lt 2 ]; then
    echo "usage: $0 KERNEL BASELINE [SUBMIT_OPTION]..." >&2
    exit 2
fi
kernel=$1 baseline=$2
shift 2
popcorn=${POPCORN:-popcorn} out=${OUT:-popcorn-ci}

# Replaces the capture in folder $2 with the manifest and the details of the run in $1.
keep_details() {
    mkdir -p "$2"
    rm -rf "$2/result-0"
    cp "$1/manifest.json" "$2"
    for details in "$1"/result-0/profile-*/ncu-details.csv; do
        shape=$2/result-0/$(basename "$(dirname "$details")")
        mkdir -p "$shape"
        cp "$details" "$shape"
    done
}

gates=()
while read -r rule; do
    [ -z "$rule" ] || gates+=(--fail-if "$rule")
done <<<"${GATES:-duration>+5%}"

# Before the profile, which uses up quota.
if [ ${#gates[@]} = 0 ]; then
    echo "$0: GATES has no rule" >&2
    exit 2
fi
if [ "${UPDATE_BASELINE:-}" != 1 ] && [ ! -f "$baseline/manifest.json" ]; then
    echo "$0: there is no baseline in '$baseline'; UPDATE_BASELINE=1 makes one" >&2
    exit 2
fi

mkdir -p "$out"
rm -f "$out/summary.md"
runs=$(mktemp -d "$out/run.XXXXXX")
"$popcorn" submit "$kernel" --profile --no-tui --artifacts-dir "$runs" "$@"
keep_details "$runs"/popcorn-profile-* "$out/details"

if [ "${UPDATE_BASELINE:-}" = 1 ]; then
    keep_details "$out/details" "$baseline"
    echo "The baseline is in '$baseline'."
    exit 0
fi

status=0
"$popcorn" diff "$baseline" "$out/details" "${gates[@]}" -o "$out/summary.md" || status=$?
if [ -f "$out/summary.md" ]; then
    tee -a "${GITHUB_STEP_SUMMARY:-/dev/null}" <"$out/summary.md"
fi
exit $status
