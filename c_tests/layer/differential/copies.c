/* Each kind of copy, by each way that a program can get at a driver function. */
#include "differential.h"
#include <dlfcn.h>
#include <string.h>

#undef cuGetProcAddress
CUresult cuGetProcAddress(const char *name, void **function, int version, cuuint64_t flags);

/* `suffix` makes the exported symbol of `name`, and `linked` is that symbol if the program imports it. */
static void *find(const Copy *copy, const char *name, const char *suffix, int version, void *linked) {
    cuuint64_t flags = copy->per_thread ? CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM : 0;
    const char *form = !copy->per_thread ? "" : copy->is_async ? "_ptsz" : "_ptds";
    char symbol[64];
    snprintf(symbol, sizeof symbol, "%s%s%s", name, suffix, form);
    void *function = NULL;
    size_t way = below(4);
    if (way == 0 && linked && !copy->per_thread)
        function = linked;
    else if (way <= 1)
        function = dlsym(dlopen("libcuda.so.1", RTLD_LAZY), symbol);
    else if (way == 2)
        cuGetProcAddress(name, &function, version, flags);
    else
        cuGetProcAddress_v2(name, &function, version, flags, NULL);
    printf(" %s%s", symbol, function ? "" : " is absent");
    return function;
}

#define CALL(name, suffix, ...) ((__typeof__(&name))find(copy, #name, suffix, 12000, name))(__VA_ARGS__)

/* Null stands for whichever default stream the function's form implies. */
static CUstream handle(const Copy *copy) {
    bool is_implied = copy->queue.stream == default_queue(copy->per_thread).stream;
    return is_implied && below(2) ? NULL : copy->queue.stream;
}

static bool is_gpu(const Buffer *buffer) {
    return buffer->kind < PAGEABLE;
}

static size_t some_size(void) {
    size_t sizes[] = {below(2), below(64 * KIB), 2 * MIB - 1 + below(3), BUFFER_SIZE};
    return below(4) ? 2 * MIB + below(BUFFER_SIZE - 2 * MIB) : sizes[below(COUNT(sizes))];
}

static CUdeviceptr somewhere(const Buffer *buffer, size_t size) {
    return buffer->address + below(BUFFER_SIZE - size + 1);
}

CUresult copy_linear(const Copy *copy) {
    size_t size = some_size();
    CUdeviceptr to = somewhere(copy->to, size), from = somewhere(copy->from, size);
    bool uploads = is_gpu(copy->to) && !is_gpu(copy->from),
         downloads = !is_gpu(copy->to) && is_gpu(copy->from);
    bool is_generic = !(uploads || downloads) || below(3) == 0;
    if (copy->spoilt && (uploads || downloads)) {
        CUdeviceptr *gpu = uploads ? &to : &from, *host = uploads ? &from : &to;
        size_t fault = below(5);
        printf(" fault %zu", fault);
        is_generic &= fault < 2;
        if (fault == 0 && size > 1)
            *gpu = (uploads ? copy->to : copy->from)->address + BUFFER_SIZE - size + 1;
        else if (fault == 1)
            size = (size_t)1 << 40; /* One that wraps round would get past the driver's own check. */
        else if (fault == 2)
            *gpu = 0;
        else if (fault == 3)
            *host = 0;
        else if (fault == 4)
            uploads = !uploads;
    }
    printf(" %zu bytes", size);
    CUstream stream = handle(copy);
    if (is_generic)
        return copy->is_async ? CALL(cuMemcpyAsync, "", to, from, size, stream)
                              : CALL(cuMemcpy, "", to, from, size);
    if (uploads)
        return copy->is_async ? CALL(cuMemcpyHtoDAsync, "_v2", to, (void *)from, size, stream)
                              : CALL(cuMemcpyHtoD, "_v2", to, (void *)from, size);
    return copy->is_async ? CALL(cuMemcpyDtoHAsync, "_v2", (void *)to, from, size, stream)
                          : CALL(cuMemcpyDtoH, "_v2", (void *)to, from, size);
}

typedef struct {
    size_t width, height, depth;
} Extent;

/* One end of a pitched copy. */
typedef struct {
    size_t x, y, z, pitch, height;
    CUmemorytype type;
    CUdeviceptr address;
} Box;

