/* Every way to write ranges to a file, behind one function. */
#pragma once

#include "support/harness.h"

#include <cufile.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

#define MOST_RANGES 16
#define FOR_EACH_WAY(way) for (enum way way = 0; way < WAYS; way++)

typedef struct gpushim_file_range file_range;

/* The first two make a call for each range, and the others one for all. */
enum way { NATIVE, CUFILE, REQUEST, REQUEST_IN_STREAM, FLUSHED_REQUEST, CUFILE_BATCH_OF_ALL, WAYS };

struct target {
    int fd;
    gpushim_file file;
    CUfileHandle_t handle;
};

static inline struct target open_target(const char *path, int flags) {
    struct target target = {.fd = open(path, flags | O_CREAT, 0600)};
    if (target.fd < 0 && errno == EINVAL)
        skip("needs O_DIRECT");
    CUfileDescr_t description = {.type = CU_FILE_HANDLE_TYPE_OPAQUE_FD, .handle.fd = target.fd};
    OK(gpushim_file_adopt(target.fd, &target.file) || cuFileHandleRegister(&target.handle, &description).err);
    return target;
}

static inline void close_target(struct target target) {
    cuFileHandleDeregister(target.handle);
    OK(gpushim_file_close(target.file) || close(target.fd));
}

static inline off_t size_of(int fd) {
    struct stat status;
    OK(fstat(fd, &status));
    return status.st_size;
}

static inline int save_one(enum way way, struct target target, file_range range, size_t *count) {
    if (way == NATIVE) {
        bool fails = gpushim_file_pwrite(target.file, range.memory, range.size, range.offset, NULL, count);
        return fails ? gpushim_last_errno() : 0;
    }
    ssize_t written = cuFileWrite(target.handle, range.memory, range.size, range.offset, 0);
    *count = written < 0 ? 0 : written;
    return written < 0 ? errno : 0;
}

static inline int save_in_a_batch(struct target target, const file_range *ranges, unsigned n,
                                  size_t *counts) {
    CUfileBatchHandle_t batch;
    CUfileIOParams_t entries[MOST_RANGES];
    CUfileIOEvents_t events[MOST_RANGES];
    unsigned reported = n;
    int error = 0;
    for (size_t i = 0; i < n; i++) {
        size_t from = n - 1 - i;
        entries[i] = (CUfileIOParams_t){CUFILE_BATCH,
                                        {{ranges[from].memory, ranges[from].offset, 0, ranges[from].size}},
                                        target.handle,
                                        CUFILE_WRITE,
                                        &counts[from]};
    }
    OK(cuFileBatchIOSetUp(&batch, n).err || cuFileBatchIOSubmit(batch, n, entries, 0).err);
    OK(cuFileBatchIOGetStatus(batch, n, &reported, events, NULL).err || reported != n);
    for (CUfileIOEvents_t *event = events; event < events + n; event++) {
        if (event->status == CUFILE_COMPLETE)
            *(size_t *)event->cookie = event->ret;
        else
            error = -event->ret;
    }
    cuFileBatchIODestroy(batch);
    return error;
}

static inline int save_by_request(uint32_t flags, struct target target, const file_range *ranges, unsigned n,
                                  size_t *counts, int cancel_after_us) {
    gpushim_request request;
    file_range reversed[MOST_RANGES];
    struct gpushim_range_result results[MOST_RANGES];
    for (size_t i = 0; i < n; i++)
        reversed[i] = ranges[n - 1 - i];
    OK(gpushim_submit_write(target.file, reversed, n, flags, NULL, &request));
    if (cancel_after_us > 0)
        OK(usleep(cancel_after_us) || gpushim_request_cancel(request));
    int error = gpushim_request_wait(request) ? gpushim_last_errno() : 0;
    OK(gpushim_request_get_results(request, results, n) || gpushim_request_free(request));
    for (size_t i = 0; i < n; i++)
        counts[i] = results[n - 1 - i].count;
    return error;
}

/* Writes ranges that are in the order of the file. A call for all of them gets them last first. Stores what
 * the library says it has written of each, and returns 0 or an errno value. Only a request can be cancelled.
 */
static inline int save(enum way way, struct target target, const file_range *ranges, unsigned n,
                       size_t *counts, int cancel_after_us) {
    int error = 0;
    memset(counts, 0, n * sizeof *counts);
    if (way == CUFILE_BATCH_OF_ALL)
        return save_in_a_batch(target, ranges, n, counts);
    if (way > CUFILE) {
        uint32_t flags = way == REQUEST           ? 0
                         : way == FLUSHED_REQUEST ? GPUSHIM_REQUEST_FLUSH
                                                  : GPUSHIM_REQUEST_IN_STREAM;
        return save_by_request(flags, target, ranges, n, counts, cancel_after_us);
    }
    for (size_t i = 0; i < n && !error; i++)
        error = save_one(way, target, ranges[i], &counts[i]);
    return error;
}
