#!/usr/bin/env bash
# Runs the staged C and C++ clients. It needs no cargo and no compiler: `make test-programs`
# builds them, and build/ can then be copied to a GPU machine along with this script.
set -uo pipefail

usage() {
    echo "usage: $0 --gpu|--sim|--valgrind [BUILD_FOLDER [TOPIC/NAME_PATTERN [TEST...]]]" >&2
    exit 2
}

mode=${1:-}
launcher=()
at_once=1
case $mode in
--gpu | --sim) export TEST_TARGET=${mode#--} ;;
--valgrind)
    export TEST_TARGET=sim TEST_UNDER_VALGRIND=1
    # Without fair scheduling a thread that spins can starve the one that it waits for.
    launcher=(valgrind --quiet --fair-sched=yes --error-exitcode=99 --leak-check=full --num-callers=30
        "--show-leak-kinds=definite,indirect" "--errors-for-leak-kinds=definite,indirect"
        "--suppressions=$(cd "$(dirname "$0")" && pwd)/support/valgrind.supp")
    at_once=$(nproc)
    ;;
*) usage ;;
esac
build=$(cd "${2:-$(dirname "$0")/../build}" && pwd) || usage

unset "${!GPUSHIM_@}"
if [[ $TEST_TARGET == sim ]]; then
    export LD_LIBRARY_PATH=$build/lib/gpushim/sim
fi

log=$(mktemp)
trap 'rm -f "$log"' EXIT
# A program exits with 1 if it has reported a failed test itself.
# shellcheck disable=SC2016
find "$build/c_tests" -mindepth 2 -maxdepth 2 -type f -executable -path "*/c_tests/${3:-*}" -print0 | sort -z |
    xargs -0 -r -I {} -P "$at_once" bash -c '"$@" || [[ $? == 1 ]] || echo "FAILED $0 did not run"' {} "${launcher[@]}" {} "${@:4}" |
    tee "$log"

awk '/^swept / { faults += $2; forks += $4; exits += $6; shortages += $8 }
    END { if (faults) print "sweep:", faults, "faults,", forks, "forks,", exits, "exits,", shortages, "descriptor shortages" }' "$log"
passed=$(grep -c '^ok ' "$log")
failed=$(grep -c '^FAILED ' "$log")
echo "${mode#--}: $passed passed, $failed failed, $(grep -c '^skipped ' "$log") skipped"
((passed > 0 && failed == 0))
