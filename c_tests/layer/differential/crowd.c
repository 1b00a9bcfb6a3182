/* Several threads that share streams. Each operation covers a whole buffer with one value, so in whatever
 * order they run, no download may hold two values. */
#include "differential.h"
#include <pthread.h>
#include <string.h>

enum { THREADS = 4, OPERATIONS = 5 };

typedef struct {
    Queue queue;
    CUdeviceptr shared;
    size_t size;
    unsigned seed;
    int mixed, failed;
} Member;

static void *take_part(void *argument) {
    Member *member = argument;
    CUstream stream = member->queue.stream;
    size_t size = member->size;
    unsigned char *own = malloc(size);
    MUST(cuCtxSetCurrent(member->queue.context));
    for (int operation = 0; operation < OPERATIONS; operation++) {
        unsigned char value = rand_r(&member->seed);
        int choice = rand_r(&member->seed) % 3;
        if (choice == 0)
            member->failed += !!cuMemsetD8Async(member->shared, value, size, stream);
        if (choice == 1)
            member->failed += !!cuMemcpyHtoDAsync(member->shared, memset(own, value, size), size, stream);
        if (choice == 2) {
            member->failed +=
                cuMemcpyDtoHAsync(own, member->shared, size, stream) || cuStreamSynchronize(stream);
            member->mixed += memcmp(own, own + 1, size - 1) != 0;
        }
    }
    MUST(cuStreamSynchronize(stream));
    free(own);
    return NULL;
}

void crowd_step(void) {
    settle_all();
    /* Either all have one stream, or some have the legacy one, which takes turns with the others'. */
    Queue common = below(2) ? here->streams[below(CREATED_STREAMS)] : default_queue(false);
    Member members[THREADS];
    pthread_t threads[THREADS];
    CUdeviceptr shared = here->buffers[0].address;
    size_t size = 2 * MIB + below(BUFFER_SIZE - 2 * MIB);
    MUST(cuMemsetD8(shared, 0, size) || cuCtxSynchronize());
    for (int index = 0; index < THREADS; index++) {
        Queue queue = common.waits_for_legacy && below(3) == 0 ? default_queue(false) : common;
        members[index] = (Member){.queue = queue, .shared = shared, .size = size, .seed = below(1 << 30)};
    }
    for (int index = 0; index < THREADS; index++)
        MUST(pthread_create(&threads[index], NULL, take_part, &members[index]));
    for (int index = 0; index < THREADS; index++) {
        MUST(pthread_join(threads[index], NULL));
        printf(" thread %d: %d mixed, %d failed;", index, members[index].mixed, members[index].failed);
    }
    /* Which operation came last is a matter of chance. */
    MUST(cuMemsetD8(shared, 0, size) || cuCtxSynchronize());
}
