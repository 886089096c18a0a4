#include "common/driver/judge.h"

#include "common/driver/arrays.h"
#include "common/driver/driver.h"
#include "common/driver/launch.h"

void result_judge(struct result *result, const struct proof *proof, const struct check *check) {
    const enum device_kind ran_on = proof_kind(proof);
    result->proof = *proof;
    if (KERNELS_ARE_SPIRV && result->device.kind != KIND_GPU) {
        result->proof.gpu_code = 0; /* for a proof that came back without proof_end */
    }
    result->error = check->error;
    if (ran_on == KIND_UNKNOWN) {
        result_set(result, WRONG, "the kernel left no evidence that it ran");
        append_item(result->note, sizeof result->note, "; ", check->passed ? "" : check->note);
    } else if (ran_on == KIND_HOST && !result->device.is_host) {
        result_set(result, FALLBACK,
                   "meant for device %s, but ran on the host. Run doctor for details",
                   result->device.label);
    } else if (ran_on != KIND_HOST && result->device.is_host) {
        result_set(result, WRONG,
                   "meant for the host, but ran on a device. Give each region a device() clause");
    } else if (proof->threads < proof->threads_needed) {
        result_set(
            result, SKIPPED,
            "needs teams of %d threads, but was granted %d (see --threads, OMP_TEAMS_THREAD_LIMIT)",
            proof->threads_needed, proof->threads);
    } else if (!check->passed) {
        result_set(result, WRONG, "%s", check->note);
    } else {
        result->status = OK;
    }
}

/* Whether a launch still passes the check with the inputs changed on one side alone. */
static bool passes_despite(struct bench_case *c, bool on_device) {
    case_poison(c);
    case_prepare(c);
    case_arrays_disturb_inputs(c, on_device);
    case_launch(c);
    const bool was_copied = !case_arrays_mend_inputs(c);
    return was_copied ? !on_device : case_arrays_fetch(c).passed && c->benchmark->check(c).passed;
}

/* A plain loop on the host makes no call that could be seen. It shows in a result that follows the
 * host's copy of the inputs, and not the device's. */
static bool host_did_the_work(struct bench_case *c) {
    const struct bench_case before = *c;
    const bool did = !passes_despite(c, false) && passes_despite(c, true);
    *c = before;
    return did;
}

/* A proof tells only of the region that records it, so this looks at the rest of the work. Where
 * `host_has_result`, as case_arrays_written_on_host says, that costs one or two more launches. */
static void judge_places(struct bench_case *c, bool host_has_result, struct result *result) {
    const bool can_launch_again = c->timings > 0 && !case_is_on_ranks(c);
    if (c->regions.on_other_device) {
        result_set(result, WRONG,
                   "meant for %s %s, but a region ran on device %d. Give each a device() clause",
                   c->device.is_host ? "the" : "device", c->device.label, c->regions.other_device);
    } else if (c->regions.on_host && !c->device.is_host) {
        result_set(result, FALLBACK,
                   "meant for device %s, but one of its regions ran on the host. See its if() and "
                   "device() clauses",
                   c->device.label);
    } else if (result->status == OK && host_has_result && can_launch_again &&
               host_did_the_work(c)) {
        result_set(result, FALLBACK,
                   "meant for device %s, but the result was computed from the host's copy of the "
                   "inputs, and not from the device's",
                   c->device.label);
    }
}

/* The launches are counted before the check, which may replace the proof. */
struct result case_judge(struct bench_case *c, struct estimate seconds) {
    const unsigned recorded = (unsigned)c->proof.recorded;
    const bool host_has_result = !c->device.is_host && case_arrays_written_on_host(c);
    const bool input_changed = case_arrays_changed_input(c);
    const struct check outputs = case_arrays_fetch(c), own = c->benchmark->check(c);
    case_stop_if_kernel_missing(c);
    struct result result = {.device = c->device};
    result_judge(&result, &c->proof, outputs.passed ? &own : &outputs);
    if (result.status == OK && recorded > 0 && recorded < (unsigned)seconds.samples) {
        result_set(&result, WRONG, "only %u of the %d timed launches left evidence that they ran",
                   recorded, seconds.samples);
    }
    if (input_changed && case_stop_if_input_changed(c)) {
        result = c->stop;
    } else if (result.status != SKIPPED && result.status != FALLBACK && !case_has_stopped(c)) {
        judge_places(c, host_has_result, &result);
    }
    if (case_is_on_ranks(c)) {
        c->processes->worst(&result, !c->stands_by);
    }
    result.estimate = seconds;
    c->timed_a_kernel |= recorded > 0 && c->timings > 0;
    return result;
}
