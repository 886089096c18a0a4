#include "common/base/launcher.h"

#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/base/text.h"

enum { APINFO_COUNT_AT = 80 }; /* `npes`, in the header of every version of PALS's file */

const char *const local_rank_variables[] = {
#define LAUNCHER(local_rank, rank, count) #local_rank,
#include "common/base/launchers.def"
#undef LAUNCHER
    NULL,
};

static const struct launcher {
    const char *local_rank, *rank, *count;
} launchers[] = {
#define LAUNCHER(local_rank, rank, count) {#local_rank, #rank, #count},
#include "common/base/launchers.def"
#undef LAUNCHER
};

const char *local_rank_variable(void) {
    const char *const *name = local_rank_variables;
    while (*name && !getenv(*name)) {
        name++;
    }
    return *name;
}

static int number_in(const char *variable) {
    const char *text = getenv(variable);
    uint64_t number = 0;
    return text && read_whole(text, 0, INT_MAX, &number) ? (int)number : 0;
}

/* How many bytes it read from the start of a file. They are followed by a zero. */
static size_t read_start(const char *path, char *start, size_t room) {
    FILE *file = path ? fopen(path, "re") : NULL;
    const size_t size = file ? fread(start, 1, room - 1, file) : 0;
    start[size] = '\0';
    if (file) {
        fclose(file);
    }
    return size;
}

static void read_of_process(unsigned long long process, const char *name, char *text, size_t room) {
    char path[64];
    snprintf(path, sizeof path, "/proc/%llu/%s", process, name);
    read_start(path, text, room);
}

/* A field of /proc/PID/stat, by its number in proc(5), given the text from the end of the second.
 */
static unsigned long long stat_field(const char *text, int number) {
    for (int field = 2; text && field < number; field++) {
        text = strchr(text + 1, ' ');
    }
    return text ? strtoull(text, NULL, 10) : 0;
}

/* The shell of `srun --pty` may be the first of many tasks, and starts its programs alone. So does
 * a batch script that it submits. But the ranks of its own `srun` inherit SLURM_PTY_PORT as well,
 * and only the task's process tells them apart. */
static bool is_alone_in_slurm(void) {
    enum { PARENT = 4, GROUP = 5, TERMINAL = 7, IGNORED_SIGNALS = 33 };
    if (!getenv("SLURM_PTY_PORT") || number_in("SLURM_PROCID") > 0) {
        return false;
    }
    char status[1024], daemon[128];
    read_of_process((unsigned)number_in("SLURM_TASK_PID"), "stat", status, sizeof status);
    const char *task = strrchr(status, ')');
    if (!task) { /* as in a container. A shell is a job's first step, as a rule */
        return number_in("SLURM_STEP_ID") == 0;
    }
    read_of_process(stat_field(task, PARENT), "cmdline", daemon, sizeof daemon);
    const bool controls_jobs = (stat_field(task, IGNORED_SIGNALS) >> (SIGTTOU - 1) & 1) ||
                               stat_field(task, GROUP) != (unsigned)getpgrp();
    return strstr(daemon, ".batch]") || (stat_field(task, TERMINAL) && controls_jobs);
}

static bool is_named(const struct launcher *launcher, const char *name) {
    return strncmp(launcher->rank, name, strlen(name)) == 0;
}

/* On a Cray, Slurm sets PALS's variables too, and names the launch JOB.STEP. */
static bool slurm_stands_in_for_pals(void) {
    const char *job = getenv("SLURM_JOB_ID"), *launch = getenv("PALS_APID");
    return job && launch && strncmp(launch, job, strlen(job)) == 0 && launch[strlen(job)] == '.';
}

static const struct launcher *launcher(void) {
    const bool has_local_rank = local_rank_variable();
    for (const struct launcher *each = launchers; each < launchers + COUNT_OF(launchers); each++) {
        if (getenv(has_local_rank ? each->local_rank : each->rank) &&
            !(is_named(each, "PALS") && slurm_stands_in_for_pals())) {
            return is_named(each, "SLURM") && is_alone_in_slurm() ? NULL : each;
        }
    }
    return NULL;
}

/* Only some of PALS's modes put the count in a variable. That of one node is the last resort. */
static int pals_count(const char *variable) {
    char header[APINFO_COUNT_AT + sizeof(int) + 1];
    int count = 0;
    if (read_start(getenv("PALS_APINFO"), header, sizeof header) == sizeof header - 1) {
        memcpy(&count, header + APINFO_COUNT_AT, sizeof count);
    }
    return count > 0 ? count : number_in(number_in(variable) ? variable : "PALS_LOCAL_SIZE");
}

int launched_count(void) {
    const struct launcher *found = launcher();
    if (!found) {
        return 0;
    }
    return is_named(found, "PALS") ? pals_count(found->count) : number_in(found->count);
}

int launched_rank(void) {
    const struct launcher *found = launcher();
    return found ? number_in(found->rank) : 0;
}
