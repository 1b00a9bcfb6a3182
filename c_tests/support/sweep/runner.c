/* Learns a life cycle's vendor calls, and runs each trial in a process of its own. */
#include "trial.h"

#include <malloc.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/wait.h>

enum { MOST_AT_ONCE = 8, MOST_FREE_DESCRIPTORS = 2 };
/* More would only repeat the same complaint. */
enum { MOST_FAILURES = 6 };
/* Valgrind and QEMU take up to a hundred times as long over a trial, so they get a sample. */
enum { SAMPLE_STRIDE = 41 };

static const char *const trouble_names[] = {[NO_TROUBLE] = "no fault",
                                            [ONE_FAILURE] = "one failure",
                                            [EXHAUSTION] = "exhaustion",
                                            [OUTAGE] = "an outage",
                                            [EXIT] = "an exit",
                                            [FORKS] = "forks",
                                            [FEW_DESCRIPTORS] = "few descriptors"};

struct trial trial;
bool is_threaded;
static void (*life_cycle)(void);
static const char *threads = "1";

/* What trials tell the runner and each other. */
static struct findings {
    struct calls calls;
    long steps, forks;
    struct census census;
    uint64_t staged_again;
    bool is_threaded;
} * findings;

static struct running {
    pid_t process;
    struct trial trial;
} running[MOST_AT_ONCE];
static int running_count, failures;
static long passed[FEW_DESCRIPTORS + 1];

static uint64_t staged_bytes(void) {
    struct gpushim_transfer_stats stats;
    OK(gpushim_get_transfer_stats(&stats, sizeof stats));
    return stats.staged_bytes;
}

/* Returns how much the engine staged, which tells whether it still works. */
static uint64_t run_undisturbed(void) {
    uint64_t before = staged_bytes();
    stand_down();
    life_cycle();
    release_buffers();
    return staged_bytes() - before;
}

static int survey(void) {
    life_cycle();
    findings->calls = calls_so_far();
    findings->steps = steps_taken();
    findings->is_threaded = is_threaded = has_served("pthread_create");
    findings->staged_again = run_undisturbed();
    findings->census = take_census();
    /* Pools may fill at first, but then they must stop growing. */
    run_undisturbed();
    struct census settled = take_census();
    run_undisturbed();
    check_census(&settled);
    return EXIT_PASSED;
}

static int suffer(void) {
    life_cycle();
    if (trial.trouble == FORKS)
        findings->forks = forks_made();
    else if (trial.trouble != FEW_DESCRIPTORS && !trouble_has_struck())
        return EXIT_UNTOUCHED;
    /* A worker's call is held up for good, and the exit is on its way. */
    while (trial.trouble == EXIT)
        pause();
    uint64_t staged = run_undisturbed();
    CHECK(is_threaded ? !staged == !findings->staged_again : staged >= findings->staged_again);
    /* The threads that forked have left their stacks in libc's cache. */
    is_threaded |= trial.trouble == FORKS;
    check_census(&findings->census);
    return EXIT_PASSED;
}

static void finish_one(void) {
    int status;
    pid_t process = wait(&status);
    struct running *done = running;
    CHECK(process > 0);
    while (done->process != process)
        done++;
    const struct trial *ended = &done->trial;
    int outcome = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    if (outcome == EXIT_PASSED) {
        passed[ended->trouble]++;
    } else if (outcome != EXIT_UNTOUCHED || !is_threaded) {
        fprintf(stderr, "  that was with %s at %s %ld (%s %d)\n", trouble_names[ended->trouble],
                ended->function ? ended->function : "step", ended->position,
                outcome == EXIT_UNTOUCHED ? "never reached; status" : "status", outcome);
        failures++;
    }
    *done = running[--running_count];
}

static void finish_all(void) {
    while (running_count)
        finish_one();
}

static void start(struct trial next) {
    cpu_set_t cpus;
    OK(sched_getaffinity(0, sizeof cpus, &cpus));
    if (running_count == MOST_AT_ONCE || running_count == CPU_COUNT(&cpus))
        finish_one();
    if (failures >= MOST_FAILURES)
        return;
    /* The time limit is each trial's, not the whole sweep's. */
    alarm(2 * time_limit());
    pid_t process = fork();
    CHECK(process >= 0);
    if (process == 0) {
        alarm(time_limit());
        trial = next;
        watch_this_process();
        listen_to_warnings();
        exit(trial.trouble == NO_TROUBLE ? survey() : suffer());
    }
    running[running_count++] = (struct running){process, next};
}

static void start_if_sampled(struct trial next) {
    static long offered;
    bool is_slow = under_valgrind() || under_qemu();
    if (!is_slow || (offered++ % SAMPLE_STRIDE == 1 && next.trouble != FORKS))
        start(next);
}

static void try_everything(void) {
    const struct calls *calls = &findings->calls;
    for (enum trouble trouble = ONE_FAILURE; trouble <= EXIT; trouble++)
        for (const struct function *function = calls->list; function < calls->list + calls->functions;
             function++)
            for (long position = 1; position <= function->in_steps; position++)
                start_if_sampled((struct trial){trouble, function->name, position, 0});
    start_if_sampled((struct trial){.trouble = FORKS});
    for (int left = 0; left <= MOST_FREE_DESCRIPTORS; left++)
        for (long step = 1; step <= findings->steps; step++)
            start_if_sampled((struct trial){FEW_DESCRIPTORS, NULL, step, left});
}

int count_failed_trials(void (*cycle)(void)) {
    need_simulator();
    life_cycle = cycle;
    setenv("GPUSHIM_THREADS", threads, 1);
    mallopt(M_MMAP_MAX, 0);
    mallopt(M_TRIM_THRESHOLD, -1);
    make_source();
    findings = mmap(NULL, sizeof *findings, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    CHECK(findings != MAP_FAILED);
    start((struct trial){.trouble = NO_TROUBLE});
    finish_all();
    is_threaded = findings->is_threaded;
    if (failures == 0)
        try_everything();
    finish_all();
    return failures;
}

void sweep(void (*cycle)(void)) {
    CHECK_EQ(count_failed_trials(cycle), 0);
    CHECK(passed[ONE_FAILURE] > 0 && (findings->forks > 0 || under_valgrind() || under_qemu()));
    printf("swept %ld faults, %ld forks, %ld exits, %ld descriptor shortages\n",
           passed[ONE_FAILURE] + passed[EXHAUSTION] + passed[OUTAGE], findings->forks, passed[EXIT],
           passed[FEW_DESCRIPTORS]);
}

void sweep_with_workers(void (*cycle)(void)) {
    threads = "3";
    sweep(cycle);
}
