/* Running work in a fresh process: this program again, with the same arguments.
 *
 * Parent and child share one record, which holds no pointers. The parent writes what is asked, the
 * child what it finds, and whatever it wrote before it died is there. */
#ifndef COMMON_CHILD_H
#define COMMON_CHILD_H

#include <stdbool.h>
#include <stddef.h>

#include "common/driver/options.h"
#include "common/output/results.h"

struct ending {
    bool clean; /* exit code 0 */
    bool timed_out;
    int signal;          /* or 0 */
    char messages[4096]; /* the start of what it printed */
};

/* Call this through RUN_BEFORE_OFFLOAD_RUNTIME. It hides every GPU from the parent, which
 * would otherwise hold a context on each, and lock its children out of one in exclusive mode. */
void child_prepare(int argc, char **argv);

/* Under OMP_PROC_BIND, libgomp ties the first thread to one core as it loads, and a program that
 * took this one's place would have that core alone. Call this before an exec. */
void child_restore_cpus(void);

/* In a child, the shared record. NULL in the parent. */
void *child_record(void);

typedef void child_device_check(const struct device *device, const struct options *options);

/* The devices that --device selects, with no context. A bad choice ends the program, and so does
 * `check` where a device does not suit. Both run in a child, which calls this too and ends here.
 * Opening a GPU takes a second, so with `case_checks` a named device is left to the first case and
 * has only its label, unless a CSV file would be replaced before that. */
struct devices child_survey(const struct options *options, child_device_check *check,
                            bool case_checks);

/* Runs a child and copies its record back. It is killed after `seconds`, or when the parent ends.
 * A child that ends with EXIT_USAGE or EXIT_NO_DEVICE ends the parent the same way. The messages
 * of one that ends cleanly go to standard error. */
struct ending child_run(void *record, size_t bytes, double seconds);

/* How a child ended, and the line of its messages that best says why. */
const char *child_last_words(const struct ending *ending);

/* Makes the result CRASHED or TIMEOUT, and passes the child's messages on. */
void child_blame(const struct ending *ending, struct result *result);

#endif
