/* The cost of a forwarded driver call, beside a direct one and the wrapper that people write by hand. */
#define _GNU_SOURCE
#include "timing.h"

/* From gpushim/driver.h, which would need the toolkit's cuda.h. */
typedef enum { CUDA_SUCCESS, CUDA_ERROR_NOT_INITIALIZED = 3 } CUresult;
CUresult gpushim_cuGetErrorName(CUresult code, const char **name);
CUresult cuGetErrorName(CUresult code, const char **name);

enum { ROUNDS = 101, CALLS = 200000, WAYS = 4 };

typedef CUresult get_name(CUresult, const char **);
static get_name *from_driver;

static CUresult by_hand(CUresult code, const char **name) {
    return from_driver ? from_driver(code, name) : CUDA_ERROR_NOT_INITIALIZED;
}

/* Through a pointer, as a call into another shared object is. */
__attribute__((noinline)) static double nanoseconds(get_name *volatile way) {
    const char *name = NULL;
    int failures = 0;
    double start = seconds();
    for (int i = 0; i < CALLS; i++)
        failures |= way(CUDA_SUCCESS, &name);
    double elapsed = seconds() - start;
    MUST(failures || !name);
    return elapsed / CALLS * 1e9;
}

int main(void) {
    print_device();
    MUST(gpushim_driver_entry_point("cuGetErrorName", 6000, (void **)&from_driver));
    get_name *ways[WAYS] = {from_driver, by_hand, gpushim_cuGetErrorName, cuGetErrorName};
    double samples[WAYS][ROUNDS];
    for (int round = 0; round < ROUNDS; round++)
        for (int way = 0; way < WAYS; way++)
            samples[way][round] = nanoseconds(ways[way]);
    printf(
        "cuGetErrorName, ns, median of %d: direct %.2f, C wrapper %.2f, gpushim %.2f, import library %.2f\n",
        ROUNDS, median(samples[0], ROUNDS), median(samples[1], ROUNDS), median(samples[2], ROUNDS),
        median(samples[3], ROUNDS));
    return 0;
}
