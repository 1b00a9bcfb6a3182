/* Counts what a process holds, to find what a fault has left behind. */
#include "trial.h"

/* Memory is found by its address and freed in its context, which takes these calls. */
#define CONTEXT_CALLS "cuPointerGetAttributes cuCtxGetCurrent cuCtxPushCurrent cuCtxGetId cuGetProcAddress "

static long made_less_destroyed(const char *noun) {
    struct calls calls = calls_so_far();
    long count = 0;
    for (int i = 0; i < calls.functions; i++) {
        const char *name = calls.list[i].name, *verb = name + strlen(noun);
        if (strncmp(name, noun, strlen(noun)) == 0)
            count += calls.list[i].served * (!strncmp(verb, "Create", 6) - !strcmp(verb, "Destroy"));
    }
    return count;
}

/* A library that was never called holds nothing, and its soname may be that of a drop-in. */
static long in_libgdrapi(const char *kind) {
    return has_served("gdr_open") ? gdr_live(kind) : 0;
}

static long in_libcufile(const char *kind) {
    return has_served("cuFileDriverOpen") ? cufile_live(kind) : 0;
}

/* The runner keeps malloc to the heap, so these are mappings that the library made itself. */
static long anonymous_mib(const char *maps_path) {
    FILE *maps = fopen(maps_path, "r");
    size_t start, end, inode, total = 0;
    char line[4096], access[5], name[2];
    CHECK(maps);
    while (fgets(line, sizeof line, maps))
        if (sscanf(line, "%zx-%zx %4s %*s %*s %zu %1s", &start, &end, access, &inode, name) == 4)
            total += strcmp(access, "rw-p") == 0 && end - start >= MIB ? (end - start) / MIB : 0;
    fclose(maps);
    return total;
}

static long entries(const char *folder) {
    return count_entries(folder);
}

static long pool_bytes(const char *unused) {
    struct gpushim_transfer_stats stats;
    (void)unused;
    OK(gpushim_get_transfer_stats(&stats, sizeof stats));
    return stats.pinned_bytes;
}

static const struct kind {
    const char *name;
    long (*count)(const char *);
    const char *subject;
    /* Whether the library keeps some for later calls. Of the others, none may be left. */
    bool is_pooled;
    /* The vendor functions without which one cannot be released. */
    const char *release_needs;
} kinds[] = {
    {"device allocations", sim_live, "device", false, CONTEXT_CALLS "cuMemFree cuMemUnmap "},
    {"cuMemCreate handles", sim_live, "handles", false, "cuMemRelease cuGetProcAddress "},
    {"GDRCopy sessions", in_libgdrapi, "sessions", false, "gdr_close gdr_unpin_buffer "},
    {"GDRCopy pins", in_libgdrapi, "pins", false, "gdr_unpin_buffer "},
    {"GDRCopy mappings", in_libgdrapi, "mappings", false, "gdr_unmap "},
    {"cuFile handles", in_libcufile, "files", false, ""},
    {"pinned allocations", sim_live, "pinned", true, CONTEXT_CALLS "cuMemFreeHost "},
    {"registered ranges", sim_live, "registered", true, "cuMemHostUnregister "},
    {"streams", made_less_destroyed, "cuStream", true, "cuStreamDestroy cuGetProcAddress "},
    {"events", made_less_destroyed, "cuEvent", true, "cuEventDestroy "},
    {"bytes in the pinned pool", pool_bytes, NULL, true, ""},
    {"MiB of anonymous mappings", anonymous_mib, "/proc/self/maps", true, ""},
    {"descriptors", entries, "/proc/self/fd", true, ""},
};
_Static_assert(sizeof kinds / sizeof *kinds == KINDS, "one count for each kind");

struct census take_census(void) {
    struct census census;
    for (int i = 0; i < KINDS; i++)
        census.count[i] = kinds[i].count(kinds[i].subject);
    return census;
}

static long admitted_refusals(const char *functions) {
    struct calls calls = calls_so_far();
    char word[NAME_SIZE + 1];
    long count = 0;
    for (int i = 0; i < calls.functions; i++) {
        snprintf(word, sizeof word, "%s ", calls.list[i].name);
        count += strstr(functions, word) ? calls.list[i].admitted : 0;
    }
    return count;
}

void check_census(const struct census *usual) {
    struct census now = take_census();
    long excused_so_far = 0;
    for (int i = 0; i < KINDS; i++) {
        const struct kind *kind = &kinds[i];
        long allowed = kind->is_pooled ? usual->count[i] : 0;
        long excused = admitted_refusals(kind->release_needs);
        bool varies = !has_one_caller() && kind->is_pooled && kind->count != entries;
        /* Threads' stacks, or Valgrind's own mappings, would drown the library's. */
        varies |= (is_threaded || under_valgrind()) && kind->count == anonymous_mib;
        /* What could not be released still has its descriptor or its pages in the simulator. */
        bool follows_others = excused_so_far && (kind->count == entries || kind->count == anonymous_mib);
        if (now.count[i] > allowed + excused && !varies && !follows_others) {
            fprintf(stderr, "left behind: %ld %s, not %ld\n", now.count[i], kind->name, allowed + excused);
            _exit(EXIT_FAILURE);
        }
        excused_so_far += now.count[i] > allowed ? excused : 0;
    }
    if (excused_so_far)
        expect_lost_memory();
}
