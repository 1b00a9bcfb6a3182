/* The driver's window over kernel modules that are unknown, flawed, full or failing. All are simulated. */
#include "both_sides.h"
#include "window.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>

#define KNOWN "580.178.04"
#define LARGE (128 * KIB * MIB)
enum { NV_ERR_INVALID_ARGUMENT = 0x1f, NV_ERR_NOT_SUPPORTED = 0x56 };

static gpushim_mapping mapping;
/* The module's call that fails, counted from 1 while `calls` runs. */
static long calls, failing_call;
static int failure;
static void (*at_each_call)(void);

int gpushim_sim_hook(const char *function) {
    if (strncmp(function, "nv_", 3) != 0)
        return 0;
    if (at_each_call)
        at_each_call();
    return ++calls == failing_call ? failure : 0;
}

static void check_nothing_is_left(void) {
    CHECK_EQ(window_mappings() + ask_module("gpushim_sim_live", "objects") + sim_live("handles") +
                 sim_live("descriptors") + sim_live("device"),
             0);
}

TEST(every_checked_branch_works) {
    /* The export information is shorter in 535, and the request for a dma-buf before 570. */
    simulate_module("535.288.01", 256 * MIB, "");
    OK(gpushim_alloc_mapped(0, 100, 0, &mapping));
    check_both_sides(mapping, 100);
    OK(gpushim_map(alloc_gpu_pages(2 * PAGE) + PAGE, 100, &mapping));
    check_both_sides(mapping, 100);
    simulate_module("595.45.04", 256 * MIB, "");
    OK(gpushim_alloc_mapped(1, 100, 0, &mapping));
    check_both_sides(mapping, 100);
}

static const char *version;

static void check_is_only_asked_its_version(void) {
    simulate_module(version, 256 * MIB, "");
    FAILS(gpushim_alloc_mapped(0, 8, 0, &mapping), GPUSHIM_ERROR_UNSUPPORTED, "has been checked only in");
    CHECK_HAS(gpushim_last_error(), version);
    CHECK(calls == 2 && ask_module("gpushim_sim_calls", "nv_version") == 1);
    OK(gpushim_alloc_mapped(0, 8, GPUSHIM_MAP_ALLOW_HOST, &mapping));
    CHECK_EQ(info_of(mapping).provider, GPUSHIM_PROVIDER_HOST);
}

TEST(any_other_branch_is_only_asked_its_version) {
    const char *versions[] = {"525.147.05", "585.10", "600.1.2", "5800.1", "", "r580"};
    need_simulator();
    for (size_t i = 0; i < sizeof versions / sizeof *versions; i++) {
        version = versions[i];
        OK(in_child(check_is_only_asked_its_version));
    }
}

static void check_flaw_is_found(const char *flaw, bool has_context, const char *reason) {
    simulate_module(KNOWN, 256 * MIB, flaw);
    if (has_context)
        OK(gpushim_set_device(0));
    FAILS(gpushim_gdr_open(), NULL, reason);
    long asked = calls;
    FAILS(gpushim_alloc_mapped(0, 8, 0, &mapping), GPUSHIM_ERROR_UNSUPPORTED, reason);
    CHECK_EQ(calls, asked);
    check_nothing_is_left();
}

TEST(the_self_test_finds_lost_writes) {
    check_flaw_is_found("loses writes", true, "self-test on device 0 failed: bytes that were written");
}

TEST(the_self_test_finds_an_ignored_offset) {
    check_flaw_is_found("ignores offsets", true, "did not arrive");
}

TEST(it_finds_lost_writes_without_a_context) {
    check_flaw_is_found("loses writes", false, "did not arrive");
}

TEST(it_finds_an_ignored_offset_without_a_context) {
    check_flaw_is_found("ignores offsets", false, "did not arrive");
}

TEST(memory_on_another_gpu_is_not_mapped) {
    check_flaw_is_found("confuses GPUs", true, "on another GPU");
}

TEST(two_gpus_at_one_address_are_not_guessed_between) {
    check_flaw_is_found("lists GPUs twice", true, "lists 2 GPUs at ffff:00:00");
}

