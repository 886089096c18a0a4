#include "common/driver/declaration.h"

#include <string.h>

static void require_declared(bool declared, const char *what) {
    if (!declared) {
        fail(EXIT_FAILED, "this benchmark can't be measured: %s.", what);
    }
}

static void check_metrics(const struct benchmark *benchmark, const struct metric *metrics) {
    require_declared(metrics && metrics->name, "it declares no metric");
    for (const struct metric *metric = metrics; metric->name; metric++) {
        require_declared(metric->unit, "a metric has no unit");
        require_declared(metric->kind == METRIC_READING || metric->scale > 0,
                         "a metric has no scale");
        require_declared(metric->kind != METRIC_RATE || metric->work, "a rate has no work");
        require_declared(metric->kind != METRIC_READING || metric->read || benchmark->report,
                         "a reading has no function to read it");
        require_declared(metric->timing >= 0 && metric->timing < MOST_TIMINGS,
                         "a metric's timing is neither 0 nor 1");
    }
}

static const char *control_name(const struct benchmark *benchmark, const struct variant *variant) {
    const char *name = variant->control ? variant->control : benchmark->control;
    return name ? name : "";
}

const struct variant *declaration_control(const struct benchmark *benchmark,
                                          const struct variant *variant) {
    const char *name = control_name(benchmark, variant);
    const struct variant *control = benchmark->variants;
    while (control->name && (control->on_host || strcmp(control->name, name) != 0)) {
        control++;
    }
    return control->name ? control : NULL;
}

void declaration_check(const struct benchmark *benchmark) {
    require_declared(benchmark->name && benchmark->purpose, "it has no name or no purpose");
    message_set_program(benchmark->name);
    require_declared(benchmark->check, "it has no check");
    require_declared(benchmark->variants && benchmark->variants->name, "it has no variant");
    check_metrics(benchmark, benchmark->metrics);
    for (const struct variant *variant = benchmark->variants; variant->name; variant++) {
        require_declared(variant->summary, "a variant has no summary");
        require_declared(variant->launch || benchmark->launch || variant->kernels[F32] ||
                             variant->kernels[F64],
                         "a variant has nothing to launch");
        check_metrics(benchmark, variant->metrics ? variant->metrics : benchmark->metrics);
        require_declared(!control_name(benchmark, variant)[0] ||
                             declaration_control(benchmark, variant),
                         "a control names no variant for a device");
    }
    for (size_t i = 0; benchmark->flags && benchmark->flags[i].name; i++) {
        require_declared(i < MOST_FLAGS, "it has more than 16 flags");
    }
}
