/* Forks and exits while a thread is inside a vendor call, holding whatever the library holds there. */
#include "trial.h"

#include <errno.h>
#include <gpushim/gdrapi.h>

static void (*familys_calls)(void);

void after_fork(void (*calls)(void)) {
    familys_calls = calls;
}

static void read_to_host_memory(void) {
    const size_t size = is_threaded ? LARGE : SMALL;
    const unsigned char *bytes = fresh_bytes();
    unsigned char *back = malloc(size);
    gpushim_file file;
    size_t count;
    OK(gpushim_file_open(SOURCE_FILE, GPUSHIM_FILE_READ, &file));
    OK(gpushim_file_pread(file, back, size, source_offset(bytes), NULL, &count));
    CHECK(count == size && memcmp(back, bytes, size) == 0);
    OK(gpushim_file_close(file));
    free(back);
}

/* The GPU works if the fork came before cuInit, and the rest always does. */
static void call_in_child(void) {
    struct gpushim_transfer_stats stats;
    void *memory;
    OK(gpushim_set_log_callback(NULL, 0, NULL));
    OK(gpushim_locate(GPUSHIM_LIBRARY_CUDA, NULL, 0));
    if (gpushim_alloc(0, 8, &memory) == GPUSHIM_OK)
        OK(gpushim_memset(memory, 1, 8, NULL) || gpushim_free(memory));
    else
        FAILS(gpushim_set_device(0), GPUSHIM_ERROR_FORKED, "was forked");
    read_to_host_memory();
    OK(gpushim_get_transfer_stats(&stats, sizeof stats));
    CHECK_EQ(gpushim_unmap(1), GPUSHIM_ERROR_INVALID_ARGUMENT);
    CHECK_EQ(gdr_close(NULL), EINVAL);
    if (familys_calls)
        familys_calls();
}

static void *fork_and_wait(void *unused) {
    OK(in_child(call_in_child));
    return unused;
}

void fork_from_another_thread(void) {
    in_unwatched_thread(fork_and_wait);
}

static void *exit_now(void *unused) {
    (void)unused;
    exit(EXIT_PASSED);
}

void exit_from_another_thread(void) {
    in_unwatched_thread(exit_now);
}
