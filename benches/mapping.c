/* The cost of libgpushim's gdr_copy_to_mapping over libgdrapi's own, and how it scales with threads.
 * Both are timed in turn on the same memory, and the last bytes written are checked. */
#define _GNU_SOURCE
#include "timing.h"
#include <dlfcn.h>
#include <gpushim/gdrapi.h>
#include <pthread.h>
#include <sched.h>

enum { ROUNDS = 21, COPIES = 1000000, MOST_THREADS = 16 };

struct window {
    __typeof__(&gdr_copy_to_mapping) copy;
    gdr_mh_t pin;
    uint64_t *mapped;
};

static void *library;
#define SHIM(name) name
#define DIRECT(name) ((__typeof__(&name))dlsym(library, #name))
#define OPEN_WINDOW(HOW, window, address)                                                                    \
    do {                                                                                                     \
        gdr_t session = HOW(gdr_open)();                                                                     \
        MUST(session == NULL);                                                                               \
        MUST(HOW(gdr_pin_buffer)(session, address, GPU_PAGE_SIZE, 0, 0, &(window).pin));                     \
        MUST(HOW(gdr_map)(session, (window).pin, (void **)&(window).mapped, GPU_PAGE_SIZE));                 \
        (window).copy = HOW(gdr_copy_to_mapping);                                                            \
    } while (0)

static void *copy_many(void *argument) {
    struct window window = *(struct window *)argument;
    int failures = 0;
    for (uint64_t value = 1; value <= COPIES; value++)
        failures |= window.copy(window.pin, window.mapped, &value, sizeof value);
    MUST(failures || *window.mapped != COPIES);
    *window.mapped = 0;
    return NULL;
}

/* The least that any layer costs which has something left to do after the call. */
static __typeof__(&gdr_copy_to_mapping) wrapped;
static int bare_wrapper(gdr_mh_t pin, void *mapped, const void *host, size_t size) {
    return wrapped(pin, mapped, host, size) ? EXIT_FAILURE : 0;
}

/* Nanoseconds in which each of the threads makes one copy. */
static double time_copies(struct window *windows, int threads) {
    pthread_t ids[MOST_THREADS];
    double start = seconds();
    for (int i = 0; i < threads; i++)
        MUST(pthread_create(&ids[i], NULL, copy_many, &windows[i]));
    for (int i = 0; i < threads; i++)
        MUST(pthread_join(ids[i], NULL));
    return (seconds() - start) / COPIES * 1e9;
}

int main(void) {
    struct window direct[MOST_THREADS], shim[MOST_THREADS];
    struct gpushim_library_info info;
    cpu_set_t cpus;
    char *memory;
    print_device();
    MUST(gpushim_locate(GPUSHIM_LIBRARY_GDRAPI, &info, sizeof info));
    printf("libgdrapi: %s\n", info.path);
    MUST((library = dlopen(info.path, RTLD_NOW)) == NULL);
    MUST(gpushim_alloc(GPUSHIM_DEVICE_DEFAULT, (MOST_THREADS + 1) * GPU_PAGE_SIZE, (void **)&memory));
    for (int i = 0; i < MOST_THREADS; i++) {
        unsigned long address =
            (((unsigned long)memory + GPU_PAGE_OFFSET) & GPU_PAGE_MASK) + i * GPU_PAGE_SIZE;
        OPEN_WINDOW(DIRECT, direct[i], address);
        OPEN_WINDOW(SHIM, shim[i], address);
    }

    struct window bare[MOST_THREADS];
    wrapped = direct[0].copy;
    for (int i = 0; i < MOST_THREADS; i++)
        bare[i] = (struct window){bare_wrapper, direct[i].pin, direct[i].mapped};

    printf("8-byte copies, a mapping per thread, ns, median of %d\n", ROUNDS);
    printf("threads  direct  C wrapper  gpushim  added  gpushim's throughput\n");
    MUST(sched_getaffinity(0, sizeof cpus, &cpus));
    double alone = 0;
    for (int threads = 1; threads <= MOST_THREADS && threads <= CPU_COUNT(&cpus); threads *= 2) {
        struct window *ways[] = {direct, bare, shim};
        double samples[3][ROUNDS];
        for (int round = 0; round < ROUNDS; round++)
            for (int way = 0; way < 3; way++)
                samples[way][round] = time_copies(ways[way], threads);
        double without = median(samples[0], ROUNDS), with = median(samples[2], ROUNDS);
        alone = threads == 1 ? with : alone;
        printf("%7d %7.1f %10.1f %8.1f %6.1f %20.2fx\n", threads, without, median(samples[1], ROUNDS), with,
               with - without, threads * alone / with);
    }
    return 0;
}
