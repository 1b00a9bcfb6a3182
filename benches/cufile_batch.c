/* The cost of one small read through the cuFile drop-in: as a batch, beside a plain call. */
#define _GNU_SOURCE
#include "timing.h"

#include <cufile.h>
#include <unistd.h>

enum { ROUNDS = 51, CALLS = 500, SIZE = 4096 };

static CUfileHandle_t file;
static CUfileBatchHandle_t batch;
static void *memory;

static void read_plainly(void) {
    MUST(cuFileRead(file, memory, SIZE, 0, 0) - SIZE);
}

static void read_in_a_batch(void) {
    CUfileIOParams_t request = {CUFILE_BATCH, {{memory, 0, 0, SIZE}}, file, CUFILE_READ, NULL};
    CUfileIOEvents_t event = {0};
    unsigned count = 1;
    MUST(cuFileBatchIOSubmit(batch, 1, &request, 0).err);
    MUST(cuFileBatchIOGetStatus(batch, 1, &count, &event, NULL).err);
    MUST(event.ret - SIZE);
}

static double microseconds(void (*way)(void)) {
    double start = seconds();
    for (int i = 0; i < CALLS; i++)
        way();
    return (seconds() - start) / CALLS * 1e6;
}

int main(void) {
    static const char bytes[SIZE];
    double plain[ROUNDS], batched[ROUNDS];
    FILE *data = tmpfile();
    MUST(!data || write(fileno(data), bytes, SIZE) != SIZE);
    print_device();
    MUST(gpushim_set_device(0) || gpushim_alloc(0, SIZE, &memory));
    MUST(cuFileHandleRegister(&file, &(CUfileDescr_t){CU_FILE_HANDLE_TYPE_OPAQUE_FD, {fileno(data)}, NULL})
             .err);
    MUST(cuFileBatchIOSetUp(&batch, 8).err);
    for (int round = 0; round < ROUNDS; round++) {
        plain[round] = microseconds(read_plainly);
        batched[round] = microseconds(read_in_a_batch);
    }
    double one = median(plain, ROUNDS), other = median(batched, ROUNDS);
    printf("A cached 4 KiB read, us, median of %d: cuFileRead %.2f, a batch of one %.2f, ratio %.2f\n",
           ROUNDS, one, other, other / one);
    return 0;
}
