#include "common/driver/describe.h"

#include <stdlib.h>
#include <string.h>

#include "common/memory/free.h"
#include "common/output/printable.h"
#include "common/output/table.h"

void list_variants(const struct benchmark *benchmark) {
    for (const struct variant *variant = benchmark->variants; variant->name; variant++) {
        printf("%-18s %-7s %s\n", variant->name, variant->on_host ? "host" : "device",
               variant->summary);
    }
}

void list_devices(const char *csv) {
    static const char *const columns[] = {"device", "device_kind", "device_name", "device_uuid",
                                          "memory_bytes"};
    struct table table = table_new("llllr", columns);
    struct csv file = csv_open(csv);
    csv_write(&file, columns, "ttttt");
    const struct devices all = devices_select("all");
    for (int i = 0; i < all.count; i++) {
        const struct device *device = &all.items[i];
        const double bytes =
            device->kind == KIND_GPU ? (double)device->gpu.memory_bytes : host_memory_total();
        const struct short_text memory = format_short("%.0f", bytes);
        const char *const cells[] = {device->label, kind_name(device->kind), device->name,
                                     device->gpu.uuid, bytes > 0 ? memory.text : ""};
        csv_write(&file, cells, "ttttn");
        table_add(&table, cells);
    }
    free(all.items);
    if (!csv) {
        table_print(&table);
    }
    table_free(&table);
    csv_close(&file);
}

static const char *truth(bool value) {
    return value ? "true" : "false";
}

/* A variant that declares no role, and is named like one, has that role. */
static const char *role_name(const struct variant *variant) {
    static const char *const names[] = {[ROLE_NONE] = "",
                                        [ROLE_PLAIN] = "plain",
                                        [ROLE_STANDARD] = "standard",
                                        [ROLE_TUNED] = "tuned"};
    enum variant_role role = variant->role;
    for (enum variant_role named = ROLE_PLAIN; role == ROLE_NONE && named <= ROLE_TUNED; named++) {
        role = strcmp(variant->name, names[named]) == 0 ? named : ROLE_NONE;
    }
    return variant->reference ? "reference" : names[role];
}

static void put_types(const char *types) {
    struct list names = types ? list_split(types, ',') : (struct list){0};
    printf(",\n  \"types\": [");
    for (size_t i = 0; i < names.count; i++) {
        printf("%s", i ? ", " : "");
        print_json_string(names.items[i]);
    }
    printf("]");
    list_free(&names);
}

static void put_variants(const struct benchmark *benchmark) {
    printf(",\n  \"variants\": [");
    for (const struct variant *variant = benchmark->variants; variant->name; variant++) {
        print_json_member(json_item(variant == benchmark->variants), "name", variant->name);
        print_json_member(", ", "summary", variant->summary);
        printf(", \"on_host\": %s, \"reference\": %s", truth(variant->on_host),
               truth(variant->reference));
        print_json_member(", ", "label", variant->reference);
        print_json_member(", ", "role", role_name(variant));
        printf(", \"library\": %s", truth(variant->library));
        printf(", \"metrics\": [");
        const struct metric *metrics = variant->metrics ? variant->metrics : benchmark->metrics;
        for (const struct metric *metric = metrics; metric->name; metric++) {
            if (!metric->is_late) { /* Like device_us, it may have no row. */
                printf("%s", metric == metrics ? "" : ", ");
                print_json_string(metric->name);
            }
        }
        printf("]}");
    }
    printf("\n  ]");
}

static void put_metrics(const struct benchmark *benchmark) {
    const struct metric *metrics[MOST_METRICS];
    const size_t count = benchmark_metrics(benchmark, metrics);
    printf(",\n  \"metrics\": [");
    for (size_t i = 0; i < count; i++) {
        print_json_member(json_item(i == 0), "name", metrics[i]->name);
        print_json_member(", ", "unit", metrics[i]->unit);
        print_json_member(", ", "better", metrics[i]->kind == METRIC_RATE ? "higher" : "lower");
        printf("}");
    }
    printf("\n  ]");
}

static void put_flags(const struct flag *flags) {
    printf(",\n  \"flags\": [");
    for (size_t i = 0; flags[i].name; i++) {
        print_json_member(json_item(i == 0), "name", flags[i].name);
        print_json_member(", ", "argument", flags[i].argument);
        print_json_member(", ", "help", flags[i].help);
        printf("}");
    }
    printf("\n  ]");
}

static void put_cases(const struct bench_case *cases, size_t count) {
    printf(",\n  \"cases\": [");
    for (size_t i = 0; i < count; i++) {
        const struct bench_case *c = &cases[i];
        print_json_member(json_item(i == 0), "benchmark", c->benchmark->name);
        print_json_member(", ", "variant", c->variant->name);
        print_json_member(", ", "type", c->benchmark->default_types ? element_name(c->type) : "");
        print_json_member(", ", "size", c->size.text.text);
        print_json_member(", ", "params", c->params);
        printf(", \"ranks\": %d", c->ranks);
        print_json_member(", ", "device", c->device.label);
        print_json_member(", ", "given_size", c->given_size);
        printf("}");
    }
    printf("\n  ]");
}

void describe_program(const struct benchmark *benchmark, const struct options *options,
                      const struct bench_case *cases, size_t count) {
    printf("{\n  \"schema\": 1");
    print_json_member(",\n  ", "name", benchmark->name);
    char purpose[1024] = "";
    append(purpose, sizeof purpose, "%s", benchmark->purpose);
    for (char *end = strchr(purpose, '\n'); end; end = strchr(end, '\n')) {
        *end = ' ';
    }
    print_json_member(",\n  ", "purpose", purpose);
    put_types(benchmark->default_types);
    put_variants(benchmark);
    put_metrics(benchmark);
    put_flags(options->flags);
    put_cases(cases, count);
    printf("\n}\n");
    require_output_written();
}
