/* Record locks, as another process sees them. */
#pragma once

#include "harness.h"

#include <fcntl.h>
#include <sys/wait.h>

static inline void set_lock(int fd, short type) {
    OK(fcntl(fd, F_SETLK, &(struct flock){.l_type = type}));
}

static inline bool is_locked_by_this_process(int fd) {
    int status;
    pid_t child = fork();
    if (child == 0) {
        struct flock lock = {.l_type = F_WRLCK};
        expect_lost_memory();
        _exit(fcntl(fd, F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK && lock.l_pid == getppid());
    }
    CHECK(waitpid(child, &status, 0) == child && WIFEXITED(status));
    return WEXITSTATUS(status);
}
