/* A copy that the layer cuts into pieces is still one operation in its stream. */
#include "scene.h"
#include <pthread.h>
#include <stdatomic.h>

/* On the simulator the other thread acts after the first piece. On a GPU it has to race for such a moment. */
#define ROUNDS (on_simulator() ? 1 : 40)

static void (*intrusion)(void);
static _Thread_local int pieces_until_intrusion = -1;
static atomic_bool may_intrude, has_intruded, is_bus_stuck;
static bool intruded_in_the_middle;

int gpushim_sim_hook(const char *function) {
    if (strcmp(function, "cuMemcpyAsync") == 0 && pieces_until_intrusion >= 0 &&
        pieces_until_intrusion-- == 0) {
        may_intrude = true;
        for (int polls = 0; polls < 200 && !has_intruded; polls++)
            usleep(1000);
        intruded_in_the_middle = has_intruded;
    }
    static _Thread_local bool has_queued_a_piece;
    has_queued_a_piece |= strcmp(function, "cuMemcpyAsync") == 0;
    bool is_wait = !strcmp(function, "cuEventSynchronize") || !strcmp(function, "cuStreamSynchronize");
    CHECK(!(is_bus_stuck && is_wait));
    return is_bus_stuck && has_queued_a_piece && !strcmp(function, "cuEventQuery") ? CUDA_ERROR_NOT_READY : 0;
}

static void *intrude(void *delay) {
    OK(cuCtxSetCurrent(context));
    while (!may_intrude)
        sched_yield();
    usleep((uintptr_t)delay);
    intrusion();
    has_intruded = true;
    return NULL;
}

static pthread_t expect_intrusion(void (*action)(void), int round) {
    pthread_t thread;
    intrusion = action;
    has_intruded = false;
    pieces_until_intrusion = 1;
    may_intrude = !on_simulator();
    OK(pthread_create(&thread, NULL, intrude, (void *)(uintptr_t)(10 * round)));
    return thread;
}

static CUstream others_stream;

static void fill(void) {
    OK(cuMemsetD8Async(device, 7, SIZE, others_stream));
}

static void fill_during_copies(CUstream own, CUstream other) {
    others_stream = other;
    for (int round = 0; round < ROUNDS; round++) {
        pthread_t thread = expect_intrusion(fill, round);
        OK(cuMemcpyHtoDAsync(device, source, SIZE, own) || pthread_join(thread, NULL) || cuCtxSynchronize());
        OK(cuMemcpyDtoH(back, device, SIZE));
        CHECK(all_bytes_are(back, 7, SIZE) || memcmp(back, source, SIZE) == 0);

        OK(cuMemsetD8(device, 1, SIZE) || cuCtxSynchronize());
        thread = expect_intrusion(fill, round);
        OK(cuMemcpyDtoHAsync(back, device, SIZE, own) || pthread_join(thread, NULL) || cuCtxSynchronize());
        CHECK(all_bytes_are(back, back[0], SIZE));
    }
    CHECK(staged() >= SIZE);
}

TEST(another_threads_work_on_the_stream_comes_before_or_after) {
    start();
    fill_during_copies(stream, stream);
    fill_during_copies(NULL, NULL);
}

TEST(so_does_work_on_a_stream_that_takes_turns_with_it) {
    start();
    CUstream blocking;
    OK(cuStreamCreate(&blocking, 0));
    fill_during_copies(NULL, blocking);
    fill_during_copies(blocking, NULL);
    fill_during_copies(CU_STREAM_PER_THREAD, NULL);
}

static void fill_elsewhere(void) {
    OK(cuMemsetD8Async(device + SIZE, 7, SIZE, stream));
}

TEST(work_on_an_independent_stream_is_not_held_back) {
    need_simulator();
    need_native_execution();
    start();
    pthread_t thread = expect_intrusion(fill_elsewhere, 0);
    STAGES(SIZE, cuMemcpyHtoD(device, source, SIZE));
    OK(pthread_join(thread, NULL));
    CHECK(intruded_in_the_middle);
}

static volatile uint32_t *flag;

