#!/usr/bin/env bash
# Installs WHEEL in a scratch folder and uses it from there. `make dist` runs this on the wheel that it builds.
set -euo pipefail
trap 'echo "$0: line $LINENO failed: $BASH_COMMAND" >&2' ERR

wheel=$(realpath "$1") tests=$(realpath "$(dirname "$0")") python=${PYTHON:-python3} scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
platform=$(basename "${wheel##*-}" .whl)
"$python" -m pip install --quiet --no-index --no-compile --no-deps --platform "$platform" --target site "$wheel"
export PYTHONPATH=$scratch/site
gpushim=site/bin/gpushim
ask() { "$python" -c "import gpushim; print(gpushim.$1())"; }

[[ $("$python" -m gpushim doctor --sim 2>&1) == *'CUDA works on 2 of 2 GPUs'* ]]

[[ -f site/share/man/man1/gpushim.1 && -f site/share/bash-completion/completions/gpushim ]]

${CC:-cc} "$(ask get_prefix)/share/doc/gpushim/examples/round_trip.c" -I"$(ask get_include)" \
    -L"$(ask get_library_dir)" -lgpushim -Wl,-rpath,"$(ask get_library_dir)" -o round_trip
[[ $(readelf -d round_trip) == *'[libgpushim.so.1]'* ]]
"$gpushim" run --sim -- ./round_trip >/dev/null
"$tests/import.sh" "$(ask get_library_dir)"

status=0
"$gpushim" run -- sh -c 'exit 7' || status=$?
((status == 7))

# This Python cannot load the libraries of a cross-build, and QEMU changes which signals are ignored.
[[ $platform == *"$(uname -m)" ]] || exit 0

# The program sees nothing of the Python that started the command.
inherited='grep SigIgn /proc/self/status; printenv LC_CTYPE || true'
# subprocess restores the two signals, whatever this script's own parent did with them.
plainly() { "$python" -c 'import subprocess, sys; sys.exit(subprocess.call(sys.argv[1:]))' env -u LC_ALL -u LC_CTYPE LANG=C "$@"; }
[[ $(plainly "$python" -m gpushim run -- sh -c "$inherited") == "$(plainly sh -c "$inherited")" ]]
[[ $(trap '' PIPE && "$gpushim" run -- sh -c "$inherited") == "$(trap '' PIPE && sh -c "$inherited")" ]]

# Both names lead to one driver, so only the first has to be started.
"$gpushim" run --sim --driver keep -- "$python" -c '
import ctypes
count = ctypes.c_int()
assert ctypes.CDLL("libcuda.so.1").cuInit(0) == 0
assert ctypes.CDLL("libcuda.so").cuDeviceGetCount(ctypes.byref(count)) == 0 and count.value == 2'

LD_LIBRARY_PATH=$(ask get_library_dir)/gpushim/sim "$python" -c '
import gpushim, sys
start = bytearray(2)
assert gpushim.enable() and gpushim.is_active()
assert gpushim.read_into(sys.argv[1], start) == 2 and start == b"PK"' "$wheel"
