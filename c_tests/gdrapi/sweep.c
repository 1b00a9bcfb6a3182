/* The life cycle of a libgdrapi client. */
#include "support/sweep/sweep.h"

#include <gpushim/gdrapi.h>

#define GDR(call) STEP(call, fault_errno())
#define PINNED (128 * KIB)

static void ask_about(gdr_t session, gdr_mh_t pin, const char *memory) {
    gdr_info_t info;
    int major, minor, value = -1;
    GDR(gdr_driver_get_version(session, &major, &minor));
    CHECK_EQ(major, 2);
    GDR(gdr_get_info(session, pin, &info));
    CHECK(info.va == (uintptr_t)memory && info.mapped);
    GDR(gdr_get_callback_flag(session, pin, &value));
    CHECK_EQ(value, 0);
}

static void copy_through(gdr_mh_t pin, void *mapped, const char *memory) {
    const unsigned char *bytes = fresh_bytes();
    unsigned char *back = large_host_memory();
    GDR(gdr_copy_to_mapping(pin, mapped, bytes, PINNED));
    CHECK(device_holds(memory, bytes, PINNED));
    GDR(gdr_copy_from_mapping(pin, back, mapped, PINNED));
    OK(memcmp(back, bytes, PINNED));
}

static void pin_map_and_copy(void) {
    char *memory = large_device_memory();
    gdr_t session;
    gdr_mh_t pin, forgotten;
    void *mapped;
    STEP(!(session = gdr_open()), true);
    GDR(gdr_pin_buffer(session, (uintptr_t)memory, PINNED, 0, 0, &pin));
    GDR(gdr_map(session, pin, &mapped, PINNED));
    ask_about(session, pin, memory);
    copy_through(pin, mapped, memory);
    GDR(gdr_unmap(session, pin, mapped, PINNED));
    RELEASE(gdr_unpin_buffer(session, pin), fault_errno());

    /* This one is left for gdr_close to release. */
    GDR(gdr_pin_buffer_v2(session, (uintptr_t)memory, PINNED, GDR_PIN_FLAG_DEFAULT, &forgotten));
    GDR(gdr_map_v2(session, forgotten, &mapped, PINNED, GDR_MAP_FLAG_DEFAULT));
    copy_through(forgotten, mapped, memory);
    RELEASE(gdr_close(session), fault_errno());
}

TEST(the_newest_library) {
    sweep(pin_map_and_copy);
}

TEST(the_dmabuf_back_end) {
    simulate("GDRCOPY_USE_DMABUF_MMAP", "1");
    sweep(pin_map_and_copy);
}

TEST(an_old_library) {
    simulate("GPUSHIM_SIM_GDRCOPY", "2.3");
    sweep(pin_map_and_copy);
}