static void check_only_descriptors_map(const char *flaw, const char *reason) {
    simulate_module(KNOWN, LARGE, flaw);
    OK(gpushim_set_device(0));
    FAILS(gdr_open(), NULL, reason);
    FAILS(gpushim_map(alloc_gpu_pages(PAGE), 8, &mapping), GPUSHIM_ERROR_UNSUPPORTED, reason);
    CHECK_EQ(window_mappings() + sim_live("descriptors"), 0);
    OK(gpushim_alloc_mapped(0, 8, 0, &mapping));
    CHECK(gpushim_gdr_open());
}

TEST(an_export_request_of_another_form_is_not_read) {
    check_only_descriptors_map("changes the export request", "did not export");
}

TEST(the_self_test_finds_a_misread_export_request) {
    check_only_descriptors_map("misplaces exported memory", "did not arrive");
}

TEST(a_gpu_that_exports_no_dmabuf_still_maps_memory_with_descriptors) {
    simulate("GPUSHIM_SIM_WITHOUT", "dmabuf");
    check_only_descriptors_map("", "does not support dma-buf export");
}

TEST(the_self_test_runs_once_and_again_when_the_driver_can_confirm_it) {
    simulate_module(KNOWN, 256 * MIB, "");
    CHECK(gpushim_gdr_open() && gpushim_gdr_open());
    CHECK(sim_calls("cuMemCreate") == 1 && sim_calls("cuMemcpyAsync") == 0);
    OK(gpushim_set_device(0));
    CHECK(gpushim_gdr_open() && gpushim_gdr_open());
    CHECK(sim_calls("cuMemCreate") == 2 && sim_calls("cuMemcpyAsync") == 1);
    check_nothing_is_left();
}

TEST(a_second_self_test_that_cannot_run_leaves_the_window_in_use) {
    simulate_module(KNOWN, 256 * MIB, "");
    CHECK(gpushim_gdr_open());
    OK(gpushim_set_device(0));
    simulate_module(KNOWN, 0, "");
    CHECK(gpushim_gdr_open());
    CHECK_EQ(sim_calls("cuMemcpyAsync"), 0);
    simulate_module(KNOWN, 256 * MIB, "loses writes");
    FAILS(gpushim_alloc_mapped(0, 8, 0, &mapping), GPUSHIM_ERROR_UNSUPPORTED, "did not arrive");
}

TEST(the_primary_context_still_ends_with_the_programs_last_release) {
    CUcontext context;
    unsigned flags;
    int is_active;
    simulate_module(KNOWN, 256 * MIB, "");
    OK(DRIVER(cuInit)(0) || DRIVER(cuDevicePrimaryCtxRetain)(&context, 0));
    gdr_t session = gpushim_gdr_open();
    CHECK(session && sim_calls("cuMemcpyAsync") == 1);
    OK(gdr_close(session) || DRIVER(cuDevicePrimaryCtxRelease)(0));
    OK(DRIVER(cuDevicePrimaryCtxGetState)(0, &flags, &is_active) || is_active);
}

TEST(a_device_without_descriptors_for_its_memory) {
    simulate("GPUSHIM_SIM_WITHOUT", "vmm");
    only_the_window();
    FAILS(gpushim_alloc_mapped(0, 8, 0, &mapping), GPUSHIM_ERROR_UNSUPPORTED,
          "cannot export cuMemCreate memory");
}

TEST(a_full_window_is_named_and_has_room_again_after_an_unmap) {
    gpushim_mapping large;
    simulate_module(KNOWN, 8 * MIB, "");
    OK(gpushim_alloc_mapped(0, 7 * MIB, 0, &large));
    FAILS(gpushim_alloc_mapped(0, 3 * MIB, 0, &mapping), GPUSHIM_ERROR_OUT_OF_MEMORY, "BAR1 window of 8 MiB");
    OK(gpushim_alloc_mapped(0, 3 * MIB, GPUSHIM_MAP_ALLOW_HOST, &mapping));
    CHECK_EQ(info_of(mapping).provider, GPUSHIM_PROVIDER_HOST);
    OK(gpushim_unmap(mapping));
    CHECK_EQ(window_mappings(), 1);
    OK(gpushim_unmap(large));
    check_nothing_is_left();
    OK(gpushim_alloc_mapped(0, 3 * MIB, 0, &mapping));
}

