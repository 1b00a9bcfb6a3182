/* Host memory that is scarce, or of an unusual kind. */
#include "support/harness.h"

#include <dlfcn.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#define LARGE (4 * MIB)

static size_t smallest_refused = SIZE_MAX;

static bool is_refused(size_t size, void *caller) {
    Dl_info info;
    return size >= smallest_refused && dladdr(caller, &info) && strstr(info.dli_fname, "libgpushim");
}

/* These take the place of libc's, and refuse only the library's own requests. */
void *__libc_malloc(size_t), *__libc_calloc(size_t, size_t), *__libc_realloc(void *, size_t);

void *malloc(size_t size) {
    return is_refused(size, __builtin_return_address(0)) ? NULL : __libc_malloc(size);
}

void *calloc(size_t count, size_t size) {
    return is_refused(count * size, __builtin_return_address(0)) ? NULL : __libc_calloc(count, size);
}

void *realloc(void *memory, size_t size) {
    return is_refused(size, __builtin_return_address(0)) ? NULL : __libc_realloc(memory, size);
}

static unsigned char *bytes;
static void *memory;
static gpushim_file file;
static size_t count;

static void prepare(void) {
    setenv("GPUSHIM_THREADS", "3", 1);
    scratch_file("data", bytes = random_bytes(LARGE, 1), LARGE);
    OK(gpushim_alloc(0, LARGE, &memory));
    OK(gpushim_file_open("data", GPUSHIM_FILE_READ | GPUSHIM_FILE_WRITE, &file));
}

#define LACKS_MEMORY(call) FAILS(call, GPUSHIM_ERROR_OUT_OF_MEMORY, "bytes of host memory")

TEST(a_transfer_that_finds_no_host_memory_fails_and_the_next_one_works) {
    const size_t vast = (size_t)1 << 38;
    need_native_execution();
    prepare();
    void *untouched = mmap(NULL, vast, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    CHECK(untouched != MAP_FAILED);
    smallest_refused = 64 * KIB;
    LACKS_MEMORY(gpushim_file_pread(file, memory, 512 * KIB, 0, NULL, &count));
    LACKS_MEMORY(gpushim_file_pwrite(file, memory, 512 * KIB, 0, NULL, &count));
    OK(truncate("data", vast));
    LACKS_MEMORY(gpushim_file_pread(file, untouched, vast, 0, NULL, &count));
    OK(truncate("data", LARGE));
    /* The direct route needs a buffer for memory that is not aligned, and gives way without one. */
    OK(gpushim_file_set_route(file, GPUSHIM_ROUTE_DIRECT));
    OK(gpushim_file_pwrite(file, bytes, LARGE, 0, NULL, &count));
    smallest_refused = SIZE_MAX;
    OK(gpushim_file_pread(file, memory, LARGE, 0, NULL, &count));
    CHECK(device_holds(memory, bytes, LARGE));
}

TEST(handles_that_find_no_host_memory_are_refused) {
    gpushim_file last, next;
    need_native_execution();
    prepare();
    smallest_refused = 4 * KIB;
    for (last = file; gpushim_file_open("data", GPUSHIM_FILE_READ, &next) == GPUSHIM_OK;)
        last = next;
    LACKS_MEMORY(gpushim_file_open("data", GPUSHIM_FILE_READ, &next));
    OK(gpushim_file_close(last) || gpushim_file_open("data", GPUSHIM_FILE_READ, &next));
}

static void every_transfer_works_with(unsigned char *host) {
    OK(gpushim_copy_to_device(memory, bytes, LARGE, NULL));
    OK(gpushim_copy_from_device(host, memory, LARGE, NULL) || gpushim_memset(memory, 0, LARGE, NULL));
    OK(gpushim_copy_to_device(memory, host, LARGE, NULL));
    CHECK(device_holds(memory, bytes, LARGE));
    for (int route = GPUSHIM_ROUTE_BUFFERED; route <= GPUSHIM_ROUTE_DIRECT; route++) {
        OK(gpushim_file_set_route(file, route) || gpushim_file_pwrite(file, host, LARGE, 0, NULL, &count));
        OK(gpushim_file_pread(file, memset(host, 0, LARGE), LARGE, 0, NULL, &count));
        OK(memcmp(host, bytes, LARGE));
    }
}

TEST(secret_memory) {
    enum { MEMFD_SECRET = 447 };
    need_native_execution();
    int fd = syscall(MEMFD_SECRET, 0);
    void *secret = fd < 0 || ftruncate(fd, LARGE)
                       ? MAP_FAILED
                       : mmap(NULL, LARGE, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (secret == MAP_FAILED)
        skip("needs memfd_secret");
    prepare();
    every_transfer_works_with(secret);
}

TEST(write_only_memory) {
    need_real_kernel();
    need_native_execution();
    prepare();
    every_transfer_works_with(mmap(NULL, LARGE, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
}

static void *page_of(void *address) {
    return (void *)((uintptr_t)address & -(uintptr_t)getpagesize());
}

static void open_the_page(int signal, siginfo_t *fault, void *unused) {
    (void)signal, (void)unused;
    OK(mprotect(page_of(fault->si_addr), 1, PROT_READ | PROT_WRITE));
}

/* Garbage collectors and lazy loaders keep pages closed until they are touched. */
TEST(pages_that_the_hosts_fault_handler_opens) {
    need_native_execution();
    prepare();
    unsigned char *host = mmap(NULL, LARGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    memcpy(host, bytes, LARGE);
    OK(mprotect(host, 1, PROT_NONE));
    FAILS(gpushim_copy_to_device(memory, host, LARGE, NULL), GPUSHIM_ERROR_INVALID_ARGUMENT, "not all host");
    OK(sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = open_the_page, .sa_flags = SA_SIGINFO}, NULL));
    /* A closed page at either end leaves the copy to the driver, and the simulated one raises no fault. */
    for (size_t closed = on_simulator(); closed <= (on_simulator() ? 1 : 2); closed++) {
        OK(mprotect(host, LARGE, PROT_READ | PROT_WRITE));
        OK(mprotect(page_of(host + closed * (LARGE - 1) / 2), 1, PROT_NONE));
        OK(gpushim_memset(memory, 0, LARGE, NULL) || gpushim_copy_to_device(memory, host, LARGE, NULL));
        CHECK(device_holds(memory, bytes, LARGE));
    }
}
