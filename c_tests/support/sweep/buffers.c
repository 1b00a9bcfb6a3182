/* The bytes that life cycles move, and memory that they need not allocate afresh each time. */
#include "trial.h"

#include <fcntl.h>

enum { SHIFT = 517, MOST_SHIFTS = 128 };

static unsigned char *source, *on_host;
static void *on_device;

void make_source(void) {
    const size_t size = LARGE + SHIFT * MOST_SHIFTS;
    if (source)
        return;
    source = random_bytes(size, 6);
    /* Otherwise each trial's first direct read would wait for the write-back. */
    int fd = open(scratch_file(SOURCE_FILE, source, size), O_RDONLY);
    OK(fdatasync(fd) || close(fd));
}

const unsigned char *fresh_bytes(void) {
    static int shifts;
    return source + SHIFT * (++shifts % MOST_SHIFTS);
}

uint64_t source_offset(const unsigned char *bytes) {
    return bytes - source;
}

char *large_device_memory(void) {
    if (!on_device)
        OK(gpushim_alloc(0, LARGE, &on_device));
    return on_device;
}

unsigned char *large_host_memory(void) {
    return on_host ? on_host : (on_host = malloc(LARGE));
}

void release_buffers(void) {
    OK(gpushim_free(on_device));
    on_device = NULL;
}
