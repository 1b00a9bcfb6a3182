/* Runs a life cycle once for each vendor call that it makes, with that call failing.
 *
 * A life cycle is straight-line code that wraps each library call in one of the macros below. The rig
 * learns the vendor calls from an undisturbed run, so it needs no list of them. */
#pragma once

#include "support/harness.h"

#ifdef __cplusplus
extern "C" {
#endif

#define LARGE (8 * MIB + 4099)
#define SMALL ((size_t)70001)

/* Fails the test unless every trial passes. Transfers get no workers, so that the calls repeat exactly. */
void sweep(void (*life_cycle)(void));
void sweep_with_workers(void (*life_cycle)(void));
int count_failed_trials(void (*life_cycle)(void));
/* Adds a family's own calls to those of each child that is forked in mid-call. */
void after_fork(void (*calls)(void));

enum step_kind {
    STEP_PLAIN,
    /* It may change the thread's context. */
    STEP_SELECTS,
    /* It uses its handle up, and must fail if it leaves anything behind. */
    STEP_RELEASES,
    /* It hands the driver's code on, and sets no message. */
    STEP_FORWARDS,
};

/* Whether `call` returned 0. If not, it must have met a fault, must name that, and must have returned
 * `code`. No fault strikes again after that. */
#define ATTEMPT_AS(kind, call, code)                                                                         \
    ({                                                                                                       \
        begin_step(kind);                                                                                    \
        long long result_ = (long long)(call);                                                               \
        end_step(__FILE__, __LINE__, #call, result_);                                                        \
        if (result_ != 0)                                                                                    \
            check_equal(__FILE__, __LINE__, #call, result_, (long long)(code));                              \
        result_ == 0;                                                                                        \
    })
#define ATTEMPT(call, code) ATTEMPT_AS(STEP_PLAIN, call, code)
#define RELEASE(call, code) (void)ATTEMPT_AS(STEP_RELEASES, call, code)
/* A call that fails is made again, and must then work. */
#define STEP_AS(kind, call, code)                                                                            \
    while (!ATTEMPT_AS(kind, call, code))                                                                    \
    continue
#define STEP(call, code) STEP_AS(STEP_PLAIN, call, code)
/* A step that returns a gpushim_status. */
#define NATIVE(call) STEP(call, fault_status())

void begin_step(enum step_kind kind);
void end_step(const char *file, int line, const char *call, long long result);

/* The fault behind the latest failed step, as the native API, libgdrapi and the driver would put it. */
gpushim_status fault_status(void);
int fault_errno(void);
CUresult fault_result(void);
/* Whether that step's message blames `function`. */
bool fault_was_in(const char *function);
/* Whether this process has seen `function` refused; NULL asks about any, and about a shortage. */
bool was_refused(const char *function);
/* Whether the latest step met a fault. */
bool step_was_disturbed(void);

/* At least LARGE bytes, other ones at each call. They are also in SOURCE_FILE, at `source_offset`. */
const unsigned char *fresh_bytes(void);
uint64_t source_offset(const unsigned char *bytes);
#define SOURCE_FILE "source"
/* LARGE bytes of each kind of memory, which belong to the rig. */
char *large_device_memory(void);
unsigned char *large_host_memory(void);

#ifdef __cplusplus
}
#endif
