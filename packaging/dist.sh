#!/usr/bin/env bash
# Builds a copy of the sources for an old glibc, and packs it as a tarball, a wheel and a .deb. Run it through make.
set -euo pipefail
umask 022

version=$1 zig=$(realpath "$2") source=$(realpath "$3") output=$(realpath "$4")
name=gpushim-$version-$MACHINE-linux
export OLDEST_GLIBC=2.28
export PATH=$source/packaging:$PATH ZIG=$zig ZIG_GLOBAL_CACHE_DIR=$source/../zig-cache
cd "$source"

build() {
    # Messages name source files, which should not tell where this machine keeps them.
    CARGO_ENCODED_RUSTFLAGS=$'-Clinker=old-glibc-cc\x1f'"--remap-path-prefix=${CARGO_HOME:-$HOME/.cargo}=cargo" \
        make all CC=old-glibc-cc CARGO_TARGET_DIR=../cargo
    find build/bin build/lib -type f -executable -exec "${STRIP:-strip}" --strip-unneeded {} +
    packaging/check-glibc.sh "$OLDEST_GLIBC" build
}

# The binaries have these crates inside, and their licences ask that the notices go along.
collect_notices() {
    local name release folder notices
    cargo tree --locked --workspace --edges normal,no-proc-macro --prefix none \
        --exclude gpushim-headers --exclude gpushim-registry --exclude gpushim-test-attribute |
        grep -v ' (/\|^$' | cut -d' ' -f1,2 | sort -u | while read -r name release; do
        folder=$(find "${CARGO_HOME:-$HOME/.cargo}/registry/src" -maxdepth 2 -name "$name-${release#v}" -print -quit)
        mapfile -t notices < <(find "$folder" -maxdepth 1 -type f \( -iname 'licen[cs]e*' -o -iname 'copy*' \))
        ((${#notices[@]})) || { echo "make dist: $name $release has no licence file" >&2 && exit 1; }
        install -D -m 644 -t "build/share/doc/gpushim/third-party/$name-${release#v}" "${notices[@]}"
    done
}

# install_into ROOT PREFIX LIBDIR. Whatever unpacks the archive also removes it, so it needs no manifest.
install_into() {
    DESTDIR=$source/$1 PREFIX=$2 LIBDIR=$3 packaging/install.sh install
    rm "$1$2/$3/gpushim/installed-files"
}

pack_tarball() {
    install_into tarball "/$name" lib
    tar -C tarball --sort=name --owner=0 --group=0 --numeric-owner -czf "$output/$name.tar.gz" "$name"
}

# The tests run on the other toolchain's build, so this one must show that it works too.
try_tarball() {
    mkdir unpacked
    tar -C unpacked --strip-components=1 -xf "$output/$name.tar.gz"
    ${CC:-cc} unpacked/share/doc/gpushim/examples/round_trip.c -Iunpacked/include -Lunpacked/lib -lgpushim \
        -Wl,-rpath,"$PWD/unpacked/lib" -o round_trip
    unpacked/bin/gpushim run --sim -- ./round_trip >/dev/null
}

pack_wheel() {
    local platform=manylinux_${OLDEST_GLIBC/./_}_$MACHINE
    WHEEL_STAGED_FOR=$platform CC=old-glibc-cc "$PYTHON" -m pip wheel --quiet --no-deps --wheel-dir "$output" .
    tests/packaging/wheel.sh "$output/gpushim-$version-py3-none-$platform.whl"
}

pack_deb() {
    local size
    local -A architectures=([x86_64]=amd64 [aarch64]=arm64)
    install_into deb /usr "lib/$MACHINE-linux-gnu"
    gzip -9n deb/usr/share/man/man1/*
    { printf 'Licensed under Apache-2.0 (see LICENSE-APACHE) or, at your choice:\n\n' && cat LICENSE-MIT; } \
        >deb/usr/share/doc/gpushim/copyright
    size=$(du -sk deb | cut -f1)
    mkdir deb/DEBIAN
    sed "s/@VERSION@/$version/; s/@ARCHITECTURE@/${architectures[$MACHINE]}/; s/@SIZE@/$size/
         s/@GLIBC@/$OLDEST_GLIBC/" packaging/control.in >deb/DEBIAN/control
    echo 'activate-noawait ldconfig' >deb/DEBIAN/triggers
    echo "libgpushim 1 gpushim (>= $version)" >deb/DEBIAN/shlibs
    # Older releases of dpkg cannot unpack zstd, which is the default of some newer ones.
    dpkg-deb --root-owner-group -Zxz --build deb "$output"
}

build
collect_notices
pack_tarball
try_tarball
pack_wheel
if command -v dpkg-deb >/dev/null; then
    pack_deb
else
    echo "make dist: the tarball and the wheel are made, but the .deb needs dpkg-deb" >&2
    exit 1
fi
