/* Shows that the sweep can fail: each life cycle here is right until a fault strikes. */
#include "support/sweep/sweep.h"

#include <fcntl.h>
#include <sys/mman.h>

static void (*on_failure)(void);
static gpushim_status (*allocate)(int, size_t, void **) = gpushim_alloc;

static void allocate_and_free(void) {
    void *memory;
    while (!ATTEMPT(allocate(0, 8, &memory), fault_status()))
        if (on_failure)
            on_failure();
    OK(gpushim_memset(memory, 0, 8, NULL) || gpushim_free(memory));
}

static void expect_complaint(const char *part) {
    char complaints[8192] = "";
    need_native_execution();
    int log = open("complaints", O_RDWR | O_CREAT | O_APPEND, 0600), usual = dup(STDERR_FILENO);
    dup2(log, STDERR_FILENO);
    int failures = count_failed_trials(allocate_and_free);
    dup2(usual, STDERR_FILENO);
    CHECK(failures > 0 && pread(log, complaints, sizeof complaints - 1, 0) > 0);
    CHECK(!strstr(complaints, "with no fault at"));
    CHECK_HAS(complaints, part);
}

#define PLANTED(name, complaint)                                                                             \
    static void plant_##name(void);                                                                          \
    TEST(name) {                                                                                             \
        on_failure = plant_##name;                                                                           \
        expect_complaint(complaint);                                                                         \
    }                                                                                                        \
    static void plant_##name(void)

PLANTED(leaked_device_memory, "1 device allocations") {
    alloc_gpu_pages(8);
}

PLANTED(a_leaked_descriptor, "descriptors, not") {
    CHECK(dup(STDOUT_FILENO) >= 0);
}

PLANTED(leaked_pages, "anonymous mappings") {
    CHECK(mmap(NULL, 4 * MIB, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED);
}

PLANTED(a_leaked_event, "1 events") {
    CUevent event;
    OK(gpushim_set_device(0) || DRIVER(cuEventCreate)(&event, 0));
}

PLANTED(a_crash, "status 134") {
    abort();
}

PLANTED(an_early_exit, "status 0") {
    exit(EXIT_SUCCESS);
}

static gpushim_status swallow_the_error(int device, size_t size, void **memory) {
    gpushim_alloc(device, size, memory);
    return GPUSHIM_OK;
}

TEST(a_swallowed_error) {
    allocate = swallow_the_error;
    expect_complaint("the device pointer is NULL");
}

static gpushim_status give_the_wrong_code(int device, size_t size, void **memory) {
    return gpushim_alloc(device, size, memory) ? GPUSHIM_ERROR_IO : GPUSHIM_OK;
}

TEST(a_wrong_code) {
    allocate = give_the_wrong_code;
    expect_complaint("is 15, not 8");
}

static gpushim_status remember_the_failure(int device, size_t size, void **memory) {
    static gpushim_status status;
    return status ? status : (status = gpushim_alloc(device, size, memory));
}

TEST(a_failure_that_outlasts_its_fault) {
    allocate = remember_the_failure;
    expect_complaint("failed with no fault");
}

static gpushim_status lose_the_message(int device, size_t size, void **memory) {
    gpushim_status status = gpushim_alloc(device, size, memory);
    gpushim_device_count(NULL);
    return status;
}

TEST(a_missing_explanation) {
    allocate = lose_the_message;
    expect_complaint("does not name the cause");
}
