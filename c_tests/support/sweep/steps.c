/* Judges each library call of a life cycle: its result, its message, and the state of its thread. */
#include "trial.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/resource.h>

#define GDR_NODE "/dev/gdrdrv"
#define NOT_BOUND "could not be bound"

/* What a call must leave as it was. */
struct thread_state {
    CUcontext context;
    CUstreamCaptureMode capture_mode;
};

static long step;
static enum step_kind kind;
static struct thread_state state_before;
static struct rlimit usual_descriptors;
static bool is_disturbed, had_shortage;
static struct function blamed;

static pthread_mutex_t warnings_lock = PTHREAD_MUTEX_INITIALIZER;
static char warnings[16384], explanation[sizeof warnings + 4096];

static void keep_warning(int level, const char *message, void *unused) {
    (void)level, (void)unused;
    pthread_mutex_lock(&warnings_lock);
    snprintf(warnings + strlen(warnings), sizeof warnings - strlen(warnings), "%s\n", message);
    pthread_mutex_unlock(&warnings_lock);
}

void listen_to_warnings(void) {
    OK(gpushim_set_log_callback(keep_warning, GPUSHIM_LOG_WARN, NULL));
}

long steps_taken(void) {
    return step;
}

/* Loads nothing, so that the library's own first use is still its first. */
static struct thread_state thread_state(void) {
    struct thread_state state = {NULL, CU_STREAM_CAPTURE_MODE_GLOBAL};
    if (has_served("cuInit")) {
        state.context = current_context();
        OK(DRIVER(cuThreadExchangeStreamCaptureMode)(&state.capture_mode));
        OK(DRIVER(cuThreadExchangeStreamCaptureMode)(&(CUstreamCaptureMode){state.capture_mode}));
    }
    return state;
}

static bool is_short_of_descriptors(void) {
    return trial.trouble == FEW_DESCRIPTORS && step == trial.position;
}

static void leave_descriptors(int wanted) {
    int limit = 0;
    for (int found = 0; fcntl(limit, F_GETFD) >= 0 || found++ < wanted;)
        limit++;
    OK(getrlimit(RLIMIT_NOFILE, &usual_descriptors));
    OK(setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit, usual_descriptors.rlim_max}));
    had_shortage = true;
}

void begin_step(enum step_kind of_kind) {
    step++;
    kind = of_kind;
    state_before = thread_state();
    /* Replaces the thread's message, which an earlier step may have set. */
    CHECK(gpushim_device_count(NULL) != GPUSHIM_OK);
    pthread_mutex_lock(&warnings_lock);
    warnings[0] = '\0';
    pthread_mutex_unlock(&warnings_lock);
    if (is_short_of_descriptors())
        leave_descriptors(trial.free_descriptors);
    arm(step);
}

/* How often `text` blames the function. */
static long mentions(const char *text, const char *function) {
    char phrase[NAME_SIZE + 8];
    long count = 0;
    /* libgdrapi's gdr_map calls gdr_map_v2 itself, and its gdr_open gives no code to quote. */
    snprintf(phrase, sizeof phrase, "%s failed", strcmp(function, "gdr_map_v2") ? function : "gdr_map");
    const char *other = !strcmp(function, "gdr_open")           ? GDR_NODE
                        : !strcmp(function, "cuGetProcAddress") ? NOT_BOUND
                        : !strcmp(function, "gdr_map_v2")       ? "gdr_map_v2 failed"
                                                                : NULL;
    for (const char *rest = text; (rest = strstr(rest, phrase)); rest++)
        count++;
    return count + (other && strstr(text, other));
}

static void fail(const char *file, int line, const char *call, const char *complaint) {
    fprintf(stderr, "%s:%d: %s %s\n  it said: %s\n", file, line, call, complaint, explanation);
    _exit(EXIT_FAILURE);
}

