// A client of NVSHMEM's loader, with the table of each release written out in its struct order.
#include "support/harness.h"

#include <gpushim/nvshmem.h>
#include <sstream>
#include <string>
#include <vector>

int nvshmemi_cuda_library_init(struct nvshmemi_cuda_fn_table *table);

static int release[2] = {3, 4};

extern "C" void nvshmemx_vendor_get_version_info(int *major, int *minor, int *patch) {
    *major = release[0], *minor = release[1], *patch = 5;
}

// Names without their "cu", each with its ABI version; version 0 means the exported symbol.
static const std::string context_calls = "CtxGetDevice 2000 CtxSynchronize 2000 ";
static const std::string device_calls = "DeviceGet 2000 DeviceGetAttribute 2000 ";
static const std::string set_up = "PointerSetAttribute 6000 ModuleGetGlobal 3020 GetErrorString 6000 "
                                  "GetErrorName 6000 CtxSetCurrent 4000 DevicePrimaryCtxRetain 7000 ";
static const std::string mapping =
    "CtxGetCurrent 4000 CtxGetFlags 7000 CtxSetFlags 12010 FlushGPUDirectRDMAWrites 11030 "
    "MemGetHandleForAddressRange 11070 MemCreate 10020 MemAddressReserve 10020 MemAddressFree 10020 "
    "MemMap 10020 MemGetAllocationGranularity 10020 ";
static const std::string sharing = "MemImportFromShareableHandle 10020 MemExportToShareableHandle 10020 "
                                   "MemRelease 10020 MemSetAccess 10020 ";
static const std::string multicast =
    "MemUnmap 10020 MulticastCreate 12010 MulticastAddDevice 12010 MulticastBindMem 12010 "
    "MulticastUnbind 12010 MulticastGetGranularity 12010 StreamWriteValue64 11070 StreamWaitValue64 11070 ";
static const std::string exported = "Init 0 GetProcAddress 0 ";
static const std::string middle = mapping + "MemGetAllocationPropertiesFromHandle 10020 " + sharing +
                                  "MemGetAccess 10020 " + multicast +
                                  "MemRetainAllocationHandle 11000 LibraryGetGlobal 12000 ";

static std::string endpoints() {
    std::string slots = "GetExportTable 3000 " + exported;
    for (const char *name : {"IdReserve", "IdRelease", "Create", "AddDevice", "Destroy", "BindAddr",
                             "BindMem", "Unbind", "Export", "Import", "Query", "GetLimits"})
        slots += std::string("LogicalEndpoint") + name + " 13030 ";
    return slots;
}

static std::string layout(size_t slots) {
    std::string head = device_calls + "PointerGetAttribute 4000 " + set_up;
    switch (slots) {
    case 34:
        return context_calls + device_calls + set_up + mapping + sharing + multicast + exported;
    case 39:
        return context_calls + head + middle + exported;
    case 52:
        return context_calls + head + middle + endpoints();
    default:
        return context_calls + "DriverGetVersion 2020 " + head + "DevicePrimaryCtxRelease 11000 " + middle +
               endpoints() +
               "DeviceGetFabricClusterUuid 13040 DeviceGetCliqueCount 13040 DeviceGetCliqueInfo 13040";
    }
}

struct Table {
    void *before[4], *slots[64];

    Table() { memset(static_cast<void *>(this), 0xee, sizeof *this); }
    int fill() { return nvshmemi_cuda_library_init(reinterpret_cast<nvshmemi_cuda_fn_table *>(slots)); }
    bool is_untouched_from(size_t slot) const {
        return all_bytes_are(before, 0xee, sizeof before) &&
               all_bytes_are(slots + slot, 0xee, 8 * (64 - slot));
    }
};

