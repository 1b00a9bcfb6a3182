/* A client of the driver that makes a seeded sequence of calls, and prints each result code and a digest of
 * the bytes. It has no data race, so it must print the same with the driver layer and without. */
#pragma once

#include <cuda.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)
#define COUNT(array) (sizeof(array) / sizeof *(array))
#define MUST(call) must(call, #call)

#define BUFFER_SIZE (8 * MIB)
#define CREATED_STREAMS 3

/* A stream, with the context that it belongs to. The default streams have their explicit handles. */
typedef struct {
    CUcontext context;
    CUstream stream;
    bool waits_for_legacy;
} Queue;

typedef enum { DEVICE, SEGMENTS, MANAGED, PAGEABLE, PINNED, PARTLY_PINNED } Kind;

typedef struct {
    Kind kind;
    CUdeviceptr address;
    /* Where its latest work was queued; `context` is NULL if none is outstanding. */
    Queue last_use;
} Buffer;

/* A context and what was made in it. */
typedef struct {
    CUcontext context;
    Queue streams[CREATED_STREAMS];
    Buffer buffers[3];
} Site;

/* ---- world.c: the resources, and the ordering that keeps the sequence free of races */

void must(CUresult code, const char *call);
/* A seeded number below `limit`. */
size_t below(size_t limit);
void build_world(uint64_t seed);
extern Site *here;
Site *other_site(void);
void enter(Site *site);
/* Destroys the created context with all that is in it, or resets the primary one, and makes it anew. */
void renew(Site *site);
/* Mostly device memory of the current context. */
Buffer *some_gpu_buffer(void);
/* Mostly pageable memory. */
Buffer *some_host_buffer(void);
Buffer *pageable_buffer(int index);
Queue default_queue(bool per_thread);
Queue some_queue(void);
/* Makes the next work on `queue` follow the buffer's earlier work, with as little as CUDA requires. */
void order(Buffer *buffer, Queue queue);
void note_use(Buffer *buffer, Queue queue);
/* Waits until the CPU may touch the buffer. */
void settle(Buffer *buffer);
void settle_all(void);
void scribble(Buffer *buffer);
void print_digest(Buffer *buffer);
void print_all_digests(void);

/* ---- copies.c */

/* What a copy is asked to do. The functions below choose the call, the offsets and the sizes. */
typedef struct {
    Buffer *to, *from;
    Queue queue;
    bool is_async, per_thread;
    /* Whether one argument is to be wrong. */
    bool spoilt;
} Copy;

CUresult copy_linear(const Copy *copy);
CUresult copy_pitched(const Copy *copy);
CUresult copy_batch(const Copy *copy);

/* ---- crowd.c */

void crowd_step(void);

/* ---- pinning.c */

void pinning_step(void);
