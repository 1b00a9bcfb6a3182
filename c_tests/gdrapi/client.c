/* A client of libgdrapi's API, which declares it as upstream's headers of two ages do. */
#include "support/harness.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>

typedef struct gdr *gdr_t;
typedef struct gdr_mh_s {
    unsigned long h;
} gdr_mh_t;

#define INFO_FIELDS                                                                                          \
    uint64_t va, mapped_size;                                                                                \
    uint32_t page_size;                                                                                      \
    uint64_t tm_cycles;                                                                                      \
    uint32_t cycles_per_ms;                                                                                  \
    unsigned mapped : 1, wc_mapping : 1
struct info_v1 {
    INFO_FIELDS;
};
struct info_v2 {
    INFO_FIELDS;
    int mapping_type;
};

gdr_t gdr_open(void);
int gdr_close(gdr_t);
int gdr_pin_buffer(gdr_t, unsigned long, size_t, uint64_t, uint32_t, gdr_mh_t *);
int gdr_pin_buffer_v2(gdr_t, unsigned long, size_t, uint32_t, gdr_mh_t *);
int gdr_unpin_buffer(gdr_t, gdr_mh_t);
int gdr_get_callback_flag(gdr_t, gdr_mh_t, int *);
int gdr_get_info(gdr_t, gdr_mh_t, struct info_v1 *);
int gdr_get_info_v2(gdr_t, gdr_mh_t, struct info_v2 *);
int gdr_map(gdr_t, gdr_mh_t, void **, size_t);
int gdr_map_v2(gdr_t, gdr_mh_t, void **, size_t, int);
int gdr_unmap(gdr_t, gdr_mh_t, void *, size_t);
int gdr_copy_to_mapping(gdr_mh_t, void *, const void *, size_t);
int gdr_copy_from_mapping(gdr_mh_t, void *, const void *, size_t);
void gdr_runtime_get_version(int *, int *);
int gdr_driver_get_version(gdr_t, int *, int *);
int gdr_get_attribute(gdr_t, int, int *);
int gdr_get_mapping_type_string(int, const char **);

#define PAGE (64 * KIB)
/* The function of the library behind the shim. */
#define REAL(name) ((__typeof__(&name))library_symbol("libgdrapi.so.2", #name))

static gdr_t session;
static gdr_mh_t pin;
static char *on_device, *mapped;

static void open_and_pin(void) {
    need_gdrcopy();
    on_device = alloc_gpu_pages(2 * PAGE);
    CHECK(session = gdr_open());
    OK(gdr_pin_buffer(session, (unsigned long)on_device, PAGE, 0, 0, &pin));
}

static void open_and_map(void) {
    open_and_pin();
    OK(gdr_map(session, pin, (void **)&mapped, PAGE));
}

static void check_info(bool is_mapped) {
    struct {
        struct info_v1 info;
        char guard[16];
    } old;
    struct {
        struct info_v2 info;
        char guard[16];
    } new;
    _Static_assert(sizeof old.info == 40 && sizeof new.info == 48, "upstream's sizes");
    memset(&old, 0xee, sizeof old);
    memset(&new, 0xee, sizeof new);
    OK(gdr_get_info(session, pin, &old.info));
    OK(gdr_get_info_v2(session, pin, &new.info));
    CHECK(all_bytes_are(old.guard, 0xee, 16) && all_bytes_are(new.guard, 0xee, 16));
    CHECK(old.info.va == (uintptr_t)on_device && new.info.va == (uintptr_t)on_device);
    CHECK(old.info.mapped_size == PAGE && new.info.mapped_size == PAGE);
    CHECK(old.info.mapped == is_mapped && new.info.mapped == is_mapped);
    CHECK_EQ(new.info.mapping_type != 0, is_mapped);
    CHECK_EQ(old.info.wc_mapping, new.info.mapping_type == 1);
}