static void wait_for_flag(void) {
    OK(cuStreamWaitValue32(NULL, (CUdeviceptr)flag, 1, CU_STREAM_WAIT_VALUE_EQ));
}

TEST(a_later_wait_on_the_default_stream_does_not_hold_the_copy) {
    /* On a GPU the wait could come first, and then it holds the driver's own copy too. */
    need_simulator();
    start();
    OK(cuMemHostAlloc((void **)&flag, sizeof *flag, CU_MEMHOSTALLOC_DEVICEMAP));
    *flag = 0;
    pthread_t thread = expect_intrusion(wait_for_flag, 0);
    STAGES(SIZE, cuMemcpyHtoD(device, source, SIZE));
    *flag = 1;
    OK(pthread_join(thread, NULL) || cuCtxSynchronize());
}

static void begin_capture(void) {
    OK(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_RELAXED));
}

TEST(a_capture_gets_no_piece_of_an_earlier_copy) {
    need_simulator();
    start();
    CUgraph graph;
    size_t nodes;
    pthread_t thread = expect_intrusion(begin_capture, 0);
    STAGES(SIZE, cuMemcpyHtoDAsync(device, source, SIZE, stream));
    OK(pthread_join(thread, NULL) || cuStreamEndCapture(stream, &graph) ||
       cuGraphGetNodes(graph, NULL, &nodes));
    CHECK_EQ(nodes, 0);
}

static void detach(void) {
    OK(((CUresult(*)(CUcontext))driver_symbol("cuCtxDetach"))(context));
}

TEST(a_context_that_is_detached_ends_after_the_copy) {
    need_simulator();
    start();
    OK(cuMemcpyHtoD(device, source, SIZE));
    pthread_t thread = expect_intrusion(detach, 0);
    STAGES(SIZE, cuMemcpyDtoH(back, device, SIZE));
    OK(pthread_join(thread, NULL));
    CHECK(!intruded_in_the_middle && memcmp(back, source, SIZE) == 0);
}

TEST(a_small_upload_returns_although_its_hardware_queue_is_stuck) {
    need_simulator();
    start();
    is_bus_stuck = true;
    STAGES(2 * MIB, cuMemcpyHtoDAsync(device, source, 2 * MIB, stream));
    is_bus_stuck = false;
    OK(cuStreamSynchronize(stream));
    CHECK(device_holds((void *)device, source, 2 * MIB));
    STAGES(SIZE, cuMemcpyHtoD(device, source, SIZE));
}

TEST(a_batch_that_is_held_up_goes_to_the_driver) {
    need_simulator();
    start();
    size_t size = SIZE, first = 0;
    CUdeviceptr to = (CUdeviceptr)back;
    CUmemcpyAttributes in_order = {.srcAccessOrder = CU_MEMCPY_SRC_ACCESS_ORDER_STREAM};
    OK(cuMemsetD8(device, 5, SIZE) || cuCtxSynchronize());
    is_bus_stuck = true;
    STAGES(0, cuMemcpyBatchAsync(&to, &device, &size, 1, &in_order, &first, 1, stream));
    is_bus_stuck = false;
    OK(cuStreamSynchronize(stream));
    CHECK(all_bytes_are(back, 5, SIZE));
}

static CUcontext unrelated;

static void destroy_unrelated(void) {
    OK(cuCtxDestroy(unrelated));
}

static void reset_other_device(void) {
    OK(cuDevicePrimaryCtxReset(1));
}

TEST(the_end_of_another_context_does_not_wait_for_a_copy) {
    need_simulator();
    simulate("GPUSHIM_SIM_DEVICES", "2");
    start();
    OK(cuCtxCreate(&unrelated, NULL, 0, 0) || cuCtxSetCurrent(context));
    void (*endings[])(void) = {destroy_unrelated, reset_other_device};
    for (int each = 0; each < 2; each++) {
        pthread_t thread = expect_intrusion(endings[each], 0);
        STAGES(SIZE, cuMemcpyHtoD(device, source, SIZE) || pthread_join(thread, NULL));
        CHECK(intruded_in_the_middle);
    }
}
