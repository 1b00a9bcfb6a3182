/* Pageable copies through libgpushim, beside the driver's plain copy and its pinned ceiling.
 *
 * The three take turns within each round, and every copy's bytes are checked.
 * Usage: transfer [LARGEST_SIZE_IN_MIB]
 */
#include "timing.h"
#include <string.h>

enum { ROUNDS = 9, MIB = 1 << 20 };
enum { CEILING, PLAIN, SHIM, METHODS };
enum { UP, DOWN };

static int (*cuMemcpy)(void *dst, const void *src, size_t size);
static int (*cuCtxSynchronize)(void);
static uint64_t *pageable, *pinned;
static void *on_device;

static uint64_t word(size_t index, uint64_t seed) {
    return (index + seed) * 0x9e3779b97f4a7c15u;
}

static void fill(uint64_t *words, size_t size, uint64_t seed) {
    for (size_t i = 0; i < size / sizeof *words; i++)
        words[i] = word(i, seed);
}

static size_t wrong_words(const uint64_t *words, size_t size, uint64_t seed) {
    size_t wrong = 0;
    for (size_t i = 0; i < size / sizeof *words; i++)
        wrong += words[i] != word(i, seed);
    return wrong;
}

static void copy(int method, int direction, void *host, size_t size) {
    if (method == SHIM && direction == UP)
        MUST(gpushim_copy_to_device(on_device, host, size, NULL));
    else if (method == SHIM)
        MUST(gpushim_copy_from_device(host, on_device, size, NULL));
    else
        MUST(direction == UP ? cuMemcpy(on_device, host, size) : cuMemcpy(host, on_device, size));
    /* The plain upload of pageable memory returns before its last bytes have arrived. */
    if (method == PLAIN && direction == UP)
        MUST(cuCtxSynchronize());
}

/* Seconds per copy. New bytes go in before it, and the driver's own copy checks them after it. */
static double time_copy(int method, int direction, size_t size) {
    static uint64_t seed;
    uint64_t *host = method == CEILING ? pinned : pageable;
    int repeats = size < MIB ? 200 : 1;
    fill(direction == UP ? host : pinned, size, ++seed);
    if (direction == DOWN) {
        MUST(cuMemcpy(on_device, pinned, size));
        memset(host, 0xee, size);
    }
    double start = seconds();
    for (int i = 0; i < repeats; i++)
        copy(method, direction, host, size);
    double elapsed = (seconds() - start) / repeats;
    if (direction == UP)
        MUST(cuMemcpy(pinned, on_device, size));
    MUST(wrong_words(direction == UP ? pinned : host, size, seed));
    return elapsed;
}

static void report(int direction, size_t size) {
    double samples[METHODS][ROUNDS], time[METHODS];
    time_copy(SHIM, direction, size);
    for (int round = 0; round < ROUNDS; round++)
        for (int method = 0; method < METHODS; method++)
            samples[method][round] = time_copy(method, direction, size);
    printf("%-5s %11zu", direction == UP ? "up" : "down", size);
    for (int method = 0; method < METHODS; method++) {
        time[method] = median(samples[method], ROUNDS);
        printf(" %9.3g", size / time[method] / 1e9);
    }
    printf(" %9.0f%% %9.2fx\n", 100 * time[CEILING] / time[SHIM], time[PLAIN] / time[SHIM]);
}

int main(int argc, char **argv) {
    long largest_mib = argc > 1 ? atol(argv[1]) : 1024;
    if (largest_mib < 1 || largest_mib > 65536) {
        fprintf(stderr, "usage: %s [LARGEST_SIZE_IN_MIB]\n", argv[0]);
        return 2;
    }
    size_t largest = largest_mib * MIB;
    print_device();
    MUST(gpushim_set_device(GPUSHIM_DEVICE_DEFAULT));
    MUST(gpushim_driver_entry_point("cuMemcpy", 4000, (void **)&cuMemcpy));
    MUST(gpushim_driver_entry_point("cuCtxSynchronize", 2000, (void **)&cuCtxSynchronize));
    MUST(gpushim_alloc(GPUSHIM_DEVICE_DEFAULT, largest, &on_device));
    MUST(gpushim_alloc_pinned(GPUSHIM_DEVICE_DEFAULT, largest, (void **)&pinned));
    MUST((pageable = malloc(largest)) == NULL);

    printf("GB/s, median of %d; every copy verified\n", ROUNDS);
    printf("%17s %9s %9s %9s %10s %10s\n", "bytes", "pinned", "plain", "gpushim", "of pinned", "of plain");
    for (int direction = UP; direction <= DOWN; direction++) {
        report(direction, 8);
        for (size_t size = MIB; size <= largest; size *= 4)
            report(direction, size);
    }
    return 0;
}