static void check_table(size_t size) {
    Table table;
    OK(table.fill());
    std::istringstream words(layout(size));
    std::string name;
    size_t slot = 0;
    for (int version; words >> name >> version; slot++) {
        name = "cu" + name;
        void *expected = version ? driver_entry_point(name.c_str(), version) : driver_symbol(name.c_str());
        check_equal(__FILE__, __LINE__, name.c_str(), table.slots[slot] == expected, true);
        CHECK(expected || version > 13000);
    }
    CHECK_EQ(slot, size);
    CHECK(table.is_untouched_from(size));
}

TEST(each_release_gets_its_own_table_at_every_call) {
    for (auto [minor, size] : {std::pair{1, 34}, {2, 34}, {3, 39}, {6, 39}, {7, 52}, {8, 57}, {9, 57}}) {
        release[1] = minor;
        check_table(size);
    }
}

TEST(an_unknown_release_is_refused_until_the_user_chooses) {
    Table table;
    release[0] = 2, release[1] = 11;
    FAILS(table.fill(), 2, "NVSHMEM 2.11.5 has not been verified");
    CHECK_HAS(gpushim_last_error(), "set GPUSHIM_NVSHMEM_SLOTS");
    setenv("GPUSHIM_NVSHMEM_SLOTS", "40", 1);
    FAILS(table.fill(), 2, "takes one of [34, 39, 52, 57]");
    CHECK(table.is_untouched_from(0));
    setenv("GPUSHIM_NVSHMEM_SLOTS", "52", 1);
    check_table(52);
    release[0] = 3, release[1] = 2;
    FAILS(table.fill(), 2, "table has 34 slots");
}

static void check_failure(const char *reason) {
    Table table;
    FAILS(table.fill(), 2, reason);
    CHECK(table.is_untouched_from(0));
}

TEST(a_failed_cuinit_leaves_the_table_untouched) {
    simulate("GPUSHIM_SIM_DEVICES", "0");
    check_failure("cuInit failed");
}

TEST(a_missing_required_function_leaves_the_table_untouched) {
    simulate("GPUSHIM_SIM_WITHOUT", "cuCtxGetFlags");
    check_failure("has no cuCtxGetFlags");
    FAILS(nvshmemi_cuda_library_init(nullptr), 2, "`table` is NULL");
}

TEST(filling_by_name_refuses_what_it_does_not_know) {
    Table table;
    const char *names[] = {"cuInit", "cuFromTheFuture", nullptr};
    FAILS(gpushim_nvshmem_fill(table.slots, names, 2), 2, "\"cuFromTheFuture\" is in no known table");
    FAILS(gpushim_nvshmem_fill(table.slots, names + 2, 1), 2, "`names[i]` is NULL");
    FAILS(gpushim_nvshmem_fill(table.slots, names, SIZE_MAX), 2, "only 57 functions are known");
    FAILS(gpushim_nvshmem_fill(table.slots, nullptr, 1), 2, "`names` is NULL");
    FAILS(gpushim_nvshmem_fill(nullptr, names, 1), 2, "`table` is NULL");
    CHECK(table.is_untouched_from(0));
    OK(gpushim_nvshmem_fill(table.slots, names, 1));
    CHECK(table.slots[0] == driver_symbol("cuInit") && table.is_untouched_from(1));
}

TEST(a_wrong_cuda_path_fails_only_this_family) {
    setenv("NVSHMEM_CUDA_PATH", "/no/such/folder", 1);
    check_failure("NVSHMEM_CUDA_PATH is /no/such/folder");
    OK(gpushim_set_device(0));
}

TEST(cuda_path_chooses_the_driver) {
    gpushim_library_info info;
    need_simulator();
    std::string folders = getenv("LD_LIBRARY_PATH");
    setenv("NVSHMEM_CUDA_PATH", folders.substr(0, folders.find(':')).c_str(), 1);
    check_table(39);
    OK(gpushim_locate(GPUSHIM_LIBRARY_CUDA, &info, sizeof info));
    OK(strcmp(info.origin, "NVSHMEM_CUDA_PATH"));
}
