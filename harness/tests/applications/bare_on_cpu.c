/* The threads of bare_on_cpu.h, as coroutines. */
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <ucontext.h>

enum { MOST_THREADS = 256, STACK_BYTES = 1 << 16, WARP = 32 };

static struct {
    void (*kernel)(void);
    int team, teams, thread, threads, finished;
    unsigned round;
    ucontext_t scheduler, contexts[MOST_THREADS];
    uint32_t passed[2][MOST_THREADS];
} now;

int thread_number(void) {
    return now.thread;
}

int thread_count(void) {
    return now.threads;
}

int team_number(void) {
    return now.team;
}

int team_count(void) {
    return now.teams;
}

void team_barrier(void) {
    swapcontext(&now.contexts[now.thread], &now.scheduler);
}

/* What every thread of the team passed. */
static const uint32_t *exchange(uint32_t word) {
    uint32_t *passed = now.passed[now.round % 2];
    passed[now.thread] = word;
    team_barrier();
    return passed;
}

uint32_t word_of_lane(uint32_t word, int source) {
    const uint32_t *passed = exchange(word);
    return passed[now.thread / WARP * WARP + source];
}

int any_in_team(int value) {
    const uint32_t *passed = exchange((uint32_t)value);
    bool any = false;
    for (int thread = 0; thread < now.threads; thread++) {
        any |= passed[thread] != 0;
    }
    return any;
}

static void run_thread(void) {
    now.kernel();
    now.finished++;
}

static void run_team(void) {
    static char stacks[MOST_THREADS][STACK_BYTES];
    for (int thread = 0; thread < now.threads; thread++) {
        ucontext_t *context = &now.contexts[thread];
        getcontext(context);
        context->uc_stack = (stack_t){.ss_sp = stacks[thread], .ss_size = STACK_BYTES};
        context->uc_link = &now.scheduler;
        makecontext(context, run_thread, 0);
        context->uc_stack = (stack_t){0}; /* or AddressSanitizer clears its shadow at each switch */
    }
    for (now.finished = 0; now.finished == 0; now.round++) {
        for (int turn = 0; turn < now.threads; turn++) {
            now.thread = (now.round + (unsigned)now.team) % 2 ? turn : now.threads - 1 - turn;
            swapcontext(&now.scheduler, &now.contexts[now.thread]);
        }
    }
    if (now.finished != now.threads) {
        abort(); /* on a GPU the others would wait at a barrier for ever */
    }
}

void run_teams(int teams, int threads, void (*kernel)(void)) {
    now.kernel = kernel;
    now.teams = teams;
    now.threads = threads;
    for (now.team = 0; now.team < teams; now.team++) {
        run_team();
    }
}

const char *__wrap_obstacle_to_bare_kernels(void) {
    return NULL;
}
