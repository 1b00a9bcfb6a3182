#!/usr/bin/env bash
# Fails unless every program and shared library under FOLDER can be loaded by glibc VERSION.
set -euo pipefail
export LC_ALL=C

(($# == 2)) || { echo "usage: $0 VERSION FOLDER" >&2 && exit 2; }
oldest=$1 checked=0 status=0

while IFS= read -r -d '' file; do
    [[ $(readelf -h "$file" 2>/dev/null) =~ Type:\ +(DYN|EXEC) ]] || continue
    checked=$((checked + 1))
    # Names such as GLIBC_ABI_DT_RELR sort after every number, and are indeed newer.
    newest=$({ echo "$oldest" && readelf -V "$file" | sed -n 's/.*Name: GLIBC_\([^ ]*\).*/\1/p'; } | sort -V | tail -n 1)
    if [[ $newest != "$oldest" ]]; then
        echo "$file needs GLIBC_$newest, which glibc $oldest lacks" >&2
        status=1
    fi
    # A function that the linker's glibc did not have is left with no version at all.
    unknown=$(nm -D --undefined-only "$file" 2>/dev/null | awk '$1 == "U" && $2 !~ /@/ { printf " %s", $2 }')
    if [[ -n $unknown ]]; then
        echo "$file needs symbols that have no version:$unknown" >&2
        status=1
    fi
done < <(find "$2" -type f -print0)

((checked > 0)) || { echo "$2 holds no program or shared library" >&2 && exit 1; }
((status != 0)) || echo "$checked binaries need no more than glibc $oldest"
exit "$status"
