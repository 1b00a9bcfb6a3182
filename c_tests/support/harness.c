#include "harness.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <ftw.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#if __has_include(<valgrind/valgrind.h>)
#include <valgrind/valgrind.h>
#endif

enum { MOST_TESTS = 128, EXIT_SKIPPED = 77, TIME_LIMIT_S = 120 };

static struct test {
    const char *name;
    void (*run)(void);
} tests[MOST_TESTS];
static int test_count;

/* What a child tells its parent, in shared memory. An exit status alone could be an accident. */
static struct report {
    bool may_exit;
    char why_skipped[200];
} * own_report;
/* A plain fork inherits the report, but does not speak for the test. */
static pid_t reporter;

/* TOPIC/NAME, as far as the command line tells. */
static const char *program_name(void) {
    const char *name = program_invocation_short_name;
    name -= name > program_invocation_name;
    while (name > program_invocation_name && name[-1] != '/')
        name--;
    return name;
}

void register_test(const char *name, void (*test)(void)) {
    CHECK(test_count < MOST_TESTS);
    tests[test_count].name = name;
    tests[test_count++].run = test;
}

void check_equal(const char *file, int line, const char *what, long long actual, long long expected) {
    if (actual != expected) {
        fprintf(stderr, "%s:%d: %s is %lld, not %lld\n  last error: %s\n", file, line, what, actual, expected,
                gpushim_last_error());
        _exit(EXIT_FAILURE);
    }
}

void check_contains(const char *file, int line, const char *text, const char *part) {
    if (!strstr(text, part)) {
        fprintf(stderr, "%s:%d: \"%s\" is not in \"%s\"\n", file, line, part, text);
        _exit(EXIT_FAILURE);
    }
}

bool on_simulator(void) {
    const char *target = getenv("TEST_TARGET");
    return target && strcmp(target, "sim") == 0;
}

void skip(const char *reason) {
    CHECK(getpid() == reporter);
    snprintf(own_report->why_skipped, sizeof own_report->why_skipped, "%s", reason);
    exit(EXIT_SKIPPED);
}

void expect_early_exit(void) {
    if (getpid() == reporter)
        own_report->may_exit = true;
}

void need_simulator(void) {
    if (!on_simulator())
        skip("needs the simulator");
}

void need_gpu(void) {
    if (on_simulator())
        skip("needs a GPU");
}

bool under_valgrind(void) {
    return getenv("TEST_UNDER_VALGRIND") != NULL;
}

void need_native_execution(void) {
    if (under_valgrind())
        skip("cannot run under Valgrind");
}

bool under_qemu(void) {
    return getenv("TEST_EMULATED") != NULL;
}

void need_real_kernel(void) {
    if (under_qemu())
        skip("cannot run under QEMU");
}

void expect_lost_memory(void) {
#ifdef VALGRIND_CLO_CHANGE
    VALGRIND_CLO_CHANGE("--leak-check=no");
#else
    check_equal(__FILE__, __LINE__, "built before Valgrind was installed", under_valgrind(), false);
#endif
}

void need_two_devices(void) {
    int count;
    OK(gpushim_device_count(&count));
    if (count < 2)
        skip("needs two devices");
}

void simulate(const char *variable, const char *value) {
    need_simulator();
    OK(setenv(variable, value, 1));
}

void need_gdrcopy(void) {
    if (!on_simulator() && gpushim_check(GPUSHIM_FEATURE_GDRCOPY, 0) != GPUSHIM_OK)
        skip("needs GDRCopy");
}

bool has_gdrdrv(void) {
    return on_simulator() || access("/dev/gdrdrv", F_OK) == 0;
}

void need_gdrdrv(void) {
    if (!has_gdrdrv())
        skip("needs gdrdrv");
}

void *library_symbol(const char *soname, const char *name) {
    void *library = dlopen(soname, RTLD_NOW);
    CHECK(library);
    void *symbol = dlsym(library, name);
    check_equal(__FILE__, __LINE__, name, symbol != NULL, true);
    return symbol;
}

void *driver_symbol(const char *name) {
    return library_symbol("libcuda.so.1", name);
}

