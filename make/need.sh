#!/usr/bin/env bash
# Fails, naming them all, if any of the given programs is missing.
set -u

remedy() {
    case $1 in
    *cargo) echo 'install Rust, as with rustup' ;;
    aarch64-*) echo 'install a cross compiler, such as the package g++-aarch64-linux-gnu' ;;
    qemu-*) echo 'install the package qemu-user-static' ;;
    *++) echo 'install a C++ compiler, or name one in CXX' ;;
    *cc | *clang) echo 'install a C compiler, or name one in CC' ;;
    *python*) echo 'install Python, or name one in PYTHON' ;;
    pip) echo "install the package python3-pip, or run $PYTHON -m ensurepip" ;;
    ar | nm | readelf | strip) echo 'install the package binutils' ;;
    findmnt | flock | setarch) echo 'install the package util-linux' ;;
    *) echo "install it with your system's package manager" ;;
    esac
}

is_present() {
    if [[ $1 == pip ]]; then $PYTHON -m pip --version; else command -v "$1"; fi
}

status=0
for program; do
    is_present "$program" >/dev/null 2>&1 || { echo "make: $program is missing: $(remedy "$program")" >&2 && status=1; }
done
exit "$status"
