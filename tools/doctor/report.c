#include "tools/doctor/report.h"

#include <string.h>

#include "common/base/allocate.h"
#include "tools/doctor/strings.h"

static const struct cause templates[] = {
#define CAUSE(name, verdict, cause, fix) [name] = {verdict, cause, fix},
#include "tools/doctor/causes.def"
#undef CAUSE
};

void report_check(struct report *report, const char *name, enum status status, const char *detail) {
    report->checks = reallocate(report->checks, report->check_count + 1, sizeof *report->checks);
    report->checks[report->check_count++] = (struct check){name, detail, status};
}

static const char *filled(const char *template, const char *const arguments[3]) {
    const char *text = "";
    const char *rest = template;
    for (const char *brace = strchr(rest, '{'); brace; brace = strchr(brace + 1, '{')) {
        if (brace[1] >= '0' && brace[1] <= '2' && brace[2] == '}') {
            text = phrase("%s%.*s%s", text, (int)(brace - rest), rest, arguments[brace[1] - '0']);
            rest = brace + strlen("{0}");
        }
    }
    return phrase("%s%s", text, rest);
}

void report_blame(struct report *report, enum cause_name name, const char *const arguments[3]) {
    report->checks[report->check_count - 1].status = report->works ? NOTE : FAIL;
    if (!report->works && !report->causes[name].verdict) {
        const struct cause *template = &templates[name];
        report->causes[name] = (struct cause){template->verdict, filled(template->cause, arguments),
                                              filled(template->fix, arguments)};
    }
}

const struct cause *report_verdict(const struct report *report) {
    for (int name = 0; name < CAUSE_COUNT; name++) {
        if (report->causes[name].verdict) {
            return &report->causes[name];
        }
    }
    return NULL;
}
