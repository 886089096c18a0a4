#include "common/mpi/world.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/base/clock.h"
#include "common/base/launcher.h"

enum { NAP_MICROSECONDS = 1000 };
static const double WAIT_FOR_ALL = 1, WAIT_FOR_OTHERS = 0.25, WAIT_TO_BE_ENDED = 3; /* seconds */

struct world world;

static MPI_Comm failures; /* kept apart from whatever the other ranks are in the middle of */
static int thread_level;
static struct {
    bool running;
    pthread_t thread;
    void (*work)(void *);
    void *context;
} background;

static bool completes_within(MPI_Request *request, double seconds) {
    int done = 0;
    for (const double end = clock_now() + seconds; !done && clock_now() < end;) {
        MPI_Test(request, &done, MPI_STATUS_IGNORE);
        usleep(NAP_MICROSECONDS);
    }
    return done;
}

// NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): a request that stays open ends with the job
static bool all_ranks_failed(void) {
    MPI_Request request;
    MPI_Ibarrier(failures, &request);
    return completes_within(&request, WAIT_FOR_ALL);
}

/* Each rank that failed tells those above it, so the lowest one hears nothing. */
static bool a_lower_rank_failed(void) {
    MPI_Request request;
    for (int rank = world.rank + 1; rank < world.size; rank++) {
        MPI_Isend(NULL, 0, MPI_BYTE, rank, 0, failures, &request);
        MPI_Request_free(&request);
    }
    MPI_Irecv(NULL, 0, MPI_BYTE, MPI_ANY_SOURCE, 0, failures, &request);
    return completes_within(&request, WAIT_FOR_OTHERS);
}
// NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker)

static void end_all_ranks(enum exit_code code, const char *message) {
    if (background.running) { /* MPI is in use, so the launcher has to end the others */
        say("rank %d: %s", world.rank, message);
        _exit((int)code);
    }
    if (!world.size && !local_rank_variable()) {
        say("%s", message);
        exit((int)code);
    }
    if (!world.size) {
        world_start();
    }
    if (all_ranks_failed()) {
        if (world.rank == 0) {
            say("%s", message);
        }
        exit(world_end(code));
    }
    if (a_lower_rank_failed()) {
        usleep((useconds_t)(WAIT_TO_BE_ENDED * 1e6));
    }
    say("rank %d: %s", world.rank, message);
    MPI_Abort(MPI_COMM_WORLD, (int)code);
}

void world_fail_together(void) {
    message_on_failure(end_all_ranks);
}

void world_start(void) {
    MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &thread_level);
    MPI_Comm_dup(MPI_COMM_WORLD, &failures);
    MPI_Comm_rank(MPI_COMM_WORLD, &world.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &world.size);
    MPI_Comm node;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, world.rank, MPI_INFO_NULL, &node);
    MPI_Comm_rank(node, &world.local_rank);
    MPI_Comm_size(node, &world.local_size);
    MPI_Comm_free(&node);
    if (world.rank != 0 && !freopen("/dev/null", "w", stdout)) {
        fail(EXIT_FAILED, "/dev/null could not be opened.");
    }
}

int world_end(enum exit_code code) {
    int worst = (int)code;
    fflush(stdout); /* the launcher ends rank 0 as soon as another exits with an error */
    MPI_Allreduce(MPI_IN_PLACE, &worst, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
    message_on_failure(NULL);
    MPI_Finalize();
    return worst;
}

static void *run_in_background(void *unused) {
    background.work(background.context);
    return unused;
}

void world_in_background(void (*work)(void *context), void *context) {
    if (thread_level < MPI_THREAD_SERIALIZED) {
        fail(EXIT_FAILED, "overlap needs MPI_THREAD_SERIALIZED, but this MPI grants less. Use an "
                          "MPI that was built with thread support.");
    }
    background.work = work;
    background.context = context;
    background.running = true;
    const int error = pthread_create(&background.thread, NULL, run_in_background, NULL);
    if (error) {
        background.running = false;
        fail(EXIT_FAILED, "a thread for MPI could not start: %s.", strerror(error));
    }
}

void world_await(void) {
    pthread_join(background.thread, NULL);
    background.running = false;
}

double world_max(double value) {
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return value;
}

void world_take_worst(struct result *result, bool takes_part) {
    struct {
        int gravity, rank;
    } worst = {0, world.rank};
    if (takes_part) {
        worst.gravity = result->status == OK ? 1 : result->status == SKIPPED ? 2 : 3;
    }
    MPI_Allreduce(MPI_IN_PLACE, &worst, 1, MPI_2INT, MPI_MAXLOC, MPI_COMM_WORLD);
    if (worst.gravity == 0) {
        return;
    }
    struct result verdict = *result;
    MPI_Bcast(&verdict, sizeof verdict, MPI_BYTE, worst.rank, MPI_COMM_WORLD);
    result->error = world_max(takes_part ? result->error : 0);
    result->proof = verdict.proof;
    result->status = verdict.status;
    if (status_is_failure(verdict.status)) {
        result_set(result, verdict.status, "rank %d: %s", worst.rank, verdict.note);
    } else if (verdict.status == SKIPPED) {
        result_set(result, SKIPPED, "%s", verdict.note);
    }
}
