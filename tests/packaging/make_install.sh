#!/usr/bin/env bash
# What make adds to packaging/install.sh. These tests call make, so they are not among cargo's.
# shellcheck disable=SC2317 # The tests are called by name.
set -uo pipefail
cd "$(dirname "$0")/../.." || exit

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# As root would run it after a user's `make`.
make_without_cargo() { env -i PATH="$PATH" make -s CARGO=false "$@"; }

names_with_spaces_and_quotes_reach_install_and_uninstall() {
    local variables=(DESTDIR="$1/a b" PREFIX="/Jo's place" LIBDIR='my "lib"')
    make_without_cargo install "${variables[@]}" &&
        [[ -f "$1/a b/Jo's place/my \"lib\"/libgpushim.so.1" ]] &&
        make_without_cargo uninstall "${variables[@]}" &&
        [[ -z $(find "$1" ! -type d) ]]
}

the_default_is_usr_local_lib() {
    make_without_cargo install DESTDIR="$1" && [[ -f $1/usr/local/lib/libgpushim.so.1 ]]
}

a_stale_build_is_not_installed() {
    local complaint
    ! complaint=$(make_without_cargo install DESTDIR="$1" --assume-new=src/lib.rs 2>&1) &&
        [[ $complaint == *'Run make first'* && -z $(ls -A "$1") ]]
}

passed=0 failed=0
for test in names_with_spaces_and_quotes_reach_install_and_uninstall the_default_is_usr_local_lib \
    a_stale_build_is_not_installed; do
    if "$test" "$(mktemp -d -p "$scratch")"; then
        echo "ok packaging/make_install: $test" && ((++passed))
    else
        echo "FAILED packaging/make_install: $test" && ((++failed))
    fi
done
echo "make: $passed passed, $failed failed, 0 skipped"
exit $((failed > 0))
