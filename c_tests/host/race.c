/* 64 threads race through first use, copies, mappings and files. Every byte is checked. */
#include "support/harness.h"

#include <pthread.h>

enum { THREADS = 64, SMALL_ROUNDS = 4, SHIFT = 4099, RECORD = 40000 };

#define LARGE (8 * MIB + 13)
#define SOURCE_SIZE (LARGE + THREADS * SHIFT)

/* Each racer's bytes start at another place of the source, so that a mix-up of two of them shows. */
struct racer {
    pthread_t thread;
    size_t index;
    const unsigned char *bytes;
    CUcontext context;
};

static unsigned char *source;
static pthread_barrier_t barrier;
static gpushim_file shared_file;
static gpushim_mapping shared_mapping;
static int times_read[THREADS];

static int device_of(const struct racer *racer) {
    int count;
    OK(gpushim_device_count(&count));
    return racer->index % count;
}

static unsigned char *device_memory(const struct racer *racer, size_t size) {
    void *memory;
    OK(gpushim_alloc(device_of(racer), size, &memory));
    OK(gpushim_memset(memory, 0, size, NULL));
    return memory;
}

static void pageable_round_trip(struct racer *racer, size_t size) {
    unsigned char *memory = device_memory(racer, size + 1), *back = calloc(1, size);
    OK(gpushim_copy_to_device(memory + 1, racer->bytes, size, NULL));
    OK(gpushim_copy_from_device(back, memory + 1, size, NULL));
    OK(memcmp(back, racer->bytes, size));
    free(back);
    CHECK(device_holds(memory + 1, racer->bytes, size) && device_holds(memory, "", 1));
    OK(gpushim_free(memory));
}

static void copy_large(struct racer *racer) {
    pageable_round_trip(racer, LARGE - racer->index);
}

static void copy_small(struct racer *racer) {
    for (size_t round = 0; round < SMALL_ROUNDS; round++)
        pageable_round_trip(racer, 1 + (racer->index << 4 * round));
}

/* Pinned to device, device to device and back, queued on a stream of the racer's own. */
static void copy_queued(struct racer *racer) {
    const size_t size = 200 * KIB + racer->index;
    unsigned char *memory = device_memory(racer, 2 * size), *pinned;
    CUstream stream;
    OK(gpushim_set_device(device_of(racer)));
    racer->context = current_context();
    OK(DRIVER(cuStreamCreate)(&stream, CU_STREAM_NON_BLOCKING));
    OK(gpushim_alloc_pinned(GPUSHIM_DEVICE_DEFAULT, 3 * size, (void **)&pinned));
    memcpy(pinned, racer->bytes, size);
    OK(gpushim_copy_to_device_async(memory, pinned, size, stream));
    OK(gpushim_copy_to_device_async(memory + size, memory, size, stream));
    OK(gpushim_memset_async(memory, racer->index + 1, size, stream));
    OK(gpushim_copy_from_device_async(pinned + size, memory, 2 * size, stream));
    OK(DRIVER(cuStreamSynchronize)(stream));
    CHECK(all_bytes_are(pinned + size, racer->index + 1, size));
    OK(memcmp(pinned + 2 * size, racer->bytes, size));
    OK(DRIVER(cuStreamDestroy)(stream) || gpushim_free_pinned(pinned) || gpushim_free(memory));
}

static void check_mapping(struct racer *racer, gpushim_mapping mapping, size_t offset, size_t size) {
    struct gpushim_mapping_info info;
    unsigned char *back = malloc(size);
    OK(gpushim_get_mapping_info(mapping, &info, sizeof info));
    OK(gpushim_mapping_write(mapping, offset, racer->bytes, size));
    CHECK(device_holds((char *)info.device + offset, racer->bytes, size));
    OK(gpushim_copy_to_device((char *)info.device + offset, racer->bytes + 1, size, NULL));
    OK(gpushim_mapping_read(mapping, offset, back, size));
    OK(memcmp(back, racer->bytes + 1, size));
    free(back);
}

static void map_new_memory(struct racer *racer) {
    for (size_t round = 0; round < SMALL_ROUNDS; round++) {
        const size_t size = 1 + racer->index + round * 30000;
        gpushim_mapping mapping;
        OK(gpushim_alloc_mapped(device_of(racer), size, GPUSHIM_MAP_ALLOW_HOST, &mapping));
        check_mapping(racer, mapping, 0, size);
        OK(gpushim_unmap(mapping));
    }
}

/* Buffers this small share GPU pages with those of other racers. */
static void map_existing_memory(struct racer *racer) {
    if (gpushim_check(GPUSHIM_FEATURE_GDRCOPY, device_of(racer)) != GPUSHIM_OK) {
        CHECK(!on_simulator());
        return;
    }
    for (size_t round = 0; round < SMALL_ROUNDS; round++) {
        unsigned char *memory = device_memory(racer, 40);
        gpushim_mapping mapping;
        OK(gpushim_map(memory, 40, &mapping));
        check_mapping(racer, mapping, 0, 40);
        OK(gpushim_unmap(mapping) || gpushim_free(memory));
    }
}

