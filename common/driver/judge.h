/* Deciding a case's status from its proof and its check. */
#ifndef COMMON_JUDGE_H
#define COMMON_JUDGE_H

#include "common/driver/benchmark.h"

/* The only way to `ok`: the proof must show the device that was meant, and the check must pass. */
void result_judge(struct result *result, const struct proof *proof, const struct check *check);

/* Checks what the launches since the poison left, and judges that. The case also fails unless every
 * launch ran, had the same inputs, and did all of its work on the device that was meant. */
struct result case_judge(struct bench_case *c, struct estimate seconds);

#endif