static void life_cycle(int expected_minor) {
    unsigned char *bytes = random_bytes(PAGE, 1), back[100];
    int major, minor, flag = -1;
    open_and_pin();
    gdr_runtime_get_version(&major, &minor);
    CHECK(major == 2 && (minor == expected_minor || !on_simulator()));
    OK(gdr_driver_get_version(session, &major, &minor));
    CHECK(major == 2 && (minor == expected_minor || !on_simulator()));
    check_info(false);
    OK(gdr_map(session, pin, (void **)&mapped, PAGE));
    check_info(true);

    memcpy(mapped, bytes, PAGE);
    gpushim_store_fence();
    CHECK(device_holds(on_device, bytes, PAGE));
    OK(gpushim_memset(on_device, 4, PAGE, NULL));
    CHECK_EQ(*(volatile char *)(mapped + PAGE - 1), 4);
    OK(gdr_copy_to_mapping(pin, mapped + 3, bytes, 100));
    CHECK(device_holds(on_device + 3, bytes, 100));
    OK(gdr_copy_from_mapping(pin, back, mapped + 3, 100));
    OK(memcmp(back, bytes, 100));

    OK(gdr_get_callback_flag(session, pin, &flag));
    CHECK_EQ(flag, 0);
    OK(gdr_unmap(session, pin, mapped, PAGE));
    check_info(false);
    OK(gdr_unpin_buffer(session, pin));
    OK(gdr_close(session));
    if (on_simulator())
        CHECK_EQ(gdr_live("sessions") + gdr_live("pins") + gdr_live("mappings"), 0);
}

TEST(life_cycle_on_the_newest_library) {
    life_cycle(6);
}

TEST(life_cycle_on_2_4) {
    simulate("GPUSHIM_SIM_GDRCOPY", "2.4");
    life_cycle(4);
}

TEST(life_cycle_on_2_1_and_what_it_lacks) {
    int value;
    simulate("GPUSHIM_SIM_GDRCOPY", "2.1");
    life_cycle(1);
    open_and_pin();
    OK(gdr_map_v2(session, pin, (void **)&mapped, PAGE, 0));
    OK(gdr_pin_buffer_v2(session, (unsigned long)on_device, PAGE, 0, &pin));
    FAILS(gdr_pin_buffer_v2(session, (unsigned long)on_device, PAGE, 1, &pin), EOPNOTSUPP, "version 2.5");
    FAILS(gdr_get_attribute(session, 1, &value), EOPNOTSUPP, "lacks gdr_get_attribute");
}

static void ask_the_library_itself(void) {
    int major, minor;
    fclose(stderr);
    REAL(gdr_driver_get_version)(REAL(gdr_open)(), &major, &minor);
}

TEST(both_faults_of_the_dmabuf_back_end_are_repaired) {
    int using_dmabuf = 0;
    simulate("GDRCOPY_USE_DMABUF_MMAP", "1");
    CHECK_EQ(in_child(ask_the_library_itself), 128 + SIGABRT);
    life_cycle(6);
    CHECK(session = gdr_open());
    OK(gdr_get_attribute(session, 3, &using_dmabuf));
    CHECK_EQ(using_dmabuf, 1);
}

TEST(a_host_may_also_use_the_real_library_directly) {
    need_gdrdrv();
    on_device = alloc_gpu_pages(PAGE);
    /* That must work even where libgpushim's own search fails. */
    setenv("GPUSHIM_LIBGDRAPI", "/no/such/folder", 1);
    /* Its gdr_map and gdr_close call gdr_* names, which resolve to libgpushim. */
    gdr_t own = REAL(gdr_open)();
    OK(REAL(gdr_pin_buffer)(own, (unsigned long)on_device, PAGE, 0, 0, &pin));
    OK(REAL(gdr_map)(own, pin, (void **)&mapped, PAGE));
    OK(gdr_copy_to_mapping(pin, mapped, "direct", 7));
    CHECK(device_holds(on_device, "direct", 7));
    OK(REAL(gdr_close)(own));
    if (on_simulator())
        CHECK_EQ(gdr_live("pins") + gdr_live("mappings"), 0);
}

