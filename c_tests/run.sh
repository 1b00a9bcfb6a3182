#!/usr/bin/env bash
# Runs the staged C and C++ clients. It needs no cargo and no compiler: `make test-programs`
# builds them, and build/ can then be copied to a GPU machine along with this script.
set -uo pipefail

usage() {
    echo "usage: $0 --gpu|--sim [BUILD_FOLDER [PROGRAM_PATTERN]]" >&2
    exit 2
}

case ${1:-} in
--gpu | --sim) export TEST_TARGET=${1#--} ;;
*) usage ;;
esac
build=$(cd "${2:-$(dirname "$0")/../build}" && pwd) || usage

unset "${!GPUSHIM_@}"
if [[ $TEST_TARGET == sim ]]; then
    export LD_LIBRARY_PATH=$build/lib/gpushim/sim
fi

log=$(mktemp)
trap 'rm -f "$log"' EXIT
for program in "$build"/c_tests/${3:-*}; do
    [[ -f $program && -x $program ]] || continue
    "$program" || [[ $? == 1 ]] || echo "FAILED ${program##*/} did not run"
done | tee "$log"

awk '/^swept / { faults += $2; forks += $4; exits += $6; shortages += $8 }
    END { if (faults) print "sweep:", faults, "faults,", forks, "forks,", exits, "exits,", shortages, "descriptor shortages" }' "$log"
passed=$(grep -c '^ok ' "$log")
failed=$(grep -c '^FAILED ' "$log")
echo "$TEST_TARGET: $passed passed, $failed failed, $(grep -c '^skipped ' "$log") skipped"
((passed > 0 && failed == 0))
