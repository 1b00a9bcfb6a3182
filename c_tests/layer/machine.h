/* Puts files of the test's own in place of those in /proc and /sys. Include it once in a program. */
#pragma once

#include "support/harness.h"
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <sys/syscall.h>

static const char *stand_in_name(const char *path) {
    static __thread char name[PATH_MAX];
    snprintf(name, sizeof name, "machine%s", path);
    for (char *slash; (slash = strchr(name, '/'));)
        *slash = '_';
    return name;
}

static void pretend(const char *path, const char *text) {
    scratch_file(stand_in_name(path), text, strlen(text));
}

/* Takes the place of libc's, which Rust opens files with. */
int open64(const char *path, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    int mode = flags & O_CREAT ? va_arg(rest, int) : 0;
    va_end(rest);
    const char *stand_in = stand_in_name(path);
    return syscall(SYS_openat, AT_FDCWD, access(stand_in, F_OK) == 0 ? stand_in : path, flags, mode);
}