TEST(misuse_gives_upstreams_codes) {
    char host[8] = {0};
    const char *name;
    gdr_mh_t other;
    void *unused;
    int value;
    open_and_pin();
    FAILS(gdr_pin_buffer(session, 0, PAGE, 0, 0, &other), EINVAL, "at 0x0");
    FAILS(gdr_pin_buffer(session, (unsigned long)on_device, PAGE, 0, 0, NULL), EINVAL, "`handle` is NULL");
    FAILS(gdr_pin_buffer(session, (unsigned long)on_device, SIZE_MAX, 0, 0, &other), EINVAL, "overflows");
    FAILS(gdr_pin_buffer(session, (unsigned long)host, 8, 0, 0, &other), EINVAL, "not device memory");
    FAILS(gdr_unmap(session, pin, host, PAGE), EINVAL, "not mapped");
    FAILS(gdr_copy_to_mapping(pin, host, host, 0), EINVAL, "not mapped");
    FAILS(gdr_map(session, pin, &unused, 2 * PAGE), EINVAL, "of a pin of 65536");
    FAILS(gdr_map_v2(session, pin, &unused, PAGE, 99), EINVAL,
          has_gdrdrv() ? "gdr_map_v2 failed" : "GDR_MAP_FLAG_");
    FAILS(gdr_get_attribute(session, 99, &value), EINVAL,
          has_gdrdrv() ? "gdr_get_attribute failed" : "GDR_ATTR_");
    FAILS(gdr_get_mapping_type_string(4, &name), EINVAL, "GDR_MAPPING_TYPE_");
    OK(gdr_get_mapping_type_string(1, &name));
    OK(strcmp(name, "Write Combining"));

    OK(gdr_pin_buffer(session, (unsigned long)on_device + PAGE + 8, 8, 0, 0, &other));
    FAILS(gdr_map(session, other, &unused, 8), EINVAL, "a pin must start on a multiple of");
    OK(gdr_map(session, pin, (void **)&mapped, PAGE));
    FAILS(gdr_map(session, pin, &unused, PAGE), EAGAIN, "mapped already");
    OK(gdr_copy_to_mapping(pin, NULL, NULL, 0));
}

TEST(a_refused_pin_gets_a_cause_and_a_next_step) {
    simulate("GPUSHIM_SIM_FAIL", "gdr_pin_buffer=EINVAL");
    unsigned long memory = (unsigned long)alloc_gpu_pages(2 * PAGE);
    CHECK(session = gdr_open());
    FAILS(gdr_pin_buffer(session, memory, PAGE, 0, 0, &pin), EINVAL, "Likely cause: gdrdrv was built for");
    CHECK_HAS(gpushim_last_error(), "Next step: read the kernel's reason");
    FAILS(gdr_pin_buffer(session, memory, 64 * MIB, 0, 0, &pin), EINVAL,
          "Cause: the range runs past the end");
}

TEST(a_pin_on_a_gpu_without_rdma_says_so) {
    simulate("GPUSHIM_SIM_WITHOUT", "rdma");
    simulate("GPUSHIM_SIM_FAIL", "gdr_pin_buffer=EINVAL");
    unsigned long memory = (unsigned long)alloc_gpu_pages(PAGE);
    CHECK(session = gdr_open());
    FAILS(gdr_pin_buffer(session, memory, PAGE, 0, 0, &pin), EINVAL, "the GPU lacks GPUDirect RDMA");
}

TEST(what_would_crash_upstream_is_an_error) {
    char host[8] = {0};
    open_and_map();
    gdr_t second = gdr_open();
    FAILS(gdr_close(NULL), EINVAL, "the gdr_t is NULL");
    FAILS(gdr_get_info(session, pin, NULL), EINVAL, "`info` is NULL");
    FAILS(gdr_copy_to_mapping(pin, mapped + PAGE - 7, host, 8), EINVAL, "not inside a mapping");
    FAILS(gdr_copy_from_mapping(pin, host, mapped, SIZE_MAX), EINVAL, "not inside a mapping");
    FAILS(gdr_copy_to_mapping(pin, mapped, NULL, 8), EINVAL, "host pointer is NULL");
    FAILS(gdr_unmap(session, pin, host, PAGE), EINVAL, "the pin is mapped at");
    FAILS(gdr_unpin_buffer(second, pin), EINVAL, "another gdr_t");
    OK(gdr_copy_to_mapping(pin, mapped, host, 8));
    OK(gdr_close(session));
    FAILS(gdr_copy_to_mapping(pin, mapped, host, 8), EINVAL, "the gdr_mh_t has been released");
    FAILS(gdr_close(session), EINVAL, "the gdr_t has been released");
    OK(gdr_close(second));
    if (on_simulator())
        CHECK_EQ(gdr_live("sessions") + gdr_live("pins") + gdr_live("mappings"), 0);
}

TEST(a_copy_with_another_mappings_handle_works_as_upstream) {
    gdr_mh_t other;
    void *elsewhere;
    open_and_map();
    OK(gdr_pin_buffer(session, (unsigned long)on_device + PAGE, PAGE, 0, 0, &other));
    OK(gdr_map(session, other, &elsewhere, PAGE));
    OK(gdr_copy_to_mapping(pin, elsewhere, "mixed", 6));
    CHECK(device_holds(on_device + PAGE, "mixed", 6));
}

