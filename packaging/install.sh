#!/usr/bin/env bash
# Copies the tree in build/ to $DESTDIR$PREFIX, or removes it again. Run it through make.
set -euo pipefail
umask 022

fail() {
    echo "make $action: $1" >&2
    exit 1
}

# Some shells leave the tilde in `make PREFIX=~/x`.
expand_home() {
    if [[ $1 == \~ || $1 == \~/* ]]; then echo "$HOME${1#\~}"; else echo "$1"; fi
}

# Links are resolved, since that is how the `..` in the installed files will be followed.
destination() {
    realpath -m -- "$DESTDIR$1"
}

make_folder() {
    [[ -d $1 ]] && return
    make_folder "$(dirname "$1")"
    mkdir "$1"
    created+=("$1")
}

place() {
    make_folder "$(dirname "$2")"
    if [[ -L $1 ]]; then
        ln -sfT "$(readlink "$1")" "$2"
    else
        install -T -m "$([[ -x $1 ]] && echo 755 || echo 644)" "$1" "$2"
    fi
    created+=("$2")
}

place_tree() {
    local file
    while IFS= read -r file; do
        place "$1/$file" "$2/$file"
    done < <(find "$1" ! -type d -printf '%P\n')
}

# The staged metadata finds the headers at ../include from the libraries.
point_at_headers() {
    local text
    text=$(<"$1")
    printf '%s\n' "${text//'/../include'/"/$2"}" >"$1"
}

# The list is relative, so that it stays true when the prefix is moved.
write_manifest() {
    [[ -w ${manifest%/*} ]] || return 0
    realpath -ms --relative-to="$libdir" -- "${created[@]}" >"$manifest"
}

install_files() {
    local file headers
    created=()
    mkdir -p "$prefix"
    # A failure half-way must also leave something that can be uninstalled.
    trap write_manifest EXIT
    make_folder "${manifest%/*}"
    created+=("$manifest")
    place_tree build/lib "$libdir"
    place_tree build/include "$includedir"
    place_tree build/share "$(destination "$PREFIX/share")"

    # The command finds the libraries from its own place, whatever LIBDIR is.
    place build/bin/gpushim "$libdir/gpushim/gpushim"
    make_folder "$bindir"
    ln -sfrT "$libdir/gpushim/gpushim" "$bindir/gpushim"
    created+=("$bindir/gpushim")

    headers=$(realpath --relative-to="$libdir" "$includedir")
    for file in build/lib/pkgconfig/*; do
        point_at_headers "$libdir/${file#build/lib/}" "${headers// /\\ }"
    done
    point_at_headers "$libdir/cmake/gpushim/gpushimConfig.cmake" "$headers"
}

remove_files() {
    local entries entry
    mapfile -t entries < <(tac "$manifest")
    for entry in "${entries[@]}"; do
        entry=$(realpath -ms -- "$libdir/$entry")
        if [[ -d $entry && ! -L $entry ]]; then
            rmdir --ignore-fail-on-non-empty "$entry"
        else
            rm -f "$entry"
        fi
    done
}

linker_searches_libdir() {
    local folder
    while IFS=: read -r folder _; do
        [[ $folder -ef $libdir ]] && return
    done < <(ldconfig -vNX 2>/dev/null)
    return 1
}

action=$1
PATH=$PATH:/sbin:/usr/sbin
DESTDIR=$(expand_home "$DESTDIR") PREFIX=$(expand_home "$PREFIX") LIBDIR=$(expand_home "$LIBDIR")
[[ $PREFIX == /* ]] || fail "PREFIX is '$PREFIX', but must be an absolute path"
[[ -n $LIBDIR ]] || fail "LIBDIR is empty; it takes a name such as lib64, or an absolute path"
[[ $LIBDIR == /* ]] || LIBDIR=$PREFIX/$LIBDIR
prefix=$(destination "$PREFIX") libdir=$(destination "$LIBDIR")
bindir=$(destination "$PREFIX/bin") includedir=$(destination "$PREFIX/include")
manifest=$libdir/gpushim/installed-files

if [[ -f $manifest ]]; then
    remove_files
elif [[ $action == uninstall ]]; then
    fail "nothing is installed in $libdir; give the PREFIX, LIBDIR and DESTDIR that make install had"
fi
if [[ $action == install ]]; then
    install_files
fi

if [[ -n $DESTDIR ]]; then
    exit
elif linker_searches_libdir; then
    ldconfig || echo "Run ldconfig as root, so that programs see the change in $libdir." >&2
elif [[ $action == install ]]; then
    echo "The dynamic linker does not search $libdir: link with -Wl,-rpath, or set LD_LIBRARY_PATH."
fi
