/* The threads of bare_on_cpu.h, as coroutines. */
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

enum { MOST_THREADS = 1024, STACK_BYTES = 1 << 16, WARP = 32, MOST_COPIES = 64 };

struct barrier {
    int waiting;
    unsigned passes;
};

struct copy {
    void *to;
    const void *from;
    int bytes;
};

static struct {
    void (*kernel)(void);
    int team, teams, thread, threads, finished;
    ucontext_t scheduler;
    struct barrier of_team, of_warps[MOST_THREADS / WARP];
    struct thread {
        ucontext_t context;
        bool has_finished;
        struct barrier *awaited;
        unsigned awaited_pass;
        double passed[2][2];
        int copy_count;
        struct copy copies[MOST_COPIES];
    } all[MOST_THREADS];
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

static void wait_at(struct barrier *barrier, int threads) {
    struct thread *me = &now.all[now.thread];
    me->awaited = barrier, me->awaited_pass = barrier->passes;
    if (++barrier->waiting == threads) {
        *barrier = (struct barrier){0, barrier->passes + 1};
    }
    swapcontext(&me->context, &now.scheduler);
}

void team_barrier(void) {
    wait_at(&now.of_team, now.threads);
}

void warp_barrier(void) {
    wait_at(&now.of_warps[now.thread / WARP], WARP);
}

/* Returns the turn under which each lane of the warp has `passed` its two values. */
static int exchange(double one, double other) {
    const int turn = (int)(now.of_warps[now.thread / WARP].passes % 2);
    memcpy(now.all[now.thread].passed[turn], (double[]){one, other}, sizeof(double[2]));
    warp_barrier();
    return turn;
}

static const double *of_lane(int lane, int turn) {
    return now.all[now.thread / WARP * WARP + lane].passed[turn];
}

uint32_t word_of_lane(uint32_t word, int source) {
    return (uint32_t)of_lane(source, exchange(word, 0))[0];
}

uint32_t lanes_where(uint32_t is_true) {
    const int turn = exchange(is_true, 0);
    uint32_t lanes = 0;
    for (int lane = 0; lane < WARP; lane++) {
        lanes |= (uint32_t)(of_lane(lane, turn)[0] != 0) << lane;
    }
    return lanes;
}

/* With the fragment layout of the PTX manual. */
void multiply_add_8x8(double sum[2], double left, double right) {
    const int turn = exchange(left, right), g = now.thread % WARP / 4, t = now.thread % 4;
    for (int e = 0; e < 8; e++) {
        sum[e % 2] +=
            of_lane(4 * g + e / 2, turn)[0] * of_lane(4 * (2 * t + e % 2) + e / 2, turn)[1];
    }
}

int any_in_team(int value) {
    static int any;
    any |= value;
    team_barrier();
    value = any;
    team_barrier();
    any = 0;
    team_barrier();
    return value;
}

/* It lands only when it is waited for, and until then its target holds NaN. */
void start_vector_copy(void *to, const void *from, int bytes) {
    struct thread *me = &now.all[now.thread];
    if (((uintptr_t)to | (uintptr_t)from) % 16 || me->copy_count == MOST_COPIES) {
        abort();
    }
    memset(to, 0xff, 16);
    me->copies[me->copy_count++] = (struct copy){to, from, bytes};
}

void finish_vector_copies(void) {
    for (struct thread *me = &now.all[now.thread]; me->copy_count > 0;) {
        const struct copy copy = me->copies[--me->copy_count];
        memcpy(memset(copy.to, 0, 16), copy.from, (size_t)copy.bytes);
    }
}

static void run_thread(void) {
    now.kernel();
    now.all[now.thread].has_finished = true;
    now.finished++;
}

static void run_team(void) {
    static char stacks[MOST_THREADS][STACK_BYTES];
    for (int thread = 0; thread < now.threads; thread++) {
        struct thread *it = &now.all[thread];
        it->has_finished = false, it->awaited = NULL;
        getcontext(&it->context);
        it->context.uc_stack = (stack_t){.ss_sp = stacks[thread], .ss_size = STACK_BYTES};
        it->context.uc_link = &now.scheduler;
        makecontext(&it->context, run_thread, 0);
        it->context.uc_stack =
            (stack_t){0}; /* or AddressSanitizer clears its shadow at each switch */
    }
    now.finished = 0;
    for (int round = now.team; now.finished < now.threads; round++) {
        bool has_moved = false;
        for (int turn = 0; turn < now.threads; turn++) {
            now.thread = round % 2 ? turn : now.threads - 1 - turn;
            const struct thread *it = &now.all[now.thread];
            if (!it->has_finished && (!it->awaited || it->awaited->passes != it->awaited_pass)) {
                has_moved = true;
                swapcontext(&now.scheduler, &it->context);
            }
        }
        if (!has_moved) {
            abort(); /* on a GPU some would wait at a barrier for ever */
        }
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

const char *__wrap_obstacle_to_tuned(void) {
    return NULL;
}
