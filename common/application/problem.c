#include "common/application/problem.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/allocate.h"
#include "common/base/random.h"
#include "common/device/copies.h"
#include "common/memory/free.h"

static struct problem *kept;

void *problem_input(struct problem *problem, int index, int64_t length, size_t item_bytes) {
    const size_t count = length > 0 ? (size_t)length : 1; /* so that it has an address */
    problem->lengths[index] = length;
    problem->input_bytes[index] = count * item_bytes;
    return problem->inputs[index] = allocate_aligned(count, item_bytes);
}

size_t problem_output_size(const struct problem *problem) {
    return problem->in_integers ? sizeof(int32_t) : element_size(problem->made_for.type);
}

void *problem_expect(struct problem *problem, int64_t outputs) {
    problem->outputs = outputs;
    return problem->expected = allocate((size_t)outputs, problem_output_size(problem));
}

int32_t *problem_expect_integers(struct problem *problem, int64_t outputs) {
    problem->in_integers = true;
    return problem_expect(problem, outputs);
}

double *problem_allow_errors(struct problem *problem) {
    return problem->allowed = allocate((size_t)problem->outputs, sizeof *problem->allowed);
}

static void send_inputs(struct problem *problem) {
    const struct device *device = &problem->made_for.device;
    for (int i = 0; i < MOST_INPUTS && problem->inputs[i] && !device->is_host; i++) {
        void *on_host = problem->inputs[i];
        problem->inputs[i] = device_allocate(problem->input_bytes[i], device->number);
        device_send(problem->inputs[i], on_host, problem->input_bytes[i], device->number);
        free(on_host);
    }
}

static void release(struct problem *problem, bool was_sent) {
    for (int i = 0; i < MOST_INPUTS; i++) {
        if (was_sent) {
            omp_target_free(problem->inputs[i], problem->made_for.device.number);
        } else {
            free(problem->inputs[i]);
        }
    }
    free(problem->expected);
    free(problem->allowed);
    free(problem);
}

static bool same_scale(const struct bench_case *a, const struct bench_case *b) {
    return a->device.number == b->device.number && a->type == b->type &&
           strcmp(a->size.text.text, b->size.text.text) == 0;
}

/* Those that differ from the case's only in `params` come round again with the next variant. */
static void release_unused(const struct bench_case *c, bool all) {
    for (struct problem **link = &kept; *link;) {
        struct problem *problem = *link;
        if (problem->users == 0 &&
            (all || problem->doubted || !same_scale(&problem->made_for, c))) {
            *link = problem->next;
            release(problem, !problem->made_for.device.is_host);
        } else {
            link = &problem->next;
        }
    }
}

struct problem *problem_take(struct bench_case *c, struct work work, problem_maker *make) {
    const double bytes = work.input_bytes + 2 * work.output_bytes;
    release_unused(c, !memory_fits(&c->device, bytes, bytes));
    for (struct problem *problem = kept; problem; problem = problem->next) {
        if (same_scale(&problem->made_for, c) && strcmp(problem->made_for.params, c->params) == 0) {
            problem->users++;
            return problem;
        }
    }
    struct problem *problem = allocate(1, sizeof *problem);
    *problem = (struct problem){.work = work, .made_for = *c, .next = kept, .users = 1};
    make(c, problem);
    if (case_has_stopped(c)) {
        release(problem, false);
        return NULL;
    }
    send_inputs(problem);
    return kept = problem;
}

void problem_leave(struct problem *problem, bool doubted) {
    problem->users--;
    problem->doubted |= doubted;
}

/* A sum of random signs grows like the root of their number. Eight roots are 14 deviations. */
int exact_bits(enum element type, int64_t terms) {
    const double growth = fmin((double)terms, 8 * sqrt((double)terms));
    return (type == F32 ? FLT_MANT_DIG : DBL_MANT_DIG) - (int)ceil(log2(growth));
}

void fill_whole(enum element type, void *array, int64_t count, uint64_t seed, int bits) {
#pragma omp parallel for if (count > 65536)
    for (int64_t i = 0; i < count; i++) {
        const uint64_t random = random_bits(seed, (uint64_t)i);
        const int64_t size = (int64_t)(random >> (64 - bits)) + 1;
        element_set(type, array, i, (double)(random & 1 ? size : -size));
    }
}
