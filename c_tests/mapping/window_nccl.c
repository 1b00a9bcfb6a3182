/* When NCCL is offered the driver's window. This program is taken for NCCL, since it exports its version. */
#include "window.h"

int wrap_gdr_symbols(void);
gdr_t wrap_gdr_open(void);

static int version = 22809;

int ncclGetVersion(int *code) {
    *code = version;
    return 0;
}

static void start(const char *enable) {
    need_window();
    setenv("NCCL_GDRCOPY_ENABLE", enable, 1);
}

TEST(an_unchanged_nccl_gets_it_once_at_start_up) {
    start("1");
    CHECK(gdr_open());
    /* This would be the DOCA code inside it. */
    FAILS(gdr_open(), NULL, "offered only on request");
}

TEST(unless_it_has_gdrcopy_off) {
    start("0");
    FAILS(gdr_open(), NULL, "offered only on request");
}

TEST(its_configuration_file_counts) {
    need_window();
    scratch_file("nccl.conf", "NCCL_GDRCOPY_ENABLE=1\n", 22);
    setenv("NCCL_CONF_FILE", "nccl.conf", 1);
    CHECK(gdr_open());
}

TEST(not_with_cumem_turned_off) {
    start("1");
    setenv("NCCL_CUMEM_ENABLE", "0", 1);
    FAILS(gdr_open(), NULL, "this NCCL allocates with cudaMalloc");
    FAILS(wrap_gdr_symbols(), 2, "set NCCL_CUMEM_ENABLE=1");
}

TEST(not_in_2_18_where_cumem_is_off_by_default) {
    version = 21806;
    start("1");
    FAILS(gdr_open(), NULL, "this NCCL allocates with cudaMalloc");
}

TEST(not_on_a_driver_that_is_too_old_for_cumem) {
    simulate("GPUSHIM_SIM_CUDA", "11.8");
    start("1");
    FAILS(gdr_open(), NULL, "this NCCL allocates with cudaMalloc");
}

TEST(not_in_a_release_whose_allocator_is_unknown) {
    version = 30100;
    start("1");
    FAILS(gdr_open(), NULL, "offered only on request");
}

TEST(a_relinked_nccl_gets_it_and_the_code_inside_it_does_not) {
    start("1");
    OK(wrap_gdr_symbols());
    CHECK(wrap_gdr_open());
    FAILS(gdr_open(), NULL, "offered only on request");
}
