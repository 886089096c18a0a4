#include "tools/doctor/print.h"

#include <stdio.h>

#include "common/output/printable.h"
#include "tools/doctor/strings.h"

static const char *const status_names[] = {
    [OK] = "ok", [NOTE] = "note", [SKIP] = "skip", [FAIL] = "fail"};

static struct cause outcome(const struct report *report) {
    const struct cause *verdict = report_verdict(report);
    return verdict ? *verdict : (struct cause){"ok", report->success, ""};
}

static void put_line(const char *text) {
    print_plainly(text);
    putchar('\n');
}

static void put_paragraph(const char *title, struct cause cause) {
    printf("\n%s %s\n", title, cause.verdict);
    put_line(phrase("  %s", cause.cause));
    if (cause.fix[0]) {
        put_line(phrase("  Fix: %s", cause.fix));
    }
}

void print_text(const struct report *report) {
    put_line(report->subject);
    putchar('\n');
    for (size_t i = 0; i < report->check_count; i++) {
        const struct check *check = &report->checks[i];
        put_line(
            phrase("  %-5s %-15s %s", status_names[check->status], check->name, check->detail));
    }
    for (const struct cause *cause = report->causes; cause < report->causes + CAUSE_COUNT;
         cause++) {
        if (cause->verdict && cause != report_verdict(report)) {
            put_paragraph("Also:", *cause);
        }
    }
    put_paragraph("Verdict:", outcome(report));
}

static void put_cause(const char *before, const char *between, struct cause cause) {
    print_json_member(before, "verdict", cause.verdict);
    print_json_member(between, "cause", cause.cause);
    print_json_member(between, "fix", cause.fix);
}

static void put_device(const struct device_report *device) {
    const int sm = device->gpu.architecture;
    printf("\"device\": %d", device->number);
    print_json_member(", ", "kind", device->kind);
    print_json_member(", ", "name", device->gpu.name);
    print_json_member(", ", "arch", sm ? phrase("sm_%d", sm) : "");
    print_json_member(", ", "uuid", device->gpu.uuid);
    print_json_member(", ", "pci", device->gpu.pci);
    if (device->gpu.multiprocessors) {
        printf(", \"reaches_pageable_memory\": %s",
               device->gpu.reaches_pageable_memory ? "true" : "false");
    }
    if (device->probed) {
        printf(", \"is_initial_device\": %d, \"teams\": %d, \"threads\": %d",
               device->initial_device, device->teams, device->threads);
    }
    if (device->failure) {
        print_json_member(", ", "error", device->failure);
    }
}

void print_json(const struct report *report) {
    print_json_member("{\n  ", "subject", report->subject);
    put_cause(",\n  ", ",\n  ", outcome(report));
    printf(",\n  \"causes\": [");
    for (const struct cause *cause = report->causes; cause < report->causes + CAUSE_COUNT;
         cause++) {
        if (cause->verdict) {
            put_cause(json_item(cause == report_verdict(report)), ", ", *cause);
            putchar('}');
        }
    }
    printf("\n  ],\n  \"checks\": [");
    for (size_t i = 0; i < report->check_count; i++) {
        print_json_member(json_item(i == 0), "name", report->checks[i].name);
        print_json_member(", ", "status", status_names[report->checks[i].status]);
        print_json_member(", ", "detail", report->checks[i].detail);
        putchar('}');
    }
    printf("\n  ],\n  \"devices\": [");
    for (int i = 0; i < report->device_count; i++) {
        printf("%s", json_item(i == 0));
        put_device(&report->devices[i]);
        putchar('}');
    }
    printf("\n  ]\n}\n");
}
