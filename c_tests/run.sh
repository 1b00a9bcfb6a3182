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
left_out=()
at_once=$(nproc)
case $mode in
--gpu) export TEST_TARGET=gpu && at_once=1 ;;
--sim) export TEST_TARGET=sim ;;
--valgrind)
    export TEST_TARGET=sim TEST_UNDER_VALGRIND=1
    # Without fair scheduling a thread that spins can starve the one that it waits for.
    # Each test is a new process, whose time goes into translating code, and chasing jumps makes more of that.
    launcher=(valgrind --quiet --fair-sched=yes --vex-guest-chase=no --error-exitcode=99 --leak-check=full --num-callers=30
        "--show-leak-kinds=definite,indirect" "--errors-for-leak-kinds=definite,indirect"
        "--suppressions=$(cd "$(dirname "$0")" && pwd)/support/valgrind.supp")
    # These repeat another program's tests, and only link or include in another way.
    left_out=(! -name '*_no_pie' ! -name '*_shared' ! -name '*_tree')
    ;;
*) usage ;;
esac
build=$(cd "${2:-$(dirname "$0")/../build}" && pwd) || usage

unset "${!GPUSHIM_@}"
if [[ $TEST_TARGET == sim ]]; then
    export LD_LIBRARY_PATH=$build/lib/gpushim/sim
fi

logs=$(mktemp -d)
trap 'rm -rf "$logs"' EXIT

# The harness ends a program's output with its counts. A program that lacks that line, or whose status
# disagrees with it, is one more failure.
run_program() {
    local name=$1 log=$logs/${1//\//.} status failures layer=()
    [[ $name != layer/* ]] || layer=(env GPUSHIM_SIM_CUDA=13.2 "$build/bin/gpushim" run --)
    # Under Valgrind the layer uses the engine only if it is given a threshold.
    [[ $name != layer/* || ${#launcher[@]} == 0 ]] || layer=(env GPUSHIM_SMALLEST_COPY=2M "${layer[@]}")
    "${layer[@]}" "${launcher[@]}" "$build/c_tests/$name" "${@:2}" </dev/null >"$log" 2>&1
    status=$?
    failures=$(awk -v name="$name:" '$1 == "ran" && $2 == name { print $5 }' "$log")
    if [[ ! $failures =~ ^[0-9]+$ ]] || ((status != (failures > 0))); then
        printf '\nFAILED %s: the program ended with status %d\n' "$name" "$status" >>"$log"
        echo "ran $name: 0 ok, 1 failed, 0 skipped" >>"$log"
    fi
    flock "$logs" cat "$log"
}

pattern=${3:-*}
matching() {
    while read -r name; do
        # shellcheck disable=SC2053 # It is a glob, and may have alternatives: @(a|b).
        [[ $name != $pattern ]] || echo "$name"
    done
}
mapfile -t programs < <(find "$build/c_tests" -mindepth 2 -maxdepth 2 -type f -executable \
    "${left_out[@]}" -printf '%P\n' | sort | matching)
((${#programs[@]})) || { echo "FAILED no program matches $pattern" && exit 1; }
running=0
for program in "${programs[@]}"; do
    ((running++ < at_once)) || wait -n
    run_program "$program" "${@:4}" &
done
wait

awk -v mode="${mode#--}" -v programs="${#programs[@]}" '
    /^(skipped|FAILED) / { print }
    /^swept / { faults += $2; forks += $4; exits += $6; shortages += $8 }
    /^ran [^ ]+: [0-9]+ ok, / { programs -= !seen[FILENAME]++; passed += $3; failed += $5; skipped += $7 }
    END {
        failed += programs
        if (faults) print "sweep:", faults, "faults,", forks, "forks,", exits, "exits,", shortages, "descriptor shortages"
        printf "%s: %d passed, %d failed, %d skipped\n", mode, passed, failed, skipped
        exit failed > 0 || passed == 0
    }' "$logs"/*