void *driver_entry_point(const char *name, int version) {
    void *function = NULL;
    CUresult (*look_up)(const char *, void **, int, cuuint64_t) = driver_symbol("cuGetProcAddress");
    return look_up(name, &function, version, 0) == CUDA_SUCCESS ? function : NULL;
}

static long inspect(const char *soname, const char *function, const char *subject) {
    int64_t (*ask)(const char *) = library_symbol(soname, function);
    long answer = ask(subject);
    CHECK(answer >= 0);
    return answer;
}

long sim_calls(const char *function) {
    return inspect("libcuda.so.1", "gpushim_sim_calls", function);
}

long sim_live(const char *kind) {
    return inspect("libcuda.so.1", "gpushim_sim_live", kind);
}

long gdr_live(const char *kind) {
    return inspect("libgdrapi.so.2", "gpushim_sim_live", kind);
}

long cufile_calls(const char *function) {
    return inspect("libcufile.so.0", "gpushim_sim_calls", function);
}

long cufile_live(const char *kind) {
    return inspect("libcufile.so.0", "gpushim_sim_live", kind);
}

char *alloc_gpu_pages(size_t size) {
    void *memory;
    OK(gpushim_alloc(0, size + 64 * KIB, &memory));
    return (char *)(((uintptr_t)memory + 64 * KIB - 1) & ~(64 * KIB - 1));
}

CUcontext current_context(void) {
    CUcontext context;
    OK(DRIVER(cuCtxGetCurrent)(&context));
    return context;
}

int owning_device(const void *pointer) {
    int device;
    OK(DRIVER(cuPointerGetAttribute)(&device, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, (CUdeviceptr)pointer));
    return device;
}