/* Finds the refusal that the step's failure is put down to, and notes those that it owned up to. */
static void review_refusals(bool has_failed) {
    struct calls calls = calls_so_far();
    blamed = (struct function){0};
    for (struct function *function = calls.list; function < calls.list + calls.functions; function++) {
        if (function->refused_in != step)
            continue;
        is_disturbed = true;
        if (mentions(gpushim_last_error(), function->name) ||
            (!blamed.refused_with && (kind == STEP_FORWARDS || mentions(warnings, function->name))))
            blamed = *function;
        /* A family that prints its failures has not thereby owned up to a leak. */
        long admissions = mentions(warnings, function->name);
        if (kind == STEP_RELEASES)
            admissions = has_failed;
        else if (strstr(warnings, gpushim_last_error()))
            admissions -= mentions(gpushim_last_error(), function->name);
        while (admissions-- > 0)
            admit_refusal(function->name);
    }
}

/* If the driver refuses to restore something, the library can only say so. */
static bool thread_is_as_it_was(void) {
    struct thread_state now = thread_state();
    bool has_said_so = is_disturbed && strstr(warnings, "could not restore");
    if (has_said_so) {
        while (kind != STEP_SELECTS && current_context() != state_before.context)
            OK(DRIVER(cuCtxPopCurrent)(&now.context));
        OK(DRIVER(cuThreadExchangeStreamCaptureMode)(&state_before.capture_mode));
    }
    return has_said_so || (now.capture_mode == state_before.capture_mode &&
                           (now.context == state_before.context || kind == STEP_SELECTS));
}

static bool explains_shortage(void) {
    return strstr(explanation, "ulimit -n") || strstr(explanation, strerror(EMFILE));
}

void end_step(const char *file, int line, const char *call, long long result) {
    disarm();
    if ((is_disturbed = is_short_of_descriptors()))
        OK(setrlimit(RLIMIT_NOFILE, &usual_descriptors));
    pthread_mutex_lock(&warnings_lock);
    snprintf(explanation, sizeof explanation, "%s\n%s", gpushim_last_error(), warnings);
    review_refusals(result != 0);
    if (result != 0 && !is_disturbed)
        fail(file, line, call, "failed with no fault");
    if (result != 0 && !(is_short_of_descriptors() ? explains_shortage() : blamed.refused_with != 0))
        fail(file, line, call, "does not name the cause of its failure");
    if (!thread_is_as_it_was())
        fail(file, line, call, "changed the thread's context or capture mode");
    pthread_mutex_unlock(&warnings_lock);
}

bool step_was_disturbed(void) {
    return is_disturbed;
}

bool fault_was_in(const char *function) {
    return strcmp(blamed.name, function) == 0;
}

bool was_refused(const char *function) {
    struct calls calls = calls_so_far();
    for (int i = 0; i < calls.functions; i++)
        if (calls.list[i].refused_with && (!function || strcmp(calls.list[i].name, function) == 0))
            return true;
    return !function && had_shortage;
}

gpushim_status fault_status(void) {
    if (fault_was_in("gdr_open"))
        return access(GDR_NODE, F_OK)          ? GPUSHIM_ERROR_UNSUPPORTED
               : access(GDR_NODE, R_OK | W_OK) ? GPUSHIM_ERROR_PERMISSION_DENIED
                                               : GPUSHIM_ERROR_DRIVER;
    if (fault_was_in("cuGetProcAddress") && strstr(gpushim_last_error(), NOT_BOUND))
        return GPUSHIM_ERROR_INVALID_STATE;
    /* If the driver wanted more descriptors than are free, the library can only suspect the cause. */
    bool is_shortage = trial.trouble == EXHAUSTION ||
                       (trial.trouble == FEW_DESCRIPTORS && !strstr(explanation, "may be close to"));
    return is_shortage ? GPUSHIM_ERROR_OUT_OF_MEMORY : GPUSHIM_ERROR_DRIVER;
}

int fault_errno(void) {
    switch (fault_status()) {
    case GPUSHIM_ERROR_OUT_OF_MEMORY:
        return strstr(explanation, strerror(EMFILE)) ? EMFILE : ENOMEM;
    case GPUSHIM_ERROR_UNSUPPORTED:
        return EOPNOTSUPP;
    case GPUSHIM_ERROR_PERMISSION_DENIED:
        return EACCES;
    default:
        return EIO;
    }
}

CUresult fault_result(void) {
    return blamed.refused_with;
}
