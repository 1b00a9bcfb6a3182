/* What the benchmarks share. */
#pragma once

#include <gpushim.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

/* Stops on a non-zero result, whether it is a gpushim_status, a CUresult or an errno. */
#define MUST(call) must((call), #call)

static inline void must(long result, const char *call) {
    if (result != 0) {
        fprintf(stderr, "%s gave %ld. %s\n", call, result, gpushim_last_error());
        exit(EXIT_FAILURE);
    }
}

static inline double seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec + now.tv_nsec / 1e9;
}

static inline int ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static inline double median(double *samples, int count) {
    qsort(samples, count, sizeof *samples, ascending);
    return samples[count / 2];
}

static inline void print_device(void) {
    struct gpushim_device_info gpu;
    MUST(gpushim_get_device_info(GPUSHIM_DEVICE_DEFAULT, &gpu, sizeof gpu));
    printf("Device: %s\n", gpu.name);
}
