#include "common/driver/options.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/allocate.h"
#include "common/base/build.h"
#include "common/base/message.h"
#include "common/driver/describe.h"

enum { MOST_REPEATS = 1000000, MOST_THREADS = 65536, NAMES_LENGTH = 1024 };

/* The shared flags as they were typed. */
struct typed {
    const char *device, *variant, *size, *type, *teams, *threads, *repeat, *min_time, *time_limit;
    const char *seed, *csv, *list, *list_devices, *describe, *help, *version;
    const char *no_bind, *no_control, *no_device_time;
};

/* A shared flag with no help does not apply to this program. */
static struct flag *flags_of(const struct benchmark *benchmark, struct typed *typed,
                             const char **own_values) {
    static char sizes[160];
    const char *size_help = benchmark->size_help;
    if (!size_help && benchmark->default_sizes) {
        append(sizes, sizeof sizes, "sizes (default: %s)", benchmark->default_sizes);
        size_help = sizes;
    }
    const bool geometry = benchmark->takes_geometry;
    const struct flag shared[] = {
        {"--device", "N|host|all|auto", "where to run; auto: the default device, else the host",
         &typed->device},
        {"--variant", "A,B", "variants to run (default: all that suit the device)",
         &typed->variant},
        {"--size", "A,B", size_help, &typed->size},
        {"--type", "f32,f64", benchmark->default_types ? "element types" : NULL, &typed->type},
        {"--teams", "N", geometry ? "num_teams (default: the variant's or the runtime's)" : NULL,
         &typed->teams},
        {"--threads", "N", geometry ? "thread_limit (default: likewise)" : NULL, &typed->threads},
        {"--repeat", "N", "take exactly N samples", &typed->repeat},
        {"--min-time", "S", "sample for S seconds, then until stable (default: 0.1)",
         &typed->min_time},
        {"--time-limit", "S", "seconds for each case (default: 10, plus 3 x --min-time)",
         &typed->time_limit},
        {"--no-bind", NULL, "leave the host free to move while a GPU is timed", &typed->no_bind},
        {"--no-control", NULL, "sample no library in turns with a variant", &typed->no_control},
        {"--no-device-time", NULL, "take no further samples for device_us", &typed->no_device_time},
        {"--seed", "N", "for the random inputs (default: 1)", &typed->seed},
        {"--csv", "FILE", "write the results as CSV too; - prints only the CSV", &typed->csv},
        {"--list", NULL, "list the variants", &typed->list},
        {"--list-devices", NULL, "list the devices", &typed->list_devices},
        {"--describe", NULL, "print the variants, metrics, flags and cases as JSON",
         &typed->describe},
        {"--help", NULL, "show this text", &typed->help},
        {"--version", NULL, "show the version, the config and the compiler", &typed->version},
    };
    struct flag *flags = allocate(MOST_FLAGS + COUNT_OF(shared) + 1, sizeof *flags), *next = flags;
    for (size_t i = 0; benchmark->flags && benchmark->flags[i].name; i++, next++) {
        *next = benchmark->flags[i];
        next->value = &own_values[i];
        own_values[i] = next->usual;
    }
    for (size_t i = 0; i < COUNT_OF(shared); i++) {
        if (shared[i].help) {
            *next++ = shared[i];
        }
    }
    return flags;
}

static const struct flag *find_flag(const struct flag *flags, const char *word) {
    const char *name = strcmp(word, "-h") == 0 ? "--help" : word;
    const size_t length = strcspn(name, "=");
    char known[NAMES_LENGTH] = "";
    for (const struct flag *flag = flags; flag->name; flag++) {
        if (strlen(flag->name) == length && strncmp(flag->name, name, length) == 0) {
            return flag;
        }
        append_item(known, sizeof known, ", ", flag->name);
    }
    fail(EXIT_USAGE, "'%s' is not a flag of this program. It takes %s.", word, known);
}

static void read_arguments(const struct flag *flags, int argc, char **argv) {
    for (int i = 1; i < argc; i++) {
        const struct flag *flag = find_flag(flags, argv[i]);
        const char *equals = strchr(argv[i], '=');
        if (!flag->argument) {
            if (equals) {
                fail(EXIT_USAGE, "%s was given '%s', but takes no value.", flag->name, equals + 1);
            }
            *flag->value = flag->name;
        } else if (equals) {
            *flag->value = equals + 1;
        } else if (i + 1 < argc && strncmp(argv[i + 1], "--", 2) != 0) {
            *flag->value = argv[++i];
        } else {
            fail(EXIT_USAGE, "%s needs a value: %s %s.", flag->name, flag->name, flag->argument);
        }
    }
}

