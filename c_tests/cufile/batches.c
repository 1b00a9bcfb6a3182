/* Batches, from submission to cancellation. */
#include "scene.h"

#include <errno.h>

enum { PARTS = 32, PART = 100003 };

static CUfileBatchHandle_t batch;
static CUfileIOParams_t parts[PARTS];
static CUfileIOEvents_t events[PARTS];

/* Cookies count up from `first`. The last part is a write, which fails on a read-only file. */
static void submit_parts(size_t first) {
    for (size_t i = 0; i < PARTS; i++)
        parts[i] = request(i < PARTS - 1 ? CUFILE_READ : CUFILE_WRITE, i * PART, PART, first + i);
    if (!batch)
        GOOD(cuFileBatchIOSetUp(&batch, PARTS));
    GOOD(cuFileBatchIOSubmit(batch, PARTS, parts, 0));
}

static unsigned collect(unsigned least, struct timespec *timeout) {
    unsigned count = PARTS;
    GOOD(cuFileBatchIOGetStatus(batch, least, &count, events, timeout));
    return count;
}

static void check_events(size_t first) {
    uint64_t seen = 0;
    for (CUfileIOEvents_t *event = events; event < events + PARTS; event++) {
        size_t part = (size_t)event->cookie - first;
        CHECK(part < PARTS);
        CHECK_EQ(event->status, part == PARTS - 1 ? CUFILE_FAILED : CUFILE_COMPLETE);
        CHECK_EQ(event->ret, part == PARTS - 1 ? -EBADF : PART);
        seen |= 1ull << part;
    }
    CHECK(seen == UINT32_MAX && device_holds(memory, bytes, (PARTS - 1) * PART));
}

TEST(entries_move_as_one_request_and_fail_on_their_own) {
    struct gpushim_transfer_stats stats;
    need_native_execution();
    start(O_RDONLY);
    GOOD(cuFileBatchIOSetUp(&batch, PARTS));
    for (size_t i = 0; i < PARTS; i++)
        parts[i] = request(CUFILE_READ, i * PART, PART, i);
    /* The kernel finds this address bad, but only when it gets to it. */
    parts[PARTS / 2].u.batch.devPtr_base = (void *)4096;
    parts[PARTS / 2].u.batch.devPtr_offset = 0;
    parts[PARTS / 2 + 1].u.batch.devPtr_base = calloc(PARTS, PART);
    GOOD(cuFileBatchIOSubmit(batch, PARTS, parts, 0));
    CHECK_EQ(collect(PARTS, NULL), PARTS);
    for (CUfileIOEvents_t *event = events; event < events + PARTS; event++) {
        size_t part = (size_t)event->cookie;
        char *place = (char *)parts[part].u.batch.devPtr_base + part * PART;
        CHECK_EQ(event->ret, part == PARTS / 2 ? -CU_FILE_CUDA_POINTER_INVALID : PART);
        if (part != PARTS / 2)
            CHECK(part == PARTS / 2 + 1 ? !memcmp(place, bytes + part * PART, PART)
                                        : device_holds(place, bytes + part * PART, PART));
    }
    /* No entry alone is large enough for the engine. */
    GOOD(cuFileBatchIOSubmit(batch, PARTS / 2, parts, 0));
    CHECK_EQ(collect(PARTS / 2, NULL), PARTS / 2);
    OK(gpushim_get_transfer_stats(&stats, sizeof stats));
    CHECK(stats.staged_bytes >= PARTS / 2 * PART);
}

TEST(a_batch_reports_each_request_once) {
    unsigned count = 5, rest = PARTS;
    start(O_RDONLY);
    submit_parts(0);
    STATUS(cuFileBatchIOSubmit(batch, 1, parts, 0), CU_FILE_BATCH_FULL);
    GOOD(cuFileBatchIOGetStatus(batch, 5, &count, events, NULL));
    GOOD(cuFileBatchIOGetStatus(batch, PARTS, &rest, events + 5, &(struct timespec){100, 0}));
    CHECK(count == 5 && rest == PARTS - 5);
    check_events(0);
    parts[1].fh = NULL;
    STATUS(cuFileBatchIOSubmit(batch, 2, parts, 0), CU_FILE_HANDLE_NOT_REGISTERED);
    cuFileBatchIODestroy(batch);
    STATUS(cuFileBatchIOCancel(batch), CU_FILE_INVALID_VALUE);
    STATUS(cuFileBatchIOSetUp(&batch, 0), CU_FILE_INVALID_VALUE);
}

TEST(small_reads_one_at_a_time_fill_the_batch) {
    start(O_RDONLY);
    GOOD(cuFileBatchIOSetUp(&batch, PARTS));
    for (size_t i = 0; i < PARTS; i++) {
        parts[0] = request(CUFILE_READ, i * KIB, KIB, i);
        GOOD(cuFileBatchIOSubmit(batch, 1, parts, 0));
    }
    STATUS(cuFileBatchIOSubmit(batch, 1, parts, 0), CU_FILE_BATCH_FULL);
    CHECK_EQ(collect(PARTS, NULL), PARTS);
    CHECK(device_holds(memory, bytes, PARTS * KIB));
    cuFileBatchIODestroy(batch);
}

TEST(a_held_up_batch_times_out_and_can_be_cancelled) {
    setenv("GPUSHIM_CUFILE_WAIT", "always", 1);
    start(O_RDONLY);
    OK(gpushim_memset(memory, 0, SIZE, NULL));
    hold_default_stream();
    submit_parts(0);
    CHECK_EQ(collect(1, &(struct timespec){0, 1000000}), 0);
    GOOD(cuFileBatchIOCancel(batch));
    CHECK_EQ(collect(PARTS, NULL), 0);

    /* Not even the smallest submission waits. */
    parts[0].u.batch.size = 8;
    GOOD(cuFileBatchIOSubmit(batch, 1, parts, 0));
    cuFileBatchIODestroy(batch);
    release_default_stream();
    CHECK(device_holds(memory, memset(bytes, 0, SIZE), SIZE));
}

TEST(a_cancelled_batch_is_empty_and_can_be_used_again) {
    start(O_RDONLY);
    for (unsigned finished = 0; finished < PARTS; finished += 8) {
        submit_parts(100);
        GOOD(cuFileBatchIOGetStatus(batch, finished, &(unsigned){finished}, events, NULL));
        GOOD(cuFileBatchIOCancel(batch));
        OK(gpushim_memset(memory, 0, SIZE, NULL));
        submit_parts(200);
        CHECK_EQ(collect(PARTS, NULL), PARTS);
        check_events(200);
    }
    cuFileBatchIODestroy(batch);
}

static void pause_briefly(void *unused) {
    (void)unused;
    usleep(50000);
}

static void reuse_the_descriptor_after(void (*release)(void)) {
    start(O_RDONLY);
    OK(DRIVER(cuLaunchHostFunc)(NULL, pause_briefly, NULL));
    submit_parts(0);
    release();
    CHECK(dup2(open("other", O_RDWR | O_CREAT, 0600), description.handle.fd) >= 0);
    CHECK_EQ(collect(PARTS, NULL), PARTS);
    check_events(0);
    cuFileBatchIODestroy(batch);
}

static void deregister(void) {
    cuFileHandleDeregister(handle);
}

static void close_driver(void) {
    GOOD(cuFileDriverClose());
}

TEST(deregistration_waits_for_the_files_requests) {
    reuse_the_descriptor_after(deregister);
}

TEST(the_last_close_waits_for_all_requests) {
    reuse_the_descriptor_after(close_driver);
}
