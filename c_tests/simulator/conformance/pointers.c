/* What the driver says about each kind of pointer. */
#include "client.h"

#include <stdio.h>

/* Results are read as 64 bits over this pattern, so that a line also shows how many bytes were written. */
#define UNTOUCHED 0xeeeeeeeeeeeeeeeeULL

#define ATTRIBUTE(name)                                                                                      \
    { CU_POINTER_ATTRIBUTE_##name, #name }
static const struct {
    CUpointer_attribute id;
    const char *name;
} attributes[] = {
    ATTRIBUTE(CONTEXT),
    ATTRIBUTE(MEMORY_TYPE),
    ATTRIBUTE(DEVICE_POINTER),
    ATTRIBUTE(HOST_POINTER),
    ATTRIBUTE(SYNC_MEMOPS),
    ATTRIBUTE(BUFFER_ID),
    ATTRIBUTE(IS_MANAGED),
    ATTRIBUTE(DEVICE_ORDINAL),
    ATTRIBUTE(IS_LEGACY_CUDA_IPC_CAPABLE),
    ATTRIBUTE(RANGE_START_ADDR),
    ATTRIBUTE(RANGE_SIZE),
    ATTRIBUTE(MAPPED),
    ATTRIBUTE(IS_GPU_DIRECT_RDMA_CAPABLE),
    ATTRIBUTE(MEMPOOL_HANDLE),
    ATTRIBUTE(ALLOWED_HANDLE_TYPES),
    ATTRIBUTE(ACCESS_FLAGS),
    ATTRIBUTE(MEMORY_BLOCK_ID),
    ATTRIBUTE(IS_HW_DECOMPRESS_CAPABLE),
};

static const char *in_words(CUpointer_attribute id, uint64_t value, CUdeviceptr base, size_t offset) {
    static char number[32];
    if (value == UNTOUCHED)
        return "untouched";
    if (value == 0)
        return "0";
    if (id == CU_POINTER_ATTRIBUTE_BUFFER_ID || id == CU_POINTER_ATTRIBUTE_MEMORY_BLOCK_ID)
        return "id";
    if (value == (uint64_t)current())
        return "current";
    if (value == base || value == base + offset)
        return value == base ? "base" : "pointer";
    if (value >> 32 == UNTOUCHED >> 32 || value >> 32 == 0) {
        snprintf(number, sizeof number, value >> 32 ? "%d/32" : "%d", (int)value);
        return number;
    }
    return "other";
}

void describe_pointer(const char *kind, CUdeviceptr base, size_t offset) {
    CUpointer_attribute ids[COUNT(attributes)];
    uint64_t values[COUNT(attributes)];
    void *variables[COUNT(attributes)];
    char text[384];
    topic("%s", kind);
    for (size_t index = 0; index < COUNT(attributes); index++) {
        uint64_t value = values[index] = UNTOUCHED;
        ids[index] = attributes[index].id;
        variables[index] = &values[index];
        snprintf(text, sizeof text, "cuPointerGetAttribute(%s)", attributes[index].name);
        if (begin_call(text)) {
            int code = FUNCTION(cuPointerGetAttribute)(&value, ids[index], base + offset);
            code ? end_call(code) : end_call_with(0, "%s", in_words(ids[index], value, base, offset));
        }
    }
    if (begin_call("cuPointerGetAttributes(all of those)")) {
        int code = FUNCTION(cuPointerGetAttributes)(COUNT(ids), ids, variables, base + offset), used = 0;
        for (size_t index = 0; index < COUNT(ids); index++)
            used += sprintf(text + used, " %s", in_words(ids[index], values[index], base, offset));
        end_call_with(code, "%s", text + 1);
    }
}

CASE(pointer_kinds) {
    start();
    CUdeviceptr device = device_memory(1000), freed = device_memory(1000);
    char *registered = pageable_memory(PAGE, 0);
    SETUP(cuMemHostRegister, registered, PAGE, 0);
    SETUP(cuMemFree, freed);
    describe_pointer("device", device, 8);
    describe_pointer("freed", freed, 8);
    describe_pointer("pinned", (CUdeviceptr)pinned_memory(1000, 0), 8);
    describe_pointer("registered", (CUdeviceptr)registered, 8);
    describe_pointer("pageable", (CUdeviceptr)pageable_memory(PAGE, 0), 8);
    describe_pointer("second segment", segments(3, 2, true), GRANULE + 8);
    describe_pointer("segment without access", segments(1, 1, false), 8);
    describe_pointer("reserved", segments(1, 0, false), 8);
}

CASE(pointer_settings) {
    const CUpointer_attribute SYNC_MEMOPS = CU_POINTER_ATTRIBUTE_SYNC_MEMOPS;
    CUpointer_attribute type = CU_POINTER_ATTRIBUTE_MEMORY_TYPE, unknown = 999;
    unsigned on = 1, off = 0, value = 0;
    unsigned long long first_id, id;
    void *variable = &value;
    start();
    CUdeviceptr device = device_memory(1000), neighbour = device_memory(1000);
    CUdeviceptr pinned = (CUdeviceptr)pinned_memory(PAGE, 0);
    CALL(cuPointerSetAttribute, &on, SYNC_MEMOPS, device + 8);
    GET(value, cuPointerGetAttribute, &value, SYNC_MEMOPS, device);
    GET(value, cuPointerGetAttribute, &value, SYNC_MEMOPS, neighbour);
    CALL(cuPointerSetAttribute, &off, SYNC_MEMOPS, device);
    GET(value, cuPointerGetAttribute, &value, SYNC_MEMOPS, device);
    CALL(cuPointerSetAttribute, &on, SYNC_MEMOPS, pinned);
    GET(value, cuPointerGetAttribute, &value, SYNC_MEMOPS, pinned);
    CALL(cuPointerSetAttribute, &on, SYNC_MEMOPS, segments(1, 1, true));
    CALL(cuPointerSetAttribute, &on, SYNC_MEMOPS, (CUdeviceptr)&on);
    CALL(cuPointerSetAttribute, &on, SYNC_MEMOPS, 0);
    CALL(cuPointerSetAttribute, NULL, SYNC_MEMOPS, device);
    CALL(cuPointerSetAttribute, &on, type, device);
    topic("bad questions");
    CALL(cuPointerGetAttribute, NULL, type, device);
    CALL(cuPointerGetAttribute, &value, unknown, device);
    CALL(cuPointerGetAttribute, &value, type, 0);
    CALL(cuPointerGetAttribute, &value, type, device + 1000);
    GET(value, cuPointerGetAttributes, 1, &type, &variable, 0);
    CALL(cuPointerGetAttributes, 0, &type, &variable, device);
    CALL(cuPointerGetAttributes, 1, NULL, &variable, device);
    CALL(cuPointerGetAttributes, 1, &type, NULL, device);
    CALL(cuPointerGetAttributes, 1, &unknown, &variable, device);
    topic("buffer ids");
    CALL(cuPointerGetAttribute, &first_id, CU_POINTER_ATTRIBUTE_BUFFER_ID, device);
    GET(id == first_id, cuPointerGetAttribute, &id, CU_POINTER_ATTRIBUTE_BUFFER_ID, device + 999);
    GET(id == first_id, cuPointerGetAttribute, &id, CU_POINTER_ATTRIBUTE_BUFFER_ID, neighbour);
    SETUP(cuMemFree, device);
    GET(id == first_id, cuPointerGetAttribute, &id, CU_POINTER_ATTRIBUTE_BUFFER_ID, device_memory(1000));
}

static void describe_mapping(const char *kind, CUdeviceptr base, size_t offset) {
    uint64_t value;
    topic("%s", kind);
    GET(value == base, cuPointerGetAttribute, &value, CU_POINTER_ATTRIBUTE_MAPPING_BASE_ADDR, base + offset);
    GET(value, cuPointerGetAttribute, &value, CU_POINTER_ATTRIBUTE_MAPPING_SIZE, base + offset);
}

CASE(pointer_mappings) {
    start();
    CUdeviceptr mapped = segments(3, 2, true);
    describe_mapping("small", device_memory(1000), 8);
    describe_mapping("large", device_memory(3 * MIB), 8);
    describe_mapping("reserved", mapped + 2 * GRANULE, 8);
    SETUP(cuCtxSetCurrent, NULL);
    describe_mapping("second segment, with no context", mapped + GRANULE, 8);
}

CASE(pointer_tokens) {
    CUDA_POINTER_ATTRIBUTE_P2P_TOKENS tokens;
    start();
    CUdeviceptr plain = device_memory(GRANULE), mapped = segments(1, 1, true);
    CUdeviceptr pinned = (CUdeviceptr)pinned_memory(PAGE, 0),
                pageable = (CUdeviceptr)pageable_memory(PAGE, 0);
    CALL(cuPointerGetAttribute, &tokens, CU_POINTER_ATTRIBUTE_P2P_TOKENS, plain);
    CALL(cuPointerGetAttribute, &tokens, CU_POINTER_ATTRIBUTE_P2P_TOKENS, mapped);
    CALL(cuPointerGetAttribute, &tokens, CU_POINTER_ATTRIBUTE_P2P_TOKENS, pinned);
    CALL(cuPointerGetAttribute, &tokens, CU_POINTER_ATTRIBUTE_P2P_TOKENS, pageable);
}

static unsigned long long block_of(CUdeviceptr address) {
    unsigned long long block = 0;
    SETUP(cuPointerGetAttribute, &block, CU_POINTER_ATTRIBUTE_MEMORY_BLOCK_ID, address);
    return block;
}

CASE(pointer_blocks_and_rights) {
    CUmemAllocationProp properties = device_properties();
    CUmemAccessDesc reading = access_for_device(CU_MEM_ACCESS_FLAGS_PROT_READ);
    CUmemGenericAllocationHandle handle;
    uint64_t value;
    start();
    CUdeviceptr small = device_memory(8), shareable = segments(1, 0, false);
    SHOW(block_of(small) == block_of(device_memory(8)));
    SHOW(block_of(small) == block_of(device_memory(GRANULE)));
    CALL(cuPointerGetAttribute, &value, 22, small);
    properties.requestedHandleTypes = CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR;
    SETUP(cuMemCreate, &handle, GRANULE, &properties, 0);
    SETUP(cuMemMap, shareable, GRANULE, 0, handle, 0);
    SETUP(cuMemSetAccess, shareable, GRANULE, &reading, 1);
    describe_pointer("shareable and read-only", shareable, 8);
    SETUP(cuCtxSetCurrent, NULL);
    describe_pointer("with no context", small, 0);
}

static char *shared_with_child;

static void write_to_it(void) {
    *shared_with_child = 2;
}

CASE(pointer_pinned_in_a_child) {
    start();
    shared_with_child = pinned_memory(PAGE, 1);
    in_child(write_to_it);
    SHOW(*shared_with_child);
}
