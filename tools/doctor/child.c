#include "tools/doctor/child.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/base/clock.h"
#include "common/base/text.h"
#include "tools/doctor/strings.h"

enum { QUOTED_LINES = 6, EXEC_FAILED = 127 };

static double allowed_seconds, deadline;

void children_allow(double seconds) {
    allowed_seconds = seconds;
    deadline = clock_now() + seconds;
}

struct child child_run(const char *program, const char *argument, const char *const *settings) {
    struct child child = {0};
    if (process_fork(&child.process)) {
        for (; settings && *settings; settings++) {
            putenv((char *)*settings);
        }
        execl(program, program, argument, (char *)NULL);
        perror(program);
        _exit(EXEC_FAILED);
    }
    return child;
}

void child_finish(struct child *child) {
    struct process *process = &child->process;
    process_finish(process, deadline);
    if (process->timed_out) {
        child->failure = phrase("gave no answer within %g s", allowed_seconds);
    } else if (process->signal) {
        child->failure =
            phrase("died of signal %d (%s)", process->signal, strsignal(process->signal));
    } else if (process->code) {
        child->failure = phrase("exited with code %d", process->code);
    }
}

const char *child_account(const struct child *child) {
    struct list lines = list_split(child->process.errors, '\n');
    const char *said = "";
    for (size_t i = 0, quoted = 0; i < lines.count && quoted < QUOTED_LINES; i++) {
        /* LLVM's tracing, which LIBOMPTARGET_INFO turns on, would crowd its errors out. */
        if (lines.items[i][0] && !strstr(lines.items[i], " info: ")) {
            said = joined(said, " | ", phrase("%.300s", lines.items[i]));
            quoted++;
        }
    }
    list_free(&lines);
    const char *ending = child->failure ? child->failure : "ended";
    return said[0] ? phrase("%s, saying: %s", ending, said) : ending;
}
