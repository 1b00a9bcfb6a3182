/* What the conformance transcript cannot show of shared memory: several devices, mappings, and its cost. */
#include "support/harness.h"

#include <dirent.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>

#define GIB (1024 * MIB)
#define LAZY CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS

static int to_importer[2];
static pid_t importer;

/* The importer must be forked before the driver starts. It runs once it has the handle. */
static void start_importer(void (*body)(CUipcMemHandle)) {
    CUipcMemHandle handle;
    OK(pipe(to_importer));
    if ((importer = fork()) == 0) {
        close(to_importer[1]);
        CHECK_EQ(read(to_importer[0], &handle, sizeof handle), sizeof handle);
        OK(gpushim_set_device(0));
        body(handle);
        _exit(0);
    }
}

static void share(const void *memory) {
    CUipcMemHandle handle;
    int status;
    OK(gpushim_set_device(0));
    OK(DRIVER(cuIpcGetMemHandle)(&handle, (CUdeviceptr)memory));
    CHECK_EQ(write(to_importer[1], &handle, sizeof handle), sizeof handle);
    CHECK_EQ(waitpid(importer, &status, 0), importer);
    CHECK_EQ(status, 0);
}

static void overwrite_with_the_library(CUipcMemHandle handle) {
    unsigned char *before = random_bytes(8 * MIB, 1), *after = random_bytes(8 * MIB, 2);
    CUdeviceptr memory;
    OK(DRIVER(cuIpcOpenMemHandle)(&memory, handle, LAZY));
    CHECK_EQ(owning_device((void *)memory), 1);
    CHECK(device_holds((void *)memory, before, 8 * MIB));
    OK(gpushim_copy_to_device((void *)memory, after, 8 * MIB, NULL));
    CHECK_EQ(sim_live("imported"), 1);
    OK(DRIVER(cuIpcCloseMemHandle)(memory));
    CHECK_EQ(sim_live("imported"), 0);
    free(before);
    free(after);
}

TEST(another_process_writes_what_a_mapped_dmabuf_shows) {
    void *memory;
    int fd;
    simulate("GPUSHIM_SIM_CUDA", "13.3");
    start_importer(overwrite_with_the_library);
    unsigned char *before = random_bytes(8 * MIB, 1), *after = random_bytes(8 * MIB, 2);
    OK(gpushim_set_device(1));
    OK(gpushim_alloc(1, 8 * MIB, &memory));
    OK(gpushim_copy_to_device(memory, before, 8 * MIB, NULL));
    OK(DRIVER(cuMemGetHandleForAddressRange)(&fd, (CUdeviceptr)memory + MIB, 3 * MIB, 1, 0));
    void *mapped = mmap(NULL, 3 * MIB, PROT_READ, MAP_SHARED, fd, 0);
    CHECK(mapped != MAP_FAILED && memcmp(mapped, before + MIB, 3 * MIB) == 0);
    share(memory);
    CHECK(device_holds(memory, after, 8 * MIB) && memcmp(mapped, after + MIB, 3 * MIB) == 0);
    CHECK_EQ(sim_live("descriptors"), 1);
    OK(close(fd));
    CHECK_EQ(sim_live("descriptors"), 0);
    free(before);
    free(after);
}

static void open_from_each_device(CUipcMemHandle handle) {
    CUdeviceptr memory;
    CHECK_EQ(DRIVER(cuIpcOpenMemHandle)(&memory, handle, LAZY), CUDA_ERROR_PEER_ACCESS_UNSUPPORTED);
    OK(gpushim_set_device(1));
    OK(DRIVER(cuIpcOpenMemHandle)(&memory, handle, LAZY));
}

TEST(without_peer_access_only_the_owning_device_imports) {
    void *memory;
    simulate("GPUSHIM_SIM_WITHOUT", "peer");
    start_importer(open_from_each_device);
    OK(gpushim_alloc(1, 8, &memory));
    share(memory);
}

/* A handle is six words. The low bytes of the second stay, or it might name some unrelated process. */
static void damage_each_word(CUipcMemHandle handle) {
    CUdeviceptr memory;
    for (size_t byte = 0; byte < 48; byte++) {
        CUipcMemHandle damaged = handle;
        damaged.reserved[byte] ^= 0x41;
        if (byte / 8 != 1 || byte % 8 > 2)
            CHECK(DRIVER(cuIpcOpenMemHandle)(&memory, damaged, LAZY) != CUDA_SUCCESS);
    }
    OK(DRIVER(cuIpcOpenMemHandle)(&memory, handle, LAZY));
}

TEST(a_damaged_handle_is_refused) {
    void *memory;
    need_simulator();
    start_importer(damage_each_word);
    OK(gpushim_alloc(0, 8, &memory));
    share(memory);
}

TEST(sharing_can_be_taken_away) {
    CUipcMemHandle handle;
    simulate("GPUSHIM_SIM_WITHOUT", "IPC");
    OK(gpushim_set_device(0));
    CHECK_EQ(DRIVER(cuIpcGetMemHandle)(&handle, (CUdeviceptr)alloc_gpu_pages(8)), CUDA_ERROR_NOT_SUPPORTED);
}

/* What the process's in-memory files take. One that is open twice counts twice. */
static size_t ram_in_files(void) {
    size_t total = 0;
    DIR *folder = opendir("/proc/self/fd");
    for (struct dirent *entry; (entry = readdir(folder));) {
        char target[64] = "";
        struct stat file;
        if (readlinkat(dirfd(folder), entry->d_name, target, sizeof target - 1) > 0 &&
            strstr(target, "memfd:") && fstatat(dirfd(folder), entry->d_name, &file, 0) == 0)
            total += file.st_blocks * 512;
    }
    closedir(folder);
    return total;
}

static void write_a_little(CUipcMemHandle handle) {
    CUdeviceptr memory;
    OK(DRIVER(cuIpcOpenMemHandle)(&memory, handle, LAZY));
    OK(DRIVER(cuMemsetD8)(memory + GIB / 2, 2, MIB));
    OK(DRIVER(cuCtxSynchronize)());
}

TEST(device_memory_takes_ram_only_where_it_is_written) {
    static const char zeros[4096];
    char *memory;
    int fd;
    simulate("GPUSHIM_SIM_CUDA", "13.3");
    start_importer(write_a_little);
    OK(gpushim_set_device(0));
    OK(gpushim_alloc(0, GIB, (void **)&memory));
    CHECK(device_holds(memory, zeros, sizeof zeros));
    CHECK_EQ(ram_in_files(), 0);
    OK(DRIVER(cuMemsetD8)((CUdeviceptr)memory, 1, MIB));
    OK(DRIVER(cuCtxSynchronize)());
    OK(DRIVER(cuMemGetHandleForAddressRange)(&fd, (CUdeviceptr)memory, GIB / 4, 1, 0));
    OK(close(fd));
    share(memory);
    /* There is room for the kernel to have used huge pages. */
    CHECK(ram_in_files() >= 2 * MIB && ram_in_files() <= 8 * MIB);
    OK(gpushim_free(memory));
    CHECK(ram_in_files() < 2 * MIB);
}
