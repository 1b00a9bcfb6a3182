/* The conformance client calls NVIDIA's libraries, or the simulator's, and prints one line a call.
 * A line holds no address and nothing that depends on the model of GPU. */
#pragma once

#include <cuda.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)
#define PAGE (4 * KIB)
#define GRANULE (2 * MIB)
#define NO_SUCH_DEVICE 99
#define COUNT(array) (sizeof(array) / sizeof *(array))

/* Each case has a fresh process, and they run in the order of their names. */
#define CASE(name)                                                                                           \
    static void name(void);                                                                                  \
    __attribute__((constructor)) static void register_##name(void) {                                         \
        register_case(#name, name);                                                                          \
    }                                                                                                        \
    static void name(void)

/* The function as the vendor's header declares it. */
#define FUNCTION(name) ((__typeof__(&name))symbol(STRING(name)))
#define STRING(name) #name

/* Prints a call and its result code. */
#define CALL(name, ...)                                                                                      \
    (begin_call(#name "(" #__VA_ARGS__ ")") ? end_call(FUNCTION(name)(__VA_ARGS__)) : (void)0)
/* The same, followed by what `value` is after a success. */
#define GET(value, name, ...)                                                                                \
    do {                                                                                                     \
        if (begin_call(#name "(" #__VA_ARGS__ ")")) {                                                        \
            int code_ = FUNCTION(name)(__VA_ARGS__);                                                         \
            code_ ? end_call(code_) : end_call_with(0, "%s is %lld", #value, (long long)(value));            \
        }                                                                                                    \
    } while (0)
/* The arguments of cuMemcpyBatchAsync_v2 for one copy, whose source is read in this order. */
#define ONE_COPY(destination, source, size, order)                                                           \
    &(CUdeviceptr){destination}, &(CUdeviceptr){source}, &(size_t){size}, 1,                                 \
        &(CUmemcpyAttributes){.srcAccessOrder = CU_MEMCPY_SRC_ACCESS_ORDER_##order}, &(size_t){0}, 1
/* Prints a fact that earlier calls have brought about. */
#define SHOW(value) show(#value, (long long)(value))
/* A call that only sets the scene. It prints nothing, unless it fails and so ends the case. */
#define SETUP(name, ...) require(#name "(" #__VA_ARGS__ ")", FUNCTION(name)(__VA_ARGS__))
/* Shows whether a call, made while `stream` is busy, has waited for it. It needs an event named `passed`. */
#define WAITS_FOR(stream, name, ...) WAITS_AS(#name "(" #__VA_ARGS__ ")", stream, name, __VA_ARGS__)
#define WAITS(name, ...) WAITS_AS(#name "(" #__VA_ARGS__ ")", NULL, name, __VA_ARGS__)
#define WAITS_AS(text, stream, name, ...)                                                                    \
    do {                                                                                                     \
        SETUP(cuLaunchHostFunc, stream, linger, NULL);                                                       \
        SETUP(cuEventRecord, passed, stream);                                                                \
        if (begin_call(text)) {                                                                              \
            int code = FUNCTION(name)(__VA_ARGS__);                                                          \
            end_call_with(code, FUNCTION(cuEventQuery)(passed) ? "returns early" : "waits");                 \
        }                                                                                                    \
        SETUP(cuCtxSynchronize);                                                                             \
    } while (0)

/* CUDA 13's batches, which the header of CUDA 12 lacks. */
CUresult cuMemcpyBatchAsync_v2(CUdeviceptr *destinations, CUdeviceptr *sources, size_t *sizes, size_t count,
                               CUmemcpyAttributes *attributes, size_t *firsts, size_t attribute_count,
                               CUstream stream);
CUresult cuMemcpy3DBatchAsync_v2(size_t count, CUDA_MEMCPY3D_BATCH_OP *copies, unsigned long long flags,
                                 CUstream stream);
/* Its pools and hints. */
#define MANAGED_ALLOCATION ((CUmemAllocationType)2)
CUresult cuMemGetDefaultMemPool(CUmemoryPool *pool, CUmemLocation *location, CUmemAllocationType type);
CUresult cuMemGetMemPool(CUmemoryPool *pool, CUmemLocation *location, CUmemAllocationType type);
CUresult cuMemSetMemPool(CUmemLocation *location, CUmemAllocationType type, CUmemoryPool pool);
CUresult cuMemDiscardBatchAsync(CUdeviceptr *starts, size_t *sizes, size_t count, unsigned long long flags,
                                CUstream stream);
CUresult cuMemPrefetchBatchAsync(CUdeviceptr *starts, size_t *sizes, size_t count, CUmemLocation *locations,
                                 size_t *firsts, size_t location_count, unsigned long long flags,
                                 CUstream stream);
__typeof__(cuMemPrefetchBatchAsync) cuMemDiscardAndPrefetchBatchAsync;

/* ---- main.c */

void register_case(const char *name, void (*body)(void));
void *symbol(const char *name);
/* Names what the following lines are about. */
void topic(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* False for a call that has crashed the case before, and must be left out. */
bool begin_call(const char *text);
void end_call(int code);
void end_call_with(int code, const char *format, ...) __attribute__((format(printf, 2, 3)));
void show(const char *text, long long value);
void require(const char *text, int code);

/* ---- scene.c */

/* Makes the first device's primary context current. */
CUcontext start(void);
CUcontext current(void);
void hide_devices(void);
CUdeviceptr device_memory(size_t size);
/* Page-aligned memory that CUDA does not know, filled with `byte`. */
char *pageable_memory(size_t size, int byte);
char *pinned_memory(size_t size, int byte);
char *managed_memory(size_t size, int byte);
CUstream new_stream(unsigned flags);
CUevent new_event(void);
/* The stream's capture status, or minus the code with which the question fails. */
int capture_status(CUstream stream);
/* Rows from `source` to `destination`, as unified addresses. */
CUDA_MEMCPY2D rows(CUdeviceptr destination, CUdeviceptr source, size_t width, size_t height, size_t pitch);
CUmemAllocationProp device_properties(void);
CUmemAccessDesc access_for_device(CUmemAccess_flags flags);
/* Reserves `reserved` granules, and maps a separate allocation at each of the first `mapped`. */
CUdeviceptr segments(int reserved, int mapped, bool accessible);
bool host_holds(const void *bytes, int byte, size_t size);
bool device_holds(CUdeviceptr address, int byte, size_t size);
void in_thread(void (*body)(void));
void in_child(void (*body)(void));
/* A host function that keeps its stream busy for long enough to be seen doing so. */
void linger(void *unused);
/* A host function that adds 1 to an int. */
void count_call(void *counter);

/* Forks a second process, which must precede cuInit. The two take turns: each `pass` hands the
 * other a message and perhaps a descriptor (else -1), and `await` returns that descriptor. */
void start_peer(void (*body)(void));
void pass(const void *message, size_t size, int descriptor);
int await(void *message, size_t size);
void await_peer_exit(void);

/* ---- pointers.c */

/* Asks for every attribute of `base + offset`. */
void describe_pointer(const char *kind, CUdeviceptr base, size_t offset);
