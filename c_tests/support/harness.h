/* A small test runner. Each test gets a fresh process, so it can set the environment and then
 * make the library's first call. Give test names as arguments to run only those. */
#pragma once

#include <cuda.h>
#include <gpushim.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifdef __cplusplus
extern "C" {
#endif

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)

#define TEST(name)                                                                                           \
    static void name(void);                                                                                  \
    __attribute__((constructor)) static void register_##name(void) {                                         \
        register_test(#name, name);                                                                          \
    }                                                                                                        \
    static void name(void)

#define CHECK(condition) check_equal(__FILE__, __LINE__, #condition, !!(condition), 1)
#define CHECK_EQ(actual, expected)                                                                           \
    check_equal(__FILE__, __LINE__, #actual, (long long)(actual), (long long)(expected))
#define CHECK_HAS(text, part) check_contains(__FILE__, __LINE__, (text), (part))
/* The call returns 0, which is success in every family. */
#define OK(call) CHECK_EQ(call, 0)
/* The call returns `code`, and the thread's message then holds `part`. */
#define FAILS(call, code, part) (CHECK_EQ(call, code), CHECK_HAS(gpushim_last_error(), part))

/* The driver's function as cuda.h declares it, found without libgpushim's help. */
#define DRIVER(name) ((__typeof__(&name))driver_symbol(STRING(name)))
#define STRING(name) #name

void register_test(const char *name, void (*test)(void));
void check_equal(const char *file, int line, const char *what, long long actual, long long expected);
void check_contains(const char *file, int line, const char *text, const char *part);

bool on_simulator(void);
void skip(const char *reason) __attribute__((noreturn));
/* A test, or a body given to `in_child`, must return. Call this just before it exits or execs instead. */
void expect_early_exit(void);
void need_simulator(void);
void need_gpu(void);
/* Whether `run.sh --valgrind` is running this. */
bool under_valgrind(void);
void need_native_execution(void);
/* Whether `make test-aarch64` is running this. */
bool under_qemu(void);
void need_real_kernel(void);
/* For a process that must lose memory. Valgrind still checks its accesses. */
void expect_lost_memory(void);
void need_two_devices(void);
/* Sets a simulator control, and skips the test on a GPU. */
void simulate(const char *variable, const char *value);
long sim_calls(const char *function);
long sim_live(const char *kind);

/* What is live in the simulated libgdrapi. */
long gdr_live(const char *kind);
/* The first takes any provider of mappings, and the second only libgdrapi with its kernel module. */
void need_gdrcopy(void);
void need_gdrdrv(void);
bool has_gdrdrv(void);
/* Calls of the simulated libcufile, and what is live in it. */
long cufile_calls(const char *function);
long cufile_live(const char *kind);

void *library_symbol(const char *soname, const char *name);
void *driver_symbol(const char *name);
/* What the driver's own cuGetProcAddress gives, or NULL. */
void *driver_entry_point(const char *name, int version);
/* Device memory on a 64 KiB boundary; it is never freed. */
char *alloc_gpu_pages(size_t size);
CUcontext current_context(void);
int owning_device(const void *pointer);
/* Maps adjoining 2 MiB cuMemMap segments on device 0, with an unmapped one after them. */
char *map_segments(int count, bool rdma_capable);

/* Bytes that differ at every offset and for every seed; the caller frees them. */
unsigned char *random_bytes(size_t size, uint64_t seed);
/* Compares device memory with `expected`, through the driver's own copy. */
bool device_holds(const void *on_device, const void *expected, size_t size);
bool all_bytes_are(const void *bytes, unsigned char value, size_t size);

/* The seconds after which a test counts as hung. */
unsigned time_limit(void);
/* Runs `body` in a forked child, and returns its exit status, or 128 plus the signal that ended it. */
int in_child(void (*body)(void));
void in_thread(void (*body)(void));
/* Writes a file in the working folder, which is the test's own and starts empty. Returns `name`. */
const char *scratch_file(const char *name, const void *bytes, size_t size);
int count_entries(const char *folder);

#ifdef __cplusplus
}
#endif
