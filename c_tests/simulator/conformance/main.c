/* Runs the cases, or those named as arguments, and prints their lines. */
#include "client.h"

#include <dlfcn.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>

enum { MOST_CASES = 128, MOST_LINES = 512, SECONDS_FOR_A_CASE = 10 };

static struct test_case {
    const char *name;
    void (*body)(void);
} cases[MOST_CASES], *running;
static size_t case_count;

/* Shared with the case's processes. After a crash the case runs again, silent up to that line. */
static struct progress {
    unsigned line, printed;
    bool in_call, crashes[MOST_LINES];
    char topic[64], call[256];
} * progress;

void register_case(const char *name, void (*body)(void)) {
    if (case_count == MOST_CASES)
        abort();
    cases[case_count++] = (struct test_case){name, body};
}

static int missing_function(void) {
    return -1;
}

void *symbol(const char *name) {
    const char *soname = !strncmp(name, "cuda", 4)   ? "libcudart.so.13"
                         : !strncmp(name, "nvml", 4) ? "libnvidia-ml.so.1"
                                                     : "libcuda.so.1";
    void *library = dlopen(soname, RTLD_NOW);
    if (!library) {
        printf("%s\n", dlerror());
        progress->in_call = false;
        _exit(1);
    }
    void *function = dlsym(library, name);
    return function ? function : (void *)missing_function;
}

void topic(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(progress->topic, sizeof progress->topic, format, arguments);
    va_end(arguments);
}

static void print_line(const char *text, const char *outcome) {
    if (progress->line == MOST_LINES)
        abort();
    if (progress->line++ < progress->printed)
        return;
    progress->printed++;
    printf("%s%s%s: %s %s\n", running->name, *progress->topic ? ", " : "", progress->topic, text, outcome);
}

bool begin_call(const char *text) {
    if (progress->line < MOST_LINES && progress->crashes[progress->line]) {
        progress->line++;
        return false;
    }
    snprintf(progress->call, sizeof progress->call, "%s", text);
    return progress->in_call = true;
}

void end_call_with(int code, const char *format, ...) {
    char outcome[512];
    int used = snprintf(outcome, sizeof outcome, "-> %d%s", code, *format ? ", " : "");
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(outcome + used, sizeof outcome - used, format, arguments);
    va_end(arguments);
    progress->in_call = false;
    print_line(progress->call, outcome);
}

void end_call(int code) {
    char outcome[16];
    snprintf(outcome, sizeof outcome, "-> %d", code);
    progress->in_call = false;
    print_line(progress->call, outcome);
}

void show(const char *text, long long value) {
    char outcome[32];
    snprintf(outcome, sizeof outcome, "is %lld", value);
    print_line(text, outcome);
}

void require(const char *text, int code) {
    if (code != 0) {
        printf("%s: setting up, %s gave %d\n", running->name, text, code);
        _exit(1);
    }
}

static int status_of(void (*body)(void)) {
    int status = -1;
    pid_t child = fork();
    if (child == 0) {
        alarm(SECONDS_FOR_A_CASE);
        body();
        _exit(0);
    }
    waitpid(child, &status, 0);
    return status;
}

static bool run_case(void) {
    memset(progress, 0, sizeof *progress);
    for (;;) {
        int status = status_of(running->body);
        if (status == 0)
            return true;
        if (!progress->in_call || progress->line < progress->printed || WTERMSIG(status) == SIGALRM) {
            printf("%s: ended early, at or after %s\n", running->name, progress->call);
            return false;
        }
        progress->crashes[progress->line] = true;
        print_line(progress->call, "-> crash");
        progress->line = *progress->topic = 0;
        progress->in_call = false;
    }
}

/* The one line that differs between machines. */
static void print_heading(void) {
    char gpu[96] = "", driver[96] = "";
    int cuda = 0, runtime = 0;
    FUNCTION(cuInit)(0);
    FUNCTION(cuDeviceGetName)(gpu, sizeof gpu, 0);
    FUNCTION(cuDriverGetVersion)(&cuda);
    ((int (*)(int *))symbol("cudaRuntimeGetVersion"))(&runtime);
    ((int (*)(void))symbol("nvmlInit_v2"))();
    ((int (*)(char *, unsigned))symbol("nvmlSystemGetDriverVersion"))(driver, sizeof driver);
    printf("# %s, driver %s, CUDA %d, runtime %d\n", gpu, driver, cuda, runtime);
}

static int by_name(const void *left, const void *right) {
    return strcmp(((const struct test_case *)left)->name, ((const struct test_case *)right)->name);
}

int main(int argc, char **argv) {
    bool complete = true;
    setvbuf(stdout, NULL, _IOLBF, 0);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    progress = mmap(NULL, sizeof *progress, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    qsort(cases, case_count, sizeof *cases, by_name);
    status_of(print_heading);
    for (running = cases; running < cases + case_count; running++) {
        bool wanted = argc == 1;
        for (int index = 1; index < argc; index++)
            wanted |= !strcmp(argv[index], running->name);
        if (wanted)
            complete &= run_case();
    }
    return !complete;
}
