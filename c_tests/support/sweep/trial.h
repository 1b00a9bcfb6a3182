/* What the parts of the rig share. */
#pragma once

#include "sweep.h"

/* How a trial ends. Passing is not 0, so that a stray exit does not look like it. */
enum { EXIT_UNTOUCHED = 78, EXIT_PASSED };

#include <pthread.h>

enum { MOST_FUNCTIONS = 96, NAME_SIZE = 48 };

enum trouble {
    NO_TROUBLE,
    /* The call fails with an error of no particular kind. */
    ONE_FAILURE,
    /* The function is out of memory from this call to the end of the step. */
    EXHAUSTION,
    /* Every vendor function fails from this call to the end of the step. */
    OUTAGE,
    /* The call never returns, and another thread exits. */
    EXIT,
    /* Another thread forks during every call. */
    FORKS,
    /* Only `free_descriptors` can be opened during the step numbered `position`. */
    FEW_DESCRIPTORS,
};

/* One process's run through a life cycle. */
struct trial {
    enum trouble trouble;
    const char *function;
    /* Counted from 1. */
    long position;
    int free_descriptors;
};
extern struct trial trial;
/* The library starts threads in this life cycle, so its calls may differ from run to run. */
extern bool is_threaded;

struct calls {
    int functions;
    struct function {
        char name[NAME_SIZE];
        /* Within steps; and those that were let through, whoever made them. */
        long in_steps, served;
        /* The code of its latest refusal, or 0, and the step of that. */
        int refused_with;
        long refused_in;
        /* How often the library has owned up to a refusal that may have left something behind. */
        long admitted;
    } list[MOST_FUNCTIONS];
};

/* faults.c */
void watch_this_process(void);
/* Lets trouble strike in this step, unless it has struck before. */
void arm(long step);
void disarm(void);
/* Ends all trouble for good. */
void stand_down(void);
bool trouble_has_struck(void);
long forks_made(void);
struct calls calls_so_far(void);
/* Whether only the life cycle's own thread has made vendor calls. */
bool has_one_caller(void);
bool has_served(const char *function);
void admit_refusal(const char *function);
/* Starts a thread that the rig does not count or refuse. */
void in_unwatched_thread(void *(*body)(void *));

/* steps.c */
void listen_to_warnings(void);
long steps_taken(void);

/* moments.c */
void fork_from_another_thread(void);
void exit_from_another_thread(void);

/* census.c */
enum { KINDS = 13 };
struct census {
    long count[KINDS];
};
struct census take_census(void);
/* Fails if there is more of anything than in `usual`, unless the library has owned up to it. */
void check_census(const struct census *usual);

/* buffers.c */
void make_source(void);
void release_buffers(void);
