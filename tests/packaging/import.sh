#!/usr/bin/env bash
# Links every function of the registry from the installation in LIBDIR: in C and C++, by pkg-config and by CMake.
set -euo pipefail
trap 'echo "$0: line $LINENO failed: $BASH_COMMAND" >&2' ERR

libdir=$(realpath "$1") scratch=$(mktemp -d)
registry=$(realpath "$(dirname "$0")/../../crates/base/sys/src/generated/cuda_functions.rs")
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

grep -oP '^ *fn \K\w+' "$registry" | sed 's/.*/EACH(&)/' >functions.inc
tee all.c >all.cpp <<'SOURCE'
#include <gpushim.h>
#include <stdio.h>
#ifdef __cplusplus
#define EACH(name) extern "C" int name(int, void *);
#else
#define EACH(name) int name(int, void *);
#endif
#include "functions.inc"
#undef EACH
#define EACH(name) name,
static int (*const all[])(int, void *) = {
#include "functions.inc"
};

int main(int argc, char **argv) {
    const char *text;
    int refused = 0, started = cuInit(0, NULL);
    (void)argv;
    for (size_t index = 0; argc > 1 && index < sizeof all / sizeof *all; index++)
        refused += all[index](0, &text) == 303;
    printf("%d %d %d\n", started, gpushim_driver_has("cuMemAlloc_v2"), refused);
}
SOURCE
cat >CMakeLists.txt <<'PROJECT'
cmake_minimum_required(VERSION 3.13)
project(all C CXX)
find_package(gpushim REQUIRED)
link_libraries(gpushim::cuda_driver)
add_executable(cmake_c all.c)
add_executable(cmake_cpp all.cpp)
PROJECT

# pkg-config escapes spaces for the shell that make would start.
flags=$(PKG_CONFIG_PATH=$libdir/pkgconfig pkg-config --cflags --libs gpushim-cuda)
eval "${CC:-cc} all.c -o pkg_config_c $flags -Wl,-rpath,\"\$libdir\""
eval "${CXX:-c++} all.cpp -o pkg_config_cpp $flags -Wl,-rpath,\"\$libdir\""
{ cmake . "-Dgpushim_DIR=$libdir/cmake/gpushim" && cmake --build .; } >/dev/null

# The two functions that describe errors need no driver.
refused=$(($(wc -l <functions.inc) - 2))
for program in {pkg_config,cmake}_{c,cpp}; do
    [[ $(GPUSHIM_LIBCUDA=$libdir/gpushim/sim "./$program") == '0 1 0' ]]
    [[ $(GPUSHIM_LIBCUDA=$scratch GPUSHIM_LOG=off "./$program" all) == "303 0 $refused" ]]
    [[ $(nm -D "$program") != *' cu'* ]]
done