static void use_the_parents_handles(void) {
    FAILS(gdr_copy_to_mapping(pin, mapped, "child", 6), EINVAL, "before this process was forked");
    FAILS(gdr_close(session), EINVAL, "before this process was forked");
    /* The dma-buf back end of a real libgdrapi needs CUDA, which the fork has ended. */
    CHECK(gdr_open() || !on_simulator());
}

TEST(a_child_cannot_use_its_parents_mappings) {
    open_and_map();
    OK(in_child(use_the_parents_handles));
    OK(gdr_copy_to_mapping(pin, mapped, "parent", 7));
}

TEST(no_library) {
    int major, minor;
    need_simulator(); /* A GPU's window would serve. */
    setenv("GPUSHIM_LIBGDRAPI", "/no/such/folder", 1);
    FAILS(gdr_open(), NULL, "no libgdrapi.so.2 there");
    gdr_runtime_get_version(&major, &minor);
    CHECK(major == 2 && minor == 6);
}

TEST(turned_off) {
    setenv("GPUSHIM_GDR", "OFF", 1);
    FAILS(gdr_open(), NULL, "GPUSHIM_GDR turns GDRCopy off");
}

/* A copy from `gate` stops inside libgdrapi, in a fault handler, until the gate is opened. */
static char *gate;
static int stopped, opened, unpinned;

static void wait_at_the_gate(int signal) {
    (void)signal;
    __atomic_add_fetch(&stopped, 1, __ATOMIC_SEQ_CST);
    while (!__atomic_load_n(&opened, __ATOMIC_SEQ_CST))
        usleep(100);
}

static void *copy_through_the_gate(void *index) {
    OK(gdr_copy_to_mapping(pin, mapped + 8 * (size_t)index, gate, 8));
    return NULL;
}

static void *unpin(void *unused) {
    OK(gdr_unpin_buffer(session, pin));
    __atomic_store_n(&unpinned, 1, __ATOMIC_SEQ_CST);
    return unused;
}

TEST(eight_copies_overlap_and_unpinning_waits_for_them) {
    pthread_t threads[9];
    open_and_map();
    gate = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    memset(gate, 6, 8);
    OK(mprotect(gate, PAGE, PROT_NONE));
    signal(SIGSEGV, wait_at_the_gate);
    for (size_t i = 0; i < 8; i++)
        OK(pthread_create(&threads[i], NULL, copy_through_the_gate, (void *)i));
    while (__atomic_load_n(&stopped, __ATOMIC_SEQ_CST) < 8)
        usleep(100);

    OK(pthread_create(&threads[8], NULL, unpin, NULL));
    while (gdr_copy_to_mapping(pin, mapped + 64, "", 1) == 0)
        usleep(100);
    usleep(20 * 1000);
    CHECK(!__atomic_load_n(&unpinned, __ATOMIC_SEQ_CST));
    OK(mprotect(gate, PAGE, PROT_READ));
    signal(SIGSEGV, SIG_DFL);
    __atomic_store_n(&opened, 1, __ATOMIC_SEQ_CST);
    for (size_t i = 0; i < 9; i++)
        OK(pthread_join(threads[i], NULL));
    char expected[64];
    CHECK(device_holds(on_device, memset(expected, 6, 64), 64));
}

static void *churn(void *seed) {
    char *memory = alloc_gpu_pages(PAGE);
    for (size_t round = 0; round < 100; round++) {
        size_t sent = (size_t)seed << 32 | round, received = 0;
        gdr_mh_t own;
        void *window;
        OK(gdr_pin_buffer(session, (unsigned long)memory, PAGE, 0, 0, &own));
        OK(gdr_map(session, own, &window, PAGE));
        OK(gdr_copy_to_mapping(own, window, &sent, sizeof sent));
        OK(gdr_copy_from_mapping(own, &received, window, sizeof received));
        CHECK_EQ(received, sent);
        OK(gdr_unmap(session, own, window, PAGE));
        OK(gdr_unpin_buffer(session, own));
    }
    return NULL;
}

TEST(threads_share_a_session) {
    pthread_t threads[8];
    open_and_pin();
    for (size_t i = 0; i < 8; i++)
        OK(pthread_create(&threads[i], NULL, churn, (void *)i));
    for (size_t i = 0; i < 8; i++)
        OK(pthread_join(threads[i], NULL));
}