/* Between a quarter and a half of a buffer, which leaves room for any box below. */
static Extent some_extent(bool is_flat) {
    size_t depth = is_flat ? 1 : 1 + below(5), width = below(8) ? 256 + below(40 * KIB) : 64 + below(192);
    size_t rows = (2 * MIB + below(MIB)) / width / depth + 1;
    return (Extent){width, rows, depth};
}

static Box some_box(const Buffer *buffer, Extent extent, bool is_flat) {
    Box box = {
        .x = below(2) * below(16), .y = below(2) * below(3), .z = !is_flat && extent.depth > 2 && below(2)};
    box.pitch = box.x + extent.width + below(2) * below(extent.width / 8);
    box.height = box.y + extent.height + below(2) * below(3);
    box.type = below(4) == 0    ? CU_MEMORYTYPE_UNIFIED
               : is_gpu(buffer) ? CU_MEMORYTYPE_DEVICE
                                : CU_MEMORYTYPE_HOST;
    box.address = somewhere(buffer, box.pitch * box.height * (box.z + extent.depth));
    return box;
}

static void spoil_box(Box *box, const Buffer *buffer, Extent extent) {
    size_t fault = below(6);
    printf(" fault %zu", fault);
    if (fault == 0)
        box->pitch = extent.width - 1;
    else if (fault == 1)
        box->type = 9;
    else if (fault == 2)
        box->x = box->pitch - extent.width + 1;
    else if (fault == 3)
        box->height = box->y + extent.height - 1;
    else if (fault == 4 && buffer->kind == DEVICE)
        box->address = buffer->address + BUFFER_SIZE - MIB;
    else if (fault == 5 && buffer->kind == DEVICE)
        box->pitch = (size_t)1 << 40;
}

#define END(end, box)                                                                                        \
    .end##XInBytes = box.x, .end##Y = box.y, .end##Pitch = box.pitch, .end##MemoryType = box.type,           \
    .end##Host = box.type == CU_MEMORYTYPE_HOST ? (void *)box.address : NULL,                                \
    .end##Device = box.type == CU_MEMORYTYPE_HOST ? 0 : box.address

CUresult copy_pitched(const Copy *copy) {
    bool is_flat = below(2), spoils_level = copy->spoilt && !is_flat && below(4) == 0;
    Extent extent = some_extent(is_flat);
    Box to = some_box(copy->to, extent, is_flat), from = some_box(copy->from, extent, is_flat);
    if (copy->spoilt && !spoils_level && below(2))
        spoil_box(&to, copy->to, extent);
    else if (copy->spoilt && !spoils_level)
        spoil_box(&from, copy->from, extent);
    printf(" %zu x %zu x %zu", extent.width, extent.height, extent.depth);
    CUstream stream = handle(copy);
    if (is_flat) {
        CUDA_MEMCPY2D plane = {END(src, from), END(dst, to), .WidthInBytes = extent.width,
                               .Height = extent.height};
        if (copy->is_async)
            return CALL(cuMemcpy2DAsync, "_v2", &plane, stream);
        return below(2) ? CALL(cuMemcpy2D, "_v2", &plane) : CALL(cuMemcpy2DUnaligned, "_v2", &plane);
    }
    CUDA_MEMCPY3D volume = {END(src, from),
                            .srcZ = from.z,
                            .srcHeight = from.height,
                            .srcLOD = spoils_level,
                            END(dst, to),
                            .dstZ = to.z,
                            .dstHeight = to.height,
                            .WidthInBytes = extent.width,
                            .Height = extent.height,
                            .Depth = extent.depth};
    return copy->is_async ? CALL(cuMemcpy3DAsync, "_v2", &volume, stream) : CALL(cuMemcpy3D, "_v2", &volume);
}

#define MOST_IN_BATCH 12

typedef struct {
    size_t count, sizes[MOST_IN_BATCH];
    CUdeviceptr to[MOST_IN_BATCH], from[MOST_IN_BATCH];
    CUmemcpyAttributes attributes[2];
    size_t attribute_starts[2], attribute_count;
} Batch;

