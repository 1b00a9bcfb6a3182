/* A request's life cycle, in each order and direction. */
#include "support/sweep/sweep.h"

#include <fcntl.h>

#define RANGES 8
#define EACH (256 * KIB + 3)

static uint32_t flags;
static gpushim_request request;

static gpushim_status wait_and_free(void) {
    gpushim_status status = gpushim_request_wait(request);
    OK(gpushim_request_free(request));
    return status;
}

/* One that could not be queued has been carried out already. */
static gpushim_status failure_so_far(void) {
    int state;
    OK(gpushim_request_poll(request, 0, &state, NULL));
    return state == GPUSHIM_STATE_FAILED ? wait_and_free() : GPUSHIM_OK;
}

/* Beside a stream, the driver's calls are made during the wait. In one, they are all made by the submission,
 * and the simulator then runs the work only for a caller who meets no fault. */
#define COMPLETE(submission)                                                                                 \
    do {                                                                                                     \
        if (flags) {                                                                                         \
            NATIVE((submission) ?: failure_so_far());                                                        \
            OK(wait_and_free());                                                                             \
        } else {                                                                                             \
            NATIVE((submission) ?: wait_and_free());                                                         \
        }                                                                                                    \
    } while (0)

/* Each range lands in the place of its mirror image, so that none can be merged. */
static bool is_mirrored(const char *memory, const unsigned char *bytes) {
    bool is_right = true;
    for (size_t i = 0; i < RANGES; i++)
        is_right &= device_holds(memory + (RANGES - 1 - i) * EACH, bytes + i * EACH, EACH);
    return is_right;
}

static void read_and_write(void) {
    const unsigned char *bytes = fresh_bytes();
    char *memory = large_device_memory(), name[] = "copy-XXXXXX";
    struct gpushim_file_range ranges[RANGES];
    gpushim_file source, copy;
    int fd = mkstemp(name);
    for (size_t i = 0; i < RANGES; i++)
        ranges[i] = (struct gpushim_file_range){memory + (RANGES - 1 - i) * EACH, EACH,
                                                source_offset(bytes) + i * EACH};
    OK(unlink(name));
    NATIVE(gpushim_file_open(SOURCE_FILE, GPUSHIM_FILE_READ, &source));
    NATIVE(gpushim_file_adopt(fd, &copy));
    COMPLETE(gpushim_submit_read(source, ranges, RANGES, flags, NULL, &request));
    CHECK(is_mirrored(memory, bytes));
    COMPLETE(gpushim_submit_write(copy, ranges, RANGES, flags, NULL, &request));
    unsigned char *back = large_host_memory();
    CHECK(pread(fd, back, LARGE, source_offset(bytes)) == RANGES * EACH &&
          !memcmp(back, bytes, RANGES * EACH));
    /* The pools that a fallback fills are no leak, so every run fills them. */
    OK(gpushim_file_pwrite(copy, memory, RANGES * EACH, 0, NULL, &(size_t){0}));
    OK(gpushim_file_close(source) || gpushim_file_close(copy) || close(fd));
}

static void there_and_back(void) {
    const unsigned char *bytes = fresh_bytes();
    char *memory = large_device_memory();
    unsigned char *back = large_host_memory();
    struct gpushim_copy_range ranges[RANGES];
    for (size_t i = 0; i < RANGES; i++)
        ranges[i] =
            (struct gpushim_copy_range){memory + (RANGES - 1 - i) * EACH, EACH, (void *)(bytes + i * EACH)};
    COMPLETE(gpushim_submit_to_device(ranges, RANGES, flags, NULL, &request));
    CHECK(is_mirrored(memory, bytes));
    for (size_t i = 0; i < RANGES; i++)
        ranges[i].host = back + i * EACH;
    COMPLETE(gpushim_submit_from_device(ranges, RANGES, flags, NULL, &request));
    CHECK(memcmp(back, bytes, RANGES * EACH) == 0);
}

TEST(files_beside_a_stream) {
    sweep(read_and_write);
}

TEST(files_in_a_stream) {
    /* Slabs of 1 MiB make it take several rounds. */
    setenv("GPUSHIM_STAGING", "4M", 1);
    flags = GPUSHIM_REQUEST_IN_STREAM;
    sweep(read_and_write);
}

TEST(copies_beside_a_stream) {
    sweep(there_and_back);
}
