/* Pinning the program's own memory through the window, as a user of GDRCopy does. */
#pragma once

#include "window.h"

#include <errno.h>

static gdr_t session;

typedef struct {
    gdr_mh_t pin;
    char *page;
    volatile char *host;
} Pinned;

static inline void open_session(void) {
    only_the_window();
    OK(gpushim_set_device(0));
    if (!(session = gdr_open()) && !on_simulator())
        skip(gpushim_last_error());
    CHECK(session);
}

static inline char *allocate(size_t size) {
    CUdeviceptr memory;
    OK(DRIVER(cuMemAlloc)(&memory, size));
    return (char *)memory;
}

/* Maps the GPU page around `address`. */
static inline Pinned pin_page(char *address) {
    Pinned pinned;
    size_t offset = (uintptr_t)address % PAGE;
    OK(gdr_pin_buffer(session, (uintptr_t)address - offset, PAGE, 0, 0, &pinned.pin));
    OK(gdr_map(session, pinned.pin, (void **)&pinned.page, PAGE));
    pinned.host = pinned.page + offset;
    return pinned;
}

static inline bool is_freed(Pinned pinned) {
    int flag;
    OK(gdr_get_callback_flag(session, pinned.pin, &flag));
    return flag;
}

static inline void release(Pinned pinned) {
    OK(gdr_unmap(session, pinned.pin, pinned.page, PAGE) || gdr_unpin_buffer(session, pinned.pin));
}

/* Allocates, maps, frees and unmaps, with the last two in either order. */
static inline void check_cycles_leak_nothing(void) {
    open_session();
    release(pin_page(allocate(8)));
    unsigned long long window = window_in_use();
    long mappings = window_mappings(), descriptors = count_entries("/proc/self/fd");
    size_t free_memory = free_device_memory();
    for (int cycle = 0; cycle < (on_simulator() ? 100 : 10000); cycle++) {
        char *memory = allocate(2 * MIB);
        Pinned pinned = pin_page(memory + cycle);
        *pinned.host = cycle;
        CHECK_EQ(*pinned.host, (char)cycle);
        if (cycle % 2)
            release(pinned);
        OK(DRIVER(cuMemFree)((CUdeviceptr)memory));
        if (cycle % 2 == 0)
            release(pinned);
    }
    CHECK_EQ(count_entries("/proc/self/fd"), descriptors);
    CHECK_EQ(window_mappings(), mappings);
    CHECK_EQ(window_in_use(), window);
    CHECK_EQ(free_device_memory(), free_memory);
}
