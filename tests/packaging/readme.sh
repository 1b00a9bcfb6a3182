#!/usr/bin/env bash
# Runs the README's commands as a reader would, in a scratch folder. `make test` sets the path for pip's build.
#
# A line's comment can excuse it: one that "needs a GPU" or "needs root" is skipped, and one that "fails with no GPU" may fail.
# shellcheck disable=SC2317 # The README's lines call the functions.
set -uo pipefail
repository=$(cd "$(dirname "$0")/../.." && pwd) readme=$(realpath "${1:-$repository/README.md}")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch" && ln -s "$repository"/{build,examples} . || exit
unset "${!GPUSHIM_@}"

make() { command make -C "$repository" "$@"; }

python3() {
    [[ $* == '-m pip install'* ]] || { command python3 "$@"; return; }
    (cd "$repository" && command "${PYTHON:-python3}" "$@" --no-build-isolation --no-index --target "$scratch/site") &&
        site/bin/gpushim run --sim -- python3 examples/upload.py
}

# The first screen's lines use what the sections below it set up, so they come last.
commands() {
    awk '/^## / { below = 1 }
         /^```/ { kind = substr($0, 4); next }
         kind == "diff" { $0 = substr($0, 2) }
         kind == "sh" || kind == "diff" { if (below) print; else first = first $0 "\n" }
         END { printf "%s", first }' "$readme"
}

passed=0 failed=0 skipped=0
while IFS= read -r line; do
    # `make test` is what runs this.
    [[ $line != 'make test '* ]] || continue
    if [[ $line =~ \#\ (needs\ (a\ GPU|root)) ]]; then
        echo "skipped packaging/readme: ${line%%  *} (${BASH_REMATCH[1]})" && ((++skipped))
    elif eval "$line" >output 2>&1 </dev/null || [[ $? == 1 && $line == *'# fails with no GPU'* ]]; then
        echo "ok packaging/readme: ${line%%  *}" && ((++passed))
    else
        cat output && echo "FAILED packaging/readme: $line" && ((++failed))
    fi
done < <(commands)
echo "readme: $passed passed, $failed failed, $skipped skipped"
exit $((failed > 0))