/* Each entry has a slot of its own in both buffers, since the entries of a batch run in any order. */
static Batch some_batch(const Copy *copy) {
    Batch batch = {.count = 1 + below(MOST_IN_BATCH)};
    size_t slot = BUFFER_SIZE / batch.count, turn = below(batch.count);
    for (size_t index = 0; index < batch.count; index++) {
        size_t size = batch.sizes[index] = 64 * (1 + below(slot / 64));
        batch.from[index] = copy->from->address + index * slot + below(slot - size + 1);
        batch.to[index] = copy->to->address + (index + turn) % batch.count * slot + below(slot - size + 1);
    }
    batch.attribute_count = batch.count > 1 ? 1 + below(2) : 1;
    batch.attribute_starts[1] = batch.count / 2;
    for (size_t index = 0; index < COUNT(batch.attributes); index++) {
        batch.attributes[index].srcAccessOrder = 1 + below(3);
        batch.attributes[index].flags = below(2);
    }
    size_t fault = copy->spoilt ? 1 + below(5) : 0;
    printf(" %zu entries, fault %zu", batch.count, fault);
    if (fault == 1)
        batch.attributes[0].srcAccessOrder = CU_MEMCPY_SRC_ACCESS_ORDER_INVALID;
    else if (fault == 2)
        batch.attribute_starts[0] = 1, batch.attribute_count = 1;
    else if (fault == 3)
        batch.attribute_count = 0;
    else if (fault == 4)
        batch.sizes[batch.count - 1] = 0;
    else if (fault == 5)
        batch.attributes[0].flags = 0x100;
    return batch;
}

static CUresult as_list(const Copy *copy, Batch *batch, size_t *failed_index) {
    typedef CUresult Cuda12(CUdeviceptr *, CUdeviceptr *, size_t *, size_t, CUmemcpyAttributes *, size_t *,
                            size_t, size_t *, CUstream);
    void *function =
        find(copy, "cuMemcpyBatchAsync", failed_index ? "" : "_v2", failed_index ? 12080 : 13000, NULL);
    if (!function)
        return CUDA_ERROR_NOT_FOUND;
#define ARRAYS                                                                                               \
    batch->to, batch->from, batch->sizes, batch->count, batch->attributes, batch->attribute_starts,          \
        batch->attribute_count
    return failed_index ? ((Cuda12 *)function)(ARRAYS, failed_index, handle(copy))
                        : ((__typeof__(&cuMemcpyBatchAsync))function)(ARRAYS, handle(copy));
}

/* The same entries as boxes of two layers of four rows, one end of which has gaps. */
static CUresult as_boxes(const Copy *copy, Batch *batch, size_t *failed_index) {
    typedef CUresult Cuda12(size_t, CUDA_MEMCPY3D_BATCH_OP *, size_t *, unsigned long long, CUstream);
    CUDA_MEMCPY3D_BATCH_OP boxes[MOST_IN_BATCH];
    memset(boxes, 0, sizeof boxes);
    for (size_t index = 0; index < batch->count; index++) {
        CUDA_MEMCPY3D_BATCH_OP *box = &boxes[index];
        size_t pitch = batch->sizes[index] / 10;
        box->src.type = box->dst.type = CU_MEMCPY_OPERAND_TYPE_POINTER;
        box->src.op.ptr.ptr = batch->from[index];
        box->dst.op.ptr.ptr = batch->to[index];
        CUmemcpy3DOperand *with_gaps = below(2) ? &box->src : &box->dst;
        with_gaps->op.ptr.rowLength = pitch;
        with_gaps->op.ptr.layerHeight = 4 + below(2);
        box->extent = (CUextent3D){pitch - (pitch > 0) * below(2), 4, 2};
        box->srcAccessOrder = batch->attributes[0].srcAccessOrder;
        box->flags = batch->attributes[0].flags;
    }
    unsigned long long flags = batch->attribute_count == 0;
    void *function =
        find(copy, "cuMemcpy3DBatchAsync", failed_index ? "" : "_v2", failed_index ? 12080 : 13000, NULL);
    if (!function)
        return CUDA_ERROR_NOT_FOUND;
    return failed_index
               ? ((Cuda12 *)function)(batch->count, boxes, failed_index, flags, handle(copy))
               : ((__typeof__(&cuMemcpy3DBatchAsync))function)(batch->count, boxes, flags, handle(copy));
}

CUresult copy_batch(const Copy *copy) {
    Batch batch = some_batch(copy);
    size_t failed_index = 777, *in_cuda_12 = below(2) ? &failed_index : NULL;
    CUresult code = (below(3) ? as_list : as_boxes)(copy, &batch, in_cuda_12);
    printf(" index %zd", failed_index);
    return code;
}