char *map_segments(int count, bool rdma_capable) {
    const size_t segment = 2 * MIB;
    CUmemAllocationProp properties = {.type = CU_MEM_ALLOCATION_TYPE_PINNED,
                                      .location.type = CU_MEM_LOCATION_TYPE_DEVICE,
                                      .allocFlags.gpuDirectRDMACapable = rdma_capable};
    CUmemAccessDesc access = {properties.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    CUdeviceptr start;
    OK(gpushim_set_device(0));
    OK(DRIVER(cuMemAddressReserve)(&start, (count + 1) * segment, 0, 0, 0));
    for (int i = 0; i < count; i++) {
        CUmemGenericAllocationHandle handle;
        OK(DRIVER(cuMemCreate)(&handle, segment, &properties, 0));
        OK(DRIVER(cuMemMap)(start + i * segment, segment, 0, handle, 0));
        OK(DRIVER(cuMemRelease)(handle));
    }
    OK(DRIVER(cuMemSetAccess)(start, count * segment, &access, 1));
    return (char *)start;
}

unsigned char *random_bytes(size_t size, uint64_t seed) {
    uint64_t *words = malloc(size + sizeof *words);
    CHECK(words);
    for (size_t i = 0; i <= size / sizeof *words; i++) {
        uint64_t mixed = (i + (seed << 40) + 1) * 0x9e3779b97f4a7c15u;
        words[i] = mixed ^ mixed >> 29;
    }
    return (unsigned char *)words;
}

bool device_holds(const void *on_device, const void *expected, size_t size) {
    void *actual = malloc(size);
    CUcontext context;
    OK(DRIVER(cuDevicePrimaryCtxRetain)(&context, owning_device(on_device)));
    OK(DRIVER(cuCtxPushCurrent)(context));
    OK(DRIVER(cuMemcpyDtoH)(actual, (CUdeviceptr)on_device, size));
    OK(DRIVER(cuCtxPopCurrent)(&context));
    bool equal = memcmp(actual, expected, size) == 0;
    free(actual);
    return equal;
}

bool all_bytes_are(const void *bytes, unsigned char value, size_t size) {
    const unsigned char *start = bytes;
    return size == 0 || (*start == value && memcmp(start, start + 1, size - 1) == 0);
}

unsigned time_limit(void) {
    return under_valgrind() ? 5 * TIME_LIMIT_S : TIME_LIMIT_S;
}

/* Returns the child's status, and what it reported in `report`. */
static int run_child(void (*body)(void), struct report *report) {
    int status;
    struct report *shared =
        mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    CHECK(shared != MAP_FAILED);
    pid_t child = fork();
    CHECK(child >= 0);
    if (child == 0) {
        alarm(time_limit());
        /* A test's own child has lost its parent's threads, and whatever only they pointed to. */
        if (own_report)
            expect_lost_memory();
        own_report = shared;
        reporter = getpid();
        body();
        expect_early_exit();
        exit(EXIT_SUCCESS);
    }
    CHECK_EQ(waitpid(child, &status, 0), child);
    *report = *shared;
    OK(munmap(shared, sizeof *shared));
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

int in_child(void (*body)(void)) {
    struct report report;
    int status = run_child(body, &report);
    bool exited_early_without_expect_early_exit = status == EXIT_SUCCESS && !report.may_exit;
    CHECK(!exited_early_without_expect_early_exit);
    return status;
}

static void *call_body(void *body) {
    ((void (*)(void))body)();
    return NULL;
}

void in_thread(void (*body)(void)) {
    pthread_t thread;
    OK(pthread_create(&thread, NULL, call_body, (void *)body));
    OK(pthread_join(thread, NULL));
}

int count_entries(const char *folder) {
    int count = 0;
    DIR *listing = opendir(folder);
    CHECK(listing);
    for (struct dirent *entry; (entry = readdir(listing));)
        count += entry->d_name[0] != '.';
    closedir(listing);
    return count;
}

const char *scratch_file(const char *name, const void *bytes, size_t size) {
    FILE *file = fopen(name, "w");
    CHECK(file && fwrite(bytes, 1, size, file) == size && fclose(file) == 0);
    return name;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

/* Unlike /tmp, /var/tmp is usually on a disk. The folder is also the test's home. */
static int in_scratch_folder(void (*test)(void), struct report *report) {
    char folder[] = "/var/tmp/gpushim-test-XXXXXX";
    CHECK(mkdtemp(folder) && chdir(folder) == 0 && setenv("HOME", folder, 1) == 0);
    int status = run_child(test, report);
    OK(chdir("/") || nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS));
    return status;
}

enum outcome { PASSED, FAILED, SKIPPED, OUTCOMES };

static enum outcome run_test(const struct test *test) {
    struct report report;
    int status = in_scratch_folder(test->run, &report);
    if (status == EXIT_SUCCESS && report.may_exit && !*report.why_skipped) {
        printf("ok %s: %s\n", program_name(), test->name);
        return PASSED;
    }
    if (status == EXIT_SKIPPED && *report.why_skipped) {
        printf("skipped %s: %s (%s)\n", program_name(), test->name, report.why_skipped);
        return SKIPPED;
    }
    printf("FAILED %s: %s (status %d%s)\n", program_name(), test->name, status,
           status == EXIT_SUCCESS ? " before the test's end, without expect_early_exit" : "");
    return FAILED;
}

static enum outcome run_test_named(const char *name) {
    for (int i = 0; i < test_count; i++)
        if (strcmp(tests[i].name, name) == 0)
            return run_test(&tests[i]);
    printf("FAILED %s: %s (no test has this name)\n", program_name(), name);
    return FAILED;
}

int main(int argc, char **argv) {
    int counts[OUTCOMES] = {0};
    setvbuf(stdout, NULL, _IOLBF, 0);
    /* Some tests fault on purpose, and many make calls that would print their failure. */
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    setenv("GPUSHIM_LOG", "off", 0);
    if (on_simulator()) {
        /* With one CPU the engine would leave copies to the driver. */
        setenv("GPUSHIM_THREADS", "2", 0);
        /* What a test sees must not depend on how slow the machine is. */
        setenv("GPUSHIM_SIM_WATCHDOG", "off", 0);
    }
    for (int i = 1; i < argc; i++)
        counts[run_test_named(argv[i])]++;
    for (int i = 0; argc == 1 && i < test_count; i++)
        counts[run_test(&tests[i])]++;
    if (test_count == 0) {
        printf("FAILED %s: it has no tests\n", program_name());
        counts[FAILED]++;
    }
    printf("ran %s: %d ok, %d failed, %d skipped\n", program_name(), counts[PASSED], counts[FAILED],
           counts[SKIPPED]);
    return counts[FAILED] != 0;
}
