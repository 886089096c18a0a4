#include "bench/overhead/driver_launch.h"

/* *turns += *turns == turn. The driver compiles it for whatever GPU it has. */
static const char PTX[] = ".version 6.0\n"
                          ".target sm_50\n"
                          ".address_size 64\n"
                          ".visible .entry take_turn(.param .u64 turns, .param .u64 turn) {\n"
                          "    .reg .u64 address, count, mine;\n"
                          "    .reg .pred due;\n"
                          "    ld.param.u64 address, [turns];\n"
                          "    ld.param.u64 mine, [turn];\n"
                          "    ld.u64 count, [address];\n"
                          "    setp.eq.u64 due, count, mine;\n"
                          "    add.u64 count, count, 1;\n"
                          "    @due st.u64 [address], count;\n"
                          "    ret;\n"
                          "}\n";

static struct {
    int (*launch)(void *function, unsigned teams_x, unsigned teams_y, unsigned teams_z,
                  unsigned threads_x, unsigned threads_y, unsigned threads_z, unsigned shared_bytes,
                  void *stream, void **arguments, void **extra);
    int (*unload)(void *module);
    void *module, *function, *turns;
} kernel;

void driver_launch_begin(struct bench_case *c) {
    int (*load)(void **module, const void *image) = cuda_symbol("cuModuleLoadData");
    int (*find)(void **function, void *module, const char *name) =
        cuda_symbol("cuModuleGetFunction");
    kernel.launch = cuda_symbol("cuLaunchKernel");
    kernel.unload = cuda_symbol("cuModuleUnload");
    kernel.turns = device_address(&((struct regions *)c->data)->turns, c->device.number);
    if (!load || !find || !kernel.launch || !kernel.unload) {
        case_stop(c, SKIPPED, "this CUDA driver has no functions to load and launch a kernel");
        return;
    }
    cuda_enter(c->device.context);
    const int error = load(&kernel.module, PTX);
    if (error != CUDA_OK) {
        cuda_leave();
        kernel.module = NULL;
        case_stop(c, SKIPPED, "the driver could not compile PTX: %s (error %d)",
                  cuda_error_text(error), error);
        return;
    }
    cuda_require(find(&kernel.function, kernel.module, "take_turn"), "finding the empty kernel");
}

void run_driver_launch(struct bench_case *c) {
    int64_t turn = ((struct regions *)c->data)->started++;
    void *arguments[] = {(void *)&kernel.turns, &turn};
    cuda_require(kernel.launch(kernel.function, 1, 1, 1, 1, 1, 1, 0, NULL, arguments, NULL),
                 "launching the empty kernel");
    driver_wait();
    c->proof.recorded++; /* the check says where */
}

void driver_launch_end(void) {
    if (kernel.module) {
        cuda_require(kernel.unload(kernel.module), "unloading the empty kernel");
        cuda_leave();
        kernel.module = NULL;
    }
}
