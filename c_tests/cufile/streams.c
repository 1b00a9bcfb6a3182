/* The calls that name a stream. */
#include "scene.h"

#define STREAMS 48

static CUstream stream;
static size_t size;
static off_t file_offset, memory_offset;
static ssize_t moved;

static void start_with_stream(unsigned flags) {
    start(O_RDWR);
    OK(DRIVER(cuStreamCreate)(&stream, CU_STREAM_NON_BLOCKING) || gpushim_memset(memory, 0, 2 * SIZE, NULL));
    GOOD(cuFileStreamRegister(stream, flags));
}

/* The call returns while the stream is held, and the variables then change. */
static void read_with_late_values(size_t late_size, off_t late_file_offset, off_t late_memory_offset) {
    size = SIZE - 100, file_offset = 1, memory_offset = 2, moved = 77;
    is_held = true;
    OK(DRIVER(cuLaunchHostFunc)(stream, wait_for_release, NULL));
    GOOD(cuFileReadAsync(handle, memory, &size, &file_offset, &memory_offset, &moved, stream));
    CHECK_EQ(moved, 77);
    size = late_size, file_offset = late_file_offset, memory_offset = late_memory_offset;
    is_held = false;
    OK(DRIVER(cuStreamSynchronize)(stream));
}

static void check_only(size_t count, off_t from, off_t to) {
    unsigned char *expected = calloc(2, SIZE);
    CHECK_EQ(moved, count);
    memcpy(expected + to, bytes + from, count);
    CHECK(device_holds(memory, expected, 2 * SIZE));
    free(expected);
    OK(gpushim_memset(memory, 0, 2 * SIZE, NULL));
}

TEST(values_are_read_when_the_stream_gets_there_unless_they_are_fixed) {
    start_with_stream(0);
    for (unsigned flags = 0; flags < 8; flags++) {
        GOOD(cuFileStreamRegister(stream, flags));
        read_with_late_values(5000, 33, SIZE);
        check_only(flags & CU_FILE_STREAM_FIXED_FILE_SIZE ? SIZE - 100 : 5000,
                   flags & CU_FILE_STREAM_FIXED_FILE_OFFSET ? 1 : 33,
                   flags & CU_FILE_STREAM_FIXED_BUF_OFFSET ? 2 : SIZE);
    }
    GOOD(cuFileStreamDeregister(stream));
    read_with_late_values(5000, SIZE - 10, 16);
    check_only(10, SIZE - 10, 16);
}

TEST(bad_late_values_give_a_negative_result_and_move_nothing) {
    start_with_stream(0);
    read_with_late_values(8, -1, 0);
    CHECK_EQ(moved, -CU_FILE_INVALID_VALUE);
    read_with_late_values(SIZE, 0, 64 * MIB);
    CHECK_EQ(moved, -CU_FILE_CUDA_POINTER_RANGE_ERROR);
    GOOD(cuFileBufRegister(memory, SIZE, 0));
    read_with_late_values(8, 0, SIZE);
    CHECK_EQ(moved, -CU_FILE_INVALID_MAPPING_RANGE);
    read_with_late_values(0, 0, 0);
    check_only(0, 0, 0);
}

TEST(a_size_that_outgrows_what_was_queued_is_a_failure) {
    setenv("GPUSHIM_STAGING", "4M", 1);
    start_with_stream(0);
    size = 8, is_held = true;
    OK(DRIVER(cuLaunchHostFunc)(stream, wait_for_release, NULL));
    GOOD(cuFileWriteAsync(handle, memory, &size, &file_offset, &memory_offset, &moved, stream));
    size = SIZE, is_held = false;
    OK(DRIVER(cuStreamSynchronize)(stream));
    CHECK_EQ(moved, -CU_FILE_CUDA_POINTER_RANGE_ERROR);
}

TEST(closing_the_driver_forgets_what_was_fixed) {
    start_with_stream(CU_FILE_STREAM_FIXED_FILE_OFFSET | CU_FILE_STREAM_FIXED_FILE_SIZE);
    GOOD(cuFileDriverClose());
    start(O_RDONLY);
    OK(gpushim_memset(memory, 0, 2 * SIZE, NULL));
    read_with_late_values(9, 8, 7);
    check_only(9, 8, 7);
}

TEST(a_program_that_is_linked_to_them_need_not_register_its_stream) {
    start(O_RDONLY);
    OK(DRIVER(cuStreamCreate)(&stream, CU_STREAM_NON_BLOCKING) || gpushim_memset(memory, 0, 2 * SIZE, NULL));
    CHECK(!on_simulator() || sim_calls("cuModuleLoadData") == 1);
    read_with_late_values(9, 8, 7);
    check_only(9, 8, 7);
}

TEST(deregistering_waits_for_what_is_queued) {
    start_with_stream(0);
    size = SIZE;
    GOOD(cuFileReadAsync(handle, memory, &size, &file_offset, &memory_offset, &moved, stream));
    cuFileHandleDeregister(handle);
    OK(close(description.handle.fd));
    check_only(SIZE, 0, 0);
}

TEST(many_streams_read_and_write_without_deadlock) {
    static off_t sources[STREAMS], destinations[STREAMS];
    static ssize_t results[STREAMS][2];
    CUstream streams[STREAMS];
    start_with_stream(0);
    size = SIZE / STREAMS;
    for (int i = 0; i < STREAMS; i++) {
        OK(DRIVER(cuStreamCreate)(&streams[i], i % 2));
        sources[i] = i * size, destinations[i] = SIZE + i * size;
        GOOD(cuFileReadAsync(handle, memory, &size, &sources[i], &sources[i], &results[i][0], streams[i]));
        OK(DRIVER(cuMemcpyAsync)((CUdeviceptr)memory + destinations[i], (CUdeviceptr)memory + sources[i],
                                 size, streams[i]));
        GOOD(cuFileWriteAsync(handle, memory, &size, &destinations[i], &destinations[i], &results[i][1],
                              streams[i]));
    }
    OK(DRIVER(cuCtxSynchronize)());
    for (int i = 0; i < STREAMS; i++)
        CHECK(results[i][0] == (ssize_t)size && results[i][1] == (ssize_t)size);
    unsigned char *back = malloc(SIZE);
    CHECK_EQ(pread(description.handle.fd, back, SIZE, SIZE), STREAMS * size);
    CHECK(memcmp(back, bytes, STREAMS * size) == 0);
}