static void check_read(struct racer *racer, gpushim_file file, size_t size) {
    unsigned char *memory = device_memory(racer, size);
    size_t count;
    OK(gpushim_file_pread(file, memory, size, racer->bytes - source, NULL, &count));
    CHECK_EQ(count, size);
    CHECK(device_holds(memory, racer->bytes, size));
    OK(gpushim_free(memory));
}

static void read_file(struct racer *racer) {
    const int routes[] = {GPUSHIM_ROUTE_AUTO, GPUSHIM_ROUTE_BUFFERED, GPUSHIM_ROUTE_DIRECT,
                          GPUSHIM_ROUTE_CUFILE};
    gpushim_file file;
    OK(gpushim_file_open("source", GPUSHIM_FILE_READ, &file));
    OK(gpushim_file_set_route(file, routes[racer->index / 2 % 4]));
    check_read(racer, file, LARGE);
    OK(gpushim_file_close(file));
}

static void keep_own_error(struct racer *racer) {
    char name[32];
    gpushim_file file;
    snprintf(name, sizeof name, "missing-%zu.bin", racer->index);
    FAILS(gpushim_file_open(name, GPUSHIM_FILE_READ, &file), GPUSHIM_ERROR_FILE_NOT_FOUND, name);
}

/* Reads at the shared position take turns, so each racer gets one whole record that nobody else gets. */
static void read_next_record(struct racer *racer) {
    unsigned char *memory = device_memory(racer, RECORD), *back = malloc(RECORD);
    size_t count, record = 0;
    OK(gpushim_file_read(shared_file, memory, RECORD, NULL, &count));
    CHECK_EQ(count, RECORD);
    OK(gpushim_copy_from_device(back, memory, RECORD, NULL));
    while (record < THREADS && memcmp(back, source + record * RECORD, RECORD) != 0)
        record++;
    CHECK(record < THREADS);
    CHECK_EQ(__atomic_add_fetch(&times_read[record], 1, __ATOMIC_RELAXED), 1);
    OK(gpushim_free(memory));
    free(back);
}

static void share_handles(struct racer *racer) {
    if (racer->index == 0) {
        OK(gpushim_file_open("source", GPUSHIM_FILE_READ, &shared_file));
        OK(gpushim_alloc_mapped(0, THREADS * SHIFT, GPUSHIM_MAP_ALLOW_HOST, &shared_mapping));
    }
    pthread_barrier_wait(&barrier);
    check_mapping(racer, shared_mapping, racer->index * SHIFT, SHIFT);
    read_next_record(racer);
    check_read(racer, shared_file, racer->index % 8 ? 100 * KIB : LARGE);
}

static void (*const steps[])(struct racer *) = {
    copy_large, copy_small, copy_queued, map_new_memory, map_existing_memory, read_file, keep_own_error};
enum { STEPS = sizeof steps / sizeof *steps };

/* Each racer starts at another step, so every kind of call is among the library's first. */
static void *run_steps(void *argument) {
    struct racer *racer = argument;
    pthread_barrier_wait(&barrier);
    for (size_t step = 0; step < STEPS; step++)
        steps[(racer->index + step) % STEPS](racer);
    share_handles(racer);
    CHECK(current_context() == racer->context);
    return NULL;
}

static struct gpushim_transfer_stats race(void) {
    struct racer racers[THREADS];
    struct gpushim_transfer_stats stats;
    source = random_bytes(SOURCE_SIZE, 64);
    scratch_file("source", source, SOURCE_SIZE);
    OK(pthread_barrier_init(&barrier, NULL, THREADS));
    for (size_t i = 0; i < THREADS; i++) {
        racers[i] = (struct racer){.index = i, .bytes = source + i * SHIFT};
        OK(pthread_create(&racers[i].thread, NULL, run_steps, &racers[i]));
    }
    for (size_t i = 0; i < THREADS; i++)
        OK(pthread_join(racers[i].thread, NULL));
    OK(gpushim_file_close(shared_file) || gpushim_unmap(shared_mapping));
    if (on_simulator()) {
        CHECK_EQ(sim_calls("cuInit"), 1);
        CHECK_EQ(sim_live("device") + cufile_live("files"), 0);
        CHECK_EQ(gdr_live("sessions") + gdr_live("pins") + gdr_live("mappings"), 0);
    }
    OK(gpushim_get_transfer_stats(&stats, sizeof stats));
    CHECK(stats.staged_bytes > 0);
    return stats;
}

TEST(threads_race_with_the_default_settings) {
    race();
}

TEST(threads_race_for_a_small_pool) {
    need_native_execution();
    setenv("GPUSHIM_STAGING", "8M", 1);
    setenv("GPUSHIM_THREADS", "4", 1);
    CHECK(race().pinned_bytes <= 8 * MIB);
}
