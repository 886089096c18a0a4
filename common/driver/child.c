#include "common/driver/child.h"

#include <errno.h>
#include <limits.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/allocate.h"
#include "common/base/process.h"

#define RECORD_VARIABLE "OFFBENCH_CHILD_RECORD"
#define SURVEY_VARIABLE "OFFBENCH_CHILD_SURVEY"
#define GPUS_VARIABLE "CUDA_VISIBLE_DEVICES"

enum { SURVEY_SECONDS = 300, MOST_SURVEYED = 256 };

static char **arguments;
static bool hides_gpus;
static char *visible_gpus; /* as the user had it, or NULL */
static cpu_set_t allowed_cpus;

static void remember_start(int argc, char **argv) {
    (void)argc;
    arguments = argv;
    sched_getaffinity(0, sizeof allowed_cpus, &allowed_cpus);
}
RUN_BEFORE_LIBRARIES(remember_start);

void child_restore_cpus(void) {
    sched_setaffinity(0, sizeof allowed_cpus, &allowed_cpus);
}

void child_prepare(int argc, char **argv) {
    (void)argc;
    hides_gpus = !getenv(RECORD_VARIABLE);
    for (char **word = argv; *word; word++) {
        hides_gpus = hides_gpus && strcmp(*word, "--list-devices") != 0;
    }
    visible_gpus = getenv(GPUS_VARIABLE) ? copy_text(getenv(GPUS_VARIABLE)) : NULL;
    if (hides_gpus) {
        setenv(GPUS_VARIABLE, "", 1);
    }
}

static void require(bool done, const char *doing) {
    if (!done) {
        fail(EXIT_FAILED, "each case needs a process of its own, but %s failed: %s.", doing,
             strerror(errno));
    }
}

void *child_record(void) {
    const char *text = getenv(RECORD_VARIABLE);
    if (!text) {
        return NULL;
    }
    const int file = (int)parse_count(RECORD_VARIABLE, text, 0, INT_MAX);
    struct stat status;
    require(fstat(file, &status) == 0, "finding its record");
    void *record = mmap(NULL, (size_t)status.st_size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    require(record != MAP_FAILED, "mapping its record");
    return record;
}

static _Noreturn void become_child(int record) {
    child_restore_cpus();
    dup2(STDERR_FILENO, STDOUT_FILENO);
    setenv(RECORD_VARIABLE, format_short("%d", record).text, 1);
    if (visible_gpus) {
        setenv(GPUS_VARIABLE, visible_gpus, 1);
    } else if (hides_gpus) {
        unsetenv(GPUS_VARIABLE);
    }
    execv("/proc/self/exe", arguments);
    say("could not start itself again: %s.", strerror(errno));
    _exit(EXIT_FAILED);
}

struct ending child_run(void *record, size_t bytes, double seconds) {
    const int file = memfd_create("record", 0);
    require(file >= 0 && write(file, record, bytes) == (ssize_t)bytes, "writing its record");
    struct process child;
    if (process_fork(&child)) {
        become_child(file);
    }
    process_finish(&child, clock_now() + seconds);
    struct ending ending = {child.code == EXIT_OK, child.timed_out, child.signal};
    append(ending.messages, sizeof ending.messages, "%s", child.errors);
    const bool refused = child.code == EXIT_USAGE || child.code == EXIT_NO_DEVICE;
    fputs(ending.clean || refused ? child.errors : "", stderr);
    process_free(&child);
    if (refused) {
        exit(child.code);
    }
    require(pread(file, record, bytes, 0) == (ssize_t)bytes, "reading its record");
    close(file);
    return ending;
}

struct survey {
    int count;
    struct device devices[MOST_SURVEYED];
};

static _Noreturn void survey(const struct options *options, child_device_check *check) {
    struct survey *found = child_record();
    const struct devices devices = devices_select(options->device);
    for (; found->count < devices.count && found->count < MOST_SURVEYED; found->count++) {
        struct device *device = &devices.items[found->count];
        check(device, options);
        device->context = NULL;
        found->devices[found->count] = *device;
    }
    free(devices.items);
    exit(EXIT_OK);
}

struct devices child_survey(const struct options *options, child_device_check *check,
                            bool case_checks) {
    if (getenv(SURVEY_VARIABLE)) {
        survey(options, check);
    }
    const bool named = strcmp(options->device, "all") != 0 && strcmp(options->device, "auto") != 0;
    const bool to_file = options->csv && strcmp(options->csv, "-") != 0;
    struct survey found = {0};
    if (getenv(RECORD_VARIABLE) || (case_checks && named && !to_file)) {
        found.devices[found.count++] = device_unopened(options->device);
    } else {
        setenv(SURVEY_VARIABLE, "1", 1);
        const struct ending ending = child_run(&found, sizeof found, SURVEY_SECONDS);
        unsetenv(SURVEY_VARIABLE);
        if (!ending.clean) {
            fail(EXIT_NO_DEVICE, "--device %s could not be opened: %s. Run doctor for details.",
                 options->device, child_last_words(&ending));
        }
    }
    void *copy = memcpy(allocate(1, sizeof found.devices), found.devices, sizeof found.devices);
    return (struct devices){copy, found.count};
}

const char *child_last_words(const struct ending *ending) {
    static char words[240];
    struct list lines = list_split(ending->messages, '\n');
    const char *best = "";
    for (size_t i = lines.count; i-- > 0;) { /* the first complaint, else the last line */
        const char *line = lines.items[i];
        best = !best[0] || strcasestr(line, "error") || strstr(line, "message:") ? line : best;
    }
    const char *how = ending->timed_out ? "no end in time"
                      : ending->signal  ? strsignal(ending->signal)
                                        : "exit with an error";
    snprintf(words, sizeof words, "%s%s%s", how, best[0] ? ": " : "", best);
    list_free(&lines);
    return words;
}

void child_blame(const struct ending *ending, struct result *result) {
    fputs(ending->messages, stderr);
    result_set(result, ending->timed_out ? TIMEOUT : CRASHED, "%s", child_last_words(ending));
}
