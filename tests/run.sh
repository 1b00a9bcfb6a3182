#!/usr/bin/env bash
# What `make test` runs once everything is built: each suite, and then a summary whose last line is the total.
set -uo pipefail
cd "$(dirname "$0")/.." || exit

log=$(mktemp)
trap 'rm -f "$log"' EXIT
summary=''
passed=0 failed=0 skipped=0

# A suite ends with "NAME: N passed, N failed, N skipped". One that fails in any other way counts as a failure.
suite() {
    "$@" | tee "$log"
    local status=${PIPESTATUS[0]} counts=(0 0 0)
    if [[ $(tail -n 1 "$log") =~ :\ ([0-9]+)\ passed,\ ([0-9]+)\ failed,\ ([0-9]+)\ skipped$ ]]; then
        counts=("${BASH_REMATCH[@]:1}")
    fi
    if ((counts[1] == 0 && (status != 0 || counts[0] == 0))); then
        echo "FAILED $*: status $status" >>"$log"
        counts[1]=1
    fi
    ((passed += counts[0], failed += counts[1], skipped += counts[2]))
    summary+=$(grep -aE '^(skipped|FAILED) |^test .* FAILED$|^[a-z]+: [0-9]+ passed' "$log" | awk '!seen[$0]++')$'\n'
}

rust_tests() {
    "${CARGO:-cargo}" test --locked --workspace --no-fail-fast --color never 2>&1 | awk -f tests/support/summary.awk
}

suite rust_tests
suite tests/packaging/make_install.sh
suite tests/packaging/readme.sh
suite tests/python/run.sh
suite c_tests/run.sh --sim

printf '\n%stotal: %d passed, %d failed, %d skipped\n' "$summary" "$passed" "$failed" "$skipped"
((failed == 0))