TEST(a_small_window_takes_only_the_pages_that_are_asked_for) {
    simulate_module(KNOWN, 4 * PAGE, "");
    char *memory = shareable_segments(2, 0);
    OK(gpushim_map(memory + SEGMENT - 5, 10, &mapping));
    CHECK_EQ(ask_module("gpushim_sim_live", "bytes"), 2 * PAGE);
    check_both_sides(mapping, 10);
    FAILS(gpushim_map(memory + SEGMENT - PAGE, 3 * PAGE, &mapping), GPUSHIM_ERROR_OUT_OF_MEMORY, "no room");
    CHECK_EQ(ask_module("gpushim_sim_live", "bytes"), 2 * PAGE);
}

TEST(a_window_that_is_full_during_the_self_test_is_tried_again) {
    simulate_module(KNOWN, 0, "");
    FAILS(gpushim_alloc_mapped(0, 8, 0, &mapping), GPUSHIM_ERROR_OUT_OF_MEMORY, "no room");
    simulate_module(KNOWN, 256 * MIB, "");
    OK(gpushim_alloc_mapped(0, 8, 0, &mapping));
}

/* The self-test, and then a mapping across a segment of each kind, with one of the module's calls failing. */
static void fail_one_call(void) {
    char *memory = shareable_segments(1, 0);
    create_segment(memory + SEGMENT, 0, CU_MEM_HANDLE_TYPE_NONE);
    OK(gpushim_set_device(0));
    /* The client's one descriptor may stay. */
    int descriptors = count_entries("/proc/self/fd") + 1;
    if (gpushim_map(memory + SEGMENT - 5, 10, &mapping) == GPUSHIM_OK) {
        CHECK(calls < failing_call);
        expect_early_exit();
        _exit(2);
    }
    const char *message = gpushim_last_error();
    CHECK(strstr(message, "status 0x1f") || strstr(message, "os error 31"));
    CHECK(window_mappings() == 0 && count_entries("/proc/self/fd") <= descriptors &&
          sim_live("handles") + ask_module("gpushim_sim_live", "objects") == 0);
    OK(gpushim_map(memory + SEGMENT - 5, 10, &mapping));
    check_both_sides(mapping, 10);
}

TEST(a_failure_of_any_call_is_quoted_leaves_nothing_and_passes) {
    int status;
    need_native_execution();
    simulate_module(KNOWN, 256 * MIB, "");
    failure = NV_ERR_INVALID_ARGUMENT;
    for (failing_call = 1;; failing_call++) {
        /* A child starts with the default module. */
        if ((status = in_child(fail_one_call)) != 0)
            break;
    }
    CHECK(status == 2 && failing_call > 30);
}

TEST(a_signal_does_not_fail_a_call) {
    simulate_module(KNOWN, 256 * MIB, "");
    failing_call = 2, failure = EINTR;
    OK(gpushim_alloc_mapped(0, 8, 0, &mapping));
    CHECK_EQ(ask_module("gpushim_sim_calls", "nv_version"), 2);
}

TEST(a_node_that_may_not_be_opened_is_named) {
    simulate_module(KNOWN, 256 * MIB, "");
    failing_call = 5, failure = EACCES;
    FAILS(gpushim_alloc_mapped(0, 8, 0, &mapping), GPUSHIM_ERROR_PERMISSION_DENIED,
          "cannot open /dev/nvidia3");
}

static long nodes_seen;

static void check_nodes_are_high_and_close_on_exec(void) {
    for (int fd = 0; fd < 64; fd++) {
        char path[32], target[PATH_MAX] = "";
        snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
        if (readlink(path, target, sizeof target - 1) > 0 && strstr(target, "/memfd:")) {
            CHECK(fd > 2 && fcntl(fd, F_GETFD) == FD_CLOEXEC);
            nodes_seen += strstr(target, "nvidia-node") != NULL;
        }
    }
}

TEST(its_descriptors_are_never_standard_ones_nor_inherited) {
    simulate_module(KNOWN, 256 * MIB, "");
    OK(close(STDIN_FILENO));
    at_each_call = check_nodes_are_high_and_close_on_exec;
    OK(gpushim_alloc_mapped(0, 8, 0, &mapping));
    CHECK(nodes_seen > 0);
}
