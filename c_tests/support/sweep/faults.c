/* Sees every vendor call, and makes the trial's trouble at the right one. */
#include "trial.h"

#include <dlfcn.h>
#include <errno.h>

enum { CUFILE_INTERNAL_ERROR = 5030 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct calls calls;
static long armed_step, struck_step, forks;
static bool is_stood_down, has_other_callers;
static pthread_t own_thread;
/* A forked child may have inherited the lock in its held state. */
static pid_t watched_process;

static struct function *record_of(const char *name) {
    for (int i = 0; i < calls.functions; i++)
        if (strcmp(calls.list[i].name, name) == 0)
            return &calls.list[i];
    CHECK(calls.functions < MOST_FUNCTIONS && strlen(name) < NAME_SIZE);
    strcpy(calls.list[calls.functions].name, name);
    return &calls.list[calls.functions++];
}

static bool starts_with(const char *name, const char *prefix) {
    return strncmp(name, prefix, strlen(prefix)) == 0;
}

static int code_for(const char *name) {
    bool is_exhausted = trial.trouble == EXHAUSTION;
    if (starts_with(name, "pthread_"))
        return EAGAIN;
    if (starts_with(name, "gdr_"))
        return is_exhausted ? ENOMEM : EIO;
    if (starts_with(name, "cuFile"))
        return is_exhausted ? ENOMEM : CUFILE_INTERNAL_ERROR;
    return is_exhausted ? CUDA_ERROR_OUT_OF_MEMORY : CUDA_ERROR_UNKNOWN;
}

static enum trouble trouble_for(struct function *function) {
    if (!armed_step || is_stood_down)
        return NO_TROUBLE;
    function->in_steps++;
    if (trial.trouble == FORKS) {
        forks++;
        return FORKS;
    }
    bool is_target = trial.function && strcmp(function->name, trial.function) == 0;
    if (is_target && function->in_steps == trial.position) {
        struck_step = armed_step;
        return trial.trouble;
    }
    bool lasts = trial.trouble == OUTAGE || (trial.trouble == EXHAUSTION && is_target);
    return lasts && struck_step == armed_step ? trial.trouble : NO_TROUBLE;
}

/* The simulator asks this before each call. */
int gpushim_sim_hook(const char *name) {
    int code = 0;
    /* The kernel module's calls have codes of their own, and mapping/window_failures.c fails each. */
    if (getpid() != watched_process || starts_with(name, "nv_"))
        return 0;
    pthread_mutex_lock(&lock);
    struct function *function = record_of(name);
    has_other_callers |= !pthread_equal(pthread_self(), own_thread) && !starts_with(name, "pthread_");
    enum trouble trouble = trouble_for(function);
    if (trouble == ONE_FAILURE || trouble == EXHAUSTION || trouble == OUTAGE) {
        code = function->refused_with = code_for(name);
        function->refused_in = armed_step;
    } else {
        function->served++;
    }
    pthread_mutex_unlock(&lock);
    if (trouble == FORKS)
        fork_from_another_thread();
    if (trouble == EXIT)
        exit_from_another_thread();
    return code;
}

static __typeof__(&pthread_create) real_pthread_create(void) {
    return dlsym(RTLD_NEXT, "pthread_create");
}

/* Takes the place of libc's, so that starting a thread can fail like a vendor call, also for root. */
int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*body)(void *), void *data) {
    int code = gpushim_sim_hook("pthread_create");
    return code ? code : real_pthread_create()(thread, attributes, body, data);
}

void in_unwatched_thread(void *(*body)(void *)) {
    pthread_t thread;
    OK(real_pthread_create()(&thread, NULL, body, NULL));
    OK(pthread_join(thread, NULL));
}

#define LOCKED(expression)                                                                                   \
    ({                                                                                                       \
        pthread_mutex_lock(&lock);                                                                           \
        __auto_type value = (expression);                                                                    \
        pthread_mutex_unlock(&lock);                                                                         \
        value;                                                                                               \
    })

void watch_this_process(void) {
    watched_process = getpid();
    own_thread = pthread_self();
}

void arm(long step) {
    LOCKED(armed_step = step);
}

void disarm(void) {
    LOCKED(armed_step = 0);
}

void stand_down(void) {
    LOCKED(is_stood_down = true);
}

bool trouble_has_struck(void) {
    return LOCKED(struck_step != 0);
}

long forks_made(void) {
    return LOCKED(forks);
}

struct calls calls_so_far(void) {
    return LOCKED(calls);
}

bool has_one_caller(void) {
    return LOCKED(!has_other_callers);
}

bool has_served(const char *function) {
    return LOCKED(record_of(function)->served > 0);
}

void admit_refusal(const char *function) {
    LOCKED(record_of(function)->admitted++);
}
