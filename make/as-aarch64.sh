#!/usr/bin/env bash
# Runs a command with compilers for aarch64, in a namespace where the kernel hands their programs to QEMU.
set -euo pipefail

export CC=aarch64-linux-gnu-gcc CXX=aarch64-linux-gnu-g++ AR=aarch64-linux-gnu-ar STRIP=aarch64-linux-gnu-strip
export CARGO_BUILD_TARGET=aarch64-unknown-linux-gnu CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=$CC
export TEST_EMULATED=1

# A QEMU that is linked dynamically would get the tests' LD_PRELOAD itself.
"$(dirname "$0")/need.sh" "$CC" "$CXX" qemu-aarch64-static
[[ -d $(rustc --print target-libdir --target "$CARGO_BUILD_TARGET") ]] || rustup target add "$CARGO_BUILD_TARGET"

binfmt=/proc/sys/fs/binfmt_misc
if ! unshare --map-root-user --mount mount -t binfmt_misc none "$binfmt"; then
    echo 'make: running aarch64 programs without root needs Linux 6.7, and user namespaces' >&2
    exit 1
fi

# QEMU takes the C library from the cross compiler's folder.
root=$(realpath "$(dirname "$("$CC" -print-file-name=libc.so.6)")/..")
aarch64_elf='M::\x7fELF\x02\x01\x01\x00\x00\x00\x00\x00\x00\x00\x00\x00\x02\x00\xb7\x00'
of_any_kind='\xff\xff\xff\xff\xff\xff\xff\x00\xff\xff\xff\xff\xff\xff\xff\xff\xfe\xff\xff\xff'
rule=":aarch64:$aarch64_elf:$of_any_kind:$(command -v qemu-aarch64-static):PF"

# shellcheck disable=SC2016 # The inner shell expands them.
exec unshare --map-root-user --mount sh -ec '
    mount -t binfmt_misc none "$1" && printf %s "$2" >"$1/register" && export QEMU_LD_PREFIX="$3" && shift 3
    exec unshare --map-user=1000 --map-group=1000 "$@"' sh "$binfmt" "$rule" "$root" "$@"
