/* From the command line and the devices to the list of cases. */
#ifndef COMMON_CASES_H
#define COMMON_CASES_H

#include "common/driver/benchmark.h"

struct cases {
    struct bench_case *items;
    size_t count;
};

/* Comes first, and once. Exits as options_parse does. */
const struct options *cases_read_request(const struct benchmark *benchmark,
                                         const struct processes *processes, int argc, char **argv);

/* By device, size, type, variant and flag. With no devices, every wanted variant gets one that has
 * no label. Exits on a bad size or flag. */
struct cases cases_plan(struct devices devices);

/* Plans the control of a case that is not yet set up. False where it has none. */
bool cases_control_of(const struct bench_case *c, bool rival, struct bench_case *control);

void cases_free(struct cases *cases);

#endif
