/* Sends 256 MiB of ordinary memory to the GPU and back, checks it, and prints the speeds.
 *
 *     cc round_trip.c -lgpushim
 */
#define _POSIX_C_SOURCE 199309L
#include <gpushim.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { SIZE = 256 << 20, EXIT_NO_GPU = 2 };

static void must(gpushim_status status) {
    if (status != GPUSHIM_OK) {
        fprintf(stderr, "%s\n", gpushim_last_error());
        exit(EXIT_FAILURE);
    }
}

static double seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec + now.tv_nsec / 1e9;
}

int main(void) {
    struct gpushim_device_info gpu;
    if (gpushim_get_device_info(GPUSHIM_DEVICE_DEFAULT, &gpu, sizeof gpu) != GPUSHIM_OK) {
        printf("This machine has no usable GPU.\n  %s\n", gpushim_last_error());
        return EXIT_NO_GPU;
    }
    printf("Device %d: %s\n", gpu.ordinal, gpu.name);

    uint64_t *sent = malloc(SIZE), *received = malloc(SIZE);
    if (!sent || !received) {
        perror("malloc");
        return EXIT_FAILURE;
    }
    void *on_device;
    must(gpushim_alloc(gpu.ordinal, SIZE, &on_device));

    /* The first round also starts the workers and pins their memory. */
    for (int round = 1; round <= 3; round++) {
        for (size_t i = 0; i < SIZE / sizeof *sent; i++) {
            sent[i] = (i + round) * 0x9e3779b97f4a7c15u;
            received[i] = ~sent[i];
        }
        double start = seconds();
        /* NULL is the default stream. */
        must(gpushim_copy_to_device(on_device, sent, SIZE, NULL));
        double turn = seconds();
        must(gpushim_copy_from_device(received, on_device, SIZE, NULL));
        double end = seconds();
        if (memcmp(sent, received, SIZE) != 0) {
            fprintf(stderr, "The bytes that came back differ.\n");
            return EXIT_FAILURE;
        }
        printf("Round %d: 256 MiB up at %.1f GB/s, down at %.1f GB/s, verified\n", round,
               SIZE / (turn - start) / 1e9, SIZE / (end - turn) / 1e9);
    }

    must(gpushim_free(on_device));
    free(sent);
    free(received);
    return EXIT_SUCCESS;
}