static void print_help(const struct benchmark *benchmark, const struct flag *flags) {
    printf("Usage: %s [FLAGS]\n\n%s\n\n", benchmark->name, benchmark->purpose);
    for (const struct flag *flag = flags; flag->name; flag++) {
        printf("  %-25s %s\n",
               format_short("%s %s", flag->name, flag->argument ? flag->argument : "").text,
               flag->help);
    }
    puts("\nExit codes: 0 all well, skips included; 1 a wrong result or a failed case;\n"
         "2 bad usage or a size past a limit; 3 the device is not available.\n"
         "4 standard output could not be written.");
}

/* Serves a flag that only asks for information. False if there was none. */
static bool answer_query(const struct benchmark *benchmark, const struct flag *flags,
                         const struct typed *typed) {
    if (typed->help) {
        print_help(benchmark, flags);
    } else if (typed->version) {
        printf("%s (offbench) %s, config %s, %s\n", benchmark->name, this_build.version,
               this_build.config, this_build.compiler);
    } else if (typed->list) {
        list_variants(benchmark);
    } else if (typed->list_devices) {
        list_devices(typed->csv);
    } else {
        return false;
    }
    return true;
}

static void check_variant(const struct benchmark *benchmark, const char *name) {
    char known[NAMES_LENGTH] = "";
    for (const struct variant *variant = benchmark->variants; variant->name; variant++) {
        if (strcmp(variant->name, name) == 0) {
            return;
        }
        append_item(known, sizeof known, ", ", variant->name);
    }
    fail(EXIT_USAGE, "--variant was given '%s', but the variants are %s.", name, known);
}

static void parse_types(const char *text, bool types[ELEMENT_COUNT]) {
    struct list names = list_split(text, ',');
    for (size_t i = 0; i < names.count; i++) {
        const enum element type = strcmp(names.items[i], element_name(F32)) == 0 ? F32 : F64;
        if (strcmp(names.items[i], element_name(type)) != 0) {
            fail(EXIT_USAGE, "--type was given '%s', but the types are f32 and f64.",
                 names.items[i]);
        }
        types[type] = true;
    }
    list_free(&names);
}

static int count_or_zero(const char *flag, const char *text, int most) {
    return text ? (int)parse_count(flag, text, 1, most) : 0;
}

static struct sampling parse_sampling(const struct typed *typed) {
    struct sampling sampling = {
        .repeat = count_or_zero("--repeat", typed->repeat, MOST_REPEATS),
        .min_time = typed->min_time ? parse_seconds("--min-time", typed->min_time) : 0.1,
    };
    /* Time for two metrics and their warm-up, so that the default never cuts --min-time short. */
    sampling.time_limit = typed->time_limit ? parse_seconds("--time-limit", typed->time_limit)
                                            : 10 + (typed->min_time ? 3 * sampling.min_time : 0);
    return sampling;
}

const struct options *options_parse(const struct benchmark *benchmark, int argc, char **argv) {
    static struct options options;
    struct typed typed = {.type = benchmark->default_types, .seed = "1"};
    struct flag *flags = flags_of(benchmark, &typed, options.flag_values);
    read_arguments(flags, argc, argv);
    if (answer_query(benchmark, flags, &typed)) {
        free(flags);
        require_output_written();
        exit(EXIT_OK);
    }

    const char *device = typed.device ? typed.device : "auto";
    device_check_request(device);
    options.device = device;
    options.teams = count_or_zero("--teams", typed.teams, INT_MAX);
    options.threads = count_or_zero("--threads", typed.threads, MOST_THREADS);
    options.sampling = parse_sampling(&typed);
    options.seed = (uint64_t)parse_count("--seed", typed.seed, 0, INT64_MAX);
    options.csv = typed.csv;
    options.device_given = typed.device != NULL;
    options.describe = typed.describe != NULL;
    options.flags = flags;
    options.no_bind = typed.no_bind != NULL;
    options.no_control = typed.no_control != NULL;
    options.no_device_time = typed.no_device_time != NULL;
    if (typed.type) {
        parse_types(typed.type, options.types);
    }
    if (typed.variant) {
        options.variants = list_split(typed.variant, ',');
    }
    for (size_t i = 0; i < options.variants.count; i++) {
        check_variant(benchmark, options.variants.items[i]);
    }
    if (typed.size) {
        options.sizes = list_split(typed.size, ',');
    }
    return &options;
}

void options_add_geometry(const struct options *options, char *params, size_t size) {
    if (options->teams) {
        append_item(params, size, " ", format_short("teams=%d", options->teams).text);
    }
    if (options->threads) {
        append_item(params, size, " ", format_short("threads=%d", options->threads).text);
    }
}
